"""A-distances that can be computed exactly, against which the estimates are judged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from lib.errors import InputError

COLLINEAR = 1e-10  # radians; rounding must not let a line slip between points that lie on one


@dataclass(frozen=True)
class Region:
    """A set {z : low < z·direction ≤ high} that attains `distance` = ``2 |Pr_S − Pr_T|``."""

    distance: float
    low: float
    high: float
    direction: tuple[float, ...] = (1.0,)


def _signed_masses(source: ArrayLike, target: ArrayLike, width: int) -> tuple[np.ndarray, ...]:
    """The distinct points in order, and each one's share of the source less that of the target."""
    samples = [np.asarray(sample, float) for sample in (source, target)]
    samples = [sample[:, None] if sample.ndim == 1 else sample for sample in samples]
    for name, sample in zip(("source", "target"), samples):
        if sample.shape[1:] != (width,) or not len(sample) or not np.isfinite(sample).all():
            raise InputError(f"The {name} sample needs rows of {width} finite number(s) each.")
    (n, k), points = map(len, samples), np.vstack(samples)
    order = np.lexsort(points.T)
    points, masses = points[order], np.repeat([1 / n, -1 / k], [n, k])[order]
    first = np.flatnonzero(np.r_[True, np.diff(points, axis=0).any(axis=1)])
    return points[first], np.add.reduceat(masses, first)


def _running_gap(source: ArrayLike, target: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Every distinct cut t, and G(t) = Pr_S[z ≤ t] − Pr_T[z ≤ t] there."""
    points, masses = _signed_masses(source, target, 1)
    cuts = np.r_[-np.inf, (points[:-1, 0] + points[1:, 0]) / 2]
    return cuts, np.r_[0, np.cumsum(masses[:-1])].round(12)


def best_threshold(source: ArrayLike, target: ArrayLike) -> Region:
    """The sample distance for half-lines: twice the Kolmogorov–Smirnov statistic."""
    cuts, gap = _running_gap(source, target)
    at = np.abs(gap).argmax()
    return Region(float(2 * abs(gap[at])), float(cuts[at]), np.inf)


def best_interval(source: ArrayLike, target: ArrayLike) -> Region:
    """The sample distance for intervals, 2 (max G − min G): twice Kuiper's statistic."""
    cuts, gap = _running_gap(source, target)
    return Region(float(2 * np.ptp(gap)), *sorted(cuts[[gap.argmin(), gap.argmax()]].tolist()))


def best_half_plane(source: ArrayLike, target: ArrayLike) -> Region:
    """The sample distance for half-planes, in O(n² log n) time and O(n) memory.

    Any line can be moved until it touches one point without crossing any. So it is enough to
    turn a line about each point, updating the mass on its left as it passes the others.
    """
    points, masses = _signed_masses(source, target, 2)
    scale = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    best, heading = -1.0, 0.0
    for pivot, point in enumerate(points):
        dx, dy = ((points - point) / scale).T
        half_turns, angles = np.divmod(np.arctan2(dy, dx), np.pi)
        others = np.where(np.arange(len(points)) == pivot, 0, masses)
        above, order = half_turns == 0, angles.argsort()
        left = others[above].sum() + np.cumsum(np.where(above, -others, others)[order])
        room = np.diff(angles[order], append=angles.min() + np.pi)
        gaps = np.maximum(abs(left), abs(left + masses[pivot])).round(12) * (room > COLLINEAR)
        at = gaps.argmax()
        if gaps[at] > best:
            best, heading = gaps[at], angles[order[at]] + room[at] / 2
    normal = np.array([-np.sin(heading), np.cos(heading)]) / scale
    normal /= np.linalg.norm(normal)
    cut = best_threshold(np.asarray(source) @ normal, np.asarray(target) @ normal)
    return Region(cut.distance, cut.low, np.inf, tuple(normal.tolist()))


def gaussian_regions(shift: float, spread: float = 1.0) -> tuple[Region, Region]:
    """The best half-line and the best interval for N(0, 1) against N(shift, spread²).

    G is extreme where the densities cross. With equal spreads that is at shift/2 alone, and both
    distances are ``4Φ(|shift|/2) − 2``. No set beats the interval, so it gives the L1 distance.
    """
    if not (np.isfinite(shift) and 0 < spread < np.inf):
        raise InputError("shift must be finite, and spread finite and above 0.")
    if abs(spread - 1) < 1e-9:
        cuts = np.array([shift / 2, np.inf])
    else:
        quadratic = [spread**2 - 1, 2 * shift, -(shift**2) - 2 * spread**2 * np.log(spread)]
        cuts = np.sort(np.roots(quadratic).real)
    gap = (ndtr(cuts) - ndtr((cuts - shift) / spread)).round(12)
    at = np.abs(gap).argmax()
    half_line = Region(float(2 * abs(gap[at])), float(cuts[at]), np.inf)
    return half_line, Region(float(2 * np.ptp(gap)), float(cuts[0]), float(cuts[1]))
