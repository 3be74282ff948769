"""The library's costly functions, each on a small input and on one ten times as large."""

from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import dareport
import lib
from benchmarks import inputs
from benchmarks.inputs import SIDES, SOURCE, TARGET
from benchmarks.timing import Rows, timed
from dareport.series import ENCODER_PACKAGES

GROWTH = 10
DIMENSIONS = 200
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

Job = Callable[[], Any]

corpus, documents, table = cache(inputs.corpus), cache(inputs.documents), cache(inputs.table)


def _a_distance(n: int) -> Job:
    return partial(lib.a_distance, *(table(side, n).rows for side in SIDES))


def _hdh_distance(n: int) -> Job:
    rng = np.random.default_rng(0)
    samples = (rng.normal(0.05 * side, size=(n, DIMENSIONS)) for side in SIDES)
    return partial(lib.hdh_distance, *samples)


def _estimate_error(make: Callable[[int, int], Any], featurizer: Callable[[], Any], n: int) -> Job:
    held_out, train = make(SOURCE, n).split(n // 2)
    model = make_pipeline(featurizer(), LogisticRegression()).fit(train.rows, train.labels)
    return partial(lib.estimate_error, model, held_out.rows, held_out.labels, make(TARGET, n).rows)


def _document_features(n: int) -> Job:
    return partial(lib.DocumentFeatures().fit_transform, documents(SOURCE, n).rows)


def _encoder(n: int) -> Job:
    return partial(lib.Encoder(ENCODER).fit().transform, corpus(TARGET, n))


def _adapt(adapt: Callable[..., Any], make: Callable[[int, int], Any], n: int) -> Job:
    return partial(adapt, make(SOURCE, n), [make(TARGET, n).without_tags()])


# Each prepares its input, untimed, from a size. The small size comes second.
JOBS: dict[str, tuple[Callable[[int], Job], int]] = {
    "`a_distance`, rows of two DataFrames": (_a_distance, 20_000),
    f"`hdh_distance`, rows × {DIMENSIONS}": (_hdh_distance, 5_000),
    "`estimate_error`, documents": (partial(_estimate_error, documents, TfidfVectorizer), 1_000),
    "`estimate_error`, rows": (partial(_estimate_error, table, lib.TableFeatures), 20_000),
    "`DocumentFeatures`, documents": (_document_features, 1_000),
    "`adapt`, documents": (partial(_adapt, dareport.adapt, documents), 1_000),
    "`adapt`, rows": (partial(_adapt, dareport.adapt, table), 20_000),
    "`adapt`, tagged tokens": (partial(_adapt, lib.adapt, corpus), 10_000),
}
if all(map(find_spec, ENCODER_PACKAGES)):
    JOBS["`Encoder` (MiniLM), tokens"] = _encoder, 2_000


def measure() -> list[Rows]:
    """Seconds for each job."""
    rows = []
    for name, (prepare, n) in JOBS.items():
        small, large = (f"{timed(prepare(size))[0]:.2f}" for size in (n, GROWTH * n))
        sizes = f"{n:,} and {GROWTH * n:,}"
        rows.append({"Function": name, "Sizes": sizes, "Small, s": small, "Large, s": large})
    return [rows]
