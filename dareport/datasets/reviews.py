"""Reviews labelled positive or negative, in several domains. `data/README.md` gives their terms."""

import re
from collections import Counter
from functools import cache
from xml.etree import ElementTree

import numpy as np

from dareport.own_data.examples import Examples
from lib.editions import Edition, domains, downloads, packaged
from lib.errors import InputError

Labelled = list[tuple[str, str]]  # texts, each with its label

PRODUCTS = ("books", "dvd", "electronics", "kitchen")
LABELS = ("positive", "negative")
ORDER_SEED = 0
PER_CLASS = 1000  # as in the Amazon reviews

_FEATURE_SCORE = re.compile(r"\[([-+])\d\]")  # as in "battery[+2]##It lasts for days."


def missing_reviews(edition: Edition) -> list[str]:
    """Fetch the reviews, and name the files that cannot be had: none, if all is well."""
    if edition.name == "packaged":
        return []
    entries = downloads.manifest(reviews=True)
    for entry in entries:
        try:
            downloads.fetch_gold([entry])
        except downloads.UnreachableError:
            break
        except (InputError, OSError):
            continue
    return [entry.file for entry in entries if not entry.is_intact()]


def _distinct(labelled: Labelled) -> Labelled:
    """The pairs, shuffled, with each text once. A text with both labels is left out."""
    distinct = dict.fromkeys((" ".join(text.split()), label) for text, label in labelled)
    n_labels = Counter(text for text, _ in distinct)
    kept = [(text, label) for text, label in distinct if text and n_labels[text] == 1]
    return [kept[i] for i in np.random.default_rng(ORDER_SEED).permutation(len(kept))]


def _balanced(labelled: Labelled) -> Labelled:
    """Equally many of each class, and at most `PER_CLASS`."""
    classes = [[pair for pair in _distinct(labelled) if pair[1] == label] for label in LABELS]
    size = min(PER_CLASS, *map(len, classes))
    return [pair for pairs in classes for pair in pairs[:size]]


def _examples(labelled: Labelled) -> Examples:
    return Examples(*zip(*_distinct(labelled)))


def _lines(edition: Edition, pattern: str) -> list[str]:
    files = domains.members(edition.folder / packaged.packaged_archive().name, pattern)
    return "\n".join(files.values()).split("\n")


def _one_file_each(edition: Edition, positive: str, negative: str) -> Labelled:
    return [
        (re.sub(r"</?(Pros|Cons)>", "", line), label)
        for label, name in zip(LABELS, (positive, negative))
        for line in _lines(edition, name)
    ]


def _opinions(edition: Edition, folder: str) -> Labelled:
    """The sentences of customers' reviews in which every opinion has the same sign."""
    labelled = []
    for line in _lines(edition, rf"{folder}/(?!README).*"):
        features, _, sentence = line.partition("##")
        if len(signs := set(_FEATURE_SCORE.findall(features))) == 1:
            labelled.append((sentence, LABELS["-" in signs]))
    return labelled


def _stand_ins(edition: Edition) -> dict[str, Labelled]:
    return {
        "films": _one_file_each(edition, r".*/rt-polarity\.pos", r".*/rt-polarity\.neg"),
        "gadgets": _opinions(edition, "product_reviews_1"),
        "goods": _opinions(edition, "product_reviews_2"),
        "verdicts": _one_file_each(edition, r".*/IntegratedPros\.txt", r".*/IntegratedCons\.txt"),
    }


def _amazon(edition: Edition, product: str) -> Labelled:
    return [
        (review.text or "", label)
        for label in LABELS
        for review in ElementTree.parse(edition.folder / f"reviews-{product}-{label}.xml").getroot()
    ]


@cache
def load_reviews(edition: Edition) -> dict[str, Examples]:
    """The edition's reviews by domain, without repeats and in a fixed random order.

    Raises
    ------
    InputError
        If a file cannot be had. `missing_reviews` tells beforehand.
    """
    if edition.name == "packaged":
        return {name: _examples(_balanced(pairs)) for name, pairs in _stand_ins(edition).items()}
    downloads.fetch_gold(downloads.manifest(reviews=True))
    return {product: _examples(_amazon(edition, product)) for product in PRODUCTS}
