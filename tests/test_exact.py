from itertools import combinations, product

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from dareport.exact import best_half_plane, best_interval, best_threshold, gaussian_regions
from lib.errors import InputError


def attained(region, source, target):
    along = [np.reshape(Z, (len(Z), -1)) @ region.direction for Z in (source, target)]
    shares = [np.mean((region.low < z) & (z <= region.high)) for z in along]
    return 2 * abs(shares[0] - shares[1])


@pytest.mark.parametrize("seed", range(20))
def test_sets_on_the_line_with_ties_and_unequal_sizes(seed):
    rng = np.random.default_rng(seed)
    source, target = (rng.integers(0, 9, rng.integers(2, 30)) for _ in range(2))
    gaps = [
        np.mean((a < source) & (source <= b)) - np.mean((a < target) & (target <= b))
        for a, b in combinations(range(-1, 9), 2)
    ]
    half_line, interval = best_threshold(source, target), best_interval(source, target)
    assert half_line.distance == pytest.approx(2 * stats.ks_2samp(source, target).statistic)
    assert interval.distance == pytest.approx(2 * np.abs(gaps).max())
    for region in (half_line, interval):
        assert attained(region, source, target) == pytest.approx(region.distance)


def distance_by_linear_programs(source, target):
    """Try every labelling of the points, best first, until a line can make one."""
    points = np.c_[np.vstack([source, target]), np.ones(len(source) + len(target))]
    mass = np.r_[np.full(len(source), 1 / len(source)), np.full(len(target), -1 / len(target))]
    for signs in sorted(product([-1, 1], repeat=len(mass)), key=lambda s: -mass @ s):
        margins = -np.array(signs)[:, None] * points
        if optimize.linprog(np.zeros(3), margins, -np.ones(len(mass)), bounds=(None, None)).success:
            return mass @ signs
    raise AssertionError("a line can always leave every point on one side")


@pytest.mark.parametrize("on_grid", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_half_planes_against_linear_programs(seed, on_grid):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 3, (9, 2)) if on_grid else rng.standard_normal((9, 2))
    expected = distance_by_linear_programs(points[:4], points[4:])
    for moved in (points, points * [0.1, 3e6] + 0.7, points @ [[0.6, 0.8], [-0.8, 0.6]]):
        region = best_half_plane(moved[:4], moved[4:])
        assert region.distance == pytest.approx(expected)
        assert attained(region, moved[:4], moved[4:]) == pytest.approx(expected)


def test_no_line_slips_between_collinear_points():
    line = np.outer(np.arange(20), [0.1, 0.3])
    assert best_half_plane(line[::2], line[1::2]).distance == pytest.approx(0.2)
    assert best_half_plane([[1, 1]], [[1, 1]]).distance == 0


@pytest.mark.parametrize(
    ("shift", "spread"), [(0, 1), (1, 1), (-2, 1), (0, 3), (1.5, 0.4), (-1, 2)]
)
def test_gaussians_against_quadrature(shift, spread):
    z, target = np.linspace(-25, 25, 200_001), stats.norm(shift, spread)
    half_line, interval = gaussian_regions(shift, spread)
    l1 = integrate.trapezoid(abs(stats.norm.pdf(z) - target.pdf(z)), z)
    assert interval.distance == pytest.approx(l1, abs=1e-6)
    gap = abs(stats.norm.cdf(z) - target.cdf(z)).max()
    assert half_line.distance == pytest.approx(2 * gap, abs=1e-6)


@pytest.mark.parametrize("bad", [[], [1.0, np.nan], [[1, 2]], 3.0])
def test_bad_samples_are_refused(bad):
    with pytest.raises(InputError, match="target sample"):
        best_threshold([1, 2], bad)


def test_bad_spread_is_refused():
    with pytest.raises(InputError, match="spread"):
        gaussian_regions(0, 0)
