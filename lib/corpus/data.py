"""All that an experiment asks of data: rows, labels and groups."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.formats import UNSCORED

Seed = int | Sequence[int]


class Data(ABC):
    """Items (sentences, documents or lines of a table) that each give one or more rows.

    Attributes
    ----------
    rows
        What a featurizer reads.
    labels : array of str, or None
        One for each row. "_" marks a row whose label is not given.
    groups : array of int
        One for each row. Rows with one number, in any data, are never parted by a split.
    lengths : array of int
        How many rows each item gives.
    """

    rows: Any
    labels: Any
    groups: Any
    lengths: Any
    unit = "items"  # what messages call them

    @abstractmethod
    def __len__(self) -> int:
        """The number of items."""

    @abstractmethod
    def select(self, indices: Iterable[int]) -> Any:
        """The items at these positions."""

    @abstractmethod
    def without_tags(self) -> Any:
        """The same items, unlabelled."""

    @classmethod
    @abstractmethod
    def join(cls, parts: Sequence[Any]) -> Any:
        """Several of this kind, end to end."""

    def distinct(self) -> Self:
        """The items without repeats of earlier ones."""
        items = np.flatnonzero(self.lengths)
        last_rows = np.cumsum(self.lengths)[items] - 1
        kept = items[~pd.Series(self.groups[last_rows]).duplicated()]
        return self if len(kept) == len(self) else self.select(kept)

    def split(self, n: int, random_state: Seed = 0) -> tuple[Self, Self]:
        """`n` random items, and the rest. Both keep the original order."""
        order = np.random.default_rng(random_state).permutation(len(self))
        return self.select(np.sort(order[:n])), self.select(np.sort(order[n:]))

    def sample(self, n: int, random_state: Seed = 0) -> Self:
        """`n` random items, or all if there are fewer. Samples with one seed are nested."""
        order = np.random.default_rng(random_state).permutation(len(self))
        return self if n >= len(self) else self.select(np.sort(order[:n]))


def text_labels(labels: Any, n_rows: int) -> np.ndarray:
    """One label for each of `n_rows` rows, as text. A missing one becomes "_"."""
    if not (isinstance(labels, np.ndarray) and labels.dtype.kind == "U"):
        # One missing value turns a column of whole numbers into floats, and 1.0 must still match 1.
        values = pd.Series(labels).convert_dtypes().astype("string")
        labels = values.fillna(UNSCORED).to_numpy(str)
    if len(labels) != n_rows:
        raise InputError(f"There are {n_rows} rows but {len(labels)} labels.")
    return labels
