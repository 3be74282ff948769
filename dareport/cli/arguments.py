"""The command line's grammar and help."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import lib
from dareport.cli.compare_arguments import add_compare_arguments

EXAMPLES = {
    "run": """
  dareport run                       the whole series, into build/
  dareport run 05 --quick            one notebook, small enough for class
  dareport run 10 -p source news.conllu -p target notes.txt""",
    "data": """
  dareport data""",
    "table": """
  dareport table
  dareport table identity scl --json""",
    "compare": """
  dareport compare books.csv kitchen.csv           documents: columns text and label
  dareport compare 2025.csv 2026.csv --label paid  a table
  dareport compare news.conllu notes.txt           tagged sentences
  dareport compare news.conllu notes.txt --labelled 100 --write-tagged notes.conllu""",
    "notebooks": """
  dareport notebooks mine
  dareport notebooks handout --student""",
    "lab": """
  dareport lab                       work in course/, which is made on first use
  dareport lab mine --no-browser     other options go to JupyterLab, as --name or --name=value""",
}


def _at_least(minimum: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"needs a whole number from {minimum} up")
        return int(text)

    return whole_number


def parser() -> argparse.ArgumentParser:
    """The parser; `action` in its result names the module and function to call."""
    plain = argparse.RawDescriptionHelpFormatter
    top = argparse.ArgumentParser(
        prog="dareport",
        description="An executable report on Analysis of Representations for Domain Adaptation.",
        epilog="examples:" + "".join(EXAMPLES.values()) + "\n\nenvironment:"
        "\n  DAREPORT_MIRROR   a folder or base URL that holds the corpora"
        "\n  DAREPORT_CACHE    where downloads and derived results are kept"
        "\n  DAREPORT_EDITION  gold or packaged: use that edition of the corpora, or fail",
        formatter_class=plain,
    )
    top.add_argument("--version", action="version", version=f"dareport {lib.__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, module: str, purpose: str) -> Callable[..., argparse.Action]:
        epilog = "examples:" + EXAMPLES[name]
        sub = commands.add_parser(
            name, help=purpose, description=purpose, epilog=epilog, formatter_class=plain
        )
        sub.set_defaults(action=(module, name))
        return sub.add_argument

    run = command("run", "runner", "execute the notebooks")
    run("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, name or path; default: all")
    run("--out", type=Path, metavar="DIR", help="default: the notebook's out_dir, build")
    run("--timeout", type=_at_least(1), default=1200, metavar="SECONDS", help="for one cell")
    run(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook parameter",
    )

    command("data", "tables", "fetch and verify the corpora")

    table = command("table", "tables", "print the WSJ to MEDLINE table")
    table("representations", nargs="*", metavar="REPRESENTATION", help="default: all")
    table("--concatenate", action="store_true", help="keep the raw features beside each projection")

    compare = command("compare", "own_data", "say what error to expect on your own new data")
    add_compare_arguments(compare, _at_least)

    notebooks = command("notebooks", "copies", "copy the notebooks out, to edit or hand out")
    notebooks("folder", type=Path, metavar="DIR")

    lab = command("lab", "copies", "copy the notebooks out, and open them in JupyterLab")
    lab("folder", type=Path, nargs="?", default="course", metavar="DIR", help="default: course")
    lab("--port", type=_at_least(1), metavar="N", help="default: the first free one from 8888")

    for add in (notebooks, lab):
        add("--student", action="store_true", help="leave out the solutions")
    for add in (run, table):
        add("--quick", action="store_true", help="fewer draws and less text")
    for add in (table, compare):
        add("--seed", type=_at_least(0), default=0, metavar="N", help="default: 0")
        add("--json", action="store_true", help="print one JSON object and nothing else")
    return top


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The options given. Only `lab` may have unknown ones, which are `for_jupyter`."""
    options, unknown = parser().parse_known_args(argv)
    if unknown and options.action[1] != "lab":
        parser().parse_args(argv)  # exits, with argparse's own message
    options.for_jupyter = unknown
    return options
