"""The modified Huber loss, and Newton's method for one linear classifier under it."""

from functools import partial

import numpy as np
from scipy.linalg import lapack

from lib._numerics.factored import Matrix, dense_rows, map_columns
from lib._numerics.solvers import TINY, Operator, conjugate_gradients

MAX_STEPS = 100  # of any loop; none is expected to get there
ROWS_PER_COLUMN = 6  # enough to approximate a Hessian,
STRIDE = 100  # though one row in this many costs little beside a pass over them all
ROUGHEST = 0.3  # residual of an iterative step: the next one makes up for what it misses
CARE = 2.5  # times √tol: with only a diagonal to go by, a rougher step would promise too little
MANY_ROWS = 5000  # from here on, it pays to copy out the rows inside the margin
DAMPING = 0.01  # of a wide Hessian's diagonal: slows frequent features, leaves the rare ones alike
JITTER = 1e-5  # of a diagonal: keeps a matrix positive definite through rounding
LEAST_RIDGE = 1e-3  # of a diagonal: dividing by less would magnify rounding
NEGLIGIBLE = 1e-9  # a gain, where one wrong row costs 1
LENGTHS = [0.5**i for i in range(30)]  # of a step. The first is taken that delivers
DELIVERED = 0.01  # this share of what the slope promised (Armijo's rule)


def huber_loss(margins: np.ndarray) -> np.ndarray:
    """Zhang's modified Huber loss: max(0, 1 − u)² for a margin u ≥ −1, and −4u below."""
    shortfall = np.maximum(1 - margins, 0)
    capped = np.minimum(shortfall, 2)
    return capped * (2 * shortfall - capped)


def huber_slope(margins: np.ndarray) -> np.ndarray:
    """The derivative of `huber_loss`."""
    return 2 * (margins - 1).clip(-2, 0)


def total_loss(scores: np.ndarray, signs: np.ndarray) -> tuple[float, np.ndarray]:
    """The summed loss of a big array of scores, which is overwritten, and its gradient.

    With ℓ′ for `huber_slope`, the loss is ℓ′(u) (u − 1) − ℓ′(u)²/4, so no array need hold it.
    """
    scores *= signs
    scores -= 1
    slopes = scores.clip(-2, 0)
    slopes *= 2
    loss = float(np.vdot(slopes, scores)) - float(np.vdot(slopes, slopes)) / 4
    slopes *= signs
    return loss, slopes


def inverse(gram: np.ndarray, ridge: float) -> Operator:
    """Multiplication by (gram + ridge I)⁻¹. `gram` is overwritten."""
    gram.flat[:: len(gram) + 1] += ridge + JITTER * gram.diagonal() + TINY
    factor = lapack.spotrf(gram.T, lower=True, overwrite_a=True, clean=False)[0]
    return lambda b: lapack.spotrs(factor, b, lower=True)[0]


class Newton:
    """One column of `fit_huber`'s problem. A `narrow` matrix has its Hessian factorised."""

    def __init__(self, X: Matrix, ridge: float, narrow: bool) -> None:
        self.X, self.transposed, self.ridge = X, X.T, ridge
        self.squares = None if narrow else map_columns(X, lambda table: table**2).T

    def descend(
        self, signs: np.ndarray, weights: np.ndarray, plane: np.ndarray, tol: float, floor: float
    ) -> tuple[np.ndarray, float]:
        """The plane and objective once a step promises under `tol` of it, or of the `floor`."""
        w, b = plane[:-1], plane[-1]
        margins, signed, doubled = signs * (self.X @ w + b), weights * signs, 2 * weights
        value = weights @ huber_loss(margins) + self.ridge * (w @ w) / 2
        for _ in range(MAX_STEPS):
            slopes, curvature = signed * huber_slope(margins), doubled * (abs(margins) < 1)
            for_w, for_b = self.transposed @ slopes + self.ridge * w, slopes.sum()
            # Centring the rows on this mean takes the intercept out of the system.
            total = curvature.sum() or 1
            mean = self.transposed @ curvature / total
            dw = self._solve(curvature, mean, mean * for_b - for_w, tol)
            db = -for_b / total - mean @ dw
            promise, change = -(for_w @ dw + for_b * db), signs * (self.X @ dw + db)
            for length in LENGTHS:
                moved, tried = w + length * dw, margins + length * change
                lower = weights @ huber_loss(tried) + self.ridge * (moved @ moved) / 2
                if lower <= value - DELIVERED * length * promise:
                    break
            if not lower < value:  # only rounding is left
                break
            w, b, margins, value = moved, b + length * db, tried, lower
            if promise <= tol * max(value, floor) + NEGLIGIBLE:
                break
        return np.concatenate([w, [b]]), float(value)

    def _solve(
        self, curvature: np.ndarray, mean: np.ndarray, b: np.ndarray, tol: float
    ) -> np.ndarray:
        """Solve (Cᵀ diag(curvature) C + ridge I) w = b, where C is the centred rows."""
        X, transposed, ridge, inside = self.X, self.transposed, self.ridge, curvature.nonzero()[0]
        if not len(inside) or not len(b):
            return b / (ridge or 1)
        if self.squares is not None:
            diagonal = self.squares @ curvature
            ridge = max(ridge, JITTER * diagonal.sum() / len(inside)) or 1
            precondition: Operator = partial(np.multiply, 1 / (ridge + DAMPING * diagonal))
        else:
            stride = 1 + len(inside) // (ROWS_PER_COLUMN * len(b) + len(curvature) // STRIDE)
            rows = dense_rows(X, inside[::stride]) - mean
            rows *= np.sqrt(stride * curvature[inside[::stride], None])
            if len(inside) < len(b):  # Woodbury's identity gives a smaller system
                gram = rows @ rows.T
                ridge = max(ridge, LEAST_RIDGE * gram.trace() / len(gram)) or 1
                return (b - inverse(gram, ridge)(rows @ b) @ rows) / ridge
            precondition = inverse(rows.T @ rows, ridge)
            if stride == 1:
                return precondition(b)
        if self.squares is not None and len(curvature) > max(MANY_ROWS, 2 * len(inside)):
            X, curvature = X[inside], curvature[inside]
            transposed = X.T

        def hessian(v: np.ndarray) -> np.ndarray:
            return transposed @ (curvature * (X @ v - mean @ v)) + ridge * v

        accuracy = ROUGHEST if self.squares is None else min(ROUGHEST, CARE * tol**0.5)
        return conjugate_gradients(hessian, precondition, b, accuracy, MAX_STEPS)
