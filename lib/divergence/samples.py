"""Two samples made ready for a discriminator: checked, split by group, and put in common units."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lib._numerics.factored import Factored, Matrix, dense, dense_rows, multiplied, some_rows
from lib._numerics.newton import NARROW
from lib._numerics.validation import random_generator
from lib.divergence.columns import leaning
from lib.divergence.groups import SIDES, TRAIN, assign_roles, group_codes, join_copies
from lib.divergence.hyperplanes import Rows
from lib.errors import InputError
from lib.features.tables import TableFeatures, plain_values

SCALE_ROWS = 10_000  # enough to set the columns' scales
TAIL = 0.02  # the share at each end of a column that has no say in its scale
FAR = 10.0  # standard deviations; training values beyond this are pulled in
HUGE = 1e15  # and any value beyond this, whose square single precision must hold
SMALL_CELLS = 20_000_000  # a narrow matrix of this size is held dense, however many zeros it has
TABLE_CELLS = 80_000_000  # a table with more features than this in all is sampled


class Samples:
    """Two samples as one matrix or table `X`, with each row's side, group and role."""

    def __init__(self, pair: tuple[Any, Any], groups: tuple[Any, Any], random_state: Any) -> None:
        self.rng = random_generator(random_state)
        if all(isinstance(X, pd.DataFrame) for X in pair):
            self.X, n_source = _table(*pair), len(pair[0])
        else:
            source, target = (_matrix(X, name) for name, X in zip(SIDES, pair))
            self.X, n_source = _stack(source, target), source.shape[0]
        self.is_target = np.arange(self.X.shape[0]) >= n_source
        self.groups = join_copies(self.X, group_codes(groups, self.is_target), self.is_target)
        self.roles = assign_roles(self.groups, self.is_target, self.rng)

    @property
    def is_numeric(self) -> bool:
        """Whether the table `X` is a matrix already."""
        return all(self.X.dtypes == np.float64) and not self.X.isna().any(axis=None)

    def split(self) -> list[Rows]:
        """The rows that train, choose and measure, in units that the first of them set."""
        X, kept = self.X, np.arange(len(self.roles))
        if isinstance(X, pd.DataFrame):
            X, kept = self._encoded()
        parts = [np.flatnonzero(self.roles[kept] == role) for role in range(3)]
        matrices = _in_common_units(X, *parts)
        return [
            Rows(M, self.is_target[kept[rows]], self.groups[kept[rows]])
            for M, rows in zip(matrices, parts)
        ]

    def _encoded(self) -> tuple[np.ndarray, np.ndarray]:
        """The table as a matrix, and which of its rows that holds."""
        table, trains = self.X, self.roles == TRAIN
        if self.is_numeric:
            return table.to_numpy(), np.arange(len(table))
        features = TableFeatures().fit(table.iloc[some_rows(np.flatnonzero(trains), SCALE_ROWS)])
        sides = np.flatnonzero(~self.is_target), np.flatnonzero(self.is_target)
        most = TABLE_CELLS // (2 * len(features.origins_))
        kept = np.concatenate([some_rows(rows, most) for rows in sides])
        # Only common categories have indicators. One more feature speaks for all of a column's.
        whole = Rows(table, self.is_target, self.groups)
        leanings = [
            leaning(column.cat.codes.to_numpy(), whole, trains)[kept]
            for _, column in table.select_dtypes("category").items()
        ]
        return np.column_stack([features.transform(table.iloc[kept]), *leanings]), kept


def _table(source: pd.DataFrame, target: pd.DataFrame) -> pd.DataFrame:
    """One table above the other, with every column as floats or as sorted categories of text."""
    for name, X in zip(SIDES, (source, target)):
        if X.empty or X.columns.has_duplicates:
            raise InputError(f"{name} {'is empty' if X.empty else 'has duplicate column names'}.")
    only = [[c for c in A if c not in B][:10] for A, B in ((source, target), (target, source))]
    if any(only):
        message = "The columns differ: {} only in X_source, {} only in X_target."
        raise InputError(message.format(*only))
    columns = {}
    for name in source:
        values = np.concatenate([plain_values(source[name]), plain_values(target[name])])
        if values.dtype == object:
            text = pd.concat([source[name], target[name]]).astype("string")
            codes, texts = pd.factorize(text.to_numpy(object, na_value=""))
            # Shorter texts come first, so that "row9" precedes "row10".
            order = sorted(sorted(texts), key=len)
            values = pd.Categorical.from_codes(codes, texts).reorder_categories(order)
        columns[name] = values
    return pd.DataFrame(columns, copy=False)


def _matrix(X: Any, name: str) -> Matrix:
    if isinstance(X, Factored):
        return X
    if np.ma.is_masked(X):
        raise InputError(f"{name} has masked (missing) values.")
    try:
        X = X if sparse.issparse(X) else np.asarray(X)
        if X.dtype.kind not in "biufO":
            raise TypeError(f"its values are of type {X.dtype}")
        X = X if X.dtype == np.float32 else X.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not a table of real numbers: {error}") from error
    if X.ndim not in (1, 2):
        raise InputError(f"{name} must have rows and columns, but has {X.ndim} dimensions.")
    if 0 in X.shape:
        raise InputError(f"{name} is empty.")
    X = X.reshape(X.shape[0], -1)
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    values = X.data if sparse.issparse(X) else X
    if not np.isfinite(values).all():
        first = np.flatnonzero(~np.isfinite(values))[0]
        column = X.indices[first] if sparse.issparse(X) else first % X.shape[1]
        what = "NaN (a missing value)" if np.isnan(values.flat[first]) else "an infinite value"
        raise InputError(f"{name} has {what} in column {column}.")
    return X


def _stack(source: Matrix, target: Matrix) -> Matrix:
    """One matrix above the other. The data decide how it is held, and their container does not."""
    (n, d), (m, d_target) = source.shape, target.shape
    if d != d_target:
        raise InputError(f"X_source has {d} columns but X_target has {d_target}.")
    if isinstance(source, Factored) and isinstance(target, Factored):
        join = np.vstack if isinstance(source.right, np.ndarray) else sparse.vstack
        # `block_diag` would take a slow way round, through another sparse format.
        corners = (n, target.left.shape[1]), (m, source.left.shape[1])
        above, below = (sparse.csr_array(shape, dtype=np.float32) for shape in corners)
        left = sparse.block_array([[source.left, above], [below, target.left]], format="csr")
        return Factored(left, join([source.right, target.right]))
    pair, cells = (multiplied(source), multiplied(target)), (n + m) * d
    filled = sum(X.count_nonzero() if sparse.issparse(X) else np.count_nonzero(X) for X in pair)
    if (d <= NARROW and cells <= SMALL_CELLS) or filled > cells / 4:
        return np.vstack([dense(X) for X in pair])
    return sparse.vstack([sparse.csr_array(X) for X in pair], format="csr")


def _in_common_units(X: Matrix, train: np.ndarray, *others: np.ndarray) -> list[Matrix]:
    """These rows of `X`, rescaled so that no column's unit matters.

    Only the `train` rows set the scales. Dense columns are standardised, robustly, and wild
    training values are pulled in. Sparse ones are divided by their largest value, which leaves
    rare features rare.
    """
    parts, few = (train, *others), some_rows(train, SCALE_ROWS)
    if isinstance(X, Factored):
        if sparse.issparse(X.right):
            return [X[rows] for rows in parts]  # window features, which have no units
        table = X.right  # `_stack` made it, so it is ours to change
        table *= _inverse(dense_rows(X, few).std(axis=0))
        return [Factored(X.left[rows], table) for rows in parts]
    matrices = [X[rows] for rows in parts]
    if sparse.issparse(X):
        # A column that is mostly filled in loses no sparsity by being centred.
        full = np.bincount(matrices[0].indices, minlength=X.shape[1]) > len(train) / 2
        centre = sparse.csr_array(matrices[0].mean(axis=0)[None] * full)
        matrices = [M - sparse.csr_array(np.ones((M.shape[0], 1))) @ centre for M in matrices]
        scale = _inverse(abs(matrices[0]).max(axis=0).toarray())
        return [(M @ sparse.diags_array(scale)).astype(np.float32) for M in matrices]
    sample = X[few].astype(float)
    tame = np.clip(sample, *np.quantile(sample, [TAIL, 1 - TAIL], axis=0, method="nearest"))
    varies = np.ptp(tame, axis=0) > 0
    centre = np.where(varies, tame.mean(axis=0), tame[0])
    scale = np.where(varies, tame.std(axis=0), np.ptp(matrices[0], axis=0))
    scale[scale == 0] = np.inf
    matrices = [_standardised(M, centre, scale) for M in matrices]
    np.clip(matrices[0], -FAR, FAR, out=matrices[0])
    return matrices


def _standardised(X: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Subtract in the data's own precision, and only then round to single."""
    X -= centre.astype(X.dtype)
    X /= scale.astype(X.dtype)
    return np.clip(X, -HUGE, HUGE, out=X).astype(np.float32, copy=False)


def _inverse(scale: np.ndarray) -> np.ndarray:
    return np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)
