"""Any classifier's error on a target domain, estimated and bounded without a target label."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from lib.corpus import UNSCORED
from lib.estimates.neighbours import SAME, Neighbours, is_text
from lib.estimates.readings import Reading, read

__all__ = ["KNOWN_ACCURACY", "ErrorEstimate", "atc", "error_bound", "estimate_error"]

DELTA = 0.05  # the chance that sampling alone breaks the bound
MIN_ROWS = 30
FAR = 3  # a far target's median novelty is this many times the source's 95th percentile
WIDE = 0.3
# What widens the interval beyond sampling, fitted to pairs of tagged corpora, reviews and tables.
# The upper end gets more, because mistakes that neither model nor neighbours suspect only add.
PER_DISAGREEMENT, PER_SHIFT = 0.25, 0.15
FLOORS, PER_GAP = np.array([0.015, 0.032]), np.array([0.2, 0.45])  # (below, above)


class Accuracy(NamedTuple):
    """How far estimates were from the true error: on average, and at worst."""

    mean_miss: float
    worst_miss: float


# From notebook 09: the paper's tagger with 2,500 labelled tokens, on 42 pairs of English domains.
KNOWN_ACCURACY = {
    "identity": Accuracy(0.016, 0.074),
    "random": Accuracy(0.015, 0.060),
    "scl": Accuracy(0.018, 0.072),
}


@dataclass(frozen=True)
class ErrorEstimate:
    """The target error's likely `value`, an interval from `low` to `high`, and `error_bound`.

    `warning` is None, or says why the data cannot support an estimate.
    """

    value: float
    low: float
    high: float
    bound: float
    warning: str | None = None

    def __float__(self) -> float:
        return self.value


def atc(held_out: np.ndarray, wrong: np.ndarray, target: np.ndarray) -> float:
    """Average thresholded confidence (Garg and others, 2022), from each row's confidence.

    Find τ with Pr_S[confidence < τ] = the share of `wrong`, and return Pr_T[confidence < τ].
    """
    mistakes = int(wrong.sum())
    threshold = np.sort(held_out)[min(mistakes, len(held_out) - 1)]
    # Rows that tie with the threshold count in the share that makes the source's sum exact.
    share = (mistakes - np.sum(held_out < threshold)) / np.sum(held_out == threshold)
    return float(np.mean(target < threshold) + share * np.mean(target == threshold))


def estimate_error(
    model: Any,
    X_held_out: Any,
    y_held_out: Any,
    X_target: Any,
    *,
    merged: bool = False,
    random_state: int = 0,
) -> ErrorEstimate:
    """Estimate the error of `model.predict` on the target, from unlabelled target rows.

    The estimate is the rise in the nearest held-out rows' dissent from the model, raised halfway
    to `atc` of the model's own confidence if that is gloomier. The interval is empirical, and no
    guarantee: a change in how rows are labelled leaves no trace in them.

    Parameters
    ----------
    model : fitted classifier or pipeline
        It needs `classes_` and `predict`. Its probabilities or scores are used if it has any.
    X_held_out, y_held_out
        Source rows that the model was not trained on, and their labels; "_" or missing if unknown.
        A `Corpus` has a row for each token. At most 10,000 random rows of each side are used.
    X_target
        Target rows, in the same form.
    merged : bool
        Whether NNP counts as NN, and NNPS as NNS.
    """
    data = X_held_out, y_held_out, X_target
    return estimate_errors([model], *data, merged=merged, random_state=random_state)[0]


def estimate_errors(
    models: Iterable[Any],
    X_held_out: Any,
    y_held_out: Any,
    X_target: Any,
    *,
    merged: bool = False,
    random_state: int = 0,
) -> list[ErrorEstimate]:
    """`estimate_error` for several models. On text they share the search for neighbours."""
    neighbours, found, seed = None, [], random_state
    for model in models:
        source = read(model, X_held_out, y_held_out, merged, seed, labelled=True)
        target = read(model, X_target, None, merged, seed)
        if neighbours is None or not is_text(source.X):
            neighbours = Neighbours(model, source, target, seed)
        found.append(_estimate(source, target, neighbours))
    return found


def _estimate(source: Reading, target: Reading, neighbours: Neighbours) -> ErrorEstimate:
    scored = np.flatnonzero(source.labels != UNSCORED)
    wrong = (source.labels != source.predicted)[scored]
    error, m_source, m_target = wrong.mean(), len(wrong), len(target.labels)
    best_two = np.sort(np.vstack([source.scores, target.scores]))[:, -2:]
    opinion = neighbours.support(np.append(source.predicted, target.predicted)), neighbours.novelty
    signals = best_two[:, -1], np.ptp(best_two, axis=1), *opinion
    top, lead, support, novelty = ((each[scored], each[-m_target:]) for each in signals)

    own = max(atc(held_out, wrong, new) for held_out, new in (top, lead))
    by_threshold = atc(support[0], wrong, support[1])
    by_mean = np.clip(error + support[0].mean() - support[1].mean(), 0, 1)
    second = (by_threshold + by_mean) / 2
    value = float(second + max(own - second, 0) / 2)
    if warning := _unsupported(wrong, support[0], *novelty):
        return ErrorEstimate(value, 0.0, 1.0, 1.0, warning)

    rate = (value * m_source + 2) / (m_source + 4)  # Agresti and Coull's, which is never 0
    sampling = 1.96 * np.sqrt(rate * (1 - rate) * (1 / m_source + 1 / m_target))
    shares = [pd.Series(side.predicted).value_counts(normalize=True) for side in (source, target)]
    # Other answers on familiar rows are harmless, and so are the same answers on novel ones.
    shift = shares[0].sub(shares[1], fill_value=0).abs().sum() / 2 * _excess(*novelty[::-1])
    doubt = PER_DISAGREEMENT * np.ptp([own, by_threshold, by_mean]) + PER_SHIFT * shift
    below, above = np.hypot(sampling, doubt + FLOORS + PER_GAP * abs(value - error))
    low, high = max(0.0, float(value - below)), min(1.0, float(value + above))
    if high - low > WIDE:
        warning = "The estimate is vague: the rows are too few, or the target too unlike them."

    luck = np.sqrt((m_source + 4 * m_target) * np.log(1 / DELTA) / (2 * m_source * m_target))
    bound = error + max(_excess(*lead), _excess(*support)) + luck
    return ErrorEstimate(value, low, high, min(1.0, float(bound)), warning)


def error_bound(
    model: Any, X_held_out: Any, y_held_out: Any, X_target: Any, **options: Any
) -> float:
    """A label-free upper bound, after Rosenfeld and Garg (2023). Arguments as `estimate_error`'s.

    Source error + discrepancy + a sampling term. Each critic contradicts the model wherever its
    lead, or its neighbours' support, is below a threshold. The bound holds with probability 0.95
    if rows are independent and the true labels reach no greater discrepancy than the best critic.
    """
    return estimate_error(model, X_held_out, y_held_out, X_target, **options).bound


def _excess(first: np.ndarray, second: np.ndarray) -> float:
    """The most by which the share of `second` below any threshold exceeds that of `first`."""
    return float(ks_2samp(second, first, alternative="greater", method="asymp").statistic)


def _unsupported(
    wrong: np.ndarray, support: np.ndarray, home: np.ndarray, away: np.ndarray
) -> str | None:
    """Why the data support no estimate, given each side's novelty, if they do not."""
    if min(len(home), len(away)) < MIN_ROWS:
        return f"An estimate needs at least {MIN_ROWS} labelled held-out rows and as many targets."
    if np.median(away) > FAR * np.quantile(home, 0.95) + SAME:
        return "Most target rows lie far from every held-out row, so nothing shows their labels."
    if not wrong.any() and np.sum(support < 0.5) >= MIN_ROWS:
        return "The model gets even atypical held-out rows right. Was it trained on them?"
    return None
