import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from test_cli import dareport

import lib
from dareport import Examples, compare
from dareport.plots.comparison import separating
from dareport.saving import save_figure
from lib.experiments.advice import choose, doubts
from lib.formats import write_conllu
from lib.representations import REPRESENTATIONS


def language(n, nouns, seed, tags=("d", "n", "v")):
    """Sentences of a made-up language: determiner, noun, verb, determiner, noun."""
    rng = np.random.default_rng(seed)
    words = (["το", "ένα"], [f"{nouns}{i}ος" for i in range(30)], [f"ρ{i}ει" for i in range(9)])
    pattern = [0, 1, 2, 0, 1] * 2
    sentences = [[str(rng.choice(words[kind])) for kind in pattern] for _ in range(n)]
    return lib.Corpus(sentences, [[tags[kind] for kind in pattern]] * n)


SOURCE, TARGET = language(60, "α", 0), language(30, "β", 1)


@pytest.fixture
def files(tmp_path):
    for name, corpus in (("s.conllu", SOURCE), ("t.conllu", TARGET)):
        write_conllu(tmp_path / name, corpus.sentences, corpus.tags)
    (tmp_path / "t.txt").write_text("\n".join(map(" ".join, TARGET.sentences)), "utf-8")
    return tmp_path


def test_small_corpora_in_any_language_and_tag_set(files):
    done = dareport(
        "compare", "s.conllu", "t.txt", "--json", "--write-tagged", "o.conllu", cwd=files
    )
    result = json.loads(done.stdout)
    assert result["edition"] == "user"
    assert [row["representation"] for row in result["rows"]] == list(REPRESENTATIONS)
    assert all(r["target_error"] is None and r["source_error"] < 0.05 for r in result["rows"])
    assert "prefix1=β" in [row["feature"] for row in result["features"]]
    assert lib.read_corpus(files / "o.conllu") == TARGET
    assert set(result["adapted"]) == set(result["majority"]) == set(result["rows"][0])
    assert result["majority"]["source_error"] == pytest.approx(0.6)
    advice = result["advice"]
    assert advice["model"] == "adapted" and advice["low"] <= advice["error"] <= advice["high"]
    assert "CoNLL-U" in result["read"]["source"] and "tags: d, n, v" in result["read"]["source"]
    assert len(pd.read_csv(files / "build/compare/table.csv")) == len(REPRESENTATIONS)


def test_target_tags_only_score():
    shuffled = np.random.default_rng(0).permutation(TARGET.flat_tags)
    targets = TARGET, lib.Corpus(TARGET.sentences, TARGET.by_sentence(shuffled))
    found = [lib.compare(SOURCE, target) for target in targets]
    assert found[0].recommended == found[1].recommended
    assert ["contradict this estimate" in each.advice() for each in found] == [False, True]
    right, wrong = (each.rows for each in found)
    scored = ["target_error", "target_error_merged"]
    pd.testing.assert_frame_equal(right.drop(columns=scored), wrong.drop(columns=scored))
    assert right.target_error["identity"] < 0.05 < 0.5 < wrong.target_error["identity"]


def test_a_tenth_is_held_out_and_the_rest_trains_unless_limited():
    task = lib.compare(SOURCE, TARGET, representations=["identity"]).task
    assert (len(task.source_test), len(task.labelled()), len(task.source_text)) == (6, 54, 54)
    more = {"labelled": 20, "target_text": language(30, "β", 2), "representations": ["identity"]}
    task = lib.compare(SOURCE, TARGET, **more).task
    assert (len(task.labelled()), len(task.target_text), task.target_text.tags) == (20, 60, None)


def test_two_random_halves_of_one_corpus_are_close(edition):
    found = lib.compare(*edition.domain("wsj").pool.sample(1600).split(800), labelled=100)
    assert found.table.a_distance.max() < 0.12


def test_tag_sets_that_barely_overlap_get_a_message_and_no_error_rate():
    found = lib.compare(SOURCE, language(30, "β", 1, ("D", "N", "V")), representations=["scl"])
    assert (
        "tag sets barely overlap" in " ".join(found.notes) and found.table.target_error.isna().all()
    )


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [
        (SOURCE.sample(5), TARGET, "source is too small.*at least 40 sentences"),
        (SOURCE, TARGET.sample(3), "target is too small.*at least 20 sentences"),
        (SOURCE.without_tags(), TARGET, "source has no tags"),
        (language(60, "α", 0, "xxx"), TARGET, "1 different tags"),
    ],
)
def test_unusable_corpora_are_refused(source, target, cause):
    with pytest.raises(ValueError, match=cause):
        lib.compare(source, target)


def test_no_input_is_overwritten_by_any_of_its_names(files):
    before = (files / "t.conllu").read_bytes()
    (files / "soft").symlink_to("t.conllu")
    (files / "table.csv").hardlink_to(files / "t.conllu")
    for options in (["--write-tagged", "./t.conllu"], ["--write-tagged", "soft"], ["--out", "."]):
        done = dareport("compare", "s.conllu", "t.conllu", *options, cwd=files)
        assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert (files / "t.conllu").read_bytes() == before


def test_an_unreadable_file_gets_one_line(files):
    (files / "latin.txt").write_bytes("café au lait".encode("latin-1"))
    for name, cause in (("latin.txt", "--encoding"), ("absent.txt", "absent.txt")):
        done = dareport("compare", "s.conllu", name, cwd=files)
        assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1


def test_a_users_own_files_are_kept_and_repeating_the_command_works(files):
    (files / "mine.conllu").write_bytes(b"tagged by hand")
    command = "compare", "s.conllu", "t.txt", "--representations", "identity", "--write-tagged"
    done = dareport(*command, "mine.conllu", cwd=files)
    assert done.returncode == 1 and "mine.conllu" in done.stderr and not done.stdout
    assert (files / "mine.conllu").read_bytes() == b"tagged by hand"
    assert [dareport(*command, "new.conllu", cwd=files).returncode for _ in range(2)] == [0, 0]


def test_each_side_has_its_own_encoding(files):
    (files / "greek.txt").write_bytes((files / "t.txt").read_text("utf-8").encode("cp1253"))
    options = "--target-encoding", "cp1253", "--representations", "identity"
    done = dareport("compare", "s.conllu", "greek.txt", *options, cwd=files)
    assert done.returncode == 0 and "prefix1=β" in done.stdout


def test_repeats_change_nothing(edition):
    source, target = edition.domain("wsj").dev.sample(200).split(120)
    once, thrice = (
        lib.compare(
            *(lib.Corpus.join([c] * n) for c in (source, target)), representations="identity"
        )
        for n in (1, 3)
    )
    measured = ["a_distance", "source_error", "target_error"]
    pd.testing.assert_frame_equal(once.table[measured], thrice.table[measured])
    assert thrice.table.estimated_error.item() == pytest.approx(
        once.table.estimated_error.item(), abs=0.02
    )
    assert once.table.source_error.item() > 0.05 and "are repeats" in thrice.notes[0]


def test_a_target_that_repeats_the_source_is_said_to():
    found = lib.compare(SOURCE, SOURCE, representations=["identity", "identity"])
    assert any("target repeats the source: 100%" in note for note in found.notes)
    assert list(found.table.index) == ["identity"] and found.table.a_distance.item() < 0.1


def test_estimators_are_accepted_beside_names():
    given = {"narrow": lib.RandomProjection(7), "logistic": LogisticRegression(), "raw": "identity"}
    table = lib.compare(SOURCE, TARGET, representations=given).table
    assert list(table.index) == list(given) and table.dimensions["narrow"] == 7
    assert table.source_error["logistic"] == 0 and table.estimate_mean_miss.isna().all()
    with pytest.raises(ValueError, match="nor an estimator"):
        lib.compare(SOURCE, TARGET, representations=[lib.SCL])


def test_entities_get_span_f1_and_legal_sequences():
    source, target = (language(60, nouns, 0, ("B-X", "I-X", "O")) for nouns in "αβ")
    found = lib.compare(source, target, representations={"poor": lib.RandomProjection(2)})
    assert found.adapted.target_f1 == 1 and found.majority.target_f1 == 0
    assert found.table.target_f1["poor"] < 1 and "Span F1" in found.advice()
    for tags in target.by_sentence(found.models["poor"].predict(target)):
        assert not any(a == "O" and b == "I-X" for a, b in zip(["O", *tags], tags))


def reviews(n, thing, seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(["good", "bad"], n, p=[0.7, 0.3])
    texts = [f"A {label} {thing},\nsays reader {rng.integers(10**6)}." for label in labels]
    return pd.DataFrame({"text": texts, "label": labels})


def test_documents_with_line_breaks_get_a_column_of_predictions(tmp_path):
    reviews(120, "book", 0).to_csv(tmp_path / "a.csv", index=False)
    (target := reviews(60, "kettle", 1))[["text"]].to_csv(tmp_path / "b.csv", index=False)
    done = dareport("compare", "a.csv", "b.csv", "--json", "--write-tagged", "o.csv", cwd=tmp_path)
    assert {"book", "kettle"} <= {row["word"] for row in json.loads(done.stdout)["words"]}
    assert pd.read_csv(tmp_path / "o.csv").to_numpy().tolist() == target.to_numpy().tolist()


def loans(n, year, seed):
    rng = np.random.default_rng(seed)
    income, kind = rng.normal(size=n), rng.choice(["car", "home", None], n)
    day = pd.Timestamp(year, 1, 1) + pd.to_timedelta(rng.integers(300, size=n), "D")
    paid = (income + (kind == "home") > 0).astype(int)
    return pd.DataFrame({"income": income, "kind": kind, "day": day, "paid": paid})


def test_a_table_gets_the_whole_analysis(tmp_path):
    loans(1500, 2024, 0).to_csv(tmp_path / "a.csv", index=False)
    loans(500, 2025, 1).to_csv(tmp_path / "b.csv", index=False)
    done = dareport("compare", "a.csv", "b.csv", "--label", "paid", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert result["columns"][0]["column"] == "day" and result["rows"][0]["a_distance"] > 1.8
    assert result["adapted"]["target_error"] < 0.05 < 0.3 < result["majority"]["target_error"]


def test_copies_in_a_table_stay_together_but_ties_do_not():
    rng = np.random.default_rng(0)
    rich = pd.DataFrame(rng.normal(size=(200, 4)))
    held_out, rest = Examples(pd.concat([rich] * 3)).split(60)
    assert len(held_out) == 60 and not set(held_out.rows[0]) & set(rest.rows[0])
    held_out, rest = Examples(pd.DataFrame(rng.integers(2, size=(600, 2)))).split(60)
    assert len(held_out) == 60 and len(held_out.rows.drop_duplicates()) == 4


def test_labels_that_are_noise_are_said_not_to_beat_the_baseline():
    rng = np.random.default_rng(0)
    source, target = (loans(2000, 2024, i).assign(paid=rng.random(2000) < 0.9) for i in (0, 1))
    found = compare(source, target, label="paid", representations=["identity"])
    assert "no model clearly beats the majority baseline" in found.advice()


def test_the_choice_leaves_the_adapted_model_only_on_clear_evidence():
    rows = pd.DataFrame({"source_error": [0.10, 0.15, 0.5]}, ["scl", "adapted", "majority"])
    assert [choose(rows, n_held_out=n) for n in (30, 3000)] == ["adapted", "scl"]
    rows = rows.assign(
        estimated_error_low=0.1, estimated_error_high=0.4, target_error=[0.3, 0.2, 0.5]
    )
    rows["target_error_merged"] = rows.target_error
    assert (
        not doubts(rows, "adapted", "N") and "contradict this choice" in doubts(rows, "scl", "N")[0]
    )


def test_users_column_names_are_not_read_as_formulas(tmp_path):
    source, target = (loans(200, 2024 + i, i).rename(columns={"day": r"$\frac$"}) for i in (0, 1))
    axes = separating(compare(source, target, label="paid", representations=["identity"]))
    assert axes[0].get_yticklabels()[0].get_text() == r"$\frac$"
    assert save_figure(axes, tmp_path / "columns.png", "Test").stat().st_size > 0
