"""The grammar and help of `dareport compare`."""

from collections.abc import Callable
from pathlib import Path

SIDES = ("source", "target")
FORMATS = "conllu, columns, csv, tsv, word/tag, word_tag, trees, raw or documents"


def add_compare_arguments(add: Callable, at_least: Callable) -> None:
    """Declare the arguments through `add`. `at_least(n)` is the type of whole numbers from n up."""
    add("source", type=Path, metavar="SOURCE", help="labelled data: a file, or a corpus's folder")
    add("target", type=Path, metavar="TARGET", help="the new data, with or without labels")
    add("--label", metavar="COLUMN", help="the column to predict, in tables or documents")
    for side in SIDES:
        more = f"more {side} data, read without its labels; may be repeated"
        add(f"--{side}-text", type=Path, action="append", default=[], metavar="PATH", help=more)
    add("--labelled", type=at_least(10), metavar="N", help="train on N sentences or rows at most")
    add("--representations", nargs="+", metavar="NAME", help="default: all")
    add("--encoder", metavar="NAME", help="join a pretrained encoder to the adapted model")
    add("--no-folding", action="store_true", help="never read symbols such as IL-2 as plain words")
    add("--write-tagged", type=Path, metavar="FILE", help="write TARGET with predicted labels")
    add("--out", type=Path, default="build/compare", metavar="DIR", help="default: %(default)s")
    add("--tagset", type=str.lower, choices=("xpos", "upos"), help="the CoNLL-U column to use")

    add("--format", metavar="FORMAT", help=f"of SOURCE and TARGET: {FORMATS}; default: recognised")
    add("--encoding", default="utf-8", help="default: utf-8")
    add("--tag-column", type=at_least(1), metavar="N", help="in CoNLL columns, counted from 1")
    for side in SIDES:
        alone = f"of {side.upper()} alone"
        add(f"--{side}-format", metavar="FORMAT", help=alone)
        add(f"--{side}-encoding", metavar="ENCODING", help=f"{alone}, and of --{side}-text")
        add(f"--{side}-tag-column", type=at_least(1), metavar="N", help=alone)
    add("--text-format", metavar="FORMAT", help="of --source-text and --target-text")
