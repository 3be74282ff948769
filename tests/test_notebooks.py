"""The committed notebooks and results, and the tools that check and refresh them."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from test_cli import ROOT, python

from dareport.series import (
    read_notebook,
    reads_corpora,
    running_order,
    series,
    tables_loaded,
    tables_saved,
    tags,
)
from lib.errors import InputError
from tools.compare_outputs import differences
from tools.refresh import quoted_results, replace_results, with_outputs

NOTEBOOKS = {path: read_notebook(path) for path in series()}
each_notebook = pytest.mark.parametrize(
    "notebook", NOTEBOOKS.values(), ids=[path.name[:2] for path in NOTEBOOKS]
)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@each_notebook
def test_each_notebook_has_the_frame_and_hides_its_solutions(notebook):
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.match(r"# \d\d\. .*\?", prose)
    parts = "Prerequisites", "Reading time", "(../docs/glossary.md", "## Takeaways"
    assert [part for part in parts if part not in prose] == []
    assert sum("parameters" in tags(cell) for cell in notebook.cells) == 1
    assert notebook.metadata.kernelspec.name == "python3" and "widgets" not in notebook.metadata
    solutions = [cell for cell in notebook.cells if "solution" in tags(cell)]
    assert len(solutions) >= prose.count("**Exercise ") == prose.count("<summary>Hint")
    for cell in solutions:
        if cell.cell_type == "code":
            assert cell.metadata.jupyter.source_hidden
            assert re.match(r"# Solution.*\n+with report\.solution\(\):(\n( .*)?)*$", cell.source)
        else:
            assert re.fullmatch("<details><summary>Solution.*</details>", cell.source, re.S)


def test_only_notebooks_of_simulations_or_saved_tables_go_without_the_corpora():
    code = {p.name[:2]: "\n".join(c.source for c in code_cells(n)) for p, n in NOTEBOOKS.items()}
    assert [number for number in code if not reads_corpora(code[number])] == ["00", "03", "11"]


@each_notebook
def test_each_notebook_has_clean_outputs_of_the_full_gold_run(notebook):
    code = code_cells(notebook)
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert len(nbformat.writes(notebook).encode()) < 1_000_000
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        assert not re.search("Packaged edition|, quick run|<progress", str(output.get("data")))
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]


def test_each_committed_result_comes_from_one_notebook():
    saved = sorted(name for notebook in NOTEBOOKS.values() for name in tables_saved(notebook))
    assert saved == sorted(path.stem for path in (ROOT / "data").glob("*.csv"))
    code = "".join(cell.source for notebook in NOTEBOOKS.values() for cell in code_cells(notebook))
    figures = {re.sub(r"-\d$", "", path.stem) for path in (ROOT / "figures").glob("*.png")}
    assert [name for name in figures if f'"{name}"' not in code] == []


def test_the_findings_wait_for_the_table():
    order = running_order(NOTEBOOKS)
    first = {path.name[:2] for path in order.get_ready()}
    assert "05" in first and "00" not in first


def test_loads_are_found_through_variables_and_a_cycle_is_refused(tmp_path):
    a = new_notebook(cells=[new_code_cell("[report.load(n) for n in ('x', 'y')]")])
    a.cells += [new_code_cell("%time 1"), new_code_cell("report.table(f('no'), name='z')")]
    b = new_notebook(cells=[new_code_cell("report.save(report.load('z'), 'x')")])
    assert tables_loaded(a) >= {"x", "y"} and tables_saved(a) == tables_loaded(b) == {"z"}
    with pytest.raises(InputError, match="a and b load each other's"):
        running_order({tmp_path / "a": a, tmp_path / "b": b})


def test_the_readmes_results_are_the_committed_tables():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert quoted_results(readme, ROOT / "data") == readme
    altered = readme.replace("| `scl` | 0.", "| `scl` | 9.")
    assert altered != readme == quoted_results(altered, ROOT / "data")


@pytest.mark.parametrize(
    ("committed", "fresh", "same"),
    [
        ("error 0.195", "error  0.198", True),
        ("error 0.195", "error 0.202", False),
        ("distance 1.41", "distance 1.43", True),
        ("distance 0.47", "distance 0.50", False),
        ("distance 0.47", "distance ⟦searched 0.50⟧", True),
        ("distance 0.47", "distance ⟦searched 0.55⟧", False),
        ("distance 0.47", "distance ⟦noisy 0.55⟧", True),
        ("0.02", "⟦noisy 0.17⟧", False),
        ("0.47 0.195", "⟦noisy 0.55⟧ 0.210", False),
        ("-0.00 in 1,000", "0.00 in 999", True),
        ("0.1", "0.19", False),
        ("1e-05", "1e-01", False),
        ("10 of 10 draws", "9 of 10 draws", False),
        ("reproduced", "⟦noisy not reproduced⟧", False),
        ("0.2", "nan", False),
    ],
)
def test_the_tolerance(committed, fresh, same):
    assert (not differences(committed, fresh)) == same


def test_the_check_fails_whatever_was_changed_or_skipped(tmp_path):
    def cell(code, data=None, count=1):
        outputs = [new_output("display_data", data)] if data else []
        return new_code_cell(code, outputs=outputs, execution_count=count)

    fold = "<details><summary>Show the solution's output</summary><pre>0.017</pre></details>"
    cells = [
        cell("import pandas as pd; from dareport.report import Report; report = Report()"),
        cell("report.say('error 0.195')", {"text/markdown": "error 0.196"}),
        cell("report.say('error 0.195')", {"text/markdown": "error 0.216"}),
        cell("pass", count=None),
        cell(
            "with report.solution(): print(0.087)",
            {"text/html": fold, "text/plain": "Show the solution's output"},
        ),
        cell("report.save(pd.DataFrame({'finding': ['It is 0.086.']}), 'findings', origin='S')"),
    ]
    for folder in ("notebooks", "data"):
        (tmp_path / folder).mkdir()
    nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks/01-n.ipynb")
    (tmp_path / "data/findings.csv").write_text("finding,origin\nIt is 0.016.,S\n", "utf-8")
    (tmp_path / "test_it.py").write_text("import pytest\ndef test(): pytest.skip()", "utf-8")
    done = python("-m", "pytest", "-p", "tools.compare_outputs", "--no-skips", tmp_path, cwd=ROOT)
    for verdict in (
        "0.216 became 0.195",
        "without being executed",
        "0.017 became 0.087",
        "findings.csv, line 2, finding: 0.016 became 0.086",
        "Nothing may be skipped",
        "4 failed, 3 passed",
    ):
        assert verdict in done.stdout


def test_a_refresh_keeps_outputs_but_not_a_runs_parameters(tmp_path):
    cells = [new_code_cell("a")]
    nbformat.write(new_notebook(cells=cells), tmp_path / "source.ipynb")
    cells[0].outputs = [new_output("stream", text="result")]
    nbformat.write(new_notebook(cells=[new_code_cell("out_dir"), *cells]), tmp_path / "run.ipynb")
    (merged,) = with_outputs(tmp_path / "source.ipynb", tmp_path / "run.ipynb").cells
    assert (merged.source, merged.execution_count, merged.outputs[0].text) == ("a", 1, "result")


def test_only_a_whole_refresh_deletes_other_results(tmp_path):
    for name in ("run/data/new.csv", "root/data/old.csv", "root/data/README.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for whole, kept in ((False, {"old.csv"}), (True, set())):
        replace_results(tmp_path / "run", tmp_path / "root", whole=whole)
        names = {path.name for path in (tmp_path / "root/data").iterdir()}
        assert names == {"new.csv", "README.md"} | kept
