"""`dareport.adapt`: for documents and tables, what `lib.adapt` is for tagged sentences."""

from typing import Any

import numpy as np
from sklearn import config_context

from dareport.own_data.documents import DocumentClassifier
from dareport.own_data.examples import Examples, as_data
from dareport.own_data.tables import TableClassifier
from lib._numerics.validation import check_number
from lib.corpus import UNSCORED
from lib.errors import InputError
from lib.experiments.comparison import listed


@config_context(transform_output="default")
def adapt(
    labelled: Any,
    unlabelled: Any = (),
    random_state: int = 0,
    *,
    label: Any = None,
    encoder: str | None = None,
) -> DocumentClassifier | TableClassifier:
    """Train a classifier on `labelled` that also suits the domains of the `unlabelled` data.

    Parameters
    ----------
    labelled : Examples or DataFrame
        A DataFrame holds documents, in the columns text and label, unless `label` is given.
    unlabelled : the same kind, or a list of them
        One for each domain, in any order. Their labels are never read.
    random_state : int
        The same seed gives the same model.
    label : str, optional
        The column to predict, if the DataFrames are tables.
    encoder : str, optional
        For documents, a pretrained model to join in, by name or folder, as for `lib.Encoder`.

    Returns
    -------
    A classifier whose `predict` and `predict_proba` read a list of documents, or a table.
    """
    check_number("random_state", random_state, 0, whole=True)
    source = as_data(labelled, label)
    if not isinstance(source, Examples):
        raise InputError("dareport.adapt takes documents or a table. For a corpus, use lib.adapt.")
    raw: list = [as_data(part, label, source) for part in listed(unlabelled)]
    if source.labels is None or not (given := source.labels != UNSCORED).any():
        raise InputError("None of the labelled examples has a label.")
    if any(part.unit != source.unit for part in raw):
        raise InputError("The unlabelled data must be of the same kind as the labelled.")
    if source.is_table and encoder:
        raise InputError("An encoder reads text, not a table.")
    source = source.select(np.flatnonzero(given))
    if source.is_table:
        return TableClassifier(random_state).fit(source, raw)
    return DocumentClassifier(random_state, encoder).fit(source, raw)
