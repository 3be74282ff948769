"""Candidate hyperplanes for telling two samples apart.

Finding the best is NP-hard, and any one of them gives a lower bound on the A-distance. A convex
loss finds differences of mean only; the search here also finds differences of spread and shape.
Hyperplanes are columns (w, b), whose positive side says "target". A set's *excess* is its share
of the target rows less its share of the source rows.
"""

from itertools import cycle
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from lib._numerics.factored import (
    Factored,
    Matrix,
    dense_rows,
    map_columns,
    map_rows,
    some_rows,
    total_variance,
)
from lib._numerics.huber import fit_huber, scores
from lib._numerics.newton import NARROW
from lib._numerics.solvers import TINY, fixed_signs, whitening

PENALTIES = (100.0, 10.0, 1.0, 0.1, 0.01, 1e-4)  # in units of the total variance
PLENTY = 200  # with this many rows for each column, no penalty is worth trying but the weakest
WORTHWHILE = 0.002  # a gain in excess that pays for trying a weaker, and slower, penalty
FEW_COLUMNS = (1, 4, 16, 64)  # fits to so many columns find what the noise of all would hide
SEARCH_ROWS = 32_000  # the search holds this many rows as a dense matrix
START_ROWS = 4000  # enough to place a start's threshold
ROWS_PER_START = 500  # few rows get few random starts, since a small judge is misled by many
MAX_STARTS = 60  # of each random kind
FINALISTS = 12
WIDE_DIRECTIONS = 4  # found by subspace iteration, where a covariance is too large
WIDE_ROUNDS = 8
FLAT = 5  # widths from the boundary, where the sigmoid has a five-thousandth of its slope left
MOMENTUM = 0.8
NOTHING = 1e-9


class Stage(NamedTuple):
    """The settings of one run of `anneal`."""

    widest: float  # the sigmoid's first width, in standard deviations of the score
    narrowest: float  # and its last
    batch: int  # rows in each step
    steps: int
    pace: float = 0.25  # a step's length, as a share of the width


ROUGH = Stage(0.4, 0.14, batch=1000, steps=120)
FINE = Stage(0.2, 0.08, batch=4000, steps=80)
POLISHES = [Stage(s, s, SEARCH_ROWS, steps=8, pace=0.2) for s in np.geomspace(0.07, 0.025, 8)]


class Rows:
    """Rows of both samples. `pull` sums to 1 over the target's, and to −1 over the source's."""

    def __init__(self, X: Matrix, is_target: np.ndarray, groups: Any = None) -> None:
        self.X, self.is_target, self.groups = X, is_target, groups
        sizes = np.bincount(is_target, minlength=2).clip(1)
        self.pull = np.where(is_target, 1 / sizes[1], -1 / sizes[0]).astype(np.float32)

    def excess(self, planes: np.ndarray) -> np.ndarray:
        """The excess of each hyperplane's positive side, rounded so that equals are equal."""
        return (self.pull @ (scores(self.X, planes) > 0)).round(5)

    def best(self, planes: np.ndarray) -> np.ndarray:
        """The hyperplane with the largest excess; the first, among equals."""
        return planes[:, [self.excess(planes).argmax()]]

    def balanced(self, rng: np.random.Generator) -> np.ndarray:
        """Random rows of each sample in turn; the smaller one's are repeated if need be."""
        sides = np.flatnonzero(~self.is_target), np.flatnonzero(self.is_target)
        size = min(max(map(len, sides)), SEARCH_ROWS // 2)
        return np.column_stack([np.resize(rng.permutation(side), size) for side in sides]).ravel()


def convex_fit(train: Rows, judge: Rows) -> np.ndarray:
    """The converged modified-Huber hyperplane, with the penalty that the judge likes best."""
    n, d = train.X.shape
    signs, weights = np.sign(train.pull)[:, None], n * abs(train.pull) / 2
    variance, tol = total_variance(train.X) or 1.0, 1e-4 if d <= NARROW else 1e-2
    fits: list[np.ndarray] = []
    merits = []
    for penalty in PENALTIES[-1:] if _plenty(train) else PENALTIES:
        start = fits[-1] if fits else None
        fit = fit_huber(train.X, signs, penalty * variance, weights=weights, start=start, tol=tol)
        fits.append(fit)
        merits.append(judge.excess(fits[-1])[0])
        if d > NARROW and len(fits) > 2 and merits[-1] < merits[-2] + WORTHWHILE:
            break
    return fits[int(np.argmax(merits))]


def _plenty(rows: Rows) -> bool:
    return 2 * np.bincount(rows.is_target).min() >= PLENTY * rows.X.shape[1]


def best_cuts(rows: Rows, directions: np.ndarray) -> np.ndarray:
    """For each direction w and then each −w, the hyperplane with the best threshold, exactly."""
    values = np.ascontiguousarray((rows.X @ directions).T)
    order = values.argsort(axis=1)
    values = np.take_along_axis(values, order, axis=1)
    above = -np.cumsum(rows.pull[order], axis=1, dtype=float)[:, :-1]
    above[values[:, 1:] == values[:, :-1]] = 0  # no threshold passes between equal values
    each, planes = np.arange(len(values)), []
    for side in (1, -1):
        at = (side * above).argmax(axis=1)
        thresholds = (values[each, at] + values[each, at + 1]) / 2
        planes.append(side * np.vstack([directions, -thresholds]))
    return np.hstack(planes)


def unit(planes: np.ndarray) -> np.ndarray:
    """The same hyperplanes with ‖w‖ = 1, unless w is next to nothing."""
    norms = np.linalg.norm(planes[:-1], axis=0)
    return planes / np.where(norms > NOTHING, norms, 1)


def anneal(
    rows: Rows, starts: np.ndarray, stage: Stage, paired: bool = False, among: int = 0
) -> np.ndarray:
    """Climb Σ pull · tanh(score / width), a smooth stand-in for the excess, from every start.

    The rows must be white, so that a unit w gives scores of unit variance. The width narrows as
    it goes. If `paired`, each tanh of the first half is multiplied by its fellow in the second.
    If the rows are only those near the boundary, `among` says how many there are in all.
    """
    widest, narrowest, batch, steps, pace = stage
    n = min(among or len(rows.pull), SEARCH_ROWS)
    steps = max(steps * n // SEARCH_ROWS, steps // 4)  # few rows are soon overfitted
    planes, velocity = starts.astype(np.float32), np.zeros(starts.shape, np.float32)
    batches = cycle(gen_batches(len(rows.pull), batch, min_batch_size=batch))
    for width, some in zip(np.geomspace(widest, narrowest, steps, dtype="f4"), batches):
        planes = unit(planes)
        X = map_rows(rows.X, itemgetter(some))
        soft = np.tanh(scores(X, planes / width))
        slope = (1 - np.square(soft)) * rows.pull[some, None]
        if paired:
            slope *= np.roll(soft, soft.shape[1] // 2, axis=1)
        gradient, w = X.T @ slope, planes[:-1]
        gradient -= w * (gradient * w).sum(axis=0)  # along the unit sphere
        velocity = MOMENTUM * velocity + np.vstack([gradient, np.ones(len(slope), "f4") @ slope])
        planes += pace * width * (velocity / (np.linalg.norm(velocity, axis=0) + TINY))
    return planes


class Search:
    """A search for hyperplanes, in coordinates where the training rows are white.

    A wide matrix is first reduced to the convex fit's direction and a few of differing spread.
    """

    def __init__(self, train: Rows, judge: Rows, rng: np.random.Generator) -> None:
        self.train, self.judge, self.rng = train, judge, rng
        self.convex, self.rows = convex_fit(train, judge), train.balanced(rng)
        self.span = self._wide_span() if train.X.shape[1] > NARROW else None
        self.raw = self._narrow(train, self.rows)
        self.mean = self.raw.mean(axis=0, dtype=float).astype(np.float32)
        self.raw -= self.mean
        source, target = (half.T @ half / len(half) for half in (self.raw[::2], self.raw[1::2]))
        self.basis = whitening((source + target) / 2, symmetric=True)[0].astype(np.float32)
        self.spread = target - source
        self.few = Rows(self.raw @ self.basis, train.is_target[self.rows])
        self.few_judges = self._white(judge, some_rows(np.arange(len(judge.pull)), SEARCH_ROWS))
        self.starts = self._starts()

    def best(self) -> np.ndarray:
        """The judge's choice among the convex fits and what annealing finds from the starts."""
        rough = anneal(self.few, self.starts, ROUGH)
        finalists = rough[:, np.argsort(-self.few_judges.excess(rough), kind="stable")[:FINALISTS]]
        white = np.hstack([self.starts, finalists, anneal(self.few, finalists, FINE)])
        white = self.few_judges.best(white)
        found = [*self._sparse_fits(), self.convex, self.original(white)]
        plane = self.judge.best(np.hstack(found))
        for stage in POLISHES:
            found.append(plane := self._polished(plane, stage))
        return self.judge.best(np.hstack([*found, best_cuts(self.train, plane[:-1])]))

    def like(self, values: np.ndarray) -> np.ndarray:
        """The white hyperplanes whose scores on the rows `few` come closest to these."""
        return np.vstack([self.few.X.T @ values / len(values), values.mean(axis=0)])

    def original(self, white: np.ndarray) -> np.ndarray:
        """White hyperplanes, in the coordinates of the training rows."""
        w = self.basis @ white[:-1]
        return np.vstack([w if self.span is None else self.span @ w, white[-1] - self.mean @ w])

    def spread_axes(self, k: int) -> np.ndarray:
        """The `k` white directions where the source is most the wider, then the target's `k`."""
        return _ends(self.basis @ self.spread @ self.basis, k)

    def spread_scores(self, rows: Rows) -> np.ndarray:
        """How much further out each row is along the target's widest axis than the source's."""
        axes = self.original(np.pad(self.spread_axes(1), [(0, 1), (0, 0)]))
        return np.diff(abs(scores(rows.X, axes)))[:, 0]

    def _polished(self, plane: np.ndarray, stage: Stage) -> np.ndarray:
        """Anneal one hyperplane on all the training rows near it: only they can change sides."""
        values = scores(self.train.X, plane)[:, 0]
        start = self.like(values[self.rows, None])
        reach = FLAT * stage.widest * np.linalg.norm(start[:-1])
        n = np.clip(np.count_nonzero(abs(values) <= reach), 1, SEARCH_ROWS)
        near = np.sort(np.argpartition(abs(values), n - 1)[:n])
        rows = self._white(self.train, near)
        rows.pull = self.train.pull[near]
        return self.original(anneal(rows, start, stage, among=len(values)))

    def _narrow(self, rows: Rows, chosen: np.ndarray) -> np.ndarray:
        return dense_rows(rows.X, chosen) if self.span is None else (rows.X @ self.span)[chosen]

    def _white(self, rows: Rows, chosen: np.ndarray) -> Rows:
        centred = self._narrow(rows, chosen)
        centred -= self.mean
        return Rows(Factored(centred, self.basis), rows.is_target[chosen])

    def _starts(self) -> np.ndarray:
        """The convex fit, directions of differing spread, the best column, and random ones."""
        (n, d), sides = self.raw.shape, self.few.is_target[:START_ROWS]
        raw, white = Rows(self.raw[:START_ROWS], sides), Rows(self.few.X[:START_ROWS], sides)
        column = raw.best(best_cuts(raw, np.eye(d, dtype=np.float32)))[:-1]
        plain = self.like(self.raw @ np.hstack([_ends(self.spread, 1), column]))[:-1]
        telling = best_cuts(white, np.hstack([self.spread_axes(2), plain]))
        # A random row most likely points at a big cluster, such as a frequent word's tokens.
        k = min(2 * d, 1 + n // ROWS_PER_START, MAX_STARTS)
        directions = np.hstack([white.X[:k].T, self.rng.standard_normal((d, k), "f4")])
        chance = best_cuts(white, directions)
        better_way = np.where(np.greater(*np.split(white.excess(chance), 2)), *np.hsplit(chance, 2))
        convex = self.like(scores(self.train.X, self.convex)[self.rows])
        return np.hstack([convex, telling, better_way])

    def _sparse_fits(self) -> list[np.ndarray]:
        """Convex fits to the few columns whose means differ most, where rows are scarce."""
        if _plenty(self.train) or len(self.train.pull) > SEARCH_ROWS:
            return []
        order, fits = np.argsort(-abs(self.train.X.T @ self.train.pull), kind="stable"), []
        for columns in (order[:k] for k in FEW_COLUMNS if 4 * k <= len(order)):
            X = map_columns(self.train.X, itemgetter((slice(None), columns)))
            X, signs = dense_rows(X, self.rows), np.sign(self.few.pull)[:, None]
            fits.append(np.zeros_like(self.convex))
            fits[-1][np.append(columns, -1)] = fit_huber(X, signs, total_variance(X) or 1.0)
        return fits

    def _wide_span(self) -> np.ndarray:
        source, target = self.train.X[self.rows[::2]], self.train.X[self.rows[1::2]]

        def covariance(part: Matrix, V: np.ndarray) -> np.ndarray:
            projected = part @ V
            return part.T @ (projected - projected.mean(axis=0)) / part.shape[0]

        span = self.rng.standard_normal((source.shape[1], WIDE_DIRECTIONS), np.float32)
        for _ in range(WIDE_ROUNDS):
            span = np.linalg.qr(covariance(target, span) - covariance(source, span))[0]
        return np.hstack([self.convex[:-1] / (np.linalg.norm(self.convex[:-1]) or 1), span])


def _ends(symmetric: np.ndarray, k: int) -> np.ndarray:
    """The eigenvectors of the `k` lowest and the `k` highest eigenvalues."""
    vectors = fixed_signs(np.linalg.eigh(symmetric)[1])
    return np.hstack([vectors[:, :k], vectors[:, -k:]])
