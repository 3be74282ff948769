"""`dareport.compare`: `lib.compare`, told how to treat documents and tables."""

from typing import Any

import pandas as pd

from dareport.own_data.adaptation import adapt
from dareport.own_data.examples import Examples, as_data, listing
from lib.corpus import Data
from lib.divergence import a_distance
from lib.errors import InputError
from lib.estimates import MIN_ROWS
from lib.experiments import comparison
from lib.experiments.kind import SMALLEST, Kind, lopsided
from lib.experiments.workbench import Workbench
from lib.features import DocumentFeatures, TableFeatures
from lib.features.tables import is_prose

DISTANCE_EXAMPLES = 10_000  # documents or rows a side, which give a distance to within 0.04
FITTING_DOCUMENTS = 2000  # a side, from which a representation is learned
MAX_TABLE_ROWS = 200_000  # more would change no figure, and a sample of this many is used


class ExampleKind(Kind):
    """What documents and tables share: each item is one row, with one label."""

    label_name = "label"
    label_hint = ""
    enough_labels = 100
    distance_items = DISTANCE_EXAMPLES

    def __init__(self) -> None:
        self.known_accuracy = {}  # it was measured on taggers only

    def check_size(self, data: Data, n_usable: int, side: str) -> None:
        """Refuse a side with too few examples that can be used."""
        least, _ = SMALLEST[side]
        if n_usable < least:
            raise InputError(
                f"The {side} is too small: {n_usable} usable {data.unit}, not {least}."
            )

    def hold_out(self, source: Data, seed: int) -> tuple[Data, Data, list[str]]:
        """A tenth; or, if the source can spare them, the fewest rows that support an estimate."""
        least = MIN_ROWS if len(source) >= 4 * MIN_ROWS else 0
        return *source.split(max(len(source) // 10, least), seed), []

    def adapt(self, labelled: Any, raw: list[Data], seed: int, **options: Any) -> Any:
        """`dareport.adapt`, which has no use for `folding`."""
        return adapt(labelled, raw, seed, encoder=options["encoder"])


class Documents(ExampleKind):
    """How `lib.compare` treats documents."""

    featurizer = DocumentFeatures()
    fitting_items = FITTING_DOCUMENTS

    def conform(self, data: Any, source: Any, side: str) -> Data:
        """The documents as they are."""
        return data

    def separating(self, bench: Workbench) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
        """The words that part the domains, and the pairs and pieces of words that do."""
        names = pd.Index(bench.featurizer.get_feature_names_out())
        is_other = names.str.contains(r"\s|^\[.+\]$")
        return lopsided(bench.X.sign(), bench.sample_domain, names, ~is_other, is_other)


class Tables(ExampleKind):
    """How `lib.compare` treats the rows of a table."""

    featurizer = TableFeatures()

    def conform(self, data: Any, source: Any, side: str) -> Data:
        """The table with just the columns that the source has values for, in their order."""
        names = source.rows.columns[source.rows.notna().any()]
        if missing := [name for name in names if name not in data.rows]:
            raise InputError(f"The {side} lacks columns that the source has: {listing(missing)}.")
        return Examples(data.rows[names], data.labels)

    def prepare(self, source: Data, target: Data, seed: int) -> tuple[Data, Data, list[str]]:
        """Both tables with the same columns, and sampled if they are long."""
        notes = _about_columns(source, target)
        source = self.conform(source, source, "source")
        if max(len(source), len(target)) <= MAX_TABLE_ROWS:
            source, target, repeats = super().prepare(source, target, seed)
            return source, target, notes + repeats
        target = self.conform(target, source, "target")
        notes.append(f"At most {MAX_TABLE_ROWS:,} random rows of each table are used.")
        return source.sample(MAX_TABLE_ROWS, seed), target.sample(MAX_TABLE_ROWS, seed), notes

    def hold_out(self, source: Data, seed: int) -> tuple[Data, Data, list[str]]:
        """The same split, with a note if the rows that it keeps together are many."""
        held_out, pool, notes = super().hold_out(source, seed)
        if len(set(source.groups)) < len(source) / 2:
            notes.append("Most of the source's rows are copies, so the intervals are too narrow.")
        return held_out, pool, notes

    def separating(self, bench: Workbench) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
        """No words or features, and the columns that part the domains."""
        task = bench.task
        pair = (raw.sample(DISTANCE_EXAMPLES).rows for raw in (task.source_text, task.target_text))
        columns = a_distance(*pair, random_state=task.seed).columns
        empty = pd.DataFrame(columns=["source", "target"], dtype=float)
        return empty.rename_axis("word"), empty.rename_axis("feature"), columns


KINDS = {"sentences": Kind(), "documents": Documents(), "rows": Tables()}


def _about_columns(source: Data, target: Data) -> list[str]:
    notes = []
    if unused := [n for n in target.rows if n not in source.rows or source.rows[n].isna().all()]:
        notes.append(f"Columns left out, as the source has no values for them: {listing(unused)}.")
    if prose := [name for name, column in source.rows.items() if is_prose(column.to_numpy())]:
        notes.append(
            f"The rarer words in {listing(prose)} are not read, as this is a table. "
            "To classify that text, keep only it and the label, or give --format documents."
        )
    return notes


def compare(
    source: Any,
    target: Any,
    *,
    label: Any = None,
    source_text: Any = (),
    target_text: Any = (),
    **options: Any,
) -> comparison.Comparison:
    """What `dareport compare` computes: `lib.compare`, for sentences, documents or tables.

    Parameters
    ----------
    source, target : Corpus, Examples or DataFrame
        A DataFrame holds documents, in the columns text and label, unless `label` is given.
    label : str, optional
        The column to predict, if the DataFrames are tables.
    source_text, target_text : data, or a list of data
        More of each domain. Its labels are not read.
    **options
        `labelled`, `representations`, `encoder`, `folding` and `seed`, as for `lib.compare`.
    """
    source = as_data(source, label)
    target = as_data(target, label, source)
    more_source, more_target = (
        [as_data(part, label, source) for part in comparison.listed(text)]
        for text in (source_text, target_text)
    )
    if any(each.unit != source.unit for each in (target, *more_source, *more_target)):
        raise InputError("All the data must be of one kind: sentences, documents or rows.")
    options |= {"source_text": more_source, "target_text": more_target}
    return comparison.compare(source, target, kind=KINDS[source.unit], **options)
