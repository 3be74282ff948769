"""`dareport.adapt` beside skada's methods, on every ordered pair of review domains."""

from itertools import permutations
from typing import Any

import numpy as np
import skada
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression

import dareport
import lib
from benchmarks.timing import Rows, timed
from dareport.datasets.reviews import load_reviews
from dareport.own_data.examples import Examples
from lib.editions import load_edition

DIMENSIONS = 300  # skada's methods need dense features
MASKED = -1  # skada's label for a target row
PEERS = {
    "skada, CORAL": skada.CORAL,
    "skada, subspace alignment": skada.SubspaceAlignment,
    "skada, discriminator reweighting": skada.DiscriminatorReweight,
}


def _adapt(source: Examples, target: Examples) -> np.ndarray:
    return dareport.adapt(source, [target.without_tags()]).predict(target.rows)


def _reduced(source: Examples, target: Examples) -> np.ndarray:
    X = lib.DocumentFeatures().fit_transform(Examples.join([source, target]).rows)
    Z = TruncatedSVD(DIMENSIONS, n_iter=2, random_state=0).fit_transform(X).astype(float)
    return Z / np.linalg.norm(Z, axis=1).mean()


def _peer(method: Any, Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    (classes, y), m = np.unique(labels, return_inverse=True), len(labels)
    if method is None:
        return classes[LogisticRegression().fit(Z[:m], y).predict(Z[m:])]
    domain = np.repeat([1, -2], [m, len(Z) - m])
    model = method(LogisticRegression().set_fit_request(sample_weight=True))
    model.fit(Z, np.append(y, np.full(len(Z) - m, MASKED)), sample_domain=domain)
    return classes[model.predict(Z[m:], sample_domain=domain[m:])]


def measure() -> list[Rows]:
    """Mean target error, and mean time from texts to predictions. Settings are the defaults."""
    found: dict[str, list[tuple[float, float]]] = {}
    for source, target in permutations(load_reviews(load_edition()).values(), 2):
        runs = {"`dareport.adapt`": timed(_adapt, source, target)}
        reducing, Z = timed(_reduced, source, target)
        for name, method in {"No adaptation": None, **PEERS}.items():
            seconds, predicted = timed(_peer, method, Z, source.labels)
            runs[name] = reducing + seconds, predicted
        for name, (seconds, predicted) in runs.items():
            found.setdefault(name, []).append((lib.error_rate(target.labels, predicted), seconds))
    means = {name: np.mean(runs, axis=0) for name, runs in found.items()}
    return [
        [
            {"Classifier": name, "Target error": f"{error:.3f}", "Seconds": f"{seconds:.1f}"}
            for name, (error, seconds) in means.items()
        ]
    ]
