"""The A-distance between two samples, for half-spaces.

`samples` and `groups` split the rows, `hyperplanes` searches, and `columns` says what differs.
`pairs` estimates the HΔH-distance in the same way.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.linear_model import SGDClassifier

from lib._numerics.factored import multiplied
from lib._numerics.huber import scores
from lib._numerics.validation import check_number
from lib.divergence.columns import examine_columns
from lib.divergence.hyperplanes import Rows, Search, convex_fit
from lib.divergence.samples import Samples
from lib.errors import InputError
from lib.features.tables import TableFeatures

METHODS = ("best", "convex", "paper")
TESTS = {"columns": 0.6, "hyperplane": 0.35, "spread": 0.05}  # their shares of the false alarms
SOFTNESS = 0.25  # the share of rows, each side of the boundary, that the test counts only in part


@dataclass(frozen=True)
class Distance:
    """An estimate in [0, 2], with the ends of its 95% interval.

    The interval covers the distance that the chosen classifier achieves. The true distance is a
    supremum over all of them, so it can only be higher.
    """

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True)
class ADistance(Distance):
    """An estimate `value` in [0, 2], the ends `low` and `high` of its 95% interval, and a test.

    Attributes
    ----------
    p_value : float
        Against "both samples come from one distribution". It combines tests of each column with
        held-out tests of the hyperplane and of spread, so it may find what `value` is blind to.
    columns : Series
        The distance that each column achieves alone, by name, the most separating first. An array
        lists at most 100 columns, and window features none.
    """

    p_value: float
    columns: pd.Series = field(compare=False, repr=False)


def a_distance(
    X_source: Any,
    X_target: Any,
    groups_source: Any = None,
    groups_target: Any = None,
    *,
    method: str = "best",
    epochs: int = 5,
    random_state: int | np.random.Generator | None = 0,
) -> ADistance:
    """Estimate ``d = 2 sup |Pr_source[A] − Pr_target[A]|`` over half-spaces A.

    That is 2(1 − 2 err), where err is the least error of a hyperplane at telling the samples
    apart, with both weighted equally (Ben-David and others, 2006, section 4). 45% of the groups
    train candidate hyperplanes, 15% choose one, and the other 40% measure it.

    Parameters
    ----------
    X_source, X_target : array, sparse matrix or DataFrame
        A row for each example, and at least 10 each. Two DataFrames are matched by column name,
        and may hold categories, text, dates and missing values.
    groups_source, groups_target : array, optional
        A label for each row. Rows with one label, such as a sentence's tokens, stay together,
        and so do copies of a row or of a group.
    method : {"best", "convex", "paper"}
        "best" takes the best of convex fits and a non-convex search. "convex" is the converged
        modified-Huber fit alone, which reads 0 whenever the means agree. "paper" is the paper's
        protocol: samples cut to equal size, modified Huber loss by stochastic gradient descent
        on the features as they are, and the error measured on the training rows.
    epochs : int
        Passes of stochastic gradient descent, for "paper" only.
    random_state : int
        Seeds the split and the searches.

    Returns
    -------
    ADistance
        With `.value`, `.low`, `.high`, `.p_value` and `.columns`.

    Examples
    --------
    >>> import numpy as np, lib
    >>> rng = np.random.default_rng(0)
    >>> narrow, wide = rng.normal(0, 1, 50_000), rng.normal(0, 3, 50_000)
    >>> round(lib.a_distance(narrow, wide).value, 1)
    0.5
    """
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    check_number("epochs", epochs, 1, whole=True)
    samples = Samples((X_source, X_target), (groups_source, groups_target), random_state)
    p_values = dict.fromkeys(TESTS, 1.0)
    if method == "paper":
        found = _in_sample(samples, epochs)
    else:
        train, judge, held_out = samples.split()
        if method == "best":
            search = Search(train, judge, samples.rng)
            plane = search.best()
            p_values["spread"] = _p_value(search.spread_scores(held_out), held_out)
        else:
            plane = convex_fit(train, judge)
        values = scores(held_out.X, plane)[:, 0]
        found = distance_of(values > 0, held_out.is_target, held_out.groups)
        p_values["hyperplane"] = _p_value(values, held_out)
    columns, p_values["columns"] = examine_columns(
        samples.X, samples.is_target, samples.groups, samples.rng
    )
    p_value = min(1.0, *(float(p_values[test] / share) for test, share in TESTS.items()))
    return ADistance(found.value, found.low, found.high, p_value, columns)


def distance_of(inside: np.ndarray, is_target: np.ndarray, groups: np.ndarray) -> Distance:
    """2 (Pr_target[A] − Pr_source[A]) for one set A, from which rows fall in it.

    The interval is Newcombe's for a difference of proportions. Groups are numbered from 0.
    """
    source, source_low, source_high = _share(inside[~is_target], groups[~is_target])
    target, target_low, target_high = _share(inside[is_target], groups[is_target])
    excess = target - source
    below = np.hypot(target - target_low, source_high - source)
    above = np.hypot(target_high - target, source - source_low)
    return Distance(*np.clip(2 * (excess + np.array([0, -below, above])), 0, 2).tolist())


def _share(inside: np.ndarray, groups: np.ndarray) -> tuple[float, float, float]:
    """A proportion and its Wilson interval, with the sample size that its groups are worth."""
    p, sizes = float(inside.mean()), np.bincount(groups)
    k = np.count_nonzero(sizes)
    variance = np.square(np.bincount(groups, inside) - p * sizes).sum() / len(inside) ** 2
    n = min(p * (1 - p) / variance, len(inside)) if variance > 1e-20 else k
    z = stats.t.ppf(0.975, max(k - 1, 1))
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return p, centre - half, centre + half


def _p_value(values: np.ndarray, rows: Rows) -> float:
    """A one-sided t test that the target's rows lie more on the positive side than the source's."""
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2  # as `stats.rankdata` gives, several times sooner
    soft = np.tanh((ranks / len(values) - np.mean(values <= 0)) / SOFTNESS)[place]
    soft -= soft.mean()
    by_group = np.square(np.bincount(rows.groups, rows.pull * soft)).sum()
    variance = max(by_group, soft.var() * np.square(rows.pull).sum())
    fewest = min(len(pd.unique(rows.groups[side])) for side in (~rows.is_target, rows.is_target))
    return stats.t.sf(rows.pull @ soft / np.sqrt(variance), fewest) if np.ptp(soft) else 1.0


def _in_sample(samples: Samples, epochs: int) -> Distance:
    X, rng = samples.X, samples.rng
    sides = np.flatnonzero(~samples.is_target), np.flatnonzero(samples.is_target)
    rows = np.sort(np.concatenate([rng.permutation(s)[: min(map(len, sides))] for s in sides]))
    if isinstance(X, pd.DataFrame):
        X = np.asarray(X if samples.is_numeric else TableFeatures().fit_transform(X))
    X, is_target = multiplied(X[rows]), samples.is_target[rows]
    if sparse.issparse(X):
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X)  # SGD takes 32-bit indices only
    model = SGDClassifier("modified_huber", max_iter=epochs, tol=None)
    model.set_params(random_state=int(rng.integers(2**31))).fit(X, is_target)
    return distance_of(model.predict(X), is_target, samples.groups[rows])
