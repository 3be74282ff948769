"""Structural correspondence learning: features that relate alike to the pivots are mapped alike."""

from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from lib._numerics.factored import (
    Factored,
    Matrix,
    column_sums,
    dense,
    map_columns,
    some_rows,
    used_columns,
)
from lib._numerics.solvers import fixed_signs, leading_axes
from lib._numerics.validation import check_number, checked_rows, labelled_rows
from lib.errors import InputError
from lib.features.windows import FAMILIES, Windows
from lib.projections import Representation
from lib.scl.pivots import cooccurrences, frequent_pivots, mutual_information, pivot_predictors

CANDIDATES_PER_PIVOT = 3  # mutual information chooses among this many frequent features
SAMPLE_ROWS = 20_000  # enough to measure each block's spread
FULL = 0.07  # a row with this share of its entries filled is quicker multiplied as a dense one
COUNT_POWER = 0.25  # a frequent feature's profile is more reliable, so it weighs a little more


@dataclass(frozen=True)
class Block:
    """A kind of feature with an SVD of its own, its share of the dimensions and its scale."""

    position: str
    family: str
    share: float
    scale: float


BLOCKS = (
    Block("left", "word", 25, 0.5),
    Block("right", "word", 25, 0.5),
    Block("centre", "word", 70, 1.0),
    Block("centre", "suffix", 55, 1.0),
    Block("centre", "shape", 25, 1.0),
)


def low_rank(rows: sparse.csr_array, k: int) -> np.ndarray:
    """Each row's coordinates along the first `k` right singular vectors, or all there are."""
    rows = used_columns(rows)[0]
    if rows.nnz == 0 or k == 0:
        return np.zeros((rows.shape[0], 0), np.float32)
    is_full = np.diff(rows.indptr) > FULL * rows.shape[1]
    full, rest = rows[is_full].astype(float).toarray(), rows[~is_full].astype(float)
    squares, axes = leading_axes(full.T @ full + dense(rest.T @ rest), k)
    axes = axes[:, squares > 1e-9 * squares.max()][:, ::-1]
    return rows @ fixed_signs(axes).astype(np.float32)


class SCL(Representation):
    """SCL as the 2006 NeurIPS paper describes it: low-rank co-occurrence with the pivots.

    Each feature's profile is log(1 + its count with each pivot), scaled to unit length and
    weighted by the feature's own count to the power ¼. An SVD of the profiles gives the
    projection. Any matrix will do. If it is mostly zeros, as counts and tf-idf are, a pair counts
    as the product of its values. Otherwise it holds measurements: a column's profile is then its
    covariances with the pivots, the columns that vary most within both domains once standardised.

    Parameters
    ----------
    n_components : int
        The most dimensions to keep. Small data may have fewer to give.
    n_pivots : int, optional
        How many words (for other data, columns) are pivots. By default, those seen 50 times in
        each domain, but from 150 to 400 of them.
    pivot_choice : {"frequency", "information"}
        The most frequent in both domains, or, among three times as many, those with the most
        mutual information with the source labels. Until there are labels, frequency decides.
    svd : {"blocks", "single", "literal"}
        One SVD for each kind of window feature (`BLOCKS`); one over all features; or one over
        plain relative counts, with no logarithm or weighting. Other data has a single block.
    """

    def __init__(
        self,
        n_components: int = 200,
        n_pivots: int | None = None,
        pivot_choice: str = "frequency",
        svd: str = "blocks",
    ) -> None:
        self.n_components = n_components
        self.n_pivots = n_pivots
        self.pivot_choice = pivot_choice
        self.svd = svd

    @property
    def uses_labels(self) -> bool:  # type: ignore[override]
        return self.pivot_choice == "information"

    def _learn(self, X: Matrix, is_target: np.ndarray) -> None:
        if self.pivot_choice not in ("frequency", "information"):
            raise InputError('pivot_choice must be "frequency" or "information".')
        if self.svd not in ("blocks", "single", "literal"):
            raise InputError('svd must be "blocks", "single" or "literal".')
        check_number("n_components", self.n_components, 1, whole=True)
        if self.n_pivots is not None:
            check_number("n_pivots", self.n_pivots, 2, whole=True)
        self.sample_, self.measured_ = some_rows(X, SAMPLE_ROWS), _is_measured(X)
        X, presence, self.units_ = _standardised(X, is_target) if self.measured_ else _counted(X)
        self.pivots_ = frequent_pivots(presence, is_target, self.n_pivots)
        self.counts_, self.blocks_ = column_sums(presence), self._blocks(X)
        if self.uses_labels:
            n = CANDIDATES_PER_PIVOT * len(self.pivots_)
            self.candidates_ = frequent_pivots(presence, is_target, n)
            self.candidate_profiles_ = self._profiles(X, self.candidates_)
            self._decompose(self.candidate_profiles_[:, : self.pivots_.size])
        else:
            self._decompose(self._profiles(X, self.pivots_))

    def fit_labels(self, X: Matrix, y: np.ndarray) -> Self:
        """Choose the pivots by mutual information with the labels, if that was asked for."""
        if self.uses_labels:
            X, y = labelled_rows(checked_rows(self, X, reset=False), y, np.ones(np.shape(X)[0]))
            present = dense(X) > column_sums(X) / len(y) if self.measured_ else _counted(X)[1]
            n, width = self.candidates_.shape
            information = mutual_information(present, y, self.candidates_[:, width // 2])
            chosen = np.argsort(-information.round(9), kind="stable")[: len(self.pivots_)]
            self.pivots_ = self.candidates_[chosen]
            columns = np.arange(n * width).reshape(n, width)[chosen].ravel()
            self._decompose(self.candidate_profiles_[:, columns])
        return self

    def _profiles(self, X: Matrix, pivots: np.ndarray) -> sparse.csr_array:
        """A row for each feature, and a column for each of `pivots.ravel()`."""
        counts = cooccurrences(X, pivots.ravel())
        if self.svd != "literal" and not self.measured_:
            counts.data = np.copysign(np.log1p(abs(counts.data)), counts.data)
        return counts

    def _blocks(self, X: Matrix) -> list[tuple[np.ndarray, int, float]]:
        """The features, dimensions and scale of each SVD."""
        if self.svd != "blocks" or not isinstance(X, Windows):
            return [(np.arange(X.shape[1]), self.n_components, 1.0)]
        blocks = [block for block in BLOCKS if FAMILIES.index(block.family) in X.family]
        shares = np.cumsum([0] + [block.share for block in blocks])
        sizes = np.diff(np.round(self.n_components * shares / shares[-1])).astype(int)
        return [
            (np.flatnonzero(X.columns_of(block.position, block.family)), size, block.scale)
            for block, size in zip(blocks, sizes)
        ]

    def _decompose(self, profiles: sparse.csr_array) -> None:
        parts = []
        for features, size, scale in self.blocks_:
            if self.measured_:  # at unit length, a column of noise would count like any other
                rows = profiles[features]
            elif self.svd == "literal":
                rows = normalize(profiles[features], norm="l1")
            else:
                weights = sparse.diags_array(self.counts_[features] ** COUNT_POWER)
                rows = weights @ normalize(profiles[features])
            vectors = low_rank(rows, size) / self.units_[features, None]
            block = map_columns(self.sample_, itemgetter((slice(None), features))) @ vectors
            spread = np.sqrt(block.var(axis=0, dtype=float).sum())
            if spread > 0:
                parts.append((features, vectors * np.float32(scale / spread)))
        if not parts:
            raise InputError("No feature occurs together with a pivot, so SCL learns nothing.")
        edges = np.cumsum([0] + [vectors.shape[1] for _, vectors in parts])
        self.projection_ = np.zeros((len(self.counts_), edges[-1]), np.float32)
        for (features, vectors), start, end in zip(parts, edges, edges[1:]):
            self.projection_[features, start:end] = vectors


class SCLPredictors(SCL):
    """SCL as first published (Blitzer, McDonald and Pereira, 2006).

    A feature's profile is its positive weights in linear predictors of the pivots, each with
    the features that give its pivot away masked. The predictors use a squared loss, so that
    they can be solved together. Pivots, blocks and parameters are those of `SCL`.
    """

    PENALTY = 0.02
    MIN_COUNT = 3  # a rarer feature's weights are noise

    def _profiles(self, X: Matrix, pivots: np.ndarray) -> sparse.csr_array:
        usable = self.counts_ >= self.MIN_COUNT
        if isinstance(X, Windows):  # nor do predictors use a family that has no block
            usable &= np.isin(X.family, [FAMILIES.index(block.family) for block in BLOCKS])
        features = np.flatnonzero(usable)
        weights = pivot_predictors(X, pivots, features, self.PENALTY)
        if not self.measured_:  # a measurement's sign is arbitrary
            np.maximum(weights, 0, out=weights)
        places = sparse.eye_array(X.shape[1], dtype=np.float32, format="csc")[:, features]
        return places.tocsr() @ sparse.csr_array(weights)


def _is_measured(X: Matrix) -> bool:
    """Whether most entries are not zero, so that being there says little."""
    return not isinstance(X, Factored) and 2 * (X != 0).sum() > np.prod(X.shape)


def _counted(X: Matrix) -> tuple[Matrix, Matrix, np.ndarray]:
    """Values in units of a typical one, ones where they occur, and each column's unit."""
    if isinstance(X, Factored):  # window features are binary already
        return X, X, np.ones(X.shape[1], np.float32)
    X = sparse.csr_array(X)
    presence = (X != 0).astype(np.float32)
    unit = np.float32(abs(X.data).sum(dtype=float) / max(presence.nnz, 1) or 1)
    return X * (1 / unit), presence, np.full(X.shape[1], unit)


def _standardised(X: Matrix, is_target: np.ndarray) -> tuple[Matrix, Matrix, np.ndarray]:
    """Values less their domain's mean, in standard deviations; their squares; those units."""
    X = np.array(dense(X))
    units = X.std(axis=0, dtype=float).astype(np.float32)
    units[np.ptp(X, axis=0) == 0] = 1
    for rows in (is_target, ~is_target):
        X[rows] -= X[rows].sum(axis=0, dtype=float) / max(rows.sum(), 1)
    X /= units
    return X, X**2, units
