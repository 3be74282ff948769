"""Checks for the exercises on the A-distance."""

from collections.abc import Callable

import numpy as np

from dareport.exact import best_interval, best_threshold, gaussian_regions
from dareport.exercises import Mistake, check

Estimator = Callable[[np.ndarray, np.ndarray], float]


def _number(answer: object) -> float:
    if not isinstance(answer, int | float | np.number):
        raise Mistake(f"Return one number, not {type(answer).__name__}.")
    return float(answer)


@check
def interval_distance(function: Estimator) -> None:
    """The sample distance for intervals, on samples of unequal size, without and with ties."""
    rng = np.random.default_rng(0)
    source, target = rng.normal(0, 1, 60), rng.normal(0.5, 3, 90)
    found, right = _number(function(source, target)), best_interval(source, target).distance
    if np.isclose(found, right / 2):
        raise Mistake("That is half of the distance: the definition has a factor 2.")
    if np.isclose(found, best_threshold(source, target).distance):
        raise Mistake("That is the distance for half-lines. An interval uses both max G and min G.")
    if not np.isclose(found, right):
        raise Mistake(f"For 60 points against 90 you give {found:.3f}, and it is {right:.3f}.")
    if not np.isclose(function(source.round(), source.round()), 0):
        raise Mistake("Equal samples must give 0. No cut can pass between two equal points.")


@check
def held_out_distance(function: Estimator) -> None:
    """An estimate on three pairs of Gaussians, each of which exposes one mistake."""
    rng = np.random.default_rng(0)

    def estimate(n_source: int, n_target: int, dimensions: int, shift: float) -> float:
        source, target = (rng.normal(size=(n, dimensions)) for n in (n_source, n_target))
        target[:, 0] += shift
        return _number(function(source, target))

    right, found = gaussian_regions(2)[0].distance, estimate(4000, 4000, 2, 2)
    near = 0.12  # about four standard errors
    if abs(found - right / 2) < near:
        raise Mistake("That is half of the distance: the formula is 2(1 − 2 err).")
    if abs(found - right) > near:
        raise Mistake(f"For a shift of 2 you give {found:.2f}, and the distance is {right:.2f}.")
    if estimate(300, 300, 400, 0) > 1:
        raise Mistake("One distribution reads as far from itself. Measure err on unseen rows.")
    if estimate(18_000, 2000, 2, 0) > 2 * near:
        raise Mistake("Unequal samples read as far apart. Give each sample half of the error.")
    if estimate(18_000, 2000, 2, 1) < gaussian_regions(1)[0].distance - 2 * near:
        raise Mistake("The larger sample swamps the classifier. Balance the training rows too.")
