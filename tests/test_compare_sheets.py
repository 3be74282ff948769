"""`compare` on documents and tables as people have them."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from test_cli import dareport
from test_compare import SOURCE, loans, reviews

import lib
from dareport import compare
from dareport.inputs import Reader
from dareport.own_data import kinds
from dareport.own_data.examples import as_data
from dareport.sheets import with_predictions
from lib.errors import InputError
from lib.experiments.comparison import Majority
from lib.experiments.own_task import own_task

OLD, NEW, BOOKS = loans(400, 2024, 0), loans(100, 2024, 1), reviews(60, "book", 0)


@pytest.fixture
def saved(tmp_path):
    def saved(frame, name="a.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return saved


def task_of(source, target, label="paid", labelled=None):
    source = as_data(source, label)
    return own_task(
        kinds.KINDS[source.unit], source, as_data(target, label, source), [], [], labelled, 0
    )


@pytest.mark.parametrize(
    ("frame", "label", "cause"),
    [
        (OLD, "piad", "no column 'piad'.*'day', 'paid'"),
        (OLD, None, "--label.*'day', 'paid'"),
        (BOOKS.set_axis(["text", "stars"], axis=1), None, "--label.*'text', 'stars'"),
        (BOOKS.set_axis(["comment", "y"], axis=1), None, "--label.*'comment', 'y'"),
    ],
)
def test_a_wrong_or_absent_label_gets_the_columns_names(saved, frame, label, cause):
    with pytest.raises(InputError, match=cause):
        Reader(label=label).read(saved(frame))
    with pytest.raises(InputError, match=f"label=.*{frame.columns[-1]}"):
        compare(frame, frame, label=label)


@pytest.mark.parametrize("name", ["text", "comment"])
def test_text_with_a_named_label_is_documents(saved, name):
    frame = BOOKS.set_axis([name, "stars"], axis=1)
    for each in (frame, frame.assign(review_id=range(60))):
        found = Reader(label="stars").read(saved(each))
        assert list(found.rows) == list(BOOKS.text) and list(found.labels) == list(BOOKS.label)
    assert as_data(BOOKS, "label").unit == "documents"
    assert Reader(label="paid").read(saved(OLD[["kind", "paid"]])).unit == "rows"


def test_a_table_says_that_its_prose_is_not_read(saved):
    frame = BOOKS.assign(text=BOOKS.text * 2, price=np.arange(60) / 2)
    assert "words in 'text' are not read" in task_of(frame, frame, "label")[1][0]
    assert Reader(label="label").read(saved(frame)).unit == "rows"
    assert Reader("documents", label="label").read(saved(frame)).unit == "documents"


@pytest.mark.parametrize("header", ["", "text\n"])
def test_a_target_of_plain_lines(tmp_path, header):
    lines = ["Good, I think", 'It is "bad"', "A fine pot"]
    (path := tmp_path / "b.txt").write_text(header + "\n\n".join(lines), "utf-8")
    source = as_data(BOOKS, None)
    target = Reader().read(path, source)
    (out := tmp_path / "o.csv").write_bytes(
        Reader().labelled_copy(path, target, Majority("x"), source)
    )
    assert pd.read_csv(out).to_dict("list") == {"text": lines, "predicted": ["x"] * 3}


def test_predictions_are_not_formulas(saved):
    (path := saved(NEW[:5])).write_bytes(with_predictions(path, ["=1+A1", "@x", "-1", "+", "a"]))
    assert list(pd.read_csv(path).predicted) == ["'=1+A1", "'@x", "-1", "+", "a"]


def test_columns_that_only_the_target_fills_are_left_out(saved, tmp_path):
    saved(OLD.assign(remark=None)), saved(NEW.assign(remark="late", extra=1.5), "b.csv")
    options = "--label", "paid", "--representations", "identity", "--write-tagged", "o.csv.gz"
    result = json.loads(
        dareport("compare", "a.csv", "b.csv", *options, "--json", cwd=tmp_path).stdout
    )
    assert "'remark', 'extra'" in result["notes"][0] and result["adapted"]["target_error"] < 0.1
    assert b"remark,extra,predicted\n" in gzip.decompress((tmp_path / "o.csv.gz").read_bytes())


@pytest.mark.parametrize(
    ("source", "target", "options", "cause"),
    [
        (OLD, NEW.drop(columns="kind"), {}, "target lacks .*'kind'"),
        (OLD.assign(paid=OLD.index < 3), NEW, {"labelled": 10}, "under two labels"),
        (OLD.assign(kind=[[1]] * 400), NEW, {}, "holds a list"),
        (OLD, NEW, {"label": OLD.paid}, "label= must name"),
        (pd.concat([OLD, OLD.paid], axis=1), NEW, {}, "Two columns are named 'paid'"),
    ],
)
def test_unusable_tables_are_refused(source, target, options, cause):
    with pytest.raises(InputError, match=cause):
        task_of(source, target, **options)


def test_the_library_names_the_function_for_data_frames():
    for data in [(BOOKS, BOOKS), (SOURCE, BOOKS), (as_data(BOOKS, None), SOURCE)]:
        with pytest.raises(InputError, match=r"use dareport\.compare"):
            lib.compare(*data)
        with pytest.raises(InputError, match=r"use dareport\.adapt"):
            lib.adapt(*data)


def test_kinds_of_data_are_not_mixed():
    with pytest.raises(InputError, match="of one kind"):
        compare(BOOKS, BOOKS, target_text=SOURCE)


def test_long_tables_are_sampled(monkeypatch):
    monkeypatch.setattr(kinds, "MAX_TABLE_ROWS", 200)
    task, notes = task_of(OLD, NEW.assign(extra=1))
    assert len(task.pool) + len(task.source_test) == 200 and "At most 200" in notes[1]
    assert list(task.target_test.rows) == list(task.pool.rows)


def test_a_measurement_as_label_is_noted():
    assert "Each is a class" in task_of(OLD.assign(paid=OLD.income.round(1)), NEW)[1][0]


def test_a_table_written_three_times_is_used_once():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, size=(600, 7))).assign(paid=rng.integers(2, size=600))
    once, thrice = (task_of(pd.concat([frame] * n), frame[::-6])[0] for n in (1, 3))
    assert len(once.pool) == 540 and once.pool.rows.equals(thrice.pool.rows)
    assert list(once.source_test.labels) == list(thrice.source_test.labels)
    assert "are copies" in " ".join(task_of(pd.concat([OLD] * 3 + [NEW]), NEW)[1])


def test_categories_that_go_together_are_not_copies():
    towns = np.random.default_rng(0).integers(30, size=1500)
    frame = pd.DataFrame(dict.fromkeys(["town", "code", "shop", "boss"], towns), dtype=str)
    task, notes = task_of(
        *(part.assign(paid=part.town < "2") for part in (frame[500:], frame[:500]))
    )
    assert set(task.source_test.rows.town) <= set(task.pool.rows.town) and not notes


def test_a_small_source_gets_an_estimate_or_is_told_that_it_has_none():
    few, enough = (
        compare(OLD[:n], NEW, label="paid", representations="identity") for n in (100, 120)
    )
    assert "cannot support an estimate" in few.advice() and "Expect" not in few.advice()
    assert len(enough.task.source_test) == 30 and "Expect" in enough.advice()


def test_blank_documents_do_not_make_the_target_a_repeat():
    source, target = (reviews(60, thing, 0) for thing in ("book", "pot"))
    source.loc[:9, "text"] = target.loc[:9, "text"] = ""
    assert "target repeats" not in " ".join(task_of(source, target, None)[1])


def test_a_target_with_both_tag_sets_is_read_with_the_sources(tmp_path):
    row = "1\tdog\t_\tNOUN\t{}\t_\t_\t_\t_\t_\n\n"
    for name, xpos in (("s.conllu", "_"), ("t.conllu", "NN")):
        (tmp_path / name).write_text(row.format(xpos), "utf-8")
    source = Reader().read(tmp_path / "s.conllu")
    assert list(Reader().read(tmp_path / "t.conllu", source).labels) == ["NOUN"]
    assert list(Reader().read(tmp_path / "t.conllu", SOURCE).labels) == ["NN"]
