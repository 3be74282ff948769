"""The report's analysis on any source and target. Nothing is cached: users' data stays theirs."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import is_classifier

from lib._numerics.parallel import in_parallel
from lib._numerics.validation import check_number
from lib.corpus import Corpus
from lib.errors import InputError
from lib.estimates import Accuracy, ErrorEstimate, estimate_errors
from lib.experiments.advice import choose, doubts
from lib.experiments.kind import Kind
from lib.experiments.own_task import label_counts, own_task
from lib.experiments.scores import error_rate
from lib.experiments.table import HEADINGS, readable
from lib.experiments.task import Task
from lib.experiments.workbench import Workbench, marks_spans
from lib.projections import Identity
from lib.representations import REPRESENTATIONS, make_representation

log = logging.getLogger(__name__)

ESTIMATE_ROWS = 9000


@dataclass(frozen=True)
class Comparison:
    """What `compare` found.

    Attributes
    ----------
    table : DataFrame
        A row for each representation: the report's columns, and the label-free `estimated_error`
        with its interval. `estimate_mean_miss` and `estimate_worst_miss` are its known accuracy.
    adapted, majority : Series
        Such a row for the adapted model, and for always giving the commonest label.
    recommended : str
        A representation's name, or "adapted".
    models : dict
        Each fitted model, by name. Its `predict` reads data like the target's `rows`.
    words, features : DataFrame
        For text, those that most separate the two sides, with their rates in 1,000 rows.
    columns : Series
        For tables, the columns, the most separating first.
    notes : list of str
        What a reader must know before trusting the result.
    task : Task
        How the data was split.
    """

    table: pd.DataFrame
    adapted: pd.Series
    majority: pd.Series
    recommended: str
    models: dict[str, Any]
    words: pd.DataFrame
    features: pd.DataFrame
    columns: pd.Series
    notes: list[str]
    task: Task

    @property
    def rows(self) -> pd.DataFrame:
        """The table, and then the rows `adapted` and `majority`."""
        more = pd.DataFrame([self.adapted, self.majority])
        return pd.concat([self.table, more]).rename_axis("representation")

    def readable(self) -> pd.DataFrame:
        """All the rows as text, without the columns that cannot be known or say nothing new."""
        rows = self.rows.dropna(axis=1, how="all")
        if "target_error" in rows and rows.target_error.equals(rows.target_error_merged):
            rows = rows.drop(columns="target_error_merged")
        return readable(rows, [name for name in HEADINGS if name in rows]).rename_axis(None)

    def advice(self) -> str:
        """Which model to use, what error to expect, and any reason for doubt, in words."""
        row, labels = self.rows.loc[self.recommended], label_counts(self.task.labelled()).index
        name = "the adapted model" if self.recommended == "adapted" else self.recommended
        low, high = row.estimated_error_low, row.estimated_error_high
        expected = (
            f"Expect a target error between {low:.2f} and {high:.2f}, "
            f"most likely about {row.estimated_error:.2f}."
        )
        sentences = [
            f"Use {name}.",
            expected if high - low < 1 else "The data cannot support an estimate of its error.",
            *doubts(self.rows, self.recommended, labels[0]),
            "The estimate uses no target label, and cannot see a change in how labels are given.",
            *(["It counts NNP as NN."] if "NNP" in labels else []),
        ]
        return " ".join(sentences)


@dataclass(frozen=True)
class Majority:
    """The baseline, which gives every row the same label."""

    label: str

    def predict(self, rows: Any) -> np.ndarray:
        """The label, once for each token, document or row."""
        return np.full(rows.n_tokens if isinstance(rows, Corpus) else len(rows), self.label)


@config_context(transform_output="default")
def compare(
    source: Any,
    target: Any,
    *,
    source_text: Any = (),
    target_text: Any = (),
    labelled: int | None = None,
    representations: Any = None,
    encoder: str | None = None,
    folding: bool = True,
    seed: int = 0,
    kind: Kind | None = None,
) -> Comparison:
    """Train models on the `source`, and say how each will do on the `target`.

    A random tenth of the source is held out. The target's labels, if it has any, only score.

    Parameters
    ----------
    source, target : Corpus
        For documents and tables, `dareport.compare` takes the same options.
    source_text, target_text : Corpus, or a list of them
        More of each domain. Its labels are not read.
    labelled : int, optional
        Train on this many sentences, documents or rows at most.
    representations : list or dict, optional
        Names, unfitted representations, or unfitted scikit-learn classifiers and pipelines, which
        are trained on the features. A dict names them. By default, the table's five.
    encoder, folding
        Passed on to `adapt`.
    kind : Kind, optional
        How to treat data other than corpora.
    """
    check_number("seed", seed, 0, whole=True)
    estimators = _named(representations, seed)
    kind = kind or Kind()
    more = listed(source_text), listed(target_text)
    task, notes = own_task(kind, source, target, *more, labelled, seed)
    bench = Workbench(task, kind.featurizer)
    train, held_out = task.labelled(), task.source_test

    def trained(name: str) -> tuple[Any, dict[str, Any]]:
        log.info("Scoring %s", name)
        if name == "adapted":
            raw = [task.source_text, task.target_text]
            model = kind.adapt(train, raw, seed, encoder=encoder, folding=folding)
            train_error = error_rate(train.labels, model.predict(train.rows))
            return model, {"train_error": train_error, **bench.errors(model)}
        if is_classifier(estimators[name]):
            model = bench.train(bench.fit(Identity()), estimators[name], train)
            return model, bench.row(model)
        try:
            model = next(bench.models(bench.fit(estimators[name])))
            return model, bench.row(model)
        except InputError as error:
            if representations is not None or name == "identity":
                raise
            return None, {"why": str(error)}  # nobody asked for it, and it does not suit the data

    # The slowest start first, so that no core is left with one at the end.
    asked = ["adapted", *estimators]
    order = sorted(asked, key=lambda name: not getattr(estimators.get(name), "uses_labels", False))
    finished = dict(zip(order, in_parallel(trained, order)))
    results = {name: finished[name] for name in asked}
    notes += [f"{n} is left out. {row['why']}" for n, (m, row) in results.items() if m is None]
    names = [name for name, (model, _) in results.items() if model is not None]
    fitted, measures = zip(*map(results.get, names))
    models, rows = dict(zip(names, fitted)), pd.DataFrame(list(measures), names)

    estimates = dict(zip(names, _estimates(bench, fitted)))
    for suffix, field in (("", "value"), ("_low", "low"), ("_high", "high")):
        rows[f"estimated_error{suffix}"] = [getattr(each, field) for each in estimates.values()]
    # It was measured on parts of speech, and a dict's names could mean anything.
    is_unknown = marks_spans(train) or isinstance(representations, Mapping)
    known = {} if is_unknown else kind.known_accuracy
    for miss in Accuracy._fields:
        figures = {name: getattr(accuracy, miss) for name, accuracy in known.items()}
        rows[f"estimate_{miss}"] = pd.Series(figures, dtype=float)

    models["majority"] = majority = Majority(label_counts(train).index[0])
    rows.loc["majority"] = pd.Series(bench.errors(majority))
    best = choose(rows, label_counts(held_out).sum())
    notes += models["adapted"].notes_ + doubts(rows, best, majority.label)
    notes += [warning] if (warning := estimates[best].warning) else []
    table = rows.loc[names[1:]].rename_axis("representation")
    both = rows.loc["adapted"], rows.loc["majority"]
    return Comparison(table, *both, best, models, *kind.separating(bench), notes, task)


def _estimates(bench: Workbench, models: Iterable[Any]) -> list[ErrorEstimate]:
    """Each model's estimated error, from samples that are featurized once for them all."""
    task, samples = bench.task, []
    for data in (task.source_test, task.target_test):
        samples.append(data.sample(len(data) * ESTIMATE_ROWS // len(data.groups) + 1, task.seed))
        bench.features(samples[-1])
    held_out, target = samples
    arguments = held_out.rows, held_out.labels, target.rows
    return estimate_errors(models, *arguments, merged=True, random_state=task.seed)


def listed(given: Any) -> list:
    """One thing or several, as a list."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str | pd.DataFrame)
    return list(given) if is_several else [] if given is None else [given]


def _named(given: Any, seed: int) -> dict[str, Any]:
    """An unfitted estimator for each row of the table, by name."""
    if not isinstance(given, Mapping):
        given = {" ".join(str(each).split()): each for each in listed(given) or REPRESENTATIONS}
    named = {}
    for name, each in given.items():
        named[name] = make_representation(each, seed) if isinstance(each, str) else each
        if name in ("adapted", "majority"):
            raise InputError(f"The name {name!r} is taken by one of compare's own models.")
        if isinstance(each, type) or not hasattr(named[name], "get_params"):
            raise InputError(f"{name} is not a representation's name, nor an estimator.")
    return named
