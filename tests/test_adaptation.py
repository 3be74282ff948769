from itertools import product

import numpy as np
import pytest
from sklearn import config_context

import lib
from dareport import Examples, adapt
from lib._numerics.factored import dense
from lib.adaptation import PARTS, AdaptedTagger, agree
from lib.adaptation.capitals import is_rich_in_symbols, oddly_capitalised
from lib.adaptation.lexicon import Lexicon
from lib.adaptation.sequence_model import forward_backward, tag_affinities
from lib.corpus import Corpus
from lib.errors import InputError
from lib.experiments.scores import error_rate
from lib.experiments.task import make_task


def invented(n, domain):
    """A language of two-word phrases in random order. Domains share only the short words."""
    rng = np.random.default_rng(domain)
    letters = list("αβγδεζηθ")
    words = ["".join(rng.choice(letters, 6)) for _ in range(40)]
    phrases = [[("το", "1"), (w, "2")] for w in words[:20]]
    phrases += [[("να", "3"), (w, "4")] for w in words[20:]]
    rows = [[p for i in rng.integers(40, size=4) for p in phrases[i]] for _ in range(n)]
    return Corpus([[w for w, _ in row] for row in rows], [[t for _, t in row] for row in rows])


SOURCE, TARGET = invented(200, 0), invented(200, 1)
LABELLED = SOURCE.sample(20)


@pytest.fixture(scope="module")
def tagger():
    return lib.adapt(LABELLED, [SOURCE.without_tags(), TARGET.without_tags()])


def test_raw_text_alone_reveals_the_tags_of_target_words(tagger):
    # Out of context, nothing but the raw text tells the target's two open classes apart.
    gold = dict(zip(np.concatenate(TARGET.sentences), TARGET.flat_tags))
    words = [word for word in TARGET.types if len(word) > 2]
    alone, truth = Corpus([[word] for word in words]), np.array([gold[word] for word in words])

    def error(model):
        odds = model.predict_proba(alone)[:, [1, 3]]
        return error_rate(truth, np.array(["2", "4"])[odds.argmax(axis=1)])

    assert tagger.tag(TARGET) == TARGET.tags
    assert error(tagger) == 0 and error(lib.adapt(LABELLED)) > 0.25


def test_scrambled_target_tags_change_nothing_and_the_seed_decides_the_rest(tagger):
    scrambled = np.random.default_rng(0).permutation(TARGET.flat_tags)
    target = Corpus(TARGET.sentences, TARGET.by_sentence(scrambled))
    expected = tagger.predict_proba(TARGET)
    assert np.array_equal(lib.adapt(LABELLED, [SOURCE, target]).predict_proba(target), expected)
    other = lib.adapt(LABELLED, [SOURCE, target], random_state=1)
    assert not np.array_equal(other.predict_proba(target), expected)


def test_any_sentence_gets_a_distribution_for_each_token(tagger):
    corpus = Corpus([[], ["never", "SEEN-2", "", "猫"], [], ["το", "x"] * 2000, []])
    beliefs = tagger.predict_proba(corpus)
    assert beliefs.shape == (4004, 4) and np.allclose(beliefs.sum(axis=1), 1)
    assert list(map(len, tagger.tag(corpus))) == [0, 4, 0, 4000, 0]
    assert tagger.tag(Corpus([])) == [] and tagger.tag(Corpus([[]])) == [[]]


def test_a_sentence_is_tagged_alike_in_any_company(tagger):
    sentence = ["να", "unseen", "το", "NEW"]
    together = tagger.predict_proba(Corpus([["other"], *TARGET.sentences, sentence]))
    assert np.allclose(together[-4:], tagger.predict_proba(Corpus([sentence])), atol=1e-5)


@pytest.mark.parametrize(
    "labelled",
    [Corpus([["a"]], [["X"]]), Corpus([[], ["A", "b", "7"]], [[], ["X", "_", "Y"]])],
)
def test_tiny_corpora_are_learned(labelled):
    tiny = lib.adapt(labelled, [Corpus([]), Corpus([[]])])
    assert "_" not in tiny.classes_
    assert error_rate(labelled.flat_tags, tiny.predict(labelled)) == 0


def test_bad_input_is_named():
    with pytest.raises(InputError, match="no tags"):
        lib.adapt(SOURCE.without_tags())
    with pytest.raises(InputError, match="no tagged token"):
        lib.adapt(Corpus([["a"]], [["_"]]))
    with pytest.raises(InputError, match="Corpus objects"):
        lib.adapt(LABELLED, ["abstracts.txt"])
    with pytest.raises(InputError, match="Corpus objects"):
        lib.adapt(LABELLED, Examples(["a document"]))
    for seed in (-1, 0.5, None, "0"):
        with pytest.raises(InputError, match="random_state"):
            lib.adapt(LABELLED, random_state=seed)
    with pytest.raises(InputError, match="'magic'"):
        AdaptedTagger(Lexicon([SOURCE]), ["magic"])


@pytest.mark.parametrize("seed", range(5))
def test_decoding_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.permutation([0, 1, 2, 4, 4, 5])
    local, affinities = rng.dirichlet(np.ones(3), lengths.sum()), rng.uniform(0.1, 3, (3, 3))
    expected = np.zeros_like(local)
    for rows in np.split(np.arange(len(local)), np.cumsum(lengths)[:-1]):
        for path in product(range(3), repeat=len(rows)):
            y = np.array(path, int)
            expected[rows, y] += local[rows, y].prod() * affinities[y[:-1], y[1:]].prod()
    expected /= expected.sum(axis=1, keepdims=True)
    assert np.allclose(forward_backward(local, lengths, affinities), expected)


def test_affinities_skip_sentence_breaks_and_missing_labels():
    # Only 0→1 and 1→0 are pairs, so each is twice as likely as chance, and 0→0 never occurs.
    labels, lengths = np.tile([0, 1, 0, -1, 0, 0], 5000), np.tile([5, 1], 5000)
    assert np.allclose(tag_affinities(labels, lengths, 2), [[0, 2], [2, 0]], atol=0.01)


def test_agreement_by_hand():
    beliefs = np.array([[0.9, 0.1], [0.4, 0.6], [0.5, 0.5]])
    agreed = agree(beliefs, np.array([0, 0, 2]), np.array([3, 1, 1]))
    assert np.allclose(agreed[:, 0], [2.79 / 2.88, 1.24 / 1.78, 0.5])


def test_a_word_has_one_description_whether_stored_or_made_afresh():
    lexicon = Lexicon([Corpus([["the", "cat", "sat"], ["the", "cats", "sat"]])])
    words = ["dog", "cat", "Cats", "the"]
    mixed = lexicon.look_up(words)
    assert lexicon.endings == ["s"]
    assert mixed["relatives"].sum(axis=1).tolist() == [0, 2, 1, 0]
    for name, rows in mixed.items():
        singly = [dense(lexicon.look_up([word])[name])[0] for word in words]
        assert np.allclose(dense(rows), singly, atol=1e-6)


def test_repeats_and_a_bare_corpus_change_nothing():
    once = lib.adapt(LABELLED, [TARGET])
    thrice = lib.adapt(Corpus.join([LABELLED] * 3), Corpus.join([TARGET] * 3))
    assert np.allclose(once.predict_proba(TARGET), thrice.predict_proba(TARGET), atol=1e-5)


def test_a_global_pandas_setting_changes_nothing(tagger):
    with config_context(transform_output="pandas"):
        assert lib.adapt(LABELLED, [SOURCE, TARGET]).tag(TARGET) == tagger.tag(TARGET)


def test_examples_get_a_classifier():
    labelled = Examples(["good film", "bad film"] * 10, ["+", "-"] * 10)
    model = adapt(labelled, Examples(["good book", "bad book"]))
    assert list(model.predict(["bad book", "good book"])) == ["-", "+"]


@pytest.mark.parametrize("opener", ["B-X", "I-X"])
def test_entities_are_found_and_open_as_in_training(opener):
    rows = [[("in", "O"), (f"New{i}", opener), (f"Town{i}", "I-X"), (".", "O")] for i in range(30)]
    labelled = Corpus([[w for w, _ in row] for row in rows], [[t for _, t in row] for row in rows])
    tags = lib.adapt(labelled).tag(Corpus([["in", "New99", "Town99", "."], ["Town1"]]))
    assert tags[0] == ["O", opener, "I-X", "O"] and tags[1][0] in ("O", opener)


def text_of(template):
    return Corpus([template.format(c, c.lower()).split() for c in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"])


NEWS = Corpus([["IBM", *["fell"] * 99]] * 5, [["N", *["V"] * 99]] * 5)
GENES = text_of("the IL-{} gene binds it")


@pytest.mark.parametrize(
    "template",
    [
        "so I said {} and I left",
        "it was SO{0} VERY{0} BAD{0} here",
        "it was SO{0}A bad , so{1}a bad",
        "thanks @Jo{0} see http://t.co/a{0} #Go{0}",
        "das Gen IL-{} bindet ein Protein",
        "the LICENSEE shall pay {}",
        "shares of NYS{} rose in New York",
    ],
)
def test_ordinary_capitals_are_no_evidence_for_folding(template):
    assert not is_rich_in_symbols(text_of(template), NEWS)


def test_symbols_are_folded_only_where_they_are_in_surplus():
    words = ["DNA", "mRNA", "Bcl-2", "B", "Paris", "Mr.", "p53", "12", "猫"]
    assert oddly_capitalised(words).tolist() == [True] * 4 + [False] * 5
    asked = ["IBM", "IL-A", "NEW-1", "Paris"]
    folding, plain = lib.adapt(NEWS, GENES), lib.adapt(NEWS, GENES, folding=False)
    assert folding.folded(asked).tolist() == [0, 1, 1, 0] and "folding" in folding.notes_[0]
    assert not plain.folded(asked).any() and plain.notes_ == []
    assert not is_rich_in_symbols(GENES, GENES)


def test_capitalised_names_in_email_stay_names(gold):
    email = gold.domain("email")
    tagger = lib.adapt(gold.domain("wsj").pool.sample(100), email.text)
    capitals = np.array([word.isupper() for word in email.dev.types])[email.dev.type_ids]
    names = capitals & (email.dev.flat_tags == "NNP")
    assert np.mean(tagger.predict(email.dev)[names] != "NNP") < 0.3 and not tagger.notes_


def test_medline_dev_error_and_the_parts_that_matter_most(gold):
    task = make_task(gold.domain("wsj"), gold.domain("medline"), split="dev")
    labelled, test = task.labelled(1), task.target_test
    full = lib.adapt(labelled, [task.source_text, task.target_text])
    error = error_rate(test.flat_tags, full.predict(test))
    assert error < 0.09
    for part in ("folding", "self-training"):
        less = AdaptedTagger(full.lexicon, set(PARTS) - {part}).fit(labelled)
        assert error_rate(test.flat_tags, less.predict(test)) > error + 0.01
