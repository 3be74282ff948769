"""Documents, or the lines of a table, in the form that `lib`'s experiments take."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from lib.corpus.data import Data, Seed, text_labels
from lib.errors import InputError

CHANCE = 0.05  # a row that its table would hold this often by chance is not taken for a copy
FAMILIAR = 6  # nor is any row of a table of categories whose usual row occurs this often
VARIED = 40  # distinct rows, whose counts share no divisor by chance
LISTED = 12  # names in a message


class Examples(Data):
    """Documents, or the lines of a table, with or without a label for each.

    Parameters
    ----------
    rows : sequence of str, or DataFrame
        Documents, which are kept as a Series, or a table.
    labels : sequence, optional
        They are compared as text. A missing value means that the label is not given.
    """

    def __init__(self, rows: Iterable[str] | pd.DataFrame, labels: Any = None) -> None:
        if isinstance(rows, str):
            raise InputError("Examples needs a list of documents or a DataFrame, not one string.")
        if isinstance(rows, pd.DataFrame):
            self.rows = rows.reset_index(drop=True)
        else:
            self.rows = pd.Series(list(rows), dtype=object)
        self.unit = "rows" if self.is_table else "documents"
        self.lengths = np.ones(len(self), np.intp)
        self.labels = None if labels is None else text_labels(labels, len(self))

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        state = "unlabelled" if self.labels is None else "labelled"
        return f"<Examples: {len(self):,} {state} {self.unit}>"

    @property
    def is_table(self) -> bool:
        """Whether the rows are those of a table, and not documents."""
        return isinstance(self.rows, pd.DataFrame)

    @cached_property
    def _hashes(self) -> np.ndarray:
        try:
            return hash_pandas_object(self.rows, index=False).to_numpy()
        except TypeError:
            raise InputError("A cell holds a list or the like, and not one value.") from None

    @cached_property
    def groups(self) -> np.ndarray:
        """A hash of each example, which its copies share.

        A table of a few categories has equal rows that are no copies. Those get their own numbers.
        """
        hashes = self._hashes
        if not self.is_table:
            return hashes
        expected = np.full(len(self), float(len(self)))  # if the columns were independent
        for _, column in self.rows.items():
            values = pd.factorize(column, use_na_sentinel=False)[0]
            expected *= np.bincount(values)[values] / len(self)
        has_measurements = (self.rows.select_dtypes(float).nunique() > 2).any()
        if not has_measurements and pd.Series(hashes).value_counts().median() >= FAMILIAR:
            expected[:] = 1  # they are not independent, as a town and its postcode are not
        own = hashes.sum() + np.arange(len(self), dtype=hashes.dtype)
        return np.where(expected > CHANCE, own, hashes)

    def distinct(self) -> "Examples":
        """Without repeats. A table's rows may tie, so it is cut only if written k times over."""
        if not self.is_table:
            return super().distinct()
        keys = pd.DataFrame({"row": self._hashes, "label": self.labels})
        equal = keys.groupby(["row", "label"], dropna=False).row
        counts = equal.size()
        if len(counts) < VARIED or (times := np.gcd.reduce(counts.to_numpy())) == 1:
            return self
        return self.select(np.flatnonzero(equal.cumcount() < equal.transform("size") // times))

    def split(self, n: int, random_state: Seed = 0) -> tuple["Examples", "Examples"]:
        """About `n` random examples, and the rest. Copies stay together."""
        groups = pd.factorize(self.groups)[0]
        order = np.random.default_rng(random_state).permutation(groups.max(initial=-1) + 1)
        sizes = np.bincount(groups)[order]
        chosen = np.isin(groups, order[np.cumsum(sizes) - sizes < n])
        return self.select(np.flatnonzero(chosen)), self.select(np.flatnonzero(~chosen))

    def select(self, indices: Iterable[int]) -> "Examples":
        """The examples at these positions."""
        chosen = np.fromiter(indices, np.intp)
        labels = None if self.labels is None else self.labels[chosen]
        return Examples(self.rows.iloc[chosen], labels)

    def without_tags(self) -> "Examples":
        """The same rows, unlabelled."""
        return self if self.labels is None else Examples(self.rows)

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        """Examples end to end. The result is labelled only if every part is."""
        rows = pd.concat([part.rows for part in parts])
        if any(part.labels is None for part in parts):
            return Examples(rows)
        return Examples(rows, np.concatenate([part.labels for part in parts]))


def as_data(data: Any, label: Any, like: Data | None = None) -> Data:
    """A DataFrame is a table if a `label` is named and more than a column "text" is left.

    Given other data that it is `like`, it is of that kind, and may lack its labels.
    """
    if isinstance(data, Data):
        return data
    if not isinstance(data, pd.DataFrame):
        kind = type(data).__name__
        raise InputError(f"The data must be corpora, Examples or DataFrames, not a {kind}.")
    if data.columns.has_duplicates:
        raise InputError(f"Two columns are named {data.columns[data.columns.duplicated()][0]!r}.")
    name = "label" if label is None else label
    if not isinstance(name, Hashable) or (like is None and name not in data):
        raise InputError(f"label= must name the source's column of labels: one of {listing(data)}.")
    rows = data.drop(columns=name, errors="ignore")
    if like.unit == "rows" if like is not None else label is not None and list(rows) != ["text"]:
        return Examples(rows, data.get(name))
    if "text" not in rows:
        raise InputError("Documents need a column 'text'. For a table, give label=COLUMN.")
    return Examples(rows["text"], data.get(name))


def listing(names: Iterable[Any]) -> str:
    """The first few names, for a message."""
    shown = [repr(name) for name in names]
    return ", ".join(shown[:LISTED]) + ", …" * (len(shown) > LISTED)
