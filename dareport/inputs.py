"""A user's files as data, whatever their kind, and the same files with predictions added."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dareport import sheets
from dareport.own_data.examples import Examples, listing
from dareport.tagged import tagged_conllu
from lib.corpus import Corpus, Data, read_corpus
from lib.errors import InputError
from lib.experiments.own_task import label_counts


@dataclass(frozen=True)
class Reader:
    """The settings for reading one side of a comparison. They are `dareport compare`'s options."""

    format: str | None = None
    encoding: str = "utf-8"
    tag_column: int | None = None
    tagset: str | None = None
    label: str | None = None

    def read(self, path: str | Path, like: Any = None) -> Data:
        """A corpus, documents or a table.

        A target is read `like` its source: as data of the same kind, split in the same way.
        """
        path = Path(path).expanduser()
        unit = self._unit(path) if like is None else like.unit
        data: Data
        if unit == "sentences":
            return self._source_corpus(path) if like is None else self._corpus_like(path, like)
        if unit == "rows":
            data = sheets.read_table(path, self.label, encoding=self.encoding, like=like)
        elif like is not None and self._holds_lines(path):
            data = sheets.read_lines(path, self.encoding)
        else:
            data = sheets.read_documents(path, label=self.label, encoding=self.encoding)
        if like is None and data.labels is None:
            raise InputError(f"{path} has no column {self.label or 'label'!r}. {self._hint(path)}")
        return data

    def read_more(self, path: str | Path, format: str | None, like: Data) -> Data:
        """Further data of this side, whose labels will not be used."""
        return replace(self, format=format, tagset=None, tag_column=None).read(path, like)

    def labelled_copy(self, path: str | Path, data: Data, model: Any, like: Any) -> bytes:
        """The file that `data` was read from, with the model's predictions in it."""
        path, predicted = Path(path).expanduser(), model.predict(data.rows)
        if isinstance(data, Examples) and not data.is_table and self._holds_lines(path):
            return sheets.lines_with_predictions(data, predicted)
        if not isinstance(data, Corpus):
            return sheets.with_predictions(path, predicted, encoding=self.encoding)
        settings = {"tagset": like.tagset, "encoding": self.encoding, "format": self.format}
        return tagged_conllu(path, data, data.by_sentence(predicted), **settings)

    def _unit(self, path: Path) -> str:
        """Which kind of data a source holds."""
        if self.format == "documents":
            return "documents"
        if self.label is not None:
            only_text = sheets.holds_only_documents(path, self.label, self.encoding)
            return "documents" if only_text else "rows"
        if self.format or self.tag_column or not path.is_file():  # a pipe can be read only once
            return "sentences"
        return "documents" if sheets.holds_documents(path, self.encoding) else "sentences"

    def _corpus(self, path: Path, like: Corpus | None = None) -> Corpus:
        settings: dict[str, Any] = {"tagset": self.tagset, "tag_column": self.tag_column}
        return read_corpus(path, format=self.format, encoding=self.encoding, like=like, **settings)

    def _source_corpus(self, path: Path) -> Corpus:
        """A CSV file that gives no sentences is likelier a table whose label was not named."""
        if self.format or self.tag_column or _suffix(path) not in (".csv", ".tsv"):
            return self._corpus(path)
        try:
            corpus = self._corpus(path)
            if len(corpus) > 1:
                return corpus
            problem = f"{path}: no tagged sentences are marked."
        except InputError as error:
            problem = str(error)
        raise InputError(f"{problem} Is it a table, or documents? {self._hint(path)}")

    def _corpus_like(self, path: Path, like: Corpus) -> Corpus:
        """With the source's set of tags, if the file has both."""
        corpus = self._corpus(path, like)
        if corpus.tagset and like.tagset and corpus.tagset != like.tagset:
            with suppress(InputError):  # it has not, which the comparison will say
                return replace(self, tagset=like.tagset)._corpus(path, like)
        return corpus

    def _holds_lines(self, path: Path) -> bool:
        """Whether the documents are plain lines, with no header."""
        if self.format not in (None, "documents") or _suffix(path) != ".txt":
            return self.format == "raw"
        first = sheets.read_lines(path, self.encoding).rows.head(1)
        is_header = first.str.lower().isin(sheets.TEXT_NAMES).any()
        return not (is_header or sheets.holds_documents(path, self.encoding))

    def _hint(self, path: Path) -> str:
        names = listing(sheets.column_names(path, self.encoding))
        return f"--label names the column to predict: one of {names}."


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def describe(data: Data) -> str:
    """What was read, so that a wrong format or column is seen at once."""
    parts = [f"{len(data):,} {data.unit}"]
    if isinstance(data, Corpus):
        parts += [f"{data.n_tokens:,} tokens"]
        parts += [f"read as {data.origin}"] if data.origin else []
    elif data.unit == "rows":
        parts += [f"{data.rows.shape[1]} column{'s' * (data.rows.shape[1] > 1)} besides the label"]
    word, commonest = "tags" if isinstance(data, Corpus) else "labels", label_counts(data).index[:5]
    labels = f"Commonest {word}: {', '.join(commonest)}" if len(commonest) else f"No {word}"
    return f"{', '.join(parts)}. {labels}"
