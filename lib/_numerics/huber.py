"""Linear classifiers under the modified Huber loss, trained to convergence.

scikit-learn minimises this loss only by stochastic gradient descent. Here Newton's method does,
on a working set of rows: one with a margin above 1 has no loss, and for a rare class that is
nearly every row. The set is revised until the rows outside it add nothing to the objective.
"""

from dataclasses import dataclass, field

import numpy as np
from sklearn.utils import gen_batches

from lib._numerics.factored import Matrix, column_sums, dense, multiplied, some_rows, used_columns
from lib._numerics.newton import ROWS_PER_COLUMN, Newton, huber_loss, inverse

NARROW = 1024  # up to this many columns, a covariance matrix is cheap
FEW_ROWS = 20_000  # up to here, a matrix is quicker multiplied out than factored
BATCH = 64  # problems whose rows are scored in one product
NEAR = 1.2  # a row with a smaller margin may well end up with a loss
SPARE_ROWS = 100  # a working set may grow by these, however small it is
MAX_REVISIONS = 30  # of a working set, after which all the rows are used
UNSETTLED = 0.05  # while it misses this share of the objective, a rough solution will do


def scores(X: Matrix, hyperplanes: np.ndarray) -> np.ndarray:
    """x·w + b for each row of `X` and each column (w, b) of `hyperplanes`."""
    result = X @ hyperplanes[:-1]
    result += hyperplanes[-1]
    return result


def _guess(X: Matrix, signs: np.ndarray, ridge: float) -> np.ndarray:
    """Cheap directions that rank the rows: least squares, or else each feature's mean sign."""
    n, d = X.shape
    sums = X.T @ (signs - signs.mean(axis=0))
    if not 0 < d <= NARROW:
        return sums / (1 + abs(column_sums(X)))[:, None]
    rows = dense(some_rows(X, 2 * ROWS_PER_COLUMN * d))
    rows = rows - rows.mean(axis=0)
    return inverse(rows.T @ rows * (n / len(rows)), ridge)(sums)


@dataclass
class _Problem:
    """One column of `fit_huber`'s problem, with its working set of `rows`."""

    X: Matrix
    signs: np.ndarray
    weights: np.ndarray
    ridge: float
    plane: np.ndarray
    goal: float  # the tolerance of the next solution; 1 allows about a single step
    dropped: np.ndarray  # a mask of the rows that have once left the set
    rows: np.ndarray = field(init=False)
    value: float = 0.0  # the objective on those rows

    def admit(self, candidates: np.ndarray, margins: np.ndarray, share: float) -> None:
        """Grow the working set by up to a `share`, with the candidates of the lowest margins."""
        room = int(share * len(self.rows)) + SPARE_ROWS
        if len(candidates) > room:
            candidates = candidates[margins[candidates].argpartition(room)[:room]]
        self.rows = np.sort(np.concatenate([self.rows, candidates]))

    def solve(self, tol: float, floor: float) -> None:
        """Improve the plane, in place, on the working set."""
        X, (n, d) = self.X, self.X.shape
        if 2 * len(self.rows) > n:  # a copy would not pay
            self.rows, self.goal, used = np.arange(n), tol, np.arange(d)
        else:
            X = X[self.rows]
            X, used = used_columns(multiplied(X) if len(self.rows) <= FEW_ROWS else X)
        narrow = d <= NARROW or (isinstance(X, np.ndarray) and len(X) <= NARROW)
        used, solver = np.append(used, d), Newton(X, self.ridge, narrow)
        start, self.plane[:] = self.plane[used], 0
        self.plane[used], self.value = solver.descend(
            self.signs[self.rows], self.weights[self.rows], start, self.goal, floor
        )

    def revise(self, margins: np.ndarray, tol: float, floor: float) -> bool:
        """Swap rows far outside the margin for rows near it. False if there is no need.

        A row leaves only once. Otherwise two sets, each of which undoes the other's solution,
        could take turns for ever.
        """
        near = margins < NEAR
        stays = near[self.rows] | self.dropped[self.rows]
        self.dropped[self.rows[~stays]] = True
        kept, near[self.rows] = self.rows[stays], False
        new = np.flatnonzero(near)
        missed = self.weights[new] @ huber_loss(margins[new]) / (max(self.value, floor) or 1)
        if missed <= tol and self.goal <= tol:
            return False
        self.rows, self.goal = kept, min(missed, 1) if missed > UNSETTLED else tol
        self.admit(new, margins, share=0.5)
        return True


def fit_huber(
    X: Matrix,
    signs: np.ndarray,
    penalty: float | np.ndarray,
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
    ridges = np.broadcast_to(penalty, k).tolist()
    planes = np.zeros((k, d + 1), "f4") if start is None else start.T.astype("f4", order="C")
    centre = np.zeros(d, "f4")
    if isinstance(X, np.ndarray):  # far from the origin, single precision would lose the gradient
        centre = some_rows(X, FEW_ROWS).mean(axis=0, dtype=float).astype("f4")
        X = X - centre
    planes[:, -1] += planes[:, :-1] @ centre
    whole = multiplied(X) if n <= FEW_ROWS else X
    for batch in gen_batches(k, BATCH):
        sides, todo = signs[:, batch].astype("f4"), []
        first = scores(X, planes[batch].T) if start is not None else X @ _guess(X, sides, ridges[0])
        for side, score, ridge, plane in zip(sides.T.copy(), first.T, ridges[batch], planes[batch]):
            problem = _Problem(whole, side, weights, ridge, plane, tol, np.zeros(n, bool))
            if start is None:  # the rarer sign, and the other rows that look most like it
                rare = side * side.sum() <= 0
                problem.rows, problem.goal = np.flatnonzero(rare), 1.0
                problem.admit(np.flatnonzero(~rare), side * score, share=1)
            else:
                problem.rows = np.flatnonzero(side * score < NEAR)
            todo.append(problem)
        problems, floor = todo, 0.0
        for revisions in range(MAX_REVISIONS + 1):
            for problem in todo:
                if revisions == MAX_REVISIONS:
                    problem.rows = np.arange(n)
                problem.solve(tol, floor)
            floor = float(np.mean([problem.value for problem in problems]))
            if not (todo := [problem for problem in todo if len(problem.rows) < n]):
                break
            found = scores(X, np.column_stack([problem.plane for problem in todo])).T.copy()
            todo = [p for p, score in zip(todo, found) if p.revise(p.signs * score, tol, floor)]
    planes[:, -1] -= planes[:, :-1] @ centre
    return planes.T.copy()
