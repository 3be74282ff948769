import numpy as np
import pytest
from scipy import sparse

import lib
from dareport.exact import gaussian_regions


def best_pair_on_a_grid(source, target):
    """The HΔH-distance over 48 directions and 40 thresholds for each, by brute force."""
    Z, angles = np.vstack([source, target]), np.linspace(0, np.pi, 48, endpoint=False)
    values = Z @ [np.cos(angles), np.sin(angles)]
    cuts = np.quantile(values, np.linspace(0, 1, 40), axis=0)
    H = np.sign(values[:, None] - cuts + 1e-9).reshape(len(Z), -1).astype("f4")
    pull = np.repeat(np.float32([-1 / len(source), 1 / len(target)]), [len(source), len(target)])
    return abs(H.T @ (pull[:, None] * H)).max()


@pytest.mark.parametrize("seed", range(5))
def test_it_matches_brute_force_in_the_plane(seed):
    rng = np.random.default_rng(seed)
    source, target = (
        rng.normal(0, 1.5, (3, 2))[rng.integers(0, 3, 2500)]
        + rng.normal(size=(2500, 2)) @ rng.normal(0, 0.7, (2, 2))
        for _ in range(2)
    )
    found = lib.hdh_distance(source, target).value
    assert found == pytest.approx(best_pair_on_a_grid(source, target), abs=0.1)
    assert found > lib.a_distance(source, target).value - 0.03


@pytest.mark.parametrize("d", [2, 30])
def test_opposite_quadrants_are_as_far_apart_as_can_be(d):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(10_000, d))
    odd, Z = Z[:, 0] * Z[:, 1] > 0, Z @ np.linalg.qr(rng.normal(size=(d, d)))[0]
    assert lib.hdh_distance(Z[odd], Z[~odd]).value > 1.9
    assert lib.a_distance(Z[odd], Z[~odd]).value < 0.6


def test_on_a_line_it_is_the_distance_for_intervals():
    rng = np.random.default_rng(0)
    found = lib.hdh_distance(rng.normal(size=20_000), rng.normal(1, 3, 20_000))
    assert found.value == pytest.approx(gaussian_regions(1, 3)[1].distance, abs=0.04)


def test_one_distribution_has_no_distance_however_wide():
    X = sparse.random_array((2000, 3000), density=0.01, format="csr", rng=0)
    assert lib.hdh_distance(X[:1000], X[1000:]).low == 0
    assert lib.hdh_distance(X, X).value == 0


@pytest.mark.parametrize("seed", range(3))
def test_the_a_distance_found_on_the_way_is_that_of_a_distance(seed):
    rng = np.random.default_rng(seed)
    source, target = rng.normal(size=(900, 4)), rng.normal(0.3, 1.5, size=(700, 4))
    shared = lib.hdh_distance(source, target, random_state=seed).a_distance
    alone = lib.a_distance(source, target, random_state=seed)
    assert (shared.value, shared.low, shared.high) == (alone.value, alone.low, alone.high)
