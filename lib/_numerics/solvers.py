"""Solvers and decompositions that several methods share."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from sklearn.utils.extmath import svd_flip
from threadpoolctl import ThreadpoolController

TINY = 1e-30
ROUNDING = 1e-6  # in single precision, a smaller share of the greatest variance is noise

Operator = Callable[[np.ndarray], np.ndarray]

_thread_pools = cache(ThreadpoolController)


def column_dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The dot product of each column of `a` with the same column of `b`."""
    return a @ b if a.ndim == 1 else np.einsum("ij,ij->j", a, b)


def fixed_signs(vectors: np.ndarray) -> np.ndarray:
    """Eigenvectors, as columns, with their arbitrary signs made the same on every machine."""
    return svd_flip(vectors.copy(), None)[0] if vectors.size else vectors


def leading_axes(moment: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The `k` greatest eigenvalues of a symmetric matrix, in rising order, and their vectors."""
    with _thread_pools().limit(limits=1):  # at these sizes, threads gain little and can stall
        return linalg.eigh(moment, subset_by_index=(max(len(moment) - k, 0), len(moment) - 1))


def whitening(
    covariance: np.ndarray, ridge: float = 0.0, symmetric: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Matrices A and B: X A has unit covariance, and X w equals (X A)(Bᵀ w).

    Their columns are the principal axes, without those along which nothing varies. `ridge` is
    added to each variance. `symmetric` rotates back, which makes A and B square and unique.
    """
    variances, axes = np.linalg.eigh(covariance.astype(float))
    varies = variances > ROUNDING * variances.max()
    axes, spreads = fixed_signs(axes)[:, varies], np.sqrt(variances[varies] + ridge)
    if symmetric:
        return axes / spreads @ axes.T, axes * spreads @ axes.T
    return axes / spreads, axes * spreads


def conjugate_gradients(
    product: Operator, precondition: Operator, b: np.ndarray, tol: float, max_steps: int
) -> np.ndarray:
    """Solve `product(x) = b` for all columns at once, until residuals fall to `tol` of `b`."""
    x, residual = np.zeros_like(b), b.copy()
    direction = precondition(residual).copy()
    size = column_dots(residual, direction)
    goal = tol**2 * size
    for _ in range(max_steps):
        image = product(direction)
        step = size * (size > goal) / (column_dots(direction, image) + TINY)
        x += step * direction
        image *= step
        residual -= image
        smoothed = precondition(residual)
        size, previous = column_dots(residual, smoothed), size
        if (size <= goal).all():
            break
        direction *= size / (previous + TINY)
        direction += smoothed
    return x


def lbfgs(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray, steps: int
) -> np.ndarray:
    """At most `steps` steps of L-BFGS on a function that returns its value and gradient."""
    # NumPy and SciPy each have a BLAS. In turns, their idle threads slow each other severalfold.
    with _thread_pools().limit(limits=1):
        options = {"maxiter": steps, "maxfun": 2 * steps + 20}
        return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
