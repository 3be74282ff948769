"""A pytest plugin that ties the committed notebooks and tables to a fresh run by nbval.

Numbers are compared within a tolerance and words exactly; docs/running.md has the details. Each
notebook runs in an empty folder of its own, and so loads the committed tables of the others.
"""

import csv
import html
import re
import tempfile
from collections.abc import Generator, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pytest
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbCell, IPyNbFile

from dareport.datasets.reviews import missing_reviews
from dareport.series import reads_corpora, start_rank, tables_saved, why_skipped
from dareport.tolerance import MARKED, UNCOMPARED, marked_copy
from lib.editions import load_edition

NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?")
MARK = re.compile(r"⟦(searched|noisy) (.*?)⟧", re.S)
OUR_HTML = re.compile(r'<table class="dataframe tex2jax_ignore|<details>')
TOLERANCES = {"": (0.005, 0.02), "searched": (0.03, 0.05), "noisy": (0.1, 0.25)}  # abs., relative
ROUNDING = 1e-9


def differences(committed: str, fresh: str, *, rounded: bool = True) -> list[str]:
    """What keeps two texts from counting as the same. The `fresh` one may have marked cells.

    Numbers that were `rounded` for display may also differ by one in the last place.
    """
    plain, *rest = MARK.split(fresh)  # then each mark's kind, its text, and the text after it
    parts = [("", plain)]
    for kind, inside, after in zip(rest[::3], rest[1::3], rest[2::3]):
        parts += [(kind, inside), ("", after)]
    texts = committed, "".join(text for _, text in parts)
    if len({tuple(NUMBER.sub("#", text).split()) for text in texts}) > 1:
        return ["the words differ"]
    numbers = [(kind, number) for kind, text in parts for number in NUMBER.findall(text)]
    found = []
    for old, (kind, new) in zip(NUMBER.findall(committed), numbers):
        a, b = (float(number.replace(",", "")) for number in (old, new))
        places = min(len(number.partition(".")[2]) for number in (old, new))
        same_format = len(old.partition(".")[2]) == len(new.partition(".")[2])
        last_place = 10.0**-places if rounded and places and same_format else 0
        absolute, relative = TOLERANCES[kind]
        if abs(a - b) > max(absolute, relative * abs(b), last_place) + ROUNDING:
            found.append(f"{old} became {new}")
    return found


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def table_differences(committed: Path, fresh: Path) -> list[str]:
    """What keeps two saved tables from counting as the same."""
    for path, lack in ((committed, "is not committed"), (fresh, "was not saved by this run")):
        if not path.exists():
            return [f"{path.name} {lack}"]
    old, new = _rows(committed), _rows(fresh)
    marks = _rows(marked_copy(fresh)) if marked_copy(fresh).exists() else new
    if list(map(len, old)) != list(map(len, new)):
        return [f"{committed.name} has another shape"]
    found = []
    for line, row in enumerate(zip(old, new, marks), start=1):
        for column, before, now, marked in zip(old[0], *row):
            mark = MARK.fullmatch(marked)
            now = f"⟦{mark[1]} {now}⟧" if mark else now
            problems = differences(before, now, rounded=not NUMBER.fullmatch(before))
            found += [f"{committed.name}, line {line}, {column}: {each}" for each in problems]
    return found


def _text(outputs: list[Any], *, marked: bool) -> str:
    """All that outputs say, in both forms of a table, and inside a solution's fold."""
    texts = []
    for output in outputs:
        metadata = output.get("metadata", {})
        if UNCOMPARED not in metadata:
            data = output.get("data", {}) | (metadata.get(MARKED, {}) if marked else {})
            texts.append(
                output.get("text") or data.get("text/markdown") or data.get("text/plain", "")
            )
            if OUR_HTML.match(page := data.get("text/html", "")):
                texts.append(
                    html.unescape(re.sub("<[^>]*>", " ", page.replace("<span>$</span>", "$")))
                )
    return "\n".join(texts)


@cache
def _lacks_reviews() -> bool:
    return bool(missing_reviews(load_edition()))


def _skip_on_other_data(code: str, committed: str) -> None:
    if "missing_reviews(" in code and _lacks_reviews():
        pytest.skip("without the reviews: executed, but not compared")
    if (reads_corpora(code) or "Gold edition" in committed) and load_edition().name != "gold":
        pytest.skip("packaged edition: executed, but not compared with the gold figures")


def _compare(item: IPyNbCell, fresh: list[Any], committed: list[Any]) -> bool:
    old, new = _text(committed, marked=False), _text(fresh, marked=True)
    if old:
        _skip_on_other_data("\n".join(item.parent.code[: item.cell_num + 1]), old)
    problems = differences(old, new)
    item.comparison_traceback = [*problems, "committed:", old, "now:", new]
    return not problems


class SavedTables(pytest.Item):
    """After a notebook's cells: the tables that it saved are the committed ones."""

    parent: "Notebook"

    def runtest(self) -> None:
        committed, fresh = (
            self.path.parents[1] / "data",
            Path(self.parent.folder.name, "build/data"),
        )
        names = {path.name for path in fresh.glob("*.csv")}
        names |= {f"{name}.csv" for name in tables_saved(self.parent.nb)}
        paths = [committed / name for name in sorted(names)]
        text = "".join(path.read_text("utf-8") for path in paths if path.exists())
        _skip_on_other_data("\n".join(self.parent.code), text)
        if found := [each for path in paths for each in table_differences(path, fresh / path.name)]:
            pytest.fail("\n".join(found), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}: saved tables"


class Notebook(IPyNbFile):
    """A notebook as nbval checks it, in a folder of its own and followed by its tables."""

    def collect(self) -> Iterator[pytest.Item]:
        yield from super().collect()
        self.code = [cell.source for cell in self.nb.cells if cell.cell_type == "code"]
        yield SavedTables.from_parent(self, name="Saved tables")

    def setup(self) -> None:
        if reason := why_skipped(self.path):
            pytest.skip(reason)
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addfinalizer(self.folder.cleanup)
        self.kernel = RunningKernel(CURRENT_ENV_KERNEL_NAME, cwd=self.folder.name)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as failed")


def pytest_configure(config: pytest.Config) -> None:
    IPyNbCell.compare_outputs = _compare
    config.option.nbval = False  # `Notebook` takes the place of nbval's own collector


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Notebook | None:
    if re.fullmatch(r"\d\d-.*\.ipynb", file_path.name):
        return Notebook.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Start the slowest files first, so that both cores finish together."""
    items.sort(key=lambda item: (item.path.suffix != ".ipynb", start_rank(item.path)))


def pytest_runtest_setup(item: pytest.Item) -> None:
    # nbval itself compares nothing in a cell that was never executed.
    if isinstance(item, IPyNbCell) and item.cell.execution_count is None:
        pytest.fail("This cell was committed without being executed: run `make refresh`.")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    return _unless_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    return _unless_skipped((yield), collector.config)


def _unless_skipped(report: Any, config: pytest.Config) -> Any:
    if config.option.no_skips and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped: {report.longrepr[2]}"
    return report
