"""The solver on what strains it, against SciPy's L-BFGS in double precision."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize

from lib._numerics import huber
from lib._numerics.factored import Factored, dense
from lib._numerics.huber import fit_huber


def objective(plane, X, signs, ridge, weights):
    w, u = plane[:-1], signs * (X @ plane[:-1] + plane[-1])
    losses = np.where(u < -1, -4 * u, np.maximum(1 - u, 0) ** 2)
    slopes = -2 * np.clip(1 - u, 0, 2) * signs * weights
    return weights @ losses + ridge * w @ w / 2, np.append(X.T @ slopes + ridge * w, slopes.sum())


def assert_optimal(X, y, ridge, weights=None, **options):
    signs = np.where(y[:, None] == np.unique(y), 1, -1).astype("f4")
    planes = fit_huber(X, signs, ridge, weights=weights, **options).astype(float)
    weights = np.ones(len(y)) if weights is None else weights
    X = (X.tocsr() if isinstance(X, Factored) else X).astype(float)
    found = best = 0
    for plane, column in zip(planes.T, signs.T):
        problem = X, column, ridge, weights
        found += objective(plane, *problem)[0]
        best += minimize(objective, plane, problem, "L-BFGS-B", True, options={"maxiter": 300}).fun
    assert found == pytest.approx(best, rel=0.005)


def zipf_tokens(rng, n_words, n=4000):
    """Word numbers, most of them repeats, and tags, some of them rare."""
    tokens = np.minimum(rng.zipf(1.15, n), 10**6) % n_words
    return tokens, np.minimum(rng.geometric(0.3, n_words), 10)[tokens]


def wide_tokens(rng):
    tokens, y = zipf_tokens(rng, 1500, n=2000)
    left = sparse.eye_array(1500, dtype="f4", format="csr")[tokens]
    right = sparse.random_array((1500, 3000), density=0.004, format="csr", dtype="f4", rng=rng)
    return Factored(left, right), y


@pytest.mark.parametrize("seed", range(3))
def test_repeated_rows_rare_classes_and_a_weak_penalty(seed):
    rng = np.random.default_rng(seed)
    words = rng.normal(size=(1500, 100)) * rng.lognormal(0, 1, (1500, 1))
    words[1000:] = 0  # as for words that never met a pivot
    tokens, y = zipf_tokens(rng, len(words))
    Z = words[tokens].astype("f4")
    assert_optimal(Z, y, 0.003 * float(Z.var(axis=0).sum()))


@pytest.mark.parametrize("container", [lambda X: X, Factored.tocsr])
def test_wide_sparse_rows_with_weights(container):
    rng = np.random.default_rng(0)
    X, y = wide_tokens(rng)
    assert_optimal(container(X), y, 0.3, weights=rng.uniform(0, 2, len(y)))


def test_dense_rows_too_many_and_too_wide_to_factorise():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1500, 1100), "f4")
    assert_optimal(X, X[:, 0] + rng.normal(size=len(X)) > 0, 300.0)


@pytest.mark.parametrize("seed", range(4))
def test_a_start_far_from_the_optimum_with_rare_wild_columns(seed):
    """Most rows start on the straight part of the loss, where a whole Newton step overshoots."""
    rng = np.random.default_rng(seed)
    X = np.hstack([rng.normal(size=(3000, 5)), 30 * (rng.random((3000, 40)) < 0.002)]).astype("f4")
    y = X[:, 0] + rng.normal(size=len(X)) > 0
    assert_optimal(X, y, 1.0, start=rng.normal(0, 20, (X.shape[1] + 1, 2)), tol=1e-6)


@pytest.mark.parametrize("container", [lambda X: X, lambda X: dense(X)[:, :80]])
def test_classes_in_several_batches(container, monkeypatch):
    monkeypatch.setattr(huber, "BATCH", 3)
    X, y = wide_tokens(np.random.default_rng(1))
    assert_optimal(container(X), y, 0.3)


def test_many_rows_start_from_a_sample_that_may_lack_a_class(monkeypatch):
    monkeypatch.setattr(huber, "MANY_ROWS", 300)
    X, y = wide_tokens(np.random.default_rng(2))
    y[:5] = np.arange(20, 25)
    assert_optimal(dense(X)[:, :80], y, 0.3)
