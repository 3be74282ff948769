"""Data in memory: a `Corpus` of sentences, and `Data`, which is all that experiments ask of it."""

from lib.corpus.data import Data
from lib.corpus.reading import read_corpus, split_like
from lib.corpus.sentences import Corpus, plain_spelling
from lib.formats import UNSCORED

__all__ = ["UNSCORED", "Corpus", "Data", "plain_spelling", "read_corpus", "split_like"]
