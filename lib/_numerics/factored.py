"""A matrix kept as a product of two, which is where the library's speed comes from.

Every feature is a function of one word. So the matrix with a row for each token is a sparse
look-up (token by word type) times a small table (word type by feature), and a linear map can
be applied to the table instead of the tokens.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

# A NumPy array, a SciPy sparse array or a `Factored`. They share no base class.
Matrix: TypeAlias = Any

MAX_BLOCKS = 3  # one for each position of the window; more are merged, since each has a cost


@dataclass(frozen=True, eq=False, repr=False)
class Factored:
    """The matrix `left @ right`, never multiplied out unless asked."""

    left: Matrix
    right: Matrix

    ndim = 2
    dtype = np.dtype(np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        return self.left.shape[0], self.right.shape[1]

    @property
    def T(self) -> "Factored":
        return Factored(self.right.T, self.left.T)

    def __repr__(self) -> str:
        return "<{}: {:,} rows, {:,} columns>".format(type(self).__name__, *self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.toarray(), dtype)

    def __iter__(self) -> Iterator[np.ndarray]:  # without it, pandas sees a single value
        return iter(self.toarray())

    def __matmul__(self, other: Matrix) -> Matrix:
        return self.left @ (self.right @ other)

    def __getitem__(self, rows: Any) -> Self:
        """Rows by slice, indices or mask, with only the part of the table that they look up."""
        rows = rows[0] if isinstance(rows, tuple) and rows[1:] == (...,) else rows
        left, used = used_columns(self.left[rows if isinstance(rows, slice) else np.ravel(rows)])
        return replace(self, left=left, right=self.right[used])

    def tocsr(self) -> sparse.csr_array:
        """Multiply out, as a SciPy sparse array."""
        return sparse.csr_array(self.left @ self.right)

    def toarray(self) -> np.ndarray:
        """Multiply out, as a NumPy array."""
        return dense(self.left @ self.right)


class SparseFactored(Factored, sparse.csr_array):
    """A sparse product. scikit-learn sees a sparse format and converts it, never to a dense one."""

    format = "factored"

    def asformat(self, format: str, copy: bool = False) -> sparse.sparray:
        """Multiply out, in one of SciPy's formats."""
        return self.tocsr().asformat(format)


@dataclass(frozen=True, eq=False)
class Sum:
    """A sum of matrices that is only ever multiplied by others, term by term."""

    terms: list[Matrix]

    @property
    def T(self) -> "Sum":
        return Sum([term.T for term in self.terms])

    def __matmul__(self, other: Matrix) -> Matrix:
        return sum(term @ other for term in self.terms)


def centred_product(X: Matrix, A: np.ndarray) -> Matrix:
    """`X @ A` less its mean row, in a form that is quick to multiply again and again.

    Under SCL each position of the window has dimensions of its own, so two thirds of a factored
    matrix's table is blocks of zeros. The result leaves those out.
    """
    if not isinstance(X, Factored) or sparse.issparse(X.right):
        product = X @ A
        return product - product.mean(axis=0)
    filled = (X.right != 0).astype(np.float32)
    block_of = connected_components(filled.T @ filled)[1] % MAX_BLOCKS
    mean = column_sums(X)[None] @ A / X.shape[0]
    terms = [Factored(np.ones((X.shape[0], 1), np.float32), -mean)]
    for block in np.unique(block_of):
        columns = block_of == block
        rows = filled[:, columns].any(axis=1)
        table = Factored(X.right[np.ix_(rows, columns)], A[columns])
        terms.append(Factored(X.left[:, rows], table))
    return Sum(terms)


def multiplied(X: Matrix) -> Matrix:
    """Any matrix as a NumPy array or a SciPy sparse array, whichever is natural."""
    return X.left @ X.right if isinstance(X, Factored) else X


def map_rows(X: Matrix, function: Callable[[Matrix], Matrix]) -> Matrix:
    """Apply a function that selects or mixes rows, leaving a factored matrix's table alone."""
    return Factored(function(X.left), X.right) if isinstance(X, Factored) else function(X)


def map_columns(X: Matrix, function: Callable[[Matrix], Matrix]) -> Matrix:
    """Apply a function that selects or mixes columns, to the table alone if there is one."""
    return Factored(X.left, function(X.right)) if isinstance(X, Factored) else function(X)


def dense(X: Matrix) -> np.ndarray:
    """Any matrix as a NumPy array."""
    return X if isinstance(X, np.ndarray) else X.toarray()


def dense_rows(X: Matrix, rows: np.ndarray) -> np.ndarray:
    """A few rows of any matrix, as a NumPy array."""
    return dense(map_rows(X, lambda part: part[rows]))


def used_columns(X: Matrix) -> tuple[Matrix, np.ndarray]:
    """`X` without the columns that store nothing, and the indices of those that remain."""
    if isinstance(X, Factored):
        right, used = used_columns(X.right)
        return Factored(X.left, right), used
    if not sparse.issparse(X):
        return X, np.arange(X.shape[1])
    stored = np.zeros(X.shape[1], bool)
    stored[X.indices] = True
    used, numbers = np.flatnonzero(stored), np.empty(X.shape[1], X.indices.dtype)
    numbers[used] = np.arange(len(used))
    shape = X.shape[0], len(used)
    return sparse.csr_array((X.data, numbers.take(X.indices), X.indptr), shape), used


def column_sums(X: Matrix) -> np.ndarray:
    """The sum of each column: for binary features, how often each occurs."""
    return X.T @ np.ones(X.shape[0], np.float32)


def some_rows(X: Matrix, at_most: int) -> Matrix:
    """A fixed random sample of rows, for statistics that do not need them all."""
    if X.shape[0] <= at_most:
        return X
    return X[np.sort(np.random.default_rng(0).choice(X.shape[0], at_most, replace=False))]


def total_variance(X: Matrix) -> float:
    """The sum of the columns' variances, from a sample of rows."""
    sample = multiplied(some_rows(X, 5000))
    if isinstance(sample, np.ndarray):
        return float(sample.var(axis=0, dtype=float).sum())
    sample = sample.astype(float)
    return float(sample.power(2).sum() / sample.shape[0] - np.square(sample.mean(axis=0)).sum())
