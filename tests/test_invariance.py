from copy import copy

import numpy as np
import pytest
from scipy import linalg, sparse

from lib import a_distance
from lib._numerics.factored import Factored, centred_product
from lib.corpus import Corpus
from lib.errors import InputError
from lib.experiments.task import Task, make_task
from lib.experiments.workbench import Workbench
from lib.invariance import BoundMinimiser, Moments, SourceLoss
from lib.projections import Identity, RandomProjection
from lib.scl import SCL
from lib.tagger import HuberTagger


def numerical_gradient(function, at, step=1e-6):
    moves = step * np.eye(at.size).reshape(-1, *at.shape)
    slopes = [(function(at + move) - function(at - move)) / (2 * step) for move in moves]
    return np.reshape(slopes, at.shape)


def random_moments(rng, d=6):
    return Moments.of(
        *(rng.random(d) + rng.normal(size=(50, d)) @ rng.random((d, d)) for _ in "ST")
    )


def two_cues(n=4000):
    """Columns 0 and 1 both tell the label, but the target shifts 0. The last is noise."""
    rng = np.random.default_rng(0)
    y, domain = rng.integers(2, size=2 * n), np.repeat([1, -1], n)
    X = rng.normal(size=(2 * n, 3)) + np.outer(y, [2, 2, 0]) + np.outer(domain < 0, [4, 0, 0])
    return X, y, domain


def minimiser(weight=0.1):
    return BoundMinimiser(weight, basis=RandomProjection(20))


def test_the_divergence_matches_a_closed_form():
    # Means 0 and 2 and variances 1 and 9, so the mixture's variance is 6.
    moments = Moments.of(np.array([[-1.0], [1.0]]), np.array([[-1.0], [5.0]]))
    assert moments.divergence(np.eye(1))[0] == pytest.approx(4 / 6 + (8 / 6) ** 2 / 2)


@pytest.mark.parametrize("seed", range(5))
def test_the_divergence_depends_on_the_span_alone_and_grows_with_it(seed):
    rng = np.random.default_rng(seed)
    moments, W = random_moments(rng), rng.normal(size=(6, 3))
    value = moments.divergence(W)[0]
    assert moments.divergence(W @ rng.normal(size=(3, 3)) / 100)[0] == pytest.approx(value)
    assert 0 < moments.divergence(W[:, :2])[0] < value


@pytest.mark.parametrize("seed", range(5))
def test_gradients_match_central_differences(seed):
    rng = np.random.default_rng(seed)
    moments, W, V = random_moments(rng), rng.normal(size=(6, 3)), rng.normal(size=(4, 5)) / 3
    loss = SourceLoss(rng.normal(size=(40, 6)), rng.choice([-1.0, 1.0], (40, 5)), rng.random(6))
    for gradient, function, at in (
        (moments.divergence(W)[1], lambda w: moments.divergence(w)[0], W),
        (loss(W, V)[1], lambda w: loss(w, V)[0], W),
        (loss(W, V)[2], lambda v: loss(W, v)[0], V),
    ):
        np.testing.assert_allclose(gradient, numerical_gradient(function, at), atol=1e-5)


def test_the_weight_moves_the_projection_off_the_shifted_cue():
    X, y, domain = two_cues()
    found = {}
    for weight in (0, 10):
        Z = minimiser(weight).fit(X, y, domain).transform(X)
        tagger = HuberTagger().fit(Z[domain > 0], y[domain > 0])
        distance = a_distance(Z[domain > 0], Z[domain < 0]).value
        found[weight] = distance, 1 - tagger.score(Z[domain < 0], y[domain < 0])
    # Unweighted, it adds the two cues, and the shift lays one class on top of the other.
    assert found[0] == pytest.approx((1, 0.46), abs=0.1)
    assert found[10][0] < 0.15
    assert found[10][1] == pytest.approx(0.159, abs=0.02)  # Φ(−1), the best from one cue


@pytest.mark.parametrize("weight", [0.02, 0.1, 0.5])
def test_the_weight_caps_the_growth_of_the_source_loss(weight):
    X, y, domain = two_cues()
    rows = (minimiser(w).fit(X, y, domain).transform(X[domain > 0]) for w in (0, weight))
    free, paid = (HuberTagger(1e-6).fit(Z, y[domain > 0]).loss_ for Z in rows)
    assert free < paid <= (1 + weight) * free


def test_target_labels_and_untagged_rows_are_never_read():
    X, y, domain = two_cues(500)
    X, tags = X.astype(np.float32), np.array(["a", "b"])[y]  # the precision that `fit` works in
    learned = minimiser().fit(X, sample_domain=domain)
    expected = copy(learned).fit_labels(X[:500], tags[:500]).projection_
    hidden = np.where(domain > 0, tags, "_")
    assert (copy(learned).fit_labels(X, hidden).projection_ == expected).all()
    assert (minimiser().fit(X, tags, domain).projection_ == expected).all()
    as_sparse = copy(learned).fit_labels(sparse.csr_array(X), hidden)  # rounds differently
    assert as_sparse.projection_ == pytest.approx(expected, abs=0.01)
    assert not hasattr(learned, "projection_")


@pytest.mark.parametrize(("n_tags", "dimensions"), [(1, 1), (2, 1), (5, 4), (60, 30)])
def test_tiny_corpora_with_any_number_of_tags(edition, n_tags, dimensions):
    source, target = (edition.domain(name).text.sample(60) for name in ("wsj", "medline"))
    last_letters = np.array([ord(word[-1]) + 7 * ord(word[-2:][0]) for word in source.types])
    tags = (last_letters[source.type_ids] % n_tags).astype(str)
    tagged = Corpus(source.sentences, source.by_sentence(tags))
    task = Task(tagged, source, target, None, tagged, target, n_draws=1)
    row = Workbench(task).score(BoundMinimiser(), distance=False).iloc[0]
    commonest = np.unique(tags, return_counts=True)[1].max() / len(tags)
    assert row.dimensions == dimensions and row.train_error <= (1 - commonest) / 2


def test_the_identity_is_a_basis_like_any_other():
    X, y, domain = two_cues()
    direction = BoundMinimiser(10, basis=Identity()).fit(X, y, domain).projection_[:, 0]
    assert np.abs(direction) == pytest.approx([0, 1, 0], abs=0.1)  # the cue that does not shift


@pytest.mark.parametrize(
    ("settings", "changes", "cause"),
    [
        ({"weight": -1}, {}, "weight"),
        ({"weight": np.nan}, {}, "weight"),
        ({"n_components": 0}, {}, "n_components"),
        ({"basis": SCL(pivot_choice="information")}, {}, "no labels"),
        ({"basis": Identity()}, {"X": sparse.eye_array(100, 5000)}, "limit is 4,096"),
        ({}, {"sample_domain": None}, "both domains"),
        ({}, {"y": np.full(100, "_")}, "has a tag"),
        ({}, {"X": np.zeros((100, 3))}, "alike"),
    ],
)
def test_bad_input_names_its_cause(settings, changes, cause):
    arguments = dict(zip(("X", "y", "sample_domain"), two_cues(50))) | changes
    with pytest.raises(InputError, match=cause):
        minimiser().set_params(**settings).fit(**arguments)


def test_the_weight_lowers_the_divergence_on_text_that_was_never_seen(edition):
    task = make_task(edition.domain("wsj"), edition.domain("medline"), quick=True, split="dev")
    bench = Workbench(task)
    fitted, found = bench.fit(BoundMinimiser(basis=SCL(100))), []
    for weight in (0, 1):
        informed = bench.fit_labels(fitted.set_params(weight=weight))
        rows = (bench.rows(informed, t).toarray() for t in (task.source_test, task.target_test))
        found.append(Moments.of(*rows).divergence(np.eye(informed.directions_.shape[1]))[0])
    assert found[1] < found[0] / 2


@pytest.mark.parametrize("n_blocks", [1, 3, 7])
@pytest.mark.parametrize("form", ["blocks", "sparse table", "array"])
def test_a_centred_product_acts_as_the_array_that_it_stands_for(n_blocks, form):
    rng = np.random.default_rng(n_blocks)
    table = linalg.block_diag(*rng.normal(size=(n_blocks, 5, 2)))
    table = rng.permutation(rng.permutation(np.pad(table, (0, 1))), axis=1)  # and unused ones
    left = sparse.random_array((30, len(table)), density=0.3, format="csr", rng=rng)
    A = rng.normal(size=(table.shape[1], 4))
    expected = left @ table @ A
    expected -= expected.mean(axis=0)
    forms = {
        "blocks": Factored(left, table),
        "sparse table": Factored(left, sparse.csr_array(table)),
        "array": left @ table,
    }
    found = centred_product(forms[form], A)
    np.testing.assert_allclose(found @ np.eye(4), expected, atol=1e-9)
    np.testing.assert_allclose(found.T @ np.eye(30), expected.T, atol=1e-9)
