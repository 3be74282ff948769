"""A corpus: sentences of words, with or without a tag for each word."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from pandas.util import hash_array

from lib.corpus.data import Data, Seed
from lib.errors import InputError

_PENN_SPELLINGS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LCB-": "{",
    "-RCB-": "}",
    "-LSB-": "[",
    "-RSB-": "]",
    "``": '"',
    "''": '"',
    "“": '"',
    "”": '"',
}


def plain_spelling(word: str) -> str:
    """Undo the Penn Treebank's escapes, which separate corpora for no linguistic reason."""
    return _PENN_SPELLINGS.get(word) or word.replace("\\/", "/").replace("\\*", "*")


@dataclass(frozen=True, repr=False)
class Corpus(Data):
    """Tokenised text. Treat it as read-only: the array views are computed once.

    Attributes
    ----------
    sentences : list of list of str
        The words of each sentence.
    tags : list of list of str, or None
        The same shape as `sentences`, or None for raw text.
    origin : str or None
        How a corpus from disk was read, such as "CoNLL-U, UPOS column".
    tagset : {"upos", "xpos", None}
        Which tags these are, if the file said so.
    contractions, prose
        What `split_like` needs: a source's multiword tokens, and raw text as it was written.
    """

    sentences: list[list[str]]
    tags: list[list[str]] | None = None
    origin: str | None = field(default=None, compare=False)
    tagset: str | None = field(default=None, compare=False)
    contractions: Counter[tuple[str, ...]] = field(default_factory=Counter, compare=False)
    prose: tuple[str, ...] = field(default=(), compare=False)

    unit = "sentences"

    def __post_init__(self) -> None:
        if any(isinstance(sentence, str) for sentence in self.sentences):
            raise InputError("Each sentence must be a list of words, not one string.")
        if self.tags is not None and list(map(len, self.tags)) != self.lengths.tolist():
            raise InputError("A tagged corpus needs exactly one tag for each word.")

    def __len__(self) -> int:
        return len(self.sentences)

    def __repr__(self) -> str:
        kind = "raw" if self.tags is None else "tagged"
        return f"<Corpus: {len(self):,} {kind} sentences, {self.n_tokens:,} tokens>"

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each sentence."""
        return np.fromiter(map(len, self.sentences), np.intp, len(self))

    @property
    def n_tokens(self) -> int:
        """The number of tokens."""
        return int(self.lengths.sum())

    @property
    def sentence_ids(self) -> np.ndarray:
        """The index of each token's sentence, for the groups that `a_distance` keeps together."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def types(self) -> list[str]:
        """The distinct words, in order of first appearance."""
        return list(dict.fromkeys(chain.from_iterable(self.sentences)))

    @cached_property
    def type_ids(self) -> np.ndarray:
        """Each token's index into `types`."""
        index = {word: i for i, word in enumerate(self.types)}
        words = chain.from_iterable(self.sentences)
        return np.fromiter(map(index.__getitem__, words), np.int32, self.n_tokens)

    @cached_property
    def flat_tags(self) -> np.ndarray:
        """One tag for each token."""
        if self.tags is None:
            raise InputError("This corpus has no tags.")
        return np.array(list(chain.from_iterable(self.tags)), dtype=str)

    @property
    def rows(self) -> "Corpus":
        """What a featurizer reads: it makes a row of each token."""
        return self

    @property
    def labels(self) -> np.ndarray | None:
        """`flat_tags`, or None for raw text."""
        return None if self.tags is None else self.flat_tags

    @cached_property
    def groups(self) -> np.ndarray:
        """For each token a hash of its sentence, which the sentence's repeats share."""
        spelt = np.array([" ".join(words) for words in self.sentences], object)
        return np.repeat(hash_array(spelt, categorize=False), self.lengths)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the words and tags, for cache keys."""
        digest = hashlib.sha256(self.lengths.tobytes())
        for part in (self.sentences, self.tags or []):
            digest.update("\0".join(chain.from_iterable(part)).encode() + b"\1")
        return digest.hexdigest()

    def by_sentence(self, values: Sequence | np.ndarray) -> list[list]:
        """Cut one value for each token into one list for each sentence."""
        flat = values.tolist() if isinstance(values, np.ndarray) else list(values)
        return [flat[a:b] for a, b in pairwise([0, *np.cumsum(self.lengths).tolist()])]

    def select(self, indices: Iterable[int]) -> "Corpus":
        """The sentences at these positions."""
        chosen = list(indices)
        tags = None if self.tags is None else [self.tags[i] for i in chosen]
        return Corpus([self.sentences[i] for i in chosen], tags)

    def without_tags(self) -> "Corpus":
        """The same text, raw."""
        return self if self.tags is None else Corpus(self.sentences)

    def at_most(self, n_tokens: int, random_state: Seed = 0) -> "Corpus":
        """Random sentences, just enough to reach `n_tokens`; or all, if they hold no more."""
        if self.n_tokens <= n_tokens:
            return self
        order = np.random.default_rng(random_state).permutation(len(self))
        enough = np.searchsorted(np.cumsum(self.lengths[order]), n_tokens) + 1
        return self.select(np.sort(order[:enough]))

    @classmethod
    def join(cls, corpora: Iterable["Corpus"]) -> "Corpus":
        """Corpora end to end. The result is tagged only if every part is."""
        parts = list(corpora)
        sentences = [sentence for part in parts for sentence in part.sentences]
        if any(part.tags is None for part in parts):
            return Corpus(sentences)
        return Corpus(sentences, [tags for part in parts for tags in part.tags or []])
