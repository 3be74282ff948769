"""`dareport compare`: the report's analysis of a user's own source and target."""

import gzip
import json
import logging
import textwrap
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from dareport.inputs import Reader, describe
from dareport.own_data import kinds
from dareport.plots.comparison import row_name, separating
from dareport.plots.style import use_style
from dareport.plots.tradeoff import table_on_plane
from dareport.saving import check_outputs, save_figure, save_table, write_output
from lib.experiments.comparison import Comparison
from lib.representations import make_representation

log = logging.getLogger(__name__)

ORIGIN = "Your data"
FILES = ("table.csv", "tradeoff.png", "words.csv", "features.csv", "separating.png", "columns.csv")
WIDTH = 100


def _reader(options: Namespace, side: str) -> Reader:
    """How to read one side: its own options, or else those for both."""
    own = {
        name: getattr(options, f"{side}_{name}") or getattr(options, name)
        for name in ("format", "encoding", "tag_column")
    }
    return Reader(**own, tagset=options.tagset, label=options.label)


def _save(found: Comparison, folder: Path) -> None:
    tables = {"words": found.words, "features": found.features, "columns": _columns(found)}
    for name, frame in {"table": found.table, **tables}.items():
        save_table(frame, folder / f"{name}.csv", ORIGIN)
    use_style()
    save_figure(table_on_plane(found.table), folder / "tradeoff.png", ORIGIN)
    save_figure(separating(found), folder / "separating.png", ORIGIN)


def _columns(found: Comparison) -> pd.DataFrame:
    return found.columns.rename_axis("column").to_frame("distance")


def _harmless(text: Any) -> str:
    """Users' text may hold characters that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def _print(found: Comparison, read: dict[str, str]) -> None:
    for side, description in read.items():
        print(textwrap.fill(_harmless(f"{side.capitalize()}: {description}"), WIDTH))
    print("", found.readable().to_string(), "", sep="\n")
    print(textwrap.fill(_harmless(found.advice()), WIDTH))
    rates = f"that most separate the two, in 1,000 {row_name(found)}"
    for title, frame, digits in (
        (f"Words {rates}", found.words, "%.1f"),
        (f"Other features {rates}", found.features, "%.1f"),
        ("Columns that most separate the two, each alone", _columns(found).head(10), "%.2f"),
    ):
        if len(frame):
            shown = frame.rename(index=_harmless).rename_axis(None)
            print(f"\n{title}:\n{shown.to_string(float_format=digits)}")


def _as_json(found: Comparison, read: dict[str, str]) -> str:
    def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
        return json.loads(frame.reset_index().to_json(orient="records", double_precision=6))

    *rows, adapted, majority = every = records(found.rows)
    best = next(row for row in every if row["representation"] == found.recommended)
    ends = {end: best[f"estimated_error_{end}"] for end in ("low", "high")}
    advice = {"model": found.recommended, "error": best["estimated_error"], **ends}
    models = {"rows": rows, "adapted": adapted, "majority": majority, "advice": advice}
    parts = {"words": found.words, "features": found.features, "columns": _columns(found)}
    separating = {name: records(frame) for name, frame in parts.items()}
    return json.dumps(
        {"edition": "user", "read": read, **models, **separating, "notes": found.notes}
    )


def compare(options: Namespace) -> None:
    """Read the data, compare it, save the tables and figures, and print the result."""
    for name in options.representations or []:
        make_representation(name)
    outputs = [options.out / name for name in FILES]
    outputs += [options.write_tagged] if options.write_tagged else []
    check_outputs(
        outputs, [options.source, options.target, *options.source_text, *options.target_text]
    )

    of_source, of_target = _reader(options, "source"), _reader(options, "target")
    source = of_source.read(options.source)
    target = of_target.read(options.target, like=source)
    more = options.text_format, source
    found = kinds.compare(
        source,
        target,
        source_text=[of_source.read_more(path, *more) for path in options.source_text],
        target_text=[of_target.read_more(path, *more) for path in options.target_text],
        labelled=options.labelled,
        representations=options.representations,
        encoder=options.encoder,
        folding=not options.no_folding,
        seed=options.seed,
    )
    # Files come first, so that a closed pipe loses nothing.
    _save(found, options.out)
    log.info("Tables and figures are in %s", options.out)
    if options.write_tagged:
        content = of_target.labelled_copy(options.target, target, found.models["adapted"], source)
        if options.write_tagged.suffix == ".gz":
            content = gzip.compress(content, mtime=0)
        path = write_output(options.write_tagged, content)
        log.info("The adapted model's predictions are in %s", path)
    read = {"source": describe(source), "target": describe(target)}
    if options.json:
        print(_as_json(found, read))
    else:
        _print(found, read)
    for note in found.notes:
        if options.json or note not in found.advice():
            log.warning("Note: %s", _harmless(note))
