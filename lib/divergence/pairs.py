"""The HΔH-distance, whose sets are those on which two hyperplanes disagree."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lib._numerics.huber import scores
from lib.divergence import Distance, distance_of
from lib.divergence.hyperplanes import FINALISTS, Rows, Search, Stage, anneal, unit
from lib.divergence.samples import Samples

ROUGH = Stage(0.6, 0.2, batch=1000, steps=120)  # a pair needs a wider sigmoid than one hyperplane
FINE = Stage(0.2, 0.06, batch=4000, steps=80)
REACH = 2.0  # standard deviations; a partner that starts further out has no rows to learn from


@dataclass(frozen=True)
class PairDistance(Distance):
    """The HΔH-distance. `a_distance` is what `lib.a_distance` estimates, found on the way."""

    a_distance: Distance


def hdh_distance(
    X_source: Any,
    X_target: Any,
    groups_source: Any = None,
    groups_target: Any = None,
    *,
    random_state: int | np.random.Generator | None = 0,
) -> PairDistance:
    """Estimate ``d = 2 sup |Pr_source[h ≠ h′] − Pr_target[h ≠ h′]|`` over hyperplanes h and h′.

    This is the divergence of the repaired bound (Ben-David and others, 2010). The arguments and
    the split are those of `a_distance`, whose hyperplane is one of the candidates, paired with a
    constant. The result has `.value`, `.low` and `.high`, and like any search it may read low.
    Its `.a_distance` saves a second search for those who want both.

    Examples
    --------
    >>> import numpy as np, lib
    >>> Z = np.random.default_rng(0).normal(size=(4000, 2))
    >>> odd_quadrant = Z[:, 0] * Z[:, 1] > 0
    >>> round(lib.hdh_distance(Z[odd_quadrant], Z[~odd_quadrant]).value, 1)
    2.0
    """
    samples = Samples((X_source, X_target), (groups_source, groups_target), random_state)
    train, judge, held_out = samples.split()
    search = Search(train, judge, samples.rng)
    plane = search.best()
    rough = anneal(search.few, _starts(search, plane), ROUGH, paired=True)
    finalists = _best(search.few_judges, rough, FINALISTS // 2)
    fine = anneal(search.few, finalists, FINE, paired=True)
    pair = search.original(_best(search.few_judges, _joined(finalists, fine), 1))
    constant = np.zeros_like(plane)
    constant[-1] = 1
    pair = _best(judge, _joined(np.hstack([plane, constant]), pair), 1)
    sets = _agree(held_out, pair), scores(held_out.X, plane) > 0
    both, single = (distance_of(A[:, 0], held_out.is_target, held_out.groups) for A in sets)
    return PairDistance(both.value, both.low, both.high, single)


def _starts(search: Search, plane: np.ndarray) -> np.ndarray:
    """Pairs to start from: all the first hyperplanes, then all their partners."""
    few = search.few
    firsts = np.hstack([search.like(scores(search.train.X, plane)[search.rows]), search.starts])
    firsts = firsts[:, : 4 * FINALISTS]
    # Given one hyperplane, its partner must separate the samples with one side's labels swapped.
    partners = unit(search.like(np.sign(few.pull[:, None] * scores(few.X, firsts))))
    partners[-1] = partners[-1].clip(-REACH, REACH)
    # Where the target is wider along v and the source along u, v² − u² = (v + u)(v − u) > 0.
    u, v = np.hsplit(np.pad(search.spread_axes(2), [(0, 1), (0, 0)]), 2)
    u = u[:, ::-1]
    return _joined(np.hstack([firsts, partners]), np.hstack([v + u, v - u]))


def _joined(pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.hstack([np.hstack(half) for half in zip(np.hsplit(pairs, 2), np.hsplit(others, 2))])


def _agree(rows: Rows, pairs: np.ndarray) -> np.ndarray:
    """Where each pair agrees. Turning one hyperplane round makes that where it disagrees."""
    return np.equal(*np.hsplit(scores(rows.X, pairs) > 0, 2))


def _best(judge: Rows, pairs: np.ndarray, k: int) -> np.ndarray:
    order = np.argsort(-(judge.pull @ _agree(judge, pairs)).round(5), kind="stable")[:k]
    return pairs[:, np.append(order, order + pairs.shape[1] // 2)]
