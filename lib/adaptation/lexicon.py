"""What raw text says about each word: the company it keeps, its relatives and its capitals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from lib._numerics.factored import Matrix
from lib._numerics.solvers import leading_axes
from lib.corpus import Corpus, plain_spelling
from lib.features.windows import BOUNDARY, shapes, window_ids

N_CONTEXTS = 500  # frequent neighbours count as themselves; as many classes stand for the rest
N_DIMENSIONS = 50  # for each side
BACKOFF = 8  # a word seen this often is described half by its neighbours and half by its ending
N_ENDINGS = 12


def _hashed(features: Iterable[list[str]]) -> sparse.csr_array:
    """A binary row for each list. Hashing gives a column even to what raw text never showed."""
    hasher = FeatureHasher(2**20, input_type="string", dtype=np.float32, alternate_sign=False)
    return sparse.csr_array(hasher.transform(features))


def _ending_keys(words: Sequence[str]) -> list[list[str]]:
    return [
        [f"{'x' if shape == 'Xx' else shape[-3:]} {word[-n:].lower()}" for n in (2, 3, 4)]
        for word, shape in zip(words, shapes(words))
    ]


def _kind(word: str) -> list[str]:
    return ["letters" if any(map(str.isalpha, word)) else f"digits {any(map(str.isdigit, word))}"]


def _spelling(form: str) -> list[str]:
    return [
        f"word {form}",
        f"length {min(len(form) // 2, 5)}",
        *(f"suffix {form[-n:]}" for n in (1, 2, 3, 4) if len(form) > n),
        *(f"prefix {form[:n]}" for n in (2, 3) if len(form) > n + 2),
    ]


def _embed(counts: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Unit rows of log(1 + count), on the leading axes of their weighted second moment."""
    rows = normalize(counts.log1p())
    moment = (rows.T @ sparse.diags_array(weights) @ rows).toarray()
    return normalize(rows @ leading_axes(moment, N_DIMENSIONS)[1].astype(np.float32))


class Lexicon:
    """Descriptions of words, learned once from raw `texts` and shared by any number of taggers.

    A *form* is a lower-cased word. Form 0 stands for every form that the texts lack.
    """

    def __init__(self, texts: Sequence[Corpus]) -> None:
        self.texts = [text.without_tags() for text in texts if text.n_tokens]
        whole = Corpus.join(self.texts)
        self._rows = {word: row for row, word in enumerate(whole.types)}
        words = [plain_spelling(word) for word in whole.types]
        distinct = dict.fromkeys([BOUNDARY, *map(str.lower, words)])
        self._forms = {form: i for i, form in enumerate(distinct)}
        forms, window = self._form_ids(words), window_ids(whole)

        sizes = np.array([text.n_tokens for text in self.texts])
        parts = np.split(whole.type_ids, np.cumsum(sizes)[:-1])
        by_word = np.array([np.bincount(part, minlength=len(words)) for part in parts])
        by_form = np.array([np.bincount(forms, row, len(distinct)) for row in by_word])
        self._counts = by_form.sum(axis=0)
        self._homes = np.append((by_word / sizes[:, None]).argmax(axis=0), -1)

        inside = window[window[:, 0] < len(words), 1]
        capital = np.array([word[:1].isupper() for word in words])
        self._inside = np.bincount(forms[inside], minlength=len(distinct))
        self._capitals = np.bincount(forms[inside], capital[inside], len(distinct))

        self._stems = {f: n for f, n in zip(distinct, self._counts.tolist()) if n and len(f) > 2}
        added = (f[-n:] for f in self._stems for n in (1, 2, 3, 4) if f[:-n] in self._stems)
        self.endings = [ending for ending, _ in Counter(added).most_common(N_ENDINGS)]

        # A product of counts favours the neighbours that every domain has.
        self._learn_vectors(words, forms, window, np.log1p(by_form).sum(axis=0))
        self._table = self._describe(words)

    def look_up(self, words: Sequence[str]) -> dict[str, Matrix]:
        """Named tables with a row for each word, seen or not. All but "vectors" are binary."""
        rows = np.array([self._rows.get(word, -1) for word in words], np.intp)
        new = rows < 0
        known = {name: table[rows[~new]] for name, table in self._table.items()}
        if not new.any():
            return known
        fresh = self._describe([plain_spelling(word) for word in compress(words, new)])
        order = np.argsort(np.argsort(new, kind="stable"))
        return {
            name: (np if name == "vectors" else sparse).vstack([known[name], fresh[name]])[order]
            for name in known
        }

    def homes(self, words: Sequence[str]) -> np.ndarray:
        """The index of the text in which each word is commonest, or −1 if it is in none."""
        return self._homes[[self._rows.get(word, -1) for word in words]]

    def _form_ids(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._forms.get(word.lower(), 0) for word in words], np.intp)

    def _learn_vectors(
        self, words: list[str], forms: np.ndarray, window: np.ndarray, commonness: np.ndarray
    ) -> None:
        """Count each form's left and right neighbours, and average the result by ending."""
        frequent = set(np.argsort(-commonness, kind="stable")[:N_CONTEXTS].tolist())
        names = [
            form if form in frequent else word[-2:] if shape == "x" else f" {shape[:2]}"
            for word, form, shape in zip(words, forms.tolist(), shapes(words))
        ]
        classes = Counter(name for name in names if isinstance(name, str)).most_common(N_CONTEXTS)
        columns = {name: j for j, name in enumerate([*sorted(frequent), *dict(classes)], 2)}
        contexts = np.array([*(columns.get(name, 1) for name in names), 0])  # 0 is the boundary
        ones, shape = np.ones(len(window), np.float32), (len(self._forms), len(columns) + 2)
        weights = np.sqrt(np.minimum(self._counts, 100), dtype=np.float32)
        pairs = [(forms[window[:, 1]], contexts[window[:, side]]) for side in (0, 2)]
        self._sides = [_embed(sparse.csr_array((ones, pair), shape), weights) for pair in pairs]
        self._keys = CountVectorizer(analyzer=list, dtype=np.float32)
        members = self._keys.fit_transform(_ending_keys(words)).T
        shrunk_sizes = np.asarray(members.sum(axis=1)) + 3
        self._by_ending = [members @ side[forms] / shrunk_sizes for side in self._sides]

    def _describe(self, words: list[str]) -> dict[str, Matrix]:
        forms, keys = self._form_ids(words), self._keys.transform(_ending_keys(words))
        trust = (self._counts / (self._counts + BACKOFF)).astype(np.float32)[forms, None]
        halves = [
            normalize(trust * own[forms] + (1 - trust) * normalize(keys @ by_ending))
            for own, by_ending in zip(self._sides, self._by_ending)
        ]
        return {
            "vectors": np.hstack(halves),
            "spelling": _hashed(_spelling(word.lower()) for word in words),
            "kind": _hashed(map(_kind, words)),
            "relatives": _hashed(self._relatives(word.lower()) for word in words),
            "shape": _hashed(map(self._shape, shapes(words), forms.tolist())),
        }

    def _relatives(self, form: str) -> list[str]:
        """Which common endings can be added or removed: "cell" has "cells", "human" "humans"."""
        features = []
        for ending in self.endings:
            if count := self._stems.get(form + ending):
                features.append(f"takes {ending}")
                if 8 * count > self._stems.get(form, 0):
                    features.append(f"often takes {ending}")
            if form.endswith(ending) and form[: -len(ending)] in self._stems:
                features.append(f"drops {ending}")
        return features

    def _shape(self, shape: str, form: int) -> list[str]:
        """The shape and, for one like "Paris", how often the form has a capital mid-sentence."""
        if not shape.startswith("Xx"):
            return [shape]
        seen = self._inside[form]
        thirds = 3 * self._capitals[form] // (seen + 0.01) if seen else ""
        return [shape, "title", f"thirds {thirds}"]
