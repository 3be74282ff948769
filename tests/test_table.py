"""The evaluation path, and the table that is built on it."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import TruncatedSVD

import lib
from dareport import Examples
from dareport.checks.table import small_task
from dareport.paper import PAPER, verdicts
from lib.experiments.table import table_draws
from lib.representations import REPRESENTATIONS, make_representation


def scrambled(corpus):
    tags = np.random.default_rng(0).permutation(corpus.flat_tags)
    return lib.Corpus(corpus.sentences, corpus.by_sentence(tags))


def test_scrambling_the_medline_tags_changes_no_prediction(edition):
    wsj, medline = edition.domain("wsj"), edition.domain("medline")
    medline = replace(medline, pool=medline.pool.sample(300), text=medline.text.sample(500))
    wsj = replace(wsj, text=wsj.text.sample(500))
    parts = {part: scrambled(getattr(medline, part)) for part in ("pool", "dev", "test")}
    targets = medline, replace(medline, **parts)
    benches = [lib.Workbench(lib.make_task(wsj, target, quick=True)) for target in targets]
    assert benches[0].task.target_test.tags != benches[1].task.target_test.tags
    for name in REPRESENTATIONS:
        first, second = (
            next(bench.models(bench.fit(make_representation(name)))).predict(bench.task.target_test)
            for bench in benches
        )
        assert (first == second).all(), name


def test_the_same_seed_gives_the_same_table_and_another_seed_another(tmp_path, monkeypatch):
    tables = []
    for run, seed in enumerate([0, 0, 1]):
        monkeypatch.setenv("DAREPORT_CACHE", str(tmp_path / str(run)))
        tables.append(table_draws(replace(small_task(), seed=seed), ["random", "scl"]))
    pd.testing.assert_frame_equal(tables[0], tables[1], check_exact=True)
    assert (tables[0].huber_loss != tables[2].huber_loss).all()


def test_the_commands_table_is_the_one_that_notebook_05_builds_by_hand(gold, request):
    saved = pd.read_csv(request.config.rootpath / "data/table.csv", index_col=0).loc["scl"]
    found = lib.summarise(table_draws(lib.paper_task(), ["scl"])).loc["scl"]
    for name in ("huber_loss", "a_distance", "source_error", "target_error", "target_error_high"):
        assert found[name] == pytest.approx(saved[name], rel=0.02)


def test_a_matcher_of_domains_is_measured_on_sentences_that_it_has_not_seen():
    class Memoriser(lib.Identity):
        matches_domains = True

        def fit(self, X, y=None, sample_domain=None):
            self.seen_ = set(X[:, 0])
            return super().fit(X, sample_domain=sample_domain)

    sides = [Examples(pd.DataFrame({"id": np.arange(100.0) + at})) for at in (0, 1000)]
    bench = lib.Workbench(lib.Task(sides[0], *sides, None, *sides), lib.TableFeatures())
    fitted = bench.fit(Memoriser())
    source, target, *_ = bench.samples(fitted)
    assert len(source) == len(target) == 50 and len(fitted.seen_) == 100
    assert not fitted.seen_ & {*source[:, 0], *target[:, 0]}
    assert lib.BoundMinimiser.matches_domains


def test_lambda_is_zero_when_one_rule_fits_both_domains_and_one_when_they_are_opposed():
    rng = np.random.default_rng(0)

    def examples(sign):
        x = rng.choice([-1, 1], 2000) + rng.normal(0, 0.1, 2000)
        return Examples(pd.DataFrame({"x": x}), sign * x > 0)

    for sign, expected in ((1, 0), (-1, 1)):
        source, target = examples(1), examples(sign)
        task = lib.Task(source, source, target, None, examples(1), target)
        bench = lib.Workbench(task, lib.TableFeatures())
        assert bench.joint_error(bench.fit(lib.Identity())) == pytest.approx(expected, abs=0.06)


def test_any_transformer_can_be_scored():
    rng = np.random.default_rng(0)
    words = rng.choice(["good", "bad"], 200)
    data = Examples([f"{word} thing {i}" for i, word in enumerate(words)], words)
    task = lib.Task(data, data, data, None, data, data, n_draws=2)
    scored = lib.Workbench(task, lib.DocumentFeatures()).score(TruncatedSVD(4), distance=False)
    assert scored.dimensions.tolist() == [4, 4] and scored.target_error.max() == 0


def test_the_papers_own_table_reproduces_every_claim_and_a_changed_one_does_not():
    assert set(verdicts(PAPER, literal_error=0.216).verdict) == {"reproduced"}
    changed = PAPER.assign(a_distance=[1.8, 0.2, 1.4], target_error=[0.25, 0.4, 0.2])
    judged = verdicts(changed, literal_error=0.3).verdict
    assert list(judged[judged == "partly"].index) == ["The three target errors have these values"]
    assert (judged == "not reproduced").sum() == 2


def test_submodules_are_there_after_import_and_compare_needs_no_downloader():
    code = (
        "import sys, lib; lib.bounds.vc_term; lib.errors.InputError; lib.compare; "
        "print([m for m in ('lib.editions', 'dareport', 'matplotlib') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
