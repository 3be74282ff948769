"""Document features, and the adapted classifiers of documents and tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer

from dareport import Examples, adapt
from dareport.own_data import documents
from dareport.own_data.shares import class_shares
from lib import Corpus, DocumentFeatures, HuberTagger, error_rate
from lib.errors import InputError
from lib.features import documents as featurizing


def reviews(domain, n, shares=(0.5, 0.5), seed=0):
    """Each class has a few words that both domains use, and more that only this domain does."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(len(shares), n, p=shares)

    def text(c):
        def words(kind, count, size, purity):
            classes = np.where(rng.random(count) < purity, c, rng.integers(len(shares), size=count))
            return [f"{kind}{k}x{rng.integers(size)}" for k in classes]

        return " ".join(
            words("both", 3, 8, 0.6) + words(domain, 6, 30, 0.7) + words("any", 8, 99, 0)
        )

    return Examples([text(c) for c in labels], labels)


def plain_error(source, target):
    features = DocumentFeatures().fit([*source.rows, *target.rows])
    model = HuberTagger(1).fit(features.transform(source.rows), source.labels)
    return error_rate(target.labels, model.predict(features.transform(target.rows)))


def error(model, data):
    return error_rate(data.labels, model.predict(data.rows))


def test_long_documents_get_scikit_learns_features():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"word{i}" for i in rng.zipf(1.5, 80)) for _ in range(450)]
    ours = DocumentFeatures()
    X = ours.fit_transform(texts[:400])
    theirs = TfidfVectorizer(ngram_range=(1, 2), binary=True, min_df=3).fit(texts[:400])
    order = ours.get_feature_names_out().argsort()
    assert list(ours.get_feature_names_out()[order]) == list(theirs.get_feature_names_out())
    assert (X.dtype, X.format) == (np.float32, "csr")
    assert abs(X[:, order] - theirs.transform(texts[:400])).max() < 1e-6
    assert abs(ours.transform(texts[400:])[:, order] - theirs.transform(texts[400:])).max() < 1e-6


@pytest.mark.parametrize(
    ("text", "term"),
    [("Don’t go!", "don't"), ("我喜欢它", "喜 欢"), ("हिन्दी भाषा।", "भाषा"), ("talossa", "[talo]")],
)
def test_words_of_other_scripts_and_their_pieces_are_found(text, term):
    assert term in DocumentFeatures().fit([text]).get_feature_names_out()


def test_empty_and_unknown_documents_are_rows_of_zeros():
    X = DocumentFeatures().fit(["one", "", None]).transform(["", None, "zzz", "one"])
    assert np.allclose((X**2).sum(axis=1), [0, 0, 0, 1])


@pytest.mark.parametrize("rows", [["", " "], "one string", pd.DataFrame({"text": ["a"]})])
def test_what_is_not_documents_is_refused(rows):
    with pytest.raises(InputError):
        DocumentFeatures().fit(rows)


def test_width_is_bounded(monkeypatch):
    monkeypatch.setattr(featurizing, "MOST_TERMS", 5)
    assert DocumentFeatures().fit_transform(["many different words here"]).shape == (1, 5)


def test_class_shares_are_recovered_from_true_likelihoods():
    rng = np.random.default_rng(0)
    x = rng.normal(3 * (rng.random(5000) < 0.8))
    evidence = stats.norm.logpdf(x[:, None], [0, 3])
    assert class_shares(evidence, np.array([0.5, 0.5]), 0)[1] == pytest.approx(0.8, abs=0.03)
    assert class_shares(evidence, np.array([0.8, 0.2]), 100)[1] < 0.75


@pytest.mark.parametrize(
    ("in_source", "in_target"),
    [
        ((0.5, 0.5), (0.5, 0.5)),
        ((0.5, 0.5), (0.8, 0.2)),
        ((0.8, 0.2), (0.3, 0.7)),
        ((0.25,) * 4, (0.6, 0.3, 0.1, 0.0)),
    ],
)
def test_the_targets_own_words_are_learned_whatever_the_shares(in_source, in_target):
    source, target = reviews("old", 400, in_source), reviews("new", 600, in_target, 1)
    model, fresh = (
        adapt(source, [target.without_tags()]),
        reviews("new", 500, in_target, 2),
    )
    assert error(model, fresh) < 0.6 * plain_error(source, fresh)


def test_raw_texts_may_come_in_any_order_and_their_labels_are_not_read():
    source, more, target = (
        reviews("old", 200),
        reviews("old", 200, seed=3),
        reviews("new", 300, (0.8, 0.2), 1),
    )
    alone = adapt(source, [target.without_tags()])
    repeated = adapt(source, [target, source])
    assert np.array_equal(alone.predict_proba(target.rows), repeated.predict_proba(target.rows))
    for texts in ([more, target], [target, more]):
        model = adapt(source, texts)
        assert model.offsets_.argmax() == 0
        assert model.predict_proba(target.rows)[:, 0].mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    "labels",
    [["a"], ["a", "b", "_"], ["a"] * 50, ["a"] * 48 + ["b", "c"], list(map(str, range(50)))],
)
@pytest.mark.parametrize("raw", [[], [Examples([])], [Examples(["", "unheard"])]])
@pytest.mark.parametrize("table", [False, True])
def test_odd_samples_still_give_distributions(labels, raw, table):
    rows = reviews("old", len(labels)).rows
    if table:
        rows, raw = rows.to_frame(), [Examples(part.rows.to_frame()) for part in raw]
    model = adapt(Examples(rows, labels), raw)
    assert set(model.classes_) == set(labels) - {"_"}
    assert np.allclose(model.predict_proba(rows).sum(axis=1), 1)


def test_labels_that_cannot_be_learned_switch_adaptation_off():
    source = Examples(reviews("old", 200).rows, np.arange(200) % 5)
    model = adapt(source, [reviews("new", 100)])
    assert model.trust_ == 0
    assert "plain linear" in model.notes_[0]


def test_an_encoders_vectors_are_used(monkeypatch):
    class Lengths:
        def __init__(self, name):
            pass

        def transform(self, rows):
            return np.array([[len(text) - len(text.rstrip())] for text in rows], np.float32)

    monkeypatch.setattr(documents, "Encoder", Lengths)
    labels = np.arange(300) % 2  # only trailing spaces tell them, which the words do not show
    rows = [text + " " * c for text, c in zip(reviews("old", 300).rows, labels)]
    source, target = Examples(rows, labels).split(150)
    assert error(adapt(source, [target], encoder="lengths"), target) < 0.05
    assert error(adapt(source, [target]), target) > 0.3


def table(rule, seed, shift=0.0):
    X = np.random.default_rng(seed).normal(shift, 1, (1500, 3))
    return Examples(pd.DataFrame(X, columns=list("abc")), rule(X))


def test_trees_are_chosen_for_a_rule_that_is_not_linear():
    source, target = (table(lambda X: X[:, 0] * X[:, 1] > 0, seed) for seed in (0, 1))
    assert error(adapt(source, [target]), target) < 0.05


def test_a_linear_rule_is_extrapolated():
    source, target = (table(lambda X: X[:, 0] > X[:, 1], i, 8 * i) for i in (0, 1))
    assert error(adapt(source, [target]), target) < 0.1


@pytest.mark.parametrize(
    "stamps",
    [np.arange(3000), pd.date_range("2020", periods=3000), [f"id{i:05}" for i in range(3000)]],
)
def test_ids_and_dates_do_no_harm_in_a_table_sorted_by_label(stamps):
    source, target = (table(lambda X: X[:, 0] > 0, seed) for seed in (0, 1))
    source = source.select(source.labels.argsort())
    source.rows["stamp"], target.rows["stamp"] = stamps[:1500], stamps[1500:]
    model = adapt(source, [target])
    assert error(model, target) < 0.03
    assert "stamp" in model.notes_[0]


def test_data_of_the_wrong_kind_is_refused():
    texts, rows = reviews("old", 5), table(lambda X: X[:, 0] > 0, 0)
    for arguments in [(texts, [rows]), (texts.without_tags(), []), (texts, ["a document"])]:
        with pytest.raises(InputError):
            adapt(*arguments)
    with pytest.raises(InputError, match="not a table"):
        adapt(rows, [rows], encoder="bert")
    with pytest.raises(InputError, match=r"use lib\.adapt"):
        adapt(Corpus([["a"]], [["x"]]))


def test_data_frames_give_the_same_classifier_as_examples():
    source, target = (table(lambda X: X[:, 0] > 0, seed) for seed in (0, 1))
    framed = adapt(source.rows.assign(y=source.labels), target.rows, label="y")
    expected = adapt(source, [target]).predict_proba(target)
    assert np.array_equal(framed.predict_proba(target.rows), expected)
