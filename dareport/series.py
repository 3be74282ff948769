"""The series of notebooks: which there are, what each needs, and which must run before which."""

import ast
import re
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from importlib.util import find_spec
from pathlib import Path

import nbformat

from dareport.locations import shipped
from lib.errors import InputError

# Notebook 05 leads, since costly ones wait for its table. The rest are the slowest, slowest first.
START_FIRST = ("13", "06", "09", "05", "12", "07", "08")
NEEDS_ENCODERS = ("13-pretrained-encoders",)
NEEDS_REVIEWS = ("12-reviews", "13-pretrained-encoders")
ENCODER_PACKAGES = ("torch", "transformers")


def series() -> list[Path]:
    """The report's notebooks, in order."""
    return sorted(shipped("notebooks").glob("[0-9][0-9]-*.ipynb"))


def read_notebook(path: Path) -> nbformat.NotebookNode:
    """A notebook, or an `InputError` if the file is none."""
    try:
        notebook = nbformat.read(path, as_version=4)
        if all(isinstance(cell.source, str) and cell.cell_type for cell in notebook.cells):
            return notebook
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError):
        pass
    raise InputError(f"{path} is not a readable notebook.")


def tags(cell: nbformat.NotebookNode) -> list[str]:
    """A cell's tags."""
    return cell.metadata.get("tags", [])


def start_rank(path: Path) -> int:
    """Sorts the notebooks that should start first to the front."""
    return (*START_FIRST, path.name[:2]).index(path.name[:2])


def reads_corpora(code: str) -> bool:
    """Whether a notebook's code asks for the report's corpora."""
    return bool(re.search(r"report\.(task|edition)|lib\.editions|datasets\.examples", code))


def why_skipped(path: Path) -> str | None:
    """The line that says which optional package or file a notebook lacks; None if it can run."""
    if path.stem in NEEDS_ENCODERS and not all(map(find_spec, ENCODER_PACKAGES)):
        return f'Skipped {path.name}: it needs the encoders extra (pip install ".[encoders]").'
    if path.stem in NEEDS_REVIEWS:
        from dareport.datasets.reviews import missing_reviews
        from lib.editions import load_edition

        if missing := missing_reviews(load_edition()):
            return f"Skipped {path.name}: these files cannot be fetched: {', '.join(missing)}."
    return None


def _syntax(notebook: nbformat.NotebookNode) -> list[ast.AST]:
    nodes: list[ast.AST] = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            with suppress(SyntaxError, ValueError):  # IPython's own syntax, or a reader's slip
                nodes += ast.walk(ast.parse(cell.source))
    return nodes


def _names(nodes: list[ast.AST], methods: tuple[str, ...], position: int) -> list[ast.expr]:
    """The `name` argument of each call of these methods."""
    return [
        argument
        for node in nodes
        if isinstance(node, ast.Call) and ast.unparse(node.func) in methods
        for argument in node.args[position : position + 1]
        or [keyword.value for keyword in node.keywords if keyword.arg == "name"]
    ]


def _strings(nodes: list[ast.expr] | list[ast.AST]) -> set[str]:
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def tables_saved(notebook: nbformat.NotebookNode) -> set[str]:
    """The names under which a notebook saves tables, where they are written out in the call."""
    return _strings(_names(_syntax(notebook), ("report.table", "report.save"), 1))


def tables_loaded(notebook: nbformat.NotebookNode) -> set[str]:
    """The names that a notebook may load: any of its strings, if a name is in a variable."""
    nodes = _syntax(notebook)
    names = _names(nodes, ("report.load",), 0)
    return _strings(names if all(isinstance(name, ast.Constant) for name in names) else nodes)


def running_order(notebooks: dict[Path, nbformat.NotebookNode]) -> TopologicalSorter[Path]:
    """An order in which each notebook waits for those whose tables it loads."""
    saved = {path: tables_saved(notebook) for path, notebook in notebooks.items()}
    order: TopologicalSorter[Path] = TopologicalSorter()
    for path, notebook in notebooks.items():
        loaded = tables_loaded(notebook)
        order.add(path, *(other for other in saved if other != path and saved[other] & loaded))
    try:
        order.prepare()
    except CycleError as error:
        names = " and ".join(sorted({path.name for path in error.args[1]}))
        raise InputError(f"{names} load each other's tables. Run them one by one.") from None
    return order
