"""Newton steps for many linear classifiers at once, each on the rows where it has a loss.

A step solves (Cᵀ diag(curvature) C + ridge I) dw = −gradient. C is the rows less their mean,
weighted by curvature: centring them so takes the intercept out of the system.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import itemgetter

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from lib._numerics.factored import (
    Factored,
    Matrix,
    dense_rows,
    map_columns,
    map_rows,
    multiplied,
    used_columns,
)
from lib._numerics.solvers import TINY, Operator, conjugate_gradients

NARROW = 1024  # up to this many columns, a covariance matrix is cheap
FEW_ROWS = 20_000  # up to here, a dense matrix is quicker multiplied out than factored
ROWS_PER_COLUMN = 6  # enough to approximate a Hessian,
STRIDE = 100  # though one row in this many costs little beside a pass over them all
MAX_ITERATIONS = 100  # of conjugate gradients
ROUGHEST = 0.3  # residual of an iterative step: the next one makes up for what it misses
CARE = 50  # times tol: with only a diagonal to go by, a rougher step would promise too little
DAMPING = 0.01  # of a wide Hessian's diagonal: slows frequent features, leaves the rare ones alike
JITTER = 1e-5  # of a diagonal: keeps a matrix positive definite through rounding
LEAST_RIDGE = 1e-3  # of a diagonal: dividing by less would magnify rounding


@dataclass(frozen=True)
class Terms:
    """The losses that are not zero, in order of the classifier that owns them.

    Each has its row of the matrix, and its first and second derivatives in that row's score.
    """

    owners: np.ndarray
    rows: np.ndarray
    slopes: np.ndarray
    curvature: np.ndarray

    def edges(self, k: int) -> np.ndarray:
        """Where each of `k` classifiers' terms start, and where the last one's end."""
        return np.searchsorted(self.owners, np.arange(k + 1))


def inverse(gram: np.ndarray, ridge: float) -> Operator:
    """Multiplication by (gram + ridge I)⁻¹. `gram` is overwritten."""
    gram.flat[:: len(gram) + 1] += ridge + JITTER * gram.diagonal() + TINY
    factor = lapack.spotrf(gram.T, lower=True, overwrite_a=True, clean=False)[0]
    return lambda b: lapack.spotrs(factor, b, lower=True)[0]


def newton_steps(
    X: Matrix, terms: Terms, planes: np.ndarray, ridge: float, tol: float
) -> np.ndarray:
    """A step (dw, db) for each column (w, b) of `planes`."""
    if X.shape[1] > NARROW and sparse.issparse(X.right if isinstance(X, Factored) else X):
        return _sparse_steps(X, terms, planes, ridge, tol)
    steps = np.zeros_like(planes)
    for owner, (first, last) in enumerate(pairwise(terms.edges(planes.shape[1]))):
        slopes, curvature = terms.slopes[first:last], terms.curvature[first:last]
        own = map_rows(X, itemgetter(terms.rows[first:last]))
        own = multiplied(own) if last - first <= FEW_ROWS else own
        total, for_b = curvature.sum() or 1, slopes.sum()
        mean = own.T @ curvature / total
        downhill = mean * for_b - own.T @ slopes - ridge * planes[:-1, owner]
        steps[:-1, owner] = dw = _solve(own, curvature, mean, ridge, downhill, tol)
        steps[-1, owner] = -for_b / total - mean @ dw
    return steps


def _solve(
    X: Matrix, curvature: np.ndarray, mean: np.ndarray, ridge: float, b: np.ndarray, tol: float
) -> np.ndarray:
    """One classifier's dw, from a factorised Hessian if that is small enough."""
    inside = curvature.nonzero()[0]
    if not len(inside) or not len(b):
        return b / (ridge or 1)

    def data_term(v: np.ndarray) -> np.ndarray:
        return X.T @ (curvature * (X @ v - mean @ v))

    if min(len(inside), len(b)) > NARROW:
        return _iterate(data_term, X, curvature, ridge, b, tol)[0]
    stride = 1 + len(inside) // (ROWS_PER_COLUMN * len(b) + len(inside) // STRIDE)
    rows = dense_rows(X, inside[::stride])
    rows -= mean
    rows *= np.sqrt(stride * curvature[inside[::stride], None])
    if len(inside) < len(b):  # Woodbury's identity gives a smaller system
        gram = rows @ rows.T
        ridge = max(ridge, LEAST_RIDGE * gram.trace() / len(gram)) or 1
        return (b - inverse(gram, ridge)(rows @ b) @ rows) / ridge
    nearly = inverse(rows.T @ rows, ridge)
    if stride == 1:
        return nearly(b)
    return conjugate_gradients(
        lambda v: data_term(v) + ridge * v, nearly, b, ROUGHEST, MAX_ITERATIONS
    )


def _iterate(
    data_term: Operator, X: Matrix, curvature: np.ndarray, ridge: float, b: np.ndarray, tol: float
) -> tuple[np.ndarray, float]:
    """dw from products with the Hessian alone; and the ridge, raised if it was next to nothing."""
    diagonal = map_columns(X, lambda table: table**2).T @ curvature
    ridge = float(max(ridge, JITTER * diagonal.sum() / max(np.count_nonzero(curvature), 1)) or 1)
    scaled = partial(np.multiply, 1 / (ridge + DAMPING * diagonal))
    accuracy = min(ROUGHEST, CARE * tol)
    dw = conjugate_gradients(
        lambda v: data_term(v) + ridge * v, scaled, b, accuracy, MAX_ITERATIONS
    )
    return dw, ridge


def _sparse_steps(
    X: Matrix, terms: Terms, planes: np.ndarray, ridge: float, tol: float
) -> np.ndarray:
    """All the classifiers as one system: many small ones would spend their time in Python."""
    k, curvature = planes.shape[1], terms.curvature
    blocks, columns, owners = _blocks(X, terms.rows, terms.owners, k)
    edges, n, transposed = terms.edges(k), len(curvature), blocks.T
    sums = sparse.csr_array((np.ones(n, "f4"), np.arange(n), edges), (k, n))  # of each owner's
    totals, for_b = sums @ curvature, sums @ terms.slopes
    totals[totals == 0] = 1

    def data_term(v: np.ndarray) -> np.ndarray:
        values = blocks @ v
        values -= np.repeat(sums @ (curvature * values) / totals, np.diff(edges))
        return transposed @ (curvature * values)

    pull = curvature * (for_b / totals)[terms.owners] - terms.slopes
    downhill = transposed @ pull - ridge * planes[columns, owners]
    dw, used_ridge = _iterate(data_term, blocks, curvature, ridge, downhill, tol)
    steps = planes * (-ridge / used_ridge)  # a weight that no loss depends on only decays
    steps[columns, owners] = dw
    steps[-1] = -(for_b + sums @ (curvature * (blocks @ dw))) / totals
    return steps


def _blocks(
    X: Matrix, rows: np.ndarray, owners: np.ndarray, k: int
) -> tuple[Matrix, np.ndarray, np.ndarray]:
    """Each owner's rows as a block on a diagonal; and each column's place in `X`, and its owner."""
    if isinstance(X, Factored):
        left, rows, owners = _blocks(X.left, rows, owners, k)
        right, columns, owners = _blocks(X.right, rows, owners, k)
        return Factored(left, right), columns, owners
    part, d = X[rows], X.shape[1]
    shifted = part.indices + np.repeat((owners * d).astype(np.int32), np.diff(part.indptr))
    apart = sparse.csr_array((part.data, shifted, part.indptr), (len(rows), k * d))
    blocks, used = used_columns(apart)
    return blocks, used % d, used // d
