"""A critic that agrees with a classifier on the source and contradicts it on the target."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lib._numerics.solvers import lbfgs, whitening
from lib.corpus import Corpus
from lib.errors import InputError
from lib.estimates.readings import read

STEPS = 20
SHARPNESS = 4  # the critic starts as the classifier, with its scores multiplied by this
RIDGE = 1e-3


def discrepancy(
    model: Any, X_source: Any, X_target: Any, *, margin: float = 0.0, random_state: int = 0
) -> float:
    """The discrepancy of one classifier h: the largest Pr_T[h′ ≠ h] − Pr_S[h′ ≠ h], from 0 to 1.

    The critic h′ is linear in h's scores. It trains on half of each sample and is measured on the
    rest, so this is a lower estimate. With a `margin`, a row also counts in part as a disagreement
    where the critic's lead for h's answer is under that many of its standard deviations.
    """
    sides = [read(model, X, seed=random_state) for X in (X_source, X_target)]
    rng, halves = np.random.default_rng(random_state), []
    for side in sides:
        rows = side.X.groups if isinstance(side.X, Corpus) else np.arange(len(side.scores))
        codes, groups = pd.factorize(rows)
        halves.append(rng.permutation(len(groups))[codes] % 2 == 0)
    if any(half.all() for half in halves) or sides[0].scores.shape[1] < 2 or not margin >= 0:
        raise InputError("A critic needs two classes, two items a side, and a margin of 0 or more.")
    scores, train = np.vstack([side.scores for side in sides]), np.concatenate(halves)
    own, is_target = scores.argmax(axis=1), np.arange(len(scores)) >= len(halves[0])
    Z = np.column_stack([scores / (scores.std() or 1), np.ones(len(scores))])
    whiten, back = whitening(Z.T @ Z / len(Z), RIDGE)  # so that it converges several times sooner
    Z = (Z @ whiten).astype(np.float32)
    loss = partial(_loss, Z=Z[train], own=own[train], is_target=is_target[train])
    weights = SHARPNESS * back[:-1].T.ravel()
    for bounded in (False, True):  # the logarithms find the way, but stop short of the best critic
        weights = lbfgs(partial(loss, bounded=bounded), weights, STEPS)
    lead = _contest(weights, Z, own)[0]
    differs = np.clip(1 - lead / (margin * lead.std() or 1), 0, 1) if margin else lead < 0
    return max(0.0, float(differs[~train & is_target].mean() - differs[~train & ~is_target].mean()))


def _contest(weights: np.ndarray, Z: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The critic's lead for class `own` over its best rival, and each rival's odds against that."""
    logits = Z @ weights.reshape(Z.shape[1], -1).astype(Z.dtype)
    mine = logits[np.arange(len(Z)), own]
    logits[np.arange(len(Z)), own] = -np.inf
    best = logits.max(axis=1)
    return mine - best, np.exp(logits - best[:, None])


def _loss(
    weights: np.ndarray, Z: np.ndarray, own: np.ndarray, is_target: np.ndarray, bounded: bool
) -> tuple[float, np.ndarray]:
    """The sum of both domains' means of −log(1 − q), or of q if `bounded`, and its gradient.

    q is the critic's probability of dissenting on a source row, or of agreeing on a target row.
    """
    lead, rivals = _contest(weights, Z, own)
    mass, sign = rivals.sum(axis=1), np.where(is_target, 1.0, -1.0)
    log_odds = sign * (lead - np.log(mass))
    q = special.expit(log_odds)
    losses, slope = (q, q * (1 - q)) if bounded else (np.logaddexp(0, log_odds), q)
    share = 1 / np.where(is_target, is_target.sum(), (~is_target).sum())
    slope = (share * sign * slope).astype(Z.dtype)
    rivals *= (-slope / mass)[:, None]
    rivals[np.arange(len(Z)), own] = slope
    return float(share @ losses), (Z.T @ rivals).ravel().astype(float)
