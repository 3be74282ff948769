"""Linear classifiers under the modified Huber loss, trained to convergence.

scikit-learn minimises this loss only by stochastic gradient descent. Here Newton's method does,
for all classes together. A row with a margin above 1 has no loss and stays out of a step, and for
a rare class that is nearly every row.
"""

import numpy as np
from sklearn.utils import gen_batches

from lib._numerics.factored import Matrix, column_sums, dense, multiplied, some_rows
from lib._numerics.newton import FEW_ROWS, NARROW, ROWS_PER_COLUMN, Terms, inverse, newton_steps
from lib._numerics.solvers import TINY, column_dots

BATCH = 64  # classifiers that are trained together,
BATCH_CELLS = 4_000_000  # unless they would have more scores or weights than this
MANY_ROWS, THINNING = 50_000, 6  # more rows start from a fit to one in this many
SPARE_ROWS = 100  # that start inside the margin, besides two for each row of a rare class
DISTINCT = 0.01  # scores closer than this share may differ by rounding alone
MAX_STEPS = 200  # none is expected to need half as many
MAX_TRIES = 30  # at the length of a step
LEVEL = 0.1  # a step is long enough once the slope has fallen to this share
FAR = 0.1  # the optimum is far off while steps promise this share of the objective
NEGLIGIBLE = 1e-9  # a gain, where one wrong row costs 1


def huber_loss(margins: np.ndarray) -> np.ndarray:
    """Zhang's modified Huber loss: max(0, 1 − u)² for a margin u ≥ −1, and −4u below."""
    shortfall = np.maximum(1 - margins, 0)
    capped = np.minimum(shortfall, 2)
    return capped * (2 * shortfall - capped)


def huber_slope(margins: np.ndarray) -> np.ndarray:
    """The derivative of `huber_loss`."""
    slopes = margins.clip(-1, 1)
    slopes -= 1
    slopes *= 2
    return slopes


def scores(X: Matrix, hyperplanes: np.ndarray) -> np.ndarray:
    """x·w + b for each row of `X` and each column (w, b) of `hyperplanes`."""
    result = X @ hyperplanes[:-1]
    result += hyperplanes[-1]
    return result


def fit_huber(
    X: Matrix,
    signs: np.ndarray,
    penalty: float,
    *,
    weights: np.ndarray | None = None,
    start: np.ndarray | None = None,
    tol: float = 1e-3,
) -> np.ndarray:
    """Minimise Σᵢ weightᵢ · huber_loss(signᵢ (xᵢ·w + b)) + ½ penalty ‖w‖² for each column of signs.

    `X` is float32 of shape (n, d), and `signs` is ±1 of shape (n, k). The result, like an earlier
    one to `start` from, has shape (d + 1, k): each column is w followed by b. `tol` is the share
    of a problem's objective, or of the mean one, that is not worth another step.
    """
    (n, d), k = X.shape, signs.shape[1]
    weights = np.ones(n, "f4") if weights is None else weights.astype("f4")
    if start is None and d <= NARROW and n > MANY_ROWS:  # a sample's solution is nearly there
        few = some_rows(np.arange(n), n // THINNING)
        start = fit_huber(X[few], signs[few], penalty, weights=weights[few], tol=tol)
    planes = np.zeros((d + 1, k), "f4") if start is None else start.astype("f4")
    X = multiplied(X) if n <= FEW_ROWS and d <= NARROW else X
    centre = np.zeros(d, "f4")
    if isinstance(X, np.ndarray):  # far from the origin, single precision would lose the gradient
        centre = some_rows(X, FEW_ROWS).mean(axis=0, dtype=float).astype("f4")
        X = X - centre
    planes[-1] += centre @ planes[:-1]
    for batch in gen_batches(k, int(np.clip(BATCH_CELLS // max(n, d), 1, BATCH))):
        sides = signs[:, batch].astype("f4")
        first = _guess(X, sides, penalty) if start is None else planes[:, batch].copy()
        planes[:, batch] = _descend(X, sides, weights, float(penalty), first, tol)
    planes[-1] -= centre @ planes[:-1]
    return planes


def _guess(X: Matrix, signs: np.ndarray, ridge: float) -> np.ndarray:
    """Planes that leave a loss only on a rare class and the rows most like it; for others, 0.

    Their directions come from least squares, or else from each feature's mean sign.
    """
    (n, d), totals = X.shape, signs.sum(axis=0, dtype=float)
    planes, rare = np.zeros((d + 1, len(totals)), "f4"), (n - abs(totals)).astype(int) // 2
    inside = 2 * rare + SPARE_ROWS
    if not d or not (chosen := np.flatnonzero(2 * inside < n)).size:
        return planes
    common = np.sign(totals).astype("f4")
    directions = X.T @ ((signs - signs.mean(axis=0)) * common)  # from the rare class to the rest
    if d <= NARROW:
        rows = dense(some_rows(X, 2 * ROWS_PER_COLUMN * d))
        rows = rows - rows.mean(axis=0)
        directions = inverse(rows.T @ rows * (n / len(rows)), ridge)(directions)
    else:
        directions /= (1 + abs(column_sums(X)))[:, None]
    ranked = np.sort((X @ directions).T.copy())
    for j in chosen:
        typical, edge = ranked[j, rare[j] // 2], ranked[j, inside[j]]
        if edge - typical > DISTINCT * abs(edge):  # these two get the scores 0 and ±1
            plane = np.append(directions[:, j], -typical) / (edge - typical)
            planes[:, j] = common[j] * plane
    return planes


def _descend(
    X: Matrix, signs: np.ndarray, weights: np.ndarray, ridge: float, planes: np.ndarray, tol: float
) -> np.ndarray:
    """Take Newton steps from `planes`, setting each aside once its step promises too little."""
    result, values = planes.copy(), np.zeros(planes.shape[1])
    todo, margins = np.arange(planes.shape[1]), signs * scores(X, planes)
    is_far = True  # while it is, steps may be rough, and none is trusted to be the last
    for _ in range(MAX_STEPS):
        owners, rows = np.divmod(np.flatnonzero(margins.T < 1), len(margins))
        u, weight, w = margins[rows, owners], weights[rows], planes[:-1]
        losses = np.bincount(owners, weight * huber_loss(u), len(todo))
        values[todo] = losses + ridge * column_dots(w, w) / 2
        slopes = weight * signs[rows, owners] * huber_slope(u)
        terms = Terms(owners, rows, slopes, 2 * weight * (u > -1))
        steps = newton_steps(X, terms, planes, ridge, 1 if is_far else tol)
        changes, dw = signs * scores(X, steps), steps[:-1]
        of_penalty = ridge * column_dots(w, dw), ridge * column_dots(dw, dw)
        lengths, promise = _line_search(margins, changes, weights, *of_penalty)
        planes += lengths * steps
        margins += lengths * changes
        going = abs(promise) > tol * np.maximum(values[todo], values.mean()) + NEGLIGIBLE
        going |= is_far
        is_far = promise.sum() > FAR * values[todo].sum()
        if not lengths[going].any():  # all are done, or only rounding is left
            break
        if not going.all():
            result[:, todo[~going]], todo = planes[:, ~going], todo[going]
            planes, margins, signs = (A.compress(going, axis=1) for A in (planes, margins, signs))
    result[:, todo] = planes
    return result


def _line_search(
    margins: np.ndarray,
    changes: np.ndarray,
    weights: np.ndarray,
    penalty_slope: np.ndarray,
    penalty_bend: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """How much of each step to take, and what it promises: the rate at which it starts downhill.

    The objective is convex, so wherever it is still falling it is lower than at the start.
    Newton's method looks for such a place near the bottom, and bisection keeps that search safe.
    """
    k = margins.shape[1]
    touched = np.flatnonzero(np.minimum(margins, margins + changes) < 1)
    (rows, owners), u, du = np.divmod(touched, k), margins.take(touched), changes.take(touched)
    pull = weights[rows] * du
    promise = -np.bincount(owners, pull * huber_slope(u), k) - penalty_slope
    low, high, searching = np.zeros(k, "f4"), np.ones(k, "f4"), promise > 0
    tried = high
    for _ in range(MAX_TRIES):
        moved = u + tried[owners] * du
        slope = np.bincount(owners, pull * huber_slope(moved), k)
        slope = slope + penalty_slope + tried * penalty_bend
        low = np.where(searching & (slope <= 0), tried, low)
        high = np.where(slope > 0, tried, high)
        searching &= (low < 1) & ((slope > 0) | (slope < -LEVEL * promise))
        if not searching.any():
            break
        bend = 2 * np.bincount(owners, pull * du * (abs(moved) < 1), k) + penalty_bend
        aim = tried - (slope + LEVEL * promise / 4) / (bend + TINY)
        tried = np.where((low < aim) & (aim < high), aim, (low + high) / 2).astype("f4")
        if not searching.all():
            left = np.flatnonzero(searching[owners])
            owners, u, du, pull = owners[left], u[left], du[left], pull[left]
    return low, promise
