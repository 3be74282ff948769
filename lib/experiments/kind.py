"""The steps of a comparison that depend on the kind of data."""

from typing import Any

import numpy as np
import pandas as pd

from lib.adaptation import adapt
from lib.corpus import Corpus, Data, split_like
from lib.errors import InputError
from lib.estimates import KNOWN_ACCURACY
from lib.experiments.workbench import Workbench
from lib.features import WindowFeatures

# Distinct items, and rows. With less, a tenth of the source is too little to measure an error on.
SMALLEST = {"source": (40, 400), "target": (20, 200)}
NOTABLE = 0.05  # a share of rows that is worth a note
SHOWN = 10


class Kind:
    """How `compare` treats tagged sentences. For other `Data`, override what differs."""

    featurizer: Any = WindowFeatures()
    label_name = "tag"
    label_hint = " For CoNLL-U files, --tagset chooses UPOS or XPOS."  # if the two sets differ
    enough_labels = 1000  # held out, for errors that are not rough
    distance_items: int | None = None  # as `Task.distance_sentences`
    fitting_items: int | None = None
    known_accuracy = KNOWN_ACCURACY

    def conform(self, data: Any, source: Any, side: str) -> Data:
        """The data in the source's form: raw text is split into words as the source is."""
        if not isinstance(data, Corpus) or not isinstance(source, Corpus):
            raise InputError(
                "lib.compare takes Corpus objects, such as lib.read_corpus returns. "
                "For documents and tables, use dareport.compare."
            )
        return split_like(data, source)

    def prepare(self, source: Data, target: Data, seed: int) -> tuple[Data, Data, list[str]]:
        """The source and the target as they will be used, and notes on what was left out."""
        target, kept = self.conform(target, source, "target"), source.distinct()
        note = f"{len(source) - len(kept):,} {source.unit} of the source are repeats, left out."
        return kept, target, [note] if len(kept) < (1 - NOTABLE) * len(source) else []

    def check_size(self, data: Data, n_usable: int, side: str) -> None:
        """Refuse a side that is too small, given how many of its rows can be used."""
        items, tokens = SMALLEST[side]
        if len(data) < items or n_usable < tokens:
            raise InputError(
                f"The {side} is too small: {len(data):,} distinct sentences and {n_usable:,} "
                f"usable tokens. It needs at least {items} sentences and {tokens} tokens."
            )

    def hold_out(self, source: Data, seed: int) -> tuple[Data, Data, list[str]]:
        """A tenth of the source, the rest, and notes on that split."""
        return *source.split(len(source) // 10, seed), []

    def adapt(self, labelled: Any, raw: list[Data], seed: int, **options: Any) -> Any:
        """Our best model. It has `notes_`, and the `options` are `encoder` and `folding`."""
        return adapt(labelled, raw, seed, **options)

    def separating(self, bench: Workbench) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
        """What parts the domains: `Comparison`'s words, features and columns."""
        names = pd.Index(bench.featurizer.get_feature_names_out())
        is_word = bench.X.columns_of("centre", "word")
        is_other = names.str.startswith("centre:") & ~is_word
        names = names.str.removeprefix("centre:").str.removeprefix("word=")
        return lopsided(bench.X, bench.sample_domain, names, is_word, is_other)


def lopsided(
    X: Any, sample_domain: np.ndarray, names: pd.Index, is_word: np.ndarray, is_other: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """`Kind.separating` for text, whose binary features `X` are words or others, and no columns.

    They are ranked by (p − q) log(p/q) for smoothed rates p and q, which rewards a feature for
    being both frequent and lopsided. Half of those returned lean to each side.
    """
    sides = np.column_stack([sample_domain > 0, sample_domain < 0]).astype("f4")
    counts, sizes = (X.T @ sides).astype(float), sides.sum(axis=0, dtype=float)
    p, q = (counts / sizes + 1 / sizes.min()).T
    rates = pd.DataFrame(1000 * counts / sizes, names, ["source", "target"])
    rates["lean"] = (q - p) * np.abs(np.log(q / p))

    def extremes(kept: np.ndarray, name: str) -> pd.DataFrame:
        rows = rates[kept].sort_values("lean", kind="stable").rename_axis(name)
        ends = rows[rows.lean < 0].head(SHOWN // 2), rows[rows.lean > 0].tail(SHOWN // 2)
        return pd.concat(ends).drop(columns="lean")

    return extremes(is_word, "word"), extremes(is_other, "feature"), pd.Series(dtype=float)
