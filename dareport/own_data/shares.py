"""How common each class is in unlabelled data, and guesses at labels that respect that."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

EM_STEPS = 20
TINY = 1e-9
LEAST_SLOPE = 0.1  # scores that say nothing must not be turned upside down
DOUBT = 0.07  # a change of words alone can seem to move the class shares this far
MOST_WEIGHT = 5.0  # of one document of a rare class


def calibration(held_out: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    """The slope and biases that turn held-out scores into log likelihoods of the classes."""
    members = np.eye(held_out.shape[1])[y]
    log_shares = np.log(members.mean(axis=0))

    def loss(p: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(p[0] * held_out + p[1:] + log_shares, axis=1)
        misses = np.exp(logs) - members
        gradient = p + np.append(np.vdot(misses, held_out), misses.sum(axis=0))
        return p @ p / 2 - np.vdot(logs, members), gradient

    found = minimize(loss, np.zeros(1 + len(log_shares)), jac=True, method="L-BFGS-B").x
    return max(found[0], LEAST_SLOPE), found[1:]


def class_shares(evidence: np.ndarray, start: np.ndarray, inertia: float) -> np.ndarray:
    """Class shares from log likelihoods, by expectation–maximisation with a pull to `start`."""
    shares = start
    for _ in range(EM_STEPS):
        found = softmax(evidence + np.log(shares), axis=1).mean(axis=0)
        shares = (found + (inertia + TINY) * start) / (1 + inertia + TINY)
    moved = np.abs(found - start).sum() / 2
    return start + (found - start) * moved**2 / (moved**2 + DOUBT**2)


def offsets_for(votes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """What to add to each class's votes so that the classes get these shares."""
    offsets = np.log(shares)
    for _ in range(EM_STEPS):
        offsets += np.log(shares / (softmax(votes + offsets, axis=1).mean(axis=0) + TINY))
    return offsets


def balancing(shares: np.ndarray) -> np.ndarray:
    """Weights that make classes equally common, so that a domain says nothing about the class."""
    return 1 / np.maximum(len(shares) * shares, 1 / MOST_WEIGHT)


def guesses(beliefs: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Labels and weights. No class takes more than its expected number, or it would snowball."""
    labels = beliefs.argmax(axis=1)
    ranks = (-beliefs).argsort(axis=0).argsort(axis=0)
    within_quota = ranks + 1 <= share * beliefs.sum(axis=0)
    weights = beliefs * within_quota * balancing(beliefs.mean(axis=0))
    return labels, weights[np.arange(len(labels)), labels]
