import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, stats
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import cross_val_score

import lib
from lib._numerics.factored import multiplied
from lib._numerics.huber import fit_huber, huber_loss, scores
from lib._numerics.solvers import whitening
from lib.errors import InputError
from lib.experiments.scores import error_rate, mean_interval
from lib.tagger import choose_penalty


def blobs(n=300, d=8, k=4, noise=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(k, size=n)
    centres = np.random.default_rng(99).normal(size=(k, d))
    return (centres[y] + noise * rng.normal(size=(n, d))).astype("f4"), y


def objective_and_minimum(X, signs, ridge, plane, weights=1):
    """The objective at a plane, and the least that SciPy finds from there in double precision."""

    def objective(plane):
        u = signs * (X @ plane[:-1] + plane[-1])
        loss = weights * np.where(u < -1, -4 * u, np.maximum(0, 1 - u) ** 2)
        slope = weights * signs * np.where(u < -1, -4, -2 * np.maximum(0, 1 - u))
        gradient = np.append(X.T @ slope + ridge * plane[:-1], slope.sum())
        return loss.sum() + ridge / 2 * plane[:-1] @ plane[:-1], gradient

    plane = plane.astype(float)
    best = optimize.minimize(objective, plane, jac=True, method="L-BFGS-B", tol=1e-8)
    return objective(plane)[0], best.fun


def test_the_loss_at_known_points():
    assert huber_loss(np.array([-3.0, -1, 0, 0.5, 1, 2])).tolist() == [12, 4, 1, 0.25, 0, 0]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("d", [5, 1100])
def test_the_solver_reaches_scipys_minimum(d, seed):
    X, y = blobs(120, d, 2, seed=seed)
    signs, weights = (2 * y - 1).astype("f4"), np.random.default_rng(seed).uniform(0.5, 2, 120)
    ours = fit_huber(X, signs[:, None], 3.0, weights=weights, tol=1e-5)[:, 0]
    found, least = objective_and_minimum(X, signs, 3.0, ours, weights)
    assert found <= least * 1.002


@pytest.mark.parametrize("penalty", [10, 0.1, 0.003])
@pytest.mark.parametrize("representation", [lib.Identity(), lib.RandomProjection(60)], ids=repr)
def test_cold_and_warm_starts_leave_the_tagger_at_its_optimum(quick_task, representation, penalty):
    text = quick_task.pool.sample(20)
    Z = representation.fit_transform(lib.WindowFeatures().fit_transform(text))
    X = multiplied(Z).astype(float)
    ridge = penalty * np.asarray(Z).var(axis=0, dtype=float).sum()
    cold = lib.HuberTagger(penalty).fit(Z, text.labels)
    start = lib.HuberTagger(1).fit(Z, text.labels).hyperplanes_
    for tagger in (cold, lib.HuberTagger(penalty).fit(Z, text.labels, start)):
        pairs = [
            objective_and_minimum(X, np.where(text.labels == tag, 1, -1), ridge, plane)
            for tag, plane in zip(tagger.classes_, tagger.hyperplanes_.T)
        ]
        found, least = np.sum(pairs, axis=0)
        assert found <= 1.005 * least


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("n", "d", "share"), [(30_000, 10, 0.5), (25_000, 8, 0.02), (900, 1500, 0.1)]
)
def test_noisy_labels_and_uneven_scales_reach_the_optimum(container, n, d, share):
    rng = np.random.default_rng(0)
    X = (rng.normal(1, size=(n, d)) * rng.lognormal(size=d) * (rng.random((n, d)) < 0.3)).astype(
        "f4"
    )
    merit = X[:, :5].sum(axis=1) + rng.normal(size=n)
    signs = np.where(merit > np.quantile(merit, 1 - share), 1, -1)
    ours = fit_huber(container(X), signs[:, None], 5.0)[:, 0]
    found, least = objective_and_minimum(sparse.csr_array(X), signs, 5.0, ours)
    assert found <= 1.005 * least


def test_the_tagger_agrees_with_scikit_learns_sgd():
    X, y = blobs()
    ours = lib.HuberTagger(penalty=1.0).fit(X, y)
    alpha = X.var(axis=0).sum() / len(y)
    theirs = SGDClassifier("modified_huber", alpha=alpha, max_iter=2000, tol=None, random_state=0)
    assert pytest.approx(theirs.fit(X, y).coef_, abs=0.01) == ours.hyperplanes_[:-1].T
    signs = np.where(y[:, None] == np.arange(4), 1, -1)
    assert ours.loss_ == pytest.approx(huber_loss(signs * scores(X, ours.hyperplanes_)).sum() / 300)


def test_scale_container_and_untagged_rows_change_nothing():
    X, y = blobs()
    y = y.astype(str)
    expected = lib.HuberTagger().fit(X, y).decision_function(X)
    for rows, tags, scale in [
        (1000 * X, y, 1000),
        (sparse.csr_matrix(X), y, 1),
        (np.vstack([X, X[:50]]), np.append(y, ["_"] * 50), 1),
    ]:
        found = lib.HuberTagger().fit(rows, tags).decision_function(scale * X)
        assert found == pytest.approx(expected, abs=0.02)


def test_noisy_features_get_a_stronger_penalty_than_clean_ones():
    noisy = [blobs(n, 150, noise=6, seed=seed) for n, seed in ((100, 0), (2000, 1))]
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(2000, 2)) * [30, 1]).astype("f4")
    y = (X[:, 1] > 1).astype(int)
    assert choose_penalty(*noisy[0], *noisy[1]) > choose_penalty(X[:500], y[:500], X[500:], y[500:])


def test_errors_strict_merged_and_unscored():
    gold, guess = (
        np.array(["NN", "NNS", "VB", "_", "JJ"]),
        np.array(["NNP", "NNPS", "VB", "X", "NN"]),
    )
    assert error_rate(gold, guess) == 3 / 4
    assert error_rate(gold, guess, merged=True) == 1 / 4


def test_the_interval_is_students():
    values = [0.2, 0.25, 0.21, 0.3]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values)[1:] == pytest.approx(tuple(expected))


def test_wide_sparse_rows_can_be_fitted_with_no_penalty():
    X = sparse.random_array((300, 3000), density=0.01, format="csr", rng=0)
    y = np.arange(300) % 3
    tagger = lib.HuberTagger(penalty=0).fit(X, y)
    assert np.isfinite(tagger.hyperplanes_).all() and (tagger.predict(X) == y).all()


def test_two_classes_have_one_score_and_a_loss_for_each():
    X, y = blobs(k=2)
    tagger = lib.HuberTagger().fit(X, y)
    margins = (2 * y - 1) * tagger.decision_function(X)
    assert tagger.loss_ == pytest.approx(2 * huber_loss(margins).mean())
    assert cross_val_score(tagger, X, y, scoring="roc_auc").min() > 0.8


def test_the_score_leaves_out_untagged_rows():
    X, y = np.array([[0.0], [1], [0], [1]]), ["a", "b", "_", "a"]
    assert lib.HuberTagger().fit(X[:2], y[:2]).score(X, y) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("labels", "domain", "classes"),
    [
        ([0, 1, -1], None, [0, 1]),
        ([0.0, 1.0, -1.0], None, [0, 1]),
        ([0, 1, -1], [0, 1, -2], [0, 1]),
        ([1, 1, -1], None, [-1, 1]),
        ([1, -1, -1], [1, 1, -1], [-1, 1]),
        ([0, 1, -1], [1, 1, 1], [-1, 0, 1]),
        ([-2, 1, -1], None, [-2, -1, 1]),
    ],
)
def test_minus_one_is_a_class_unless_it_is_a_mask(labels, domain, classes):
    tagger = lib.HuberTagger().fit(np.eye(3), labels, sample_domain=domain)
    assert list(tagger.classes_) == classes and tagger.score(np.eye(3)[:2], labels[:2]) == 1


def test_bad_input_is_refused_in_one_line():
    X, y = blobs()
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    fitted = lib.HuberTagger().fit(frame, y)
    for call, cause in [
        (lambda: fitted.predict(frame.iloc[:, ::-1]), "same order"),
        (lambda: fitted.predict(frame.mask(frame > 4)), "NaN"),
        (lambda: lib.HuberTagger().fit(frame.mask(frame > 4), y), "NaN"),
        (lambda: lib.HuberTagger().fit(X[:, 0], y), "Reshape"),
        (lambda: lib.HuberTagger().fit(X, y[1:]), "299 tags"),
        (lambda: lib.HuberTagger().fit(X, ["_"] * 300), "has a tag"),
        (lambda: lib.HuberTagger().fit(X, ["a", None] * 150), "all text"),
        (lambda: lib.HuberTagger(-1).fit(X, y), "penalty"),
    ]:
        with pytest.raises(InputError, match=cause) as caught:
            call()
        assert "\n" not in str(caught.value)


@pytest.mark.parametrize("symmetric", [False, True])
def test_whitening_drops_what_never_varies_and_keeps_the_scores(symmetric):
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(50, 3)) @ rng.normal(size=(3, 5)), rng.normal(size=5)
    A, B = whitening(X.T @ X / 50, symmetric=symmetric)
    assert np.linalg.svd(X @ A / 50**0.5)[1] == pytest.approx(
        [1, 1, 1, 0, 0][: A.shape[1]], abs=1e-9
    )
    assert X @ A @ (B.T @ w) == pytest.approx(X @ w)


def test_columns_far_from_the_origin_change_nothing():
    X, y = blobs()
    expected = lib.HuberTagger().fit(X, y).decision_function(X)
    found = lib.HuberTagger().fit(X + 2000, y).decision_function(X + 2000)
    assert found == pytest.approx(expected, abs=0.02)


def test_three_classes_from_minus_one_are_never_cut_to_two_in_silence():
    y = np.repeat([-1, 0, 1], 20)
    X = np.eye(3)[y + 1]
    with pytest.warns(UserWarning, match="skada's mask"):
        assert list(lib.HuberTagger().fit(X, y).classes_) == [0, 1]
    assert (lib.HuberTagger().fit(X, y, sample_domain=np.ones(60)).predict(X) == y).all()
