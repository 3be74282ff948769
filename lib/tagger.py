"""The paper's tagger: for each tag, one linear classifier against the rest."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lib._numerics.factored import Matrix, total_variance, used_columns
from lib._numerics.huber import fit_huber, huber_loss, scores
from lib._numerics.validation import check_number, checked_rows, labelled_rows
from lib.experiments.scores import error_rate

PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003)  # from strong to weak
FIRST_TRIED = 0.1  # under strong penalties the error can be flat, so a search starts below them
GAIN = 0.005  # the share of the error that a weaker penalty must save
HOPELESS = 1.03  # a penalty with this many times the least error ends the search for stronger ones


class HuberTagger(ClassifierMixin, BaseEstimator):
    """One-against-the-rest linear classifiers under the modified Huber loss.

    Rows labelled "_" are left out. So are those labelled −1 beside two or more classes numbered
    from 0, which is skada's mask, unless `sample_domain` says that they are source rows.

    Parameters
    ----------
    penalty : float
        The weight of ½‖w‖² against the summed loss, in units of the features' total variance,
        so that rescaling a representation changes nothing. See `choose_penalty`.

    Attributes
    ----------
    classes_ : array
        The tags seen in training. Any other tag's classifier would be the constant "no".
    hyperplanes_ : array of shape (n_features + 1, n_classes)
        Each column is a tag's weights, then its intercept.
    loss_ : float
        The training loss, summed over tags and averaged over tokens.
    """

    __metadata_request__fit = {"sample_domain": True}  # noqa: RUF012

    def __init__(self, penalty: float = 0.1) -> None:
        self.penalty = penalty

    def fit(self, X: Matrix, y: Any, start: Any = None, sample_domain: Any = None) -> Self:
        """Train on the source rows that have a tag, from earlier `hyperplanes_` as a `start`."""
        check_number("penalty", self.penalty, 0)
        X, y = labelled_rows(checked_rows(self, X, reset=True), y, sample_domain)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.hyperplanes_ = np.zeros((X.shape[1] + 1, len(self.classes_)), np.float32)
        two = len(self.classes_) == 2  # then one classifier is the other's mirror image
        solved = np.arange(int(two), len(self.classes_))
        signs = np.where(labels[:, None] == solved, np.float32(1), np.float32(-1))
        X, used = used_columns(X)
        rows, penalty = np.append(used, -1), self.penalty * (total_variance(X) or 1.0)
        start = None if start is None else start[np.ix_(rows, solved)]
        planes = fit_huber(X, signs, penalty, start=start)
        self.hyperplanes_[rows] = planes * [-1, 1] if two else planes
        losses = huber_loss(signs * scores(X, planes))
        self.loss_ = (1 + two) * float(losses.sum(dtype=float)) / len(y)
        return self

    def class_scores(self, X: Matrix) -> np.ndarray:
        """Each tag's score for each row, however many tags there are."""
        check_is_fitted(self, "hyperplanes_")
        return scores(checked_rows(self, X, reset=False), self.hyperplanes_)

    def decision_function(self, X: Matrix) -> np.ndarray:
        """Each tag's score for each row; with two tags, just that of the second."""
        found = self.class_scores(X)
        return found[:, 1] if len(self.classes_) == 2 else found

    def predict(self, X: Matrix) -> np.ndarray:
        """The highest-scoring tag of each row."""
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Matrix, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a tag."""
        predicted = self.predict(X)
        rows, y = labelled_rows(np.arange(len(predicted)), y, classes=self.classes_)
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(np.average(predicted[rows] == y, weights=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        return replace(tags, input_tags=replace(tags.input_tags, sparse=True))


def choose_penalty(X: Matrix, y: np.ndarray, X_dev: Matrix, y_dev: np.ndarray) -> float:
    """The one of `PENALTIES` with the least error on other source rows.

    A weaker penalty must gain half a percent to count. The search goes both ways from
    `FIRST_TRIED`, for as long as there is hope, and each fit starts from its neighbour's.
    """
    errors: dict[float, float] = {}

    def tried(penalty: float, start: np.ndarray | None) -> np.ndarray:
        tagger = HuberTagger(penalty).fit(X, y, start)
        errors[penalty] = error_rate(y_dev, tagger.predict(X_dev))
        return tagger.hyperplanes_

    start = first = tried(FIRST_TRIED, None)
    for penalty in sorted(p for p in PENALTIES if p > FIRST_TRIED):
        start = tried(penalty, start)
        if errors[penalty] > HOPELESS * min(errors.values()):
            break
    best, start = max(errors), first
    for penalty in PENALTIES[PENALTIES.index(best) + 1 :]:
        if penalty < FIRST_TRIED:
            start = tried(penalty, start)
        if errors[penalty] < (1 - GAIN) * errors[best]:
            best = penalty
        elif penalty <= FIRST_TRIED:
            break
    return best
