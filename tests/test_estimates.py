import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import lib
from dareport import critic
from dareport.critic import discrepancy
from lib.errors import InputError
from lib.estimates import atc, error_bound, estimate_error


def gaussians(n, seed, apart=1.5):
    """Two classes at ±`apart` on the first of three axes. The best rule errs Φ(−apart) often."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, 3)) + np.outer(2 * y - 1, [apart, 0, 0]), y


@pytest.fixture(scope="module")
def line():
    return LogisticRegression().fit(*gaussians(2000, 0))


def covers(found, truth):
    return found.warning is None and found.low <= truth <= found.high


def test_atc_counts_target_rows_below_the_threshold():
    confidence, wrong = np.array([0.9, 0.2, 0.6, 0.4]), np.array([True, False, False, True])
    assert atc(confidence, wrong, np.array([0.1, 0.5, 0.59, 0.6, 1.0])) == 3 / 5


@pytest.mark.parametrize("seed", range(12))
def test_atc_returns_the_source_error_on_the_source_whatever_the_ties(seed):
    rng = np.random.default_rng(seed)
    confidence, wrong = rng.integers(1 + seed % 4, size=9), rng.random(9) < seed / 11
    assert atc(confidence, wrong, confidence) == pytest.approx(wrong.mean())


def test_the_estimate_follows_a_known_error_and_the_interval_widens(line):
    held_out, found = gaussians(2000, 1), []
    for apart in (1.5, 1.2):
        found.append(estimate_error(line, *held_out, gaussians(2000, 2, apart)[0]))
        assert covers(found[-1], stats.norm.cdf(-apart))
        assert found[-1].bound > stats.norm.cdf(-apart)
    assert found[0].high - found[0].low < found[1].high - found[1].low < 0.12
    assert float(found[0]) < float(found[1])


def test_without_a_shift_small_samples_are_covered(line):
    truth = stats.norm.cdf(-1.5)
    found = [estimate_error(line, *gaussians(100, s), gaussians(300, 99)[0]) for s in range(1, 41)]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.9


@pytest.mark.parametrize(
    "model",
    [
        GaussianNB(var_smoothing=0.01),
        SVC(decision_function_shape="ovo"),
        RidgeClassifier(),
        DecisionTreeClassifier(random_state=0),
        VotingClassifier([("tree", DecisionTreeClassifier(random_state=0))]),
    ],
    ids=["overconfident", "scores of pairs", "scores", "hard probabilities", "only predict"],
)
def test_any_kind_of_classifier_is_seen_to_suffer_from_noise(model):
    X, y = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    train, held_out, target = np.split(rng.permutation(len(y)), 3)
    noisy = X[target] + rng.normal(0, 5, X[target].shape)
    truth = 1 - model.fit(X[train], y[train]).score(noisy, y[target])
    found = estimate_error(model, X[held_out], y[held_out], noisy)
    assert found.low <= truth <= min(found.high, found.bound)
    assert found.value == pytest.approx(truth, abs=0.1)


def texts(X):
    return [" ".join(f"{name}{round(2 * x) + 20}" for name, x in zip("abc", row)) for row in X]


def table(X):
    frame = pd.DataFrame({"x": X[:, 0], "kind": np.where(X[:, 1] > 0, "a", "b"), "gap": X[:, 2]})
    return frame.assign(kind=frame.kind.astype("category"), gap=frame.gap.where(frame.gap < 1))


def bag():
    return make_pipeline(CountVectorizer(), MultinomialNB())


FORMS = {
    "lists": (np.ndarray.tolist, LogisticRegression()),
    "sparse": (sparse.coo_matrix, LogisticRegression()),
    "missing values": (lambda X: np.where(X > 2.5, np.nan, X), DecisionTreeClassifier(max_depth=2)),
    "table": (table, HistGradientBoostingClassifier(max_iter=10)),
    "texts": (texts, bag()),
    "array of texts": (lambda X: np.array(texts(X)), bag()),
    "search": (lambda X: pd.Series(texts(X)), GridSearchCV(bag(), {}, cv=2)),
    "categories": (
        lambda X: np.round(X).astype(str),
        make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()),
    ),
    "dicts": (
        lambda X: [dict(zip("abc", row)) for row in X],
        make_pipeline(DictVectorizer(), LogisticRegression()),
    ),
    "column of text": (
        lambda X: pd.DataFrame({"text": texts(X), "id": range(len(X))}),
        make_pipeline(make_column_transformer((CountVectorizer(), "text")), MultinomialNB()),
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_rows_may_take_any_form_that_the_model_reads(form):
    shaped, model = FORMS[form]
    (X, y), (X_held, y_held), (X_new, y_new) = (gaussians(800, seed) for seed in range(3))
    truth = 1 - model.fit(shaped(X), y).score(shaped(X_new), y_new)
    found = estimate_error(model, shaped(X_held), pd.Series(y_held, dtype=float), shaped(X_new))
    assert covers(found, truth)
    assert found.high - found.low < 0.12


def test_the_held_out_rows_as_target_give_their_own_error(line):
    X, y = gaussians(500, 1)
    assert estimate_error(line, X, y, X).value == pytest.approx(1 - line.score(X, y))


def test_repeats_do_not_vouch_for_each_other(line):
    (X, y), target = gaussians(600, 1), gaussians(2000, 2)[0]
    thrice = estimate_error(line, X.repeat(3, axis=0), y.repeat(3), target)
    assert thrice.value == pytest.approx(estimate_error(line, X, y, target).value, abs=0.015)


def test_equal_rows_of_a_discrete_table_do_vote():
    def drawn(hard_share, rng):
        X = (rng.random((3000, 2)) < [0.5, hard_share]).astype(int)
        return X, X[:, 0] ^ (rng.random(3000) < 0.3 * X[:, 1])

    rng = np.random.default_rng(0)
    model = VotingClassifier([("only", LogisticRegression())]).fit(*drawn(0.2, rng))
    found = estimate_error(model, *drawn(0.2, rng), drawn(0.8, rng)[0])
    assert found.value == pytest.approx(0.8 * 0.3, abs=0.04)


def test_a_constant_model_is_seen_to_suffer_when_its_class_grows_rare():
    (X, y), (X_new, y_new) = gaussians(1500, 1, 3), gaussians(1500, 2, 3)
    keep = (y == 0) | (np.arange(1500) % 9 == 0)
    model = DummyClassifier().fit(X[keep], y[keep])
    found = estimate_error(model, X[keep], y[keep], X_new)
    assert found.value == pytest.approx(y_new.mean(), abs=0.05)


def test_data_that_support_no_estimate_say_so(line):
    X, y = gaussians(1000, 1, 1)
    memoriser = DecisionTreeClassifier().fit(X, y)
    for cause, found in {
        "at least 30": estimate_error(line, X[:10], y[:10], X),
        "as many targets": estimate_error(line, X, y, X[:1]),
        "far from": estimate_error(line, X, y, X + 20),
        "trained on them": estimate_error(memoriser, X, y, X + 0.1),
    }.items():
        assert cause in found.warning
        assert (found.low, found.high, found.bound) == (0, 1, 1)


def test_bad_input_names_its_cause(line):
    X, y = gaussians(50, 1)
    for cause, arguments in {
        "50 rows but 49 labels": (line, X, y[1:], X),
        "none": (line, X, y, X[:0]),
        "features": (line, X, y, X[:, :2]),
        "NaN": (line, X, y, X * np.nan),
        "not fitted": (LogisticRegression(), X, y, X),
        "No held-out label": (line, X, y + 5, X),
        "label is one": (line, X, None, X),
        "1-dimensional": (line, X, np.eye(2)[y], X),
    }.items():
        with pytest.raises(InputError, match=cause):
            estimate_error(*arguments)
    with pytest.raises(InputError, match="random_state"):
        estimate_error(line, X, y, X, random_state=-1)
    with pytest.raises(InputError, match="margin"):
        discrepancy(line, X, X, margin=-1)


def test_a_large_sample_is_thinned_at_random_and_keeps_its_few_labels(line):
    X, y = gaussians(100_000, 1)
    few = np.where(np.arange(len(y)) % 100 == 0, y, np.nan)
    found = estimate_error(line, X, few, X[np.argsort(np.abs(X[:, 0]))])
    assert covers(found, stats.norm.cdf(-1.5))
    assert found.high - found.low < 0.08


def test_a_tagger_is_estimated_strictly_or_merged(quick_task):
    bench = lib.Workbench(quick_task)
    model = bench.train(bench.fit(lib.Identity()), lib.HuberTagger(), quick_task.labelled())
    held_out, target = quick_task.source_test.at_most(3000), quick_task.target_test.at_most(3000)
    labels = np.where(np.arange(held_out.n_tokens) % 5 == 0, "_", held_out.labels)
    strict, merged = (
        estimate_error(model, held_out, labels, target, merged=merged) for merged in (False, True)
    )
    truth = lib.error_rate(target.labels, model.predict(target), merged=True)
    assert covers(merged, truth)
    assert merged.value < strict.value
    assert truth < error_bound(model, held_out, labels, target.without_tags(), merged=True) < 0.5


@pytest.mark.parametrize("bounded", [False, True])
def test_the_critics_gradient_is_that_of_its_loss(bounded):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(30, 4)), rng.integers(3, size=30), np.arange(30) > 10, bounded
    loss, gradient = (lambda w, i=i: critic._loss(w, *data)[i] for i in (0, 1))
    assert optimize.check_grad(loss, gradient, rng.normal(size=12)) < 1e-5


def test_the_discrepancy_is_near_the_exact_one_of_a_threshold():
    """A critic can contradict x > 0 on all of (0, 1), which holds half the target and no source."""
    rng = np.random.default_rng(0)
    source, other, target = rng.uniform([[[1]], [[1]], [[0]]], 2, (3, 4000, 1))
    model = RidgeClassifier().fit([[-1], [1]], [0, 1])
    assert discrepancy(model, source, target) == pytest.approx(0.5, abs=0.05)
    # A wide margin counts source rows near the critic's threshold against it.
    assert 0.2 < discrepancy(model, source, target, margin=2) < 0.45
    assert discrepancy(model, source, other) < 0.02


def test_a_document_does_not_vouch_for_its_own_tokens():
    """Each document has a word of its own, whose tag only its other sentences reveal."""

    def documents(first):
        rng, sentences, tags = np.random.default_rng(first), [], []
        for _ in range(60):
            word, tag = "".join(rng.choice(list("abcdefgh"), 8)), rng.choice(["N", "N", "V"])
            sentences += [[f"w{rng.integers(999)}", word, "."] for _ in range(16)]
            tags += [["W", str(tag), "."]] * 16
        return lib.Corpus(sentences, tags)

    train, held_out, target = map(documents, range(3))
    model = make_pipeline(lib.WindowFeatures(), lib.HuberTagger()).fit(train, train.labels)
    found = estimate_error(model, held_out, held_out.labels, target)
    source_error = lib.error_rate(held_out.labels, model.predict(held_out))
    assert found.value == pytest.approx(source_error, abs=0.04)
