"""A safe classifier for a table: a linear model, or boosted trees where they clearly do better."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier

from dareport.own_data.examples import Examples
from lib.features.tables import TableFeatures, plain_values
from lib.tagger import HuberTagger, choose_penalty

MOST_ROWS = 200_000
CHOOSING_ROWS = 20_000  # enough to choose the columns, the penalty and the model
TREE_CELLS = 6_000_000  # rows × features × classes that the trees are given
TREE_COLUMNS = 10  # fewer features than this cost the trees no less
TREE_CLASSES = 30  # each class needs trees of its own
FEWEST = 50  # rows that can tell two models apart
UNSTEADY = 0.25  # with this share of its raw values out of range, a feature is kept from the trees
LEFT_BEHIND = 0.9  # and with this share, its column may be an id or a date
SLOPE = 1.5  # takes Huber scores roughly to log probabilities
ID_NOTE = "The adapted model ignores {}, which looks like an id or a date."


class TableClassifier:
    """Ids and dates are left out. Trees cannot extrapolate, so they get no column that must."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, labelled: Examples, unlabelled: Sequence[Examples]) -> Self:
        """Train on rows that all have a label. The raw rows only show which columns move."""
        labelled = labelled.sample(MOST_ROWS, self.random_state)
        self.features_ = TableFeatures().set_output(transform="default").fit(labelled.rows)
        X, y = self.features_.transform(labelled.rows), labelled.labels
        moved = self._out_of_range(X, unlabelled)
        ids = self._id_columns(labelled.rows, moved)
        self.notes_ = [ID_NOTE.format(name) for name in ids]
        self.used_ = ~self.features_.origins_.isin(ids)
        self.model_ = HuberTagger()
        rows = np.random.default_rng(self.random_state).permutation(len(y))
        if len(y) >= FEWEST:
            rows = self._choose_model(X, y, rows, steady=self.used_ & (moved < UNSTEADY))
        self.model_.fit(X[rows][:, self.used_], y[rows])
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, rows: Any) -> np.ndarray:
        """Each row's distribution over `classes_`."""
        rows = rows.rows if isinstance(rows, Examples) else rows
        X = self.features_.transform(rows)[:, self.used_]
        if isinstance(self.model_, HuberTagger):
            return softmax(SLOPE * self.model_.class_scores(X).astype(float), axis=1)
        return self.model_.predict_proba(X)

    def predict(self, rows: Any) -> np.ndarray:
        """Each row's likeliest class."""
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def _out_of_range(self, X: np.ndarray, unlabelled: Sequence[Examples]) -> np.ndarray:
        """For each feature, the largest share of any raw table that lies beyond its range in X."""
        moved = np.zeros(X.shape[1])
        for table in filter(len, unlabelled):
            raw = self.features_.transform(table.sample(CHOOSING_ROWS, self.random_state).rows)
            beyond = (raw < X.min(axis=0)) | (raw > X.max(axis=0))
            moved = np.maximum(moved, beyond.mean(axis=0))
        return moved

    def _id_columns(self, table: pd.DataFrame, moved: np.ndarray) -> list:
        """The columns that look like ids or dates; but none, if that would leave nothing."""
        origins = self.features_.origins_
        names = origins.unique()
        ids = [name for name in names if _is_id(table[name], moved[origins == name].max())]
        return ids if len(ids) < len(names) else []

    def _choose_model(
        self, X: np.ndarray, y: np.ndarray, rows: np.ndarray, steady: np.ndarray
    ) -> np.ndarray:
        """Set `model_` and `used_` by a contest on some of `rows`. Return those to train it on."""
        dev, train = np.split(rows, [min(len(y) // 4, CHOOSING_ROWS)])
        few = train[:CHOOSING_ROWS]
        used = X[:, self.used_]
        penalty = choose_penalty(used[few], y[few], used[dev], y[dev])
        self.model_ = HuberTagger(penalty).fit(used[few], y[few])
        linear_is_right = self.model_.predict(used[dev]) == y[dev]

        n_classes = len(self.model_.classes_)
        affordable = TREE_CELLS // (max(steady.sum(), TREE_COLUMNS) * n_classes)
        if not steady.any() or affordable < FEWEST or n_classes > TREE_CLASSES:
            return rows
        trees = HistGradientBoostingClassifier(
            l2_regularization=1, early_stopping=False, random_state=self.random_state
        )
        trees.fit(X[train[:affordable]][:, steady], y[train[:affordable]])
        trees_are_right = trees.predict(X[dev][:, steady]) == y[dev]
        if not _clearly_better(trees_are_right, linear_is_right):
            return rows
        self.model_ = trees
        self.used_ = steady
        return rows[:affordable]


def _clearly_better(first: np.ndarray, second: np.ndarray) -> bool:
    """A sign test at two standard deviations, from which rows each model gets right."""
    wins, losses = np.sum(first & ~second), np.sum(second & ~first)
    return bool(wins - losses > 2 * np.sqrt(wins + losses))


def _is_id(column: pd.Series, moved: float) -> bool:
    """Whether a column counts the rows, or is no measurement and has left its range behind."""
    values = pd.Series(plain_values(column)).dropna()
    discrete = values.dtype != float or (values % 1 == 0).all()
    in_order = len(values) >= FEWEST and values.is_monotonic_increasing
    counts_rows = discrete and in_order and values.is_unique
    return counts_rows or (moved > LEFT_BEHIND and (discrete or in_order))
