"""The best tagger that we can build from a few tagged sentences and raw text."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn import config_context
from threadpoolctl import threadpool_limits

from lib._numerics.validation import check_number
from lib.adaptation.capitals import is_rich_in_symbols, oddly_capitalised
from lib.adaptation.entities import is_bio, legal_tags
from lib.adaptation.lexicon import Lexicon
from lib.adaptation.probe import ENCODED_TOKENS, Probe
from lib.adaptation.sequence_model import (
    Softmax,
    Tokens,
    agree,
    encoded_tags,
    forward_backward,
    safe_log,
    tag_affinities,
)
from lib.adaptation.texts import equal_samples, raw_texts, without_repeats
from lib.corpus import UNSCORED, Corpus
from lib.encoders import Encoder
from lib.errors import InputError
from lib.features.windows import WindowFeatures, window_ids

PARTS = ("vectors", "relatives", "folding", "decoding", "self-training", "agreement", "windows")

# Chosen on the dev parts of WSJ, MEDLINE and EWT together.
SCALES = {"vectors": 0.9, "shape": 1.5, "kind": 2.5}  # a larger feature is learned faster
OTHER_SCALE = 0.6
CHAIN_WEIGHT = 0.3  # below 1, because the classifier has already seen the neighbours
ROUNDS = 2  # of self-training
CONFIDENCE = 0.8  # the probability that a guess needs in order to be trained on
SAMPLE_TOKENS = 60_000  # tagged in each round, in equal shares from the raw texts
UNSEEN_TAG = 0.1  # the count of lower-case words that every tag is granted
WINDOW_TOKENS = 10_000  # with this many tags, the window classifier has half the other's weight
ADVICE_WEIGHT = 0.3  # of this tagger beside an encoder
OUTSIDE_PENALTY = 1.5  # on the log-probability of "O", since a missed span costs more F1
FOLDING_NOTE = (
    "The raw text is rich in symbols such as IL-2 and mRNA, so the adapted tagger reads them as "
    "ordinary words. If you tag them as names, turn folding off."
)


class AdaptedTagger:
    """A tagger that describes words by a `Lexicon` and then trains on its own predictions.

    `parts` says which of `PARTS` to use, for ablations. After `fit`, `classes_` holds the tags
    seen in training, in the order of `predict_proba`'s columns, and `notes_` holds sentences
    that a user should read.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        parts: Collection[str] = PARTS,
        random_state: int = 0,
        encoder: str | None = None,
    ) -> None:
        if unknown := set(parts) - set(PARTS):
            raise InputError(f"No part is called {min(unknown)!r}. Choose from {', '.join(PARTS)}.")
        self.lexicon = lexicon
        self.parts = parts
        self.random_state = random_state
        self.encoder = encoder

    def fit(self, labelled: Corpus) -> Self:
        """Train on the tagged tokens, then on them and the confident guesses in raw text."""
        self.labelled_ = labelled = without_repeats(labelled)
        given = labelled.flat_tags != UNSCORED
        self.classes_ = np.unique(labelled.flat_tags[given])
        labels = encoded_tags(labelled, self.classes_)
        self._plan_folding(labels)
        rng = np.random.default_rng(self.random_state)
        self._train(labelled, labels, labels, rng)
        for _ in range(ROUNDS if "self-training" in self.parts else 0):
            self._self_train(labels, rng)
        # Many tags can teach what the lexicon leaves out: every affix of all three words.
        self.features_ = WindowFeatures().fit(labelled)
        self.window_weight_ = float(given.sum() / (given.sum() + WINDOW_TOKENS))
        self.window_classifier_ = Softmax(self._windows(labelled), labels, len(self.classes_), rng)
        self.probe_ = None if self.encoder is None else self._probe(self.encoder, given)
        return self

    @config_context(transform_output="default")
    def predict_proba(self, corpus: Corpus) -> np.ndarray:
        """Each token's distribution over `classes_`, given its whole sentence."""
        if not isinstance(corpus, Corpus):
            raise InputError("The tagger reads a Corpus, such as lib.read_corpus returns.")
        scores = self._scores(corpus) if self.probe_ is None else self.probe_.scores(corpus)
        return softmax(scores, axis=1)

    def predict(self, corpus: Corpus) -> np.ndarray:
        """The likeliest tag of each token; or, if tags mark spans, the best legal sequence."""
        beliefs = self.predict_proba(corpus)
        if not is_bio(self.classes_):
            return self.classes_[beliefs.argmax(axis=1)]
        scores = safe_log(beliefs) - OUTSIDE_PENALTY * (self.classes_ == "O")
        return legal_tags(scores, self.classes_, corpus.lengths, like=self.labelled_)

    def tag(self, corpus: Corpus) -> list[list[str]]:
        """A list of tags for each sentence."""
        return corpus.by_sentence(self.predict(corpus))

    def folded(self, words: Sequence[str]) -> np.ndarray:
        """Which words are given the shape of a plain lower-case word.

        They are the oddly capitalised ones, if new or at home in a text that is rich in symbols.
        """
        folds = np.array([*self.folds_, any(self.folds_)])
        return oddly_capitalised(words) & folds[self.lexicon.homes(words)]

    def _plan_folding(self, labels: np.ndarray) -> None:
        """Decide which texts' symbols to fold, and count the lower-case words with each tag."""
        labelled, ids = self.labelled_, self.labelled_.type_ids
        may_fold = "folding" in self.parts and not is_bio(self.classes_)  # entities need capitals
        self.folds_ = [may_fold and is_rich_in_symbols(t, labelled) for t in self.lexicon.texts]
        self.notes_ = [FOLDING_NOTE] if any(self.folds_) else []
        plain = np.array([word.islower() for word in labelled.types])[ids] & (labels >= 0)
        votes = 1 / np.bincount(ids)[ids[plain]]
        self.plain_tags_ = np.bincount(labels[plain], votes, len(self.classes_)) + UNSEEN_TAG

    def _self_train(self, labels: np.ndarray, rng: np.random.Generator) -> None:
        """One round: tag a sample of the raw texts, and train again with the confident guesses."""
        sample = Corpus.join(equal_samples(self.lexicon.texts, SAMPLE_TOKENS, rng))
        beliefs = self._beliefs(sample)
        if "agreement" in self.parts:
            beliefs = self._agreed(beliefs, sample)
        guesses = beliefs.argmax(axis=1)
        confident = np.where(beliefs.max(axis=1) > CONFIDENCE, guesses, -1)
        both = Corpus.join([self.labelled_, sample])
        self._train(both, np.append(labels, confident), np.append(labels, guesses), rng)

    def _probe(self, encoder: str, given: np.ndarray) -> Probe:
        """A probe on the encoder, taught by the sentences that have a tag, and by this tagger."""
        tagged = self.labelled_.select(np.unique(self.labelled_.sentence_ids[given]))
        taught = tagged.at_most(ENCODED_TOKENS, self.random_state)
        rng = np.random.default_rng(self.random_state)
        samples = equal_samples(self.lexicon.texts, ENCODED_TOKENS, rng)
        return Probe(encoder, self._advice, taught, samples, self.classes_, rng)

    def _beliefs(self, corpus: Corpus) -> np.ndarray:
        """The probabilities that come from the lexicon."""
        with threadpool_limits(1):
            local = softmax(self.classifier_.scores(self._tokens(corpus)), axis=1)
            if "decoding" not in self.parts:
                return local
            return forward_backward(local, corpus.lengths, self.affinities_)

    def _scores(self, corpus: Corpus) -> np.ndarray:
        """Log-probabilities, up to a constant, from the lexicon and the window together."""
        weight = self.window_weight_ * ("windows" in self.parts)
        window = self.window_classifier_.scores(self._windows(corpus))
        return safe_log(self._beliefs(corpus)) + weight * window

    def _advice(self, corpus: Corpus) -> np.ndarray:
        """Scores to add to an encoder's. They count more on folded words, its usual mistake."""
        folded = self.folded(corpus.types)[corpus.type_ids, None]
        return np.where(folded, 1, ADVICE_WEIGHT) * self._scores(corpus)

    def _windows(self, corpus: Corpus) -> Tokens:
        return Tokens.of(self.features_.transform(corpus))

    def _agreed(self, beliefs: np.ndarray, sample: Corpus) -> np.ndarray:
        """Make each word's tokens agree, and then the folded words, which are one kind of word."""
        ids, folded = sample.type_ids, self.folded(sample.types)[sample.type_ids]
        beliefs[folded] *= self.plain_tags_  # how many lower-case words have each tag
        beliefs = agree(beliefs / beliefs.sum(axis=1, keepdims=True), ids, np.ones(len(ids)))
        # A lower-case ending, as in "DNA-binding", marks a kind of its own.
        endings = [w[-2:] if w[-3:].isalpha() and w[-3:].islower() else "" for w in sample.types]
        kinds = np.unique(endings, return_inverse=True)[1]
        if folded.any():
            votes = 1 / np.bincount(ids)[ids[folded]]  # one for each word, however frequent
            beliefs[folded] = agree(beliefs[folded], kinds[ids[folded]], votes)
        return beliefs

    def _train(
        self, corpus: Corpus, labels: np.ndarray, chain_labels: np.ndarray, rng: np.random.Generator
    ) -> None:
        n_classes, n_tagged = len(self.classes_), self.labelled_.n_tokens
        self.classifier_ = Softmax(self._tokens(corpus), labels, n_classes, rng, n_tagged)
        self.affinities_ = tag_affinities(chain_labels, corpus.lengths, n_classes) ** CHAIN_WEIGHT

    def _tokens(self, corpus: Corpus) -> Tokens:
        n, window = len(corpus.types), window_ids(corpus)
        words = [*corpus.types, "x"]  # the last row lends its shape to the folded words
        table = {}
        for name, rows in self.lexicon.look_up(words).items():
            is_off = name in PARTS and name not in self.parts
            table[name] = rows * (0.0 if is_off else SCALES.get(name, OTHER_SCALE))
        vectors = table.pop("vectors")
        vectors[n] = 0  # the sentence boundary
        shape = table.pop("shape")[np.where(self.folded(words), n, np.arange(n + 1))]
        rest = sum(table.values())
        # A capital means less at the start of a sentence, so shapes there get their own weights.
        features = sparse.block_array([[rest, shape, None], [rest, None, shape]], format="csr")
        rows = window[:, 1] + (n + 1) * (window[:, 0] == n)
        return Tokens(vectors, window, features, rows)


@config_context(transform_output="default")
def adapt(
    labelled: Corpus,
    unlabelled: Any = (),
    random_state: int = 0,
    *,
    folding: bool = True,
    encoder: str | None = None,
) -> AdaptedTagger:
    """Train a tagger on `labelled` that also suits the domains of the `unlabelled` text.

    Parameters
    ----------
    labelled : Corpus
        With any tag set. A token tagged "_" serves only as context.
    unlabelled : Corpus, or a list of them
        One for each domain, in any order. Their tags are never read.
    random_state : int
        The same seed gives the same model.
    folding : bool
        Whether the tagger may read symbols such as "IL-2" as ordinary words, where a raw text is
        rich in them. Its `notes_` say when it does.
    encoder : str, optional
        A pretrained model to join in, by name or folder, as for `lib.Encoder`.
    """
    texts: list = list(unlabelled) if isinstance(unlabelled, Iterable) else [unlabelled]
    if not all(isinstance(data, Corpus) for data in [labelled, *texts]):
        raise InputError(
            "lib.adapt takes Corpus objects, such as lib.read_corpus returns. "
            "For documents and tables, use dareport.adapt."
        )
    check_number("random_state", random_state, 0, whole=True)
    if (labelled.flat_tags == UNSCORED).all():
        raise InputError("The labelled corpus has no tagged token to learn from.")
    if encoder is not None:
        Encoder(encoder).depth()  # a wrong name fails before the work
    lexicon = Lexicon(raw_texts(labelled, texts, random_state))
    parts = [part for part in PARTS if folding or part != "folding"]
    return AdaptedTagger(lexicon, parts, random_state, encoder).fit(labelled)
