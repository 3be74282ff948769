"""Independent jobs on all cores."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

S = TypeVar("S")
T = TypeVar("T")

MAX_JOBS = 4  # each job may hold a few hundred MB

_worker = threading.local()


def in_parallel(function: Callable[[S], T], items: Iterable[S]) -> list[T]:
    """Map over threads, which share the big matrices; NumPy and SciPy release the GIL.

    Each job gets one BLAS thread. A job may call this again: it then shares its own jobs with any
    thread that has run out of work, so that no core waits for the last long job.
    """
    if hasattr(_worker, "pool"):
        offers = [(item, _worker.pool.submit(function, item)) for item in items]
        own = {offer: function(item) for item, offer in offers if offer.cancel()}
        return [own[offer] if offer in own else offer.result() for _, offer in offers]

    def enlist() -> None:
        _worker.pool = pool

    pool = ThreadPoolExecutor(min(cpu_count(), MAX_JOBS), initializer=enlist)
    try:
        with threadpool_limits(1):
            jobs = [pool.submit(function, item) for item in items]
            for job in as_completed(jobs):
                job.result()  # raises an error at once, and not when its turn comes
            return [job.result() for job in jobs]
    finally:  # after an error or an interrupt, jobs that have not started never do
        pool.shutdown(wait=False, cancel_futures=True)
