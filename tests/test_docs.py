"""Every command and example in the README and the manual, run on small corpora."""

import ast
import re
import shlex

import pytest
from test_cli import ROOT, dareport, python
from test_compare import loans, reviews

from dareport.series import read_notebook, series
from lib.formats import write_conllu

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def folder(tmp_path, edition):
    news, notes = edition.domain("wsj").dev.sample(150), edition.domain("medline").dev.sample(160)
    write_conllu(tmp_path / "news.conllu", news.sentences, news.tags)
    for name, part in zip(("notes.txt", "more.txt"), notes.split(80)):
        (tmp_path / name).write_text("\n".join(map(" ".join, part.sentences)), "utf-8")
    reviews(120, "book", 0).to_csv(tmp_path / "books.csv", index=False)
    reviews(60, "kettle", 1).to_csv(tmp_path / "kitchen.csv", index=False)
    loans(400, 2024, 0).to_csv(tmp_path / "old.csv", index=False)
    loans(200, 2025, 1).to_csv(tmp_path / "new.csv", index=False)
    return tmp_path


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page, folder):
    for code in blocks(page, "python"):
        done = python("-W", "error", "-c", code, cwd=folder)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_commands(page, folder):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program in ("dareport", "make") or line == "pip install ."  # see test_packaging
        if program == "dareport":
            done = dareport(
                *arguments, *["--quick"] * (arguments[0] in ("run", "table")), cwd=folder
            )
            assert done.returncode == 0, f"{line}\n{done.stderr}"


def test_every_make_target_that_the_docs_name_has_a_recipe():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    named = set(re.findall(r"(?:`|^)make ([a-z]+)", text, re.M))
    recipes = set(re.findall(r"^(\w+):.*\n\t", (ROOT / "Makefile").read_text("utf-8"), re.M))
    assert "report" in named and named - recipes == set()


def imported_names(notebook):
    for cell in notebook.cells:
        for node in ast.walk(ast.parse(cell.source)) if cell.cell_type == "code" else []:
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                yield f"{node.value.id}.{node.attr}"


@pytest.mark.parametrize("path", series(), ids=lambda path: path.name[:2])
def test_notebooks_import_only_documented_names(path):
    page = (ROOT / "docs/library.md").read_text("utf-8")
    documented = set(re.findall(r"(?:lib|dareport)(?:\.\w+)+", page))
    packages = tuple(re.findall(r"The modules of `([\w.]+)`", page))
    ours = {n for n in imported_names(read_notebook(path)) if n.startswith(("lib.", "dareport."))}
    assert {name for name in ours - documented if not name.startswith(packages)} == set()
