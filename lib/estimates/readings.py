"""What any classifier makes of some rows: its answers, and its score for each class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing

from lib._numerics.validation import check_number
from lib.corpus import UNSCORED, Corpus, Data
from lib.corpus.data import text_labels
from lib.errors import InputError
from lib.experiments.scores import merge_proper_nouns

MAX_ROWS = 10_000  # a share of this many rows is known to within 0.01


@dataclass(frozen=True)
class Reading:
    """A sample `X`, and for each row its label ("_" if not given), prediction and class scores."""

    X: Any
    labels: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray


def read(
    model: Any, X: Any, y: Any = None, merged: bool = False, seed: int = 0, labelled: bool = False
) -> Reading:
    """Apply the model to at most about `MAX_ROWS` random rows of `X`."""
    check_number("random_state", seed, 0, whole=True)
    try:
        X, labels = _sample(X.rows if isinstance(X, Data) else X, y, seed)
        predicted = text_labels(model.predict(X), len(labels))
        classes = text_labels(model.classes_, len(model.classes_))
        scores = _scores(model, X)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot apply the classifier to these rows. {cause}") from error
    if scores.shape != (len(labels), len(classes)) or not np.isfinite(scores).all():
        scores = (predicted[:, None] == classes).astype(float)  # all that is known is its answer
    if merged:
        labels, predicted, classes = map(merge_proper_nouns, (labels, predicted, classes))
        # A merged tag takes the higher of its two scores: hesitating between them is not doubt.
        scores = np.column_stack([scores[:, classes == c].max(axis=1) for c in np.unique(classes)])
    if labelled and not np.isin(labels[labels != UNSCORED], classes).any():
        raise InputError(f"No held-out label is one of the model's, such as {str(classes[0])!r}.")
    return Reading(X, labels, predicted, scores)


def _sample(X: Any, y: Any, seed: int) -> tuple[Any, np.ndarray]:
    n = X.n_tokens if isinstance(X, Corpus) else X.shape[0] if hasattr(X, "shape") else len(X)
    if not n:
        raise InputError("There are none.")
    labels = np.full(n, UNSCORED) if y is None else text_labels(y, n)
    if n <= MAX_ROWS:
        return X, labels
    if isinstance(X, Corpus):
        X = Corpus(X.sentences, X.by_sentence(labels)).at_most(MAX_ROWS, seed)
        return X.without_tags(), X.flat_tags
    shuffled = np.random.default_rng(seed).permutation(n)
    rows = shuffled[np.argsort(labels[shuffled] == UNSCORED, kind="stable")[:MAX_ROWS]]
    return _safe_indexing(X.tocsr() if sparse.issparse(X) else X, rows), labels[rows]


def _scores(model: Any, X: Any) -> np.ndarray:
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(X), float)
    scores = np.asarray(model.decision_function(X) if hasattr(model, "decision_function") else [])
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
