"""Inputs of any size: corpora and documents grown from real text, and simulated tables."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from dareport.datasets.reviews import load_reviews
from dareport.own_data.examples import Examples
from lib.corpus import Corpus
from lib.editions import load_edition
from lib.formats import write_conllu

HEAPS_EXPONENT = 0.6  # vocabulary grows as tokens to this power
SWAPPED = 0.2  # share of tokens that become another word of like frequency, making new word pairs
COMMONEST = 100  # these words are never swapped
CATEGORIES = (2, 3, 5, 8, 12, 30, 200, 5000)  # values in each of a table's columns of categories
NUMBERS = 20  # a table's columns of numbers
SOURCE, TARGET = SIDES = 0, 1


def grown(corpus: Corpus, times: int) -> Corpus:
    """Copies of a corpus, in each of which some rare words are new and some others are swapped."""
    rng, ids, copies = np.random.default_rng(0), corpus.type_ids, [corpus]
    by_count = np.argsort(-np.bincount(ids), kind="stable")
    rank, n = np.argsort(by_count), len(by_count)
    for copy in range(2, times + 1):
        words = np.array(corpus.types, object)
        new = round(n * (copy**HEAPS_EXPONENT - (copy - 1) ** HEAPS_EXPONENT))
        for i in rng.choice(by_count[n // 3 :], new, replace=False):
            middle = len(words[i]) // 2
            words[i] = words[i][:middle] + chr(ord("a") + copy % 26) + "q" + words[i][middle:]
        near = np.minimum(rank[ids] * rng.uniform(0.7, 1.4, len(ids)), n - 1).astype(int)
        swap = (rng.random(len(ids)) < SWAPPED) & (rank[ids] > COMMONEST)
        swapped = np.where(swap, by_count[near], ids)
        copies.append(Corpus(corpus.by_sentence(words[swapped]), corpus.tags))
    return Corpus.join(copies)


def corpus(side: int, tokens: int) -> Corpus:
    """About so many tagged tokens of WSJ or MEDLINE."""
    pool = load_edition().domain(("wsj", "medline")[side]).pool
    pool = grown(pool, 1 + tokens // pool.n_tokens)
    return pool.sample(round(len(pool) * tokens / pool.n_tokens))


def documents(side: int, n: int) -> Examples:
    """Reviews of two products, whose grown sentences are dealt anew among those of their label."""
    reviews = Examples.join(list(load_reviews(load_edition()).values())[2 * side : 2 * side + 2])
    reviews = reviews.sample(n)
    parts = [re.split(r"(?<=[.!?]) ", text) for text in reviews.rows]
    times = -(-n // len(reviews))
    sentences = grown(Corpus([s.split() for part in parts for s in part]), times).sentences
    lengths, labels = np.tile(list(map(len, parts)), times), np.tile(reviews.labels, times)
    rng, owners = np.random.default_rng(side), np.repeat(np.arange(len(lengths)), lengths)
    for label in np.unique(labels):
        places = np.flatnonzero(labels[owners] == label)
        owners[places] = rng.permutation(owners[places])
    texts = pd.Series(map(" ".join, sentences)).groupby(owners).agg(" ".join)
    return Examples(texts[:n], labels[:n])


def table(side: int, n: int) -> Examples:
    """Thirty columns: numbers, some skewed or with gaps, categories, a date and an identifier."""
    rng = np.random.default_rng(side)
    X = rng.normal(size=(n, NUMBERS))
    X[:, :3] += 0.5 * side
    codes = [(size * rng.random(n) ** (2 + side)).astype(int) for size in CATEGORIES]
    score = X[:, 0] - X[:, 3] + X[:, 1] * X[:, 4] + codes[0] + rng.normal(size=n)
    X[:, -5:] = np.exp(X[:, -5:])
    X[:, -2:][rng.random((n, 2)) < 0.05] = np.nan
    frame = pd.DataFrame(X.round(4)).add_prefix("x")
    for size, values in zip(CATEGORIES, codes):
        frame[f"kind{size}"] = np.array([f"k{i}" for i in range(size)], object)[values]
    frame["day"] = np.datetime64("2020-01-01") + rng.integers(1000, size=n)
    frame["id"] = [f"id{i:x}" for i in rng.integers(2**48, size=n)]
    return Examples(frame, np.where(score > 0, "yes", "no"))


def write_corpora(folder: Path, tokens: int) -> list[str]:
    """Write a source and a target, and return the arguments that name them to `compare`."""
    paths = [folder / f"corpus-{letter}.conllu" for letter in "ab"]
    for side, path in zip(SIDES, paths):
        text = corpus(side, tokens)
        write_conllu(path, text.sentences, text.tags or [])
    return list(map(str, paths))


def write_documents(folder: Path, n: int) -> list[str]:
    """As `write_corpora`, for documents."""
    paths = [folder / f"docs-{letter}.csv" for letter in "ab"]
    for side, path in zip(SIDES, paths):
        data = documents(side, n)
        pd.DataFrame({"text": data.rows, "label": data.labels}).to_csv(path, index=False)
    return list(map(str, paths))


def write_tables(folder: Path, n: int) -> list[str]:
    """As `write_corpora`, for tables."""
    paths = [folder / f"table-{letter}.csv" for letter in "ab"]
    for side, path in zip(SIDES, paths):
        data = table(side, n)
        data.rows.assign(label=data.labels).to_csv(path, index=False)
    return [*map(str, paths), "--label", "label"]
