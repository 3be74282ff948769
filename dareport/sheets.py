"""Documents and tables in CSV or TSV files. docs/formats.md gives the rules and the limits."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from dareport.cells import as_labels, decimal_mark, is_text, typed
from dareport.own_data.examples import Examples
from dareport.saving import FORMULA_STARTS
from lib.errors import InputError
from lib.formats.files import decode, naming, read_bytes
from lib.formats.lines import broken, mostly

MAX_BYTES = 2**30  # after decompression
MAX_LINES = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELL_LENGTH = 10_000_000
TEXT_NAMES = ("text", "document", "review", "sentence", "body", "content", "message", "tweet")
LABEL_NAMES = ("label", "labels", "class", "category", "sentiment")

_DELIMITERS = "\t;,|"  # of two that fit equally, the first is the less likely inside a cell
_TITLE_ROWS = 9
_SAMPLE_ROWS = 200
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
_DOCUMENT = re.compile(r"\S\s+\S|.{30}|[。，！？]")  # several words, with or without spaces
_PROSE = re.compile(r"[^\W\d]\W+[^\W\d]+\s+[^\W\d]|[。，！？]")  # which no date or code is
_ID = re.compile(r"(?i)(.*[_ ])?id|Unnamed: \d+")
_NO_FORMULA = re.compile(r"[-+\d.,]+|.")

csv.field_size_limit(MAX_CELL_LENGTH)

Record = tuple[range, list[str]]  # the indices of its lines, and its cells


@dataclass(frozen=True)
class _Sheet:
    """A file's lines, in UTF-8, and how they are cut into cells."""

    lines: list[bytes]
    delimiter: str
    header: Record
    sample: list[list[str]]  # the first records below the header
    quoting: Any = csv.QUOTE_MINIMAL

    @property
    def names(self) -> list[str]:
        """The columns' names. A column without one is named as pandas would."""
        return [cell.strip() or f"Unnamed: {i}" for i, cell in enumerate(self.header[1])]

    def column(self, choices: Sequence[str]) -> str | None:
        """The column with the first of these names, in any case."""
        exact_first = sorted(self.names, key=lambda name: name not in choices)
        found = (name for c in choices for name in exact_first if name.lower() == c.lower())
        return next(found, None)

    def text_column(self, label: str | None) -> str | None:
        """The column of documents: by its name, or else as the only one that holds prose."""
        if named := self.column([name for name in TEXT_NAMES if name != (label or "").lower()]):
            return named
        prose = [
            name
            for name, cells in zip(self.names, zip_longest(*self.sample, fillvalue=""))
            if mostly([_PROSE.search(cell) for cell in cells if cell.strip()], 0.5)
            and any(cells)
            and name != self.column([label] if label else LABEL_NAMES)
        ]
        return prose[0] if len(prose) == 1 else None

    def rows(self) -> Iterator[Record]:
        """The records below the header, except empty ones and repeats of the header."""
        span, header = self.header
        below = _records(self.lines, self.delimiter, span.stop, quoting=self.quoting, strict=True)
        for lines, cells in below:
            if cells == header or not any(map(str.strip, cells)):
                continue
            if len(cells) != len(header):
                problem = f"the header has {len(header)} columns, but this row has {len(cells)}."
                advice = f" Quote cells that hold {self.delimiter!r}." * (len(cells) > len(header))
                raise broken(lines.start + 1, problem + advice)
            yield lines, cells


def _records(lines: list[bytes], delimiter: str, first: int, **dialect: Any) -> Iterator[Record]:
    text = map(bytes.decode, islice(lines, first, None))
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, **dialect)
    start = first
    try:
        for cells in reader:
            yield range(start, start := first + reader.line_num), cells
    except csv.Error as error:
        raise broken(start + 1, f'bad quoting ({error}). Inside quotes, " is written "".') from None


def _filled(cells: list[str]) -> int:
    """How many cells hold something. A header may leave the first blank, above an index."""
    return sum(bool(cell.strip()) for cell in cells[1:]) + any(map(str.strip, cells))


def _header_index(records: list[list[str]]) -> int:
    """The first record that is as full as a row. Those above it are titles."""
    width = Counter(map(len, records)).most_common(1)[0][0]
    most = max(_filled(cells) for cells in records if len(cells) == width)
    top = records[: _TITLE_ROWS + 1]
    full = next((i for i, cells in enumerate(top) if _filled(cells) >= most), 0)
    for i, cells in enumerate(top):
        names = {cell.strip().lower() for cell in cells}
        if "text" in names and (i <= full or "label" in names):
            return i
    # Numbers are data, if the record above can be a header that lacks a few names.
    is_data = any(_NUMBER.fullmatch(cell.strip()) for cell in top[full])
    return full - 1 if full and is_data and 2 * _filled(top[full - 1]) > most else full


def _laid_out(lines: list[bytes], delimiter: str) -> _Sheet:
    """The sheet as it would be with this delimiter."""
    records: list[Record] = []
    with suppress(InputError):  # the fault is named when the rows are read
        records.extend(islice(_records(lines, delimiter, 0), _SAMPLE_ROWS))
    filled = [record for record in records if _filled(record[1])]
    if not filled:
        return _Sheet(lines, delimiter, (range(0), []), [])
    header = filled[_header_index([cells for _, cells in filled])]
    below = [cells for span, cells in records if span.start >= header[0].stop]
    return _Sheet(lines, delimiter, header, below)


def _fit(sheet: _Sheet) -> tuple[bool, bool, int]:
    """How well a delimiter fits: the header's names, then the rows that agree with it."""
    width = len(sheet.names)
    agree = sum(len(cells) == width for cells in sheet.sample)
    named = sheet.column(["text"]) is not None
    return named, width > 1, agree - sheet.header[0].start


def _open(path: Path, encoding: str) -> _Sheet:
    data = decode(read_bytes(Path(path).expanduser(), MAX_BYTES), encoding).encode()
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise InputError(f"the file is over the limit of {MAX_LINES:,} lines.")
    lines = data.splitlines(keepends=True)
    sheet = max((_laid_out(lines, delimiter) for delimiter in _DELIMITERS), key=_fit)
    if not sheet.names:
        raise InputError("the file is empty.")
    if len(sheet.names) > MAX_COLUMNS:
        raise InputError(f"the file is over the limit of {MAX_COLUMNS:,} columns.")
    return sheet


def _checked(sheet: _Sheet) -> tuple[_Sheet, list[range]]:
    """The sheet with its quoting settled, and the lines of each row."""
    name, repeats = Counter(sheet.names).most_common(1)[0]
    if repeats > 1:
        raise broken(sheet.header[0].stop, f"the header names {name!r} twice.")
    try:
        spans = [lines for lines, _ in sheet.rows()]
    except InputError:
        # Many TSV files quote nothing, so that a quote is a character like any other.
        if sheet.delimiter != "\t" or sheet.quoting == csv.QUOTE_NONE or len(sheet.names) == 1:
            raise
        return _checked(replace(sheet, quoting=csv.QUOTE_NONE))
    if not spans:
        raise InputError("the file has no rows below its header.")
    return sheet, spans


def column_names(path: Path, encoding: str = "utf-8") -> list[str]:
    """The names in the file's header."""
    with naming(path):
        return _open(path, encoding).names


def holds_only_documents(path: Path, label: str, encoding: str = "utf-8") -> bool:
    """Whether there is nothing but a document, and perhaps an id, to predict `label` from."""
    with naming(path):
        sheet = _open(path, encoding)
    others = [n for n in sheet.names if n != sheet.column([label]) and not _ID.fullmatch(n)]
    return others == [sheet.text_column(label)]


def holds_documents(path: Path, encoding: str = "utf-8") -> bool:
    """Whether this is a CSV or TSV file with a document on each row, and not a token."""
    try:
        with naming(path):
            sheet = _open(path, encoding)
    except InputError:  # whichever reader is tried next says what is wrong
        return False
    text = sheet.column(TEXT_NAMES)
    if text is None or (text.lower() != "text" and sheet.column(["word", "token", "form"])):
        return False
    rows = [cells for cells in sheet.sample if _filled(cells)]
    regular = len(sheet.names) > 1 and mostly([len(cells) == len(sheet.names) for cells in rows])
    if not (regular or {".csv", ".tsv"} & set(Path(str(path).lower()).suffixes)):
        return False
    # Tokens need empty rows or a third column to mark sentences. Without, fewer phrases suffice.
    could_be_tokens = len(rows) < len(sheet.sample) or len(sheet.names) > 2
    i = sheet.names.index(text)
    phrases = [_DOCUMENT.search(cells[i]) for cells in rows if cells[i:] and cells[i].strip()]
    return mostly(phrases, 0.5 if could_be_tokens else 0.2)


def read_documents(path: Path, *, label: str | None = None, encoding: str = "utf-8") -> Examples:
    """The documents of the text column, with their labels if the file has that column.

    Parameters
    ----------
    label : str, optional
        The column of labels. By default the first of `LABEL_NAMES`.
    """
    with naming(path):
        sheet, _ = _checked(_open(path, encoding))
        if not (text := sheet.text_column(label)):
            raise broken(sheet.header[0].stop, "no column is named 'text'.")
        columns = dict(zip(sheet.names, zip(*(cells for _, cells in sheet.rows()))))
    labels = columns.get(sheet.column([label] if label else LABEL_NAMES) or "")
    documents = [cell.replace("\r\n", "\n").strip() for cell in columns[text]]
    return Examples(documents, None if labels is None else as_labels(pd.Series(labels)))


def read_lines(path: Path, encoding: str = "utf-8") -> Examples:
    """An unlabelled document from each line that is not blank."""
    with naming(path):
        text = decode(read_bytes(path, MAX_BYTES), encoding)
    return Examples(filter(None, map(str.strip, re.split(r"[\r\n]+", text))))


def read_table(
    path: Path, label: str | None, *, encoding: str = "utf-8", like: Examples | None = None
) -> Examples:
    """A table with typed columns, and its labels if the file has the column `label`.

    Parameters
    ----------
    like : Examples, optional
        Another table. Each column that the two share gets the kind that it has there.
    """
    known = {} if like is None else dict(like.rows.dropna(axis=1, how="all").dtypes)
    with naming(path):
        sheet, spans = _checked(_open(path, encoding))
        label = label and (sheet.column([label]) or label)
        decimal = decimal_mark(chain.from_iterable(sheet.sample), sheet.delimiter)
        frame = pd.read_csv(
            io.BytesIO(b"".join(sheet.lines[i] for span in spans for i in span)),
            sep=sheet.delimiter,
            names=sheet.names,
            quoting=sheet.quoting,
            skipinitialspace=True,
            decimal=decimal or ".",
            dtype={name: str for name, kind in known.items() if is_text(kind) and name != label},
            converters={label: " {}".format},  # the space keeps a label "NA" from going missing
            low_memory=False,  # else each stretch of a column is typed on its own
        )
        frame.index = pd.Index([span.start + 1 for span in spans])  # for messages
        labels = as_labels(frame.pop(label)) if label in frame else None
        columns = {
            name: typed(column, decimal, known.get(name))
            for name, column in frame.items()
            if not (str(name).startswith("Unnamed: ") and column.isna().all())
        }
        if not columns:
            raise InputError(f"the table has no column but {label!r}.")
    return Examples(pd.DataFrame(columns), labels)


def with_predictions(path: Path, predicted: Sequence[Any], *, encoding: str = "utf-8") -> bytes:
    """The file, in its own encoding and with its cells unchanged, plus a column of predictions."""
    with naming(path):
        sheet, spans = _checked(_open(path, encoding))
        if len(spans) != len(predicted):
            raise InputError(f"there are {len(spans)} rows but {len(predicted)} predictions.")
    numbered = (f"predicted_{number}" for number in count(2))
    name = next(name for name in chain(["predicted"], numbered) if not sheet.column([name]))
    lines = list(sheet.lines)
    # With one column, the file has not shown its delimiter.
    lone = len(sheet.names) == 1 and ".tsv" not in Path(path).suffixes
    delimiter = "," if lone else sheet.delimiter
    for span, value in zip([sheet.header[0], *spans], chain([name], map(_guarded, predicted))):
        line = lines[span[-1]]
        cells = line.rstrip(b"\r\n")
        ending = line[len(cells) :] or b"\n"
        if lone and len(span) == 1 and not cells.lstrip().startswith(b'"'):
            cells = _quoted(cells.decode(), delimiter).encode()
        lines[span[-1]] = cells + (delimiter + _quoted(value, delimiter)).encode() + ending
    try:
        return b"".join(lines).decode().encode(encoding)
    except UnicodeError:
        raise InputError(f"{path}: its encoding, {encoding}, cannot hold the labels.") from None


def lines_with_predictions(documents: Examples, predicted: Sequence[Any]) -> bytes:
    """A new CSV file, for documents that came from plain lines."""
    frame = pd.DataFrame({"text": documents.rows, "predicted": predicted}).map(_guarded)
    return frame.to_csv(index=False, lineterminator="\n").encode()


def _guarded(value: Any) -> str:
    """Text that a spreadsheet will not run. Labels such as -1 and + stay as they are."""
    text = str(value)
    return (
        f"'{text}" if text.startswith(FORMULA_STARTS) and not _NO_FORMULA.fullmatch(text) else text
    )


def _quoted(cell: str, delimiter: str) -> str:
    plain = delimiter not in cell and not re.search(r'["\r\n]', cell)
    return cell if plain else '"' + cell.replace('"', '""') + '"'
