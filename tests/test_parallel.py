"""Jobs on several threads, and jobs within jobs."""

import threading

import pytest

from lib._numerics import parallel
from lib._numerics.parallel import in_parallel


@pytest.fixture(params=[1, 2, 4])
def cores(request, monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: request.param)


def test_nested_jobs_run_once_each_and_keep_their_order(cores):
    calls = []

    def product(i, j):
        return sum(in_parallel(lambda k: calls.append((i, j, k)) or j, range(i)))

    table = in_parallel(lambda i: in_parallel(lambda j: product(i, j), range(9)), range(7))
    assert table == [[i * j for j in range(9)] for i in range(7)]
    assert len(calls) == len(set(calls)) == 9 * sum(range(7))


def test_an_inner_error_reaches_the_caller(cores):
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda i: in_parallel(lambda j: 1 / (i + j), range(5)), range(3))
    assert in_parallel(abs, [-1, 2]) == [1, 2]


def test_an_idle_thread_joins_in_the_jobs_of_a_busy_one(monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)
    meeting = threading.Barrier(2, timeout=60)  # which one thread alone could never pass
    (arrivals,) = in_parallel(lambda _: in_parallel(lambda _: meeting.wait(), "ab"), [0])
    assert sorted(arrivals) == [0, 1]


def test_an_error_does_not_wait_for_an_earlier_job(monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)
    reported, finished = threading.Event(), []
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda i: finished.append(reported.wait(60)) if i else 1 / i, [1, 0])
    assert not finished
    reported.set()
