from dataclasses import replace

import pytest

import lib
from dareport import Examples
from dareport.checks.table import small_task
from lib._numerics import cache
from lib.experiments.table import table_draws
from lib.representations import REPRESENTATIONS


@pytest.fixture
def counted(tmp_path, monkeypatch):
    """Returns how many computations had been done when the key's result was first computed."""
    monkeypatch.setenv("DAREPORT_CACHE", str(tmp_path / "cache"))
    calls = []

    def work():
        calls.append(1)
        return len(calls)

    return lambda *key: cache.remembered(list(key), work)


def test_results_are_keyed_by_input_settings_and_code(counted, monkeypatch):
    def corpus(tag="T"):
        return lib.Corpus([["a"]], [[tag]])

    assert [counted(corpus()), counted(corpus())] == [1, 1]
    assert [counted(corpus("U")), counted(corpus(), 2)] == [2, 3]
    assert [counted(lib.SCL(5)), counted(lib.SCL(6)), counted(lib.SCL(5))] == [4, 5, 4]
    assert counted(lib.SCLPredictors(5)) == 6
    monkeypatch.setattr(cache, "code_version", lambda: "edited")
    assert counted(corpus()) == 7


def test_outside_code_and_users_examples_are_never_cached(counted):
    class Mine(lib.SCL):
        pass

    keys = Mine(), lib.WithRawFeatures(Mine()), Examples(["private"])
    assert [counted(key) for key in keys * 2] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:-2] + b"\x07.", lambda b: b"junk" * 20]
)
def test_a_damaged_entry_is_computed_again_and_mended(counted, tmp_path, damage):
    assert counted("x") == 1
    (entry,) = (path for path in tmp_path.rglob("*") if path.is_file())
    entry.write_bytes(damage(entry.read_bytes()))
    assert [counted("x"), counted("x")] == [2, 2]


def test_a_cache_that_cannot_be_written_just_computes(counted, tmp_path):
    (tmp_path / "cache").write_bytes(b"a file, which even root cannot make a folder in")
    assert [counted("x"), counted("x")] == [1, 2]


def test_a_redefined_representation_gets_new_results(counted, monkeypatch):
    task, widths = replace(small_task(), n_draws=1), []
    for k in (3, 5):
        monkeypatch.setitem(REPRESENTATIONS, "mine", lambda k=k: lib.RandomProjection(k))
        widths.append(table_draws(task, ["mine"], distance=False).dimensions[0])
    assert widths == [3, 5]
