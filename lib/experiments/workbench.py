"""The steps that every experiment takes: featurize, fit a representation, train, score."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from lib._numerics.factored import Matrix
from lib._numerics.parallel import in_parallel
from lib.adaptation.entities import is_bio, legal_tags, span_f1
from lib.corpus import Corpus, Data
from lib.divergence import ADistance, a_distance
from lib.experiments.scores import class_scores, error_rate
from lib.experiments.task import Task
from lib.features import WindowFeatures
from lib.projections import Representation
from lib.tagger import HuberTagger, choose_penalty

DISTANCE_DRAWS = 2  # of a representation that changes with the labelled draw
PENALTY_GROUPS = 400  # sentences enough to choose a penalty on
JOINT_GROUPS = 250  # sentences of each domain, for the classifier that estimates λ
UNSEEN_GROUPS = 2500  # sentences of each domain that a matcher of domains is measured on


def marks_spans(data: Data) -> bool:
    """Whether the labels are entity tags, such as B-PER, I-PER and O."""
    return isinstance(data, Corpus) and data.labels is not None and is_bio(pd.unique(data.labels))


class SpanPipeline(Pipeline):
    """A pipeline for entity tags, which predicts only sequences that are legal in `like`."""

    def __init__(self, steps: list, like: Any = None) -> None:
        super().__init__(steps)
        self.like = like

    def predict(self, X: Corpus) -> np.ndarray:
        """The legal sequence with the highest total score, for each sentence."""
        return legal_tags(class_scores(self, X), self.classes_, X.lengths, self.like)


class Workbench:
    """A task's data as features, and the steps that every experiment takes on it.

    Parameters
    ----------
    task : Task
    featurizer : transformer, optional
        Turns data's `rows` into a matrix. By default, `WindowFeatures`.

    Attributes
    ----------
    featurizer : transformer
        A copy, fitted to the raw text.
    X : matrix
        The raw text's features: source rows, then target rows.
    sample_domain, groups : array
        For each row of `X`: 1 for the source or −1 for the target, and its group.
    """

    @config_context(transform_output="default")
    def __init__(self, task: Task, featurizer: Any = None) -> None:
        self.task = task
        self.featurizer = WindowFeatures() if featurizer is None else clone(featurizer)
        texts = task.source_text, task.target_text
        self.X = self.featurizer.fit_transform(task.source_text.join(texts).rows)
        self.sample_domain = np.repeat([1, -1], [len(text.groups) for text in texts])
        self.groups = np.concatenate([text.groups for text in texts])
        self._remembered: dict[int, tuple[Any, Matrix]] = {}

    def varied(self, **settings: Any) -> "Workbench":
        """The same raw text and features, with other fields of the task changed."""
        other = copy(self)
        other.task = replace(self.task, **settings)
        return other

    def fit(self, representation: Representation) -> Representation:
        """A copy of the representation, fitted to the raw text.

        One that is trained to make the domains alike does not see the text that measures it.
        """
        fresh = clone(representation)
        if not isinstance(fresh, Representation):  # any scikit-learn transformer
            return fresh.fit(self.X)
        fresh.set_output(transform="default")
        limit = self.task.fitting_sentences
        if limit is None and not fresh.matches_domains:
            return fresh.fit(self.X, sample_domain=self.sample_domain)
        # The last groups of the order fit, since the first ones measure.
        fitting = self._rows_of([groups[::-1][:limit] for groups in self._shuffled_groups()])
        if fresh.matches_domains:
            fitting &= ~self._measuring(fresh)
        rows = np.flatnonzero(fitting)
        return fresh.fit(self.X[rows], sample_domain=self.sample_domain[rows])

    def fit_labels(self, fitted: Representation, draw: int = 0) -> Representation:
        """The fitted representation once it has seen a draw's labels, if it has a use for them."""
        if not getattr(fitted, "uses_labels", False):
            return fitted
        labelled = self.task.labelled(draw)
        return copy(fitted).fit_labels(self.features(labelled), labelled.labels)

    def features(self, data: Data) -> Matrix:
        """The data's features, before any representation."""
        if id(data.rows) not in self._remembered:  # the rows are kept, so the id stays theirs
            self._remembered[id(data.rows)] = data.rows, self.featurizer.transform(data.rows)
        return self._featurized(data.rows)

    def rows(self, fitted: Representation, data: Data) -> Matrix:
        """The data under a fitted representation."""
        return fitted.transform(self.features(data))

    def penalty(self, fitted: Representation) -> float:
        """The classifier's penalty, chosen on source data alone."""
        train, dev = self.task.labelled(0), self.task.source_dev
        if dev is None:
            dev, train = train.split(min(len(train) // 5, PENALTY_GROUPS), self.task.seed)
        train = train.sample(PENALTY_GROUPS, self.task.seed)
        X, X_dev = self.rows(fitted, train), self.rows(fitted, dev)
        return choose_penalty(X, train.labels, X_dev, dev.labels)

    def train(self, fitted: Representation, classifier: Any, labelled: Data) -> Pipeline:
        """Train a copy of the classifier under a fitted representation.

        The result is a pipeline of features, representation and classifier, which reads `rows`.
        """
        trained = clone(classifier).fit(self.rows(fitted, labelled), labelled.labels)
        features = FunctionTransformer(self._featurized).set_output(transform="default")
        steps = [("features", features), ("representation", fitted), ("classifier", trained)]
        return SpanPipeline(steps, labelled) if marks_spans(labelled) else Pipeline(steps)

    def models(self, fitted: Representation) -> Iterator[Pipeline]:
        """The paper's classifier, trained on each draw in turn."""
        return map(self._trainer(fitted), range(self.task.n_draws))

    def errors(self, model: Any) -> dict[str, float]:
        """Any model's errors on the two test sets, and for entities its span F1 on them.

        What needs labels that the target lacks is NaN.
        """
        found, spans = {}, marks_spans(self.task.source_test)
        test: Any
        for side, test in (("source", self.task.source_test), ("target", self.task.target_test)):
            strict = merged = f1 = np.nan
            if test.labels is not None:
                self.features(test)  # once, for all the models to come
                predicted = model.predict(test.rows)
                strict = error_rate(test.labels, predicted)
                merged = error_rate(test.labels, predicted, merged=True)
                f1 = span_f1(test.labels, predicted, test.lengths) if spans else np.nan
            found[f"{side}_error"] = strict
            if spans:
                found[f"{side}_f1"] = f1
        return found | {"target_error_merged": merged}

    def samples(self, fitted: Representation) -> tuple[Matrix, Matrix, np.ndarray, np.ndarray]:
        """The raw text's two samples and their groups: the arguments of `a_distance`."""
        measuring = self._measuring(fitted)
        source, target = (np.flatnonzero(measuring & (self.sample_domain == d)) for d in (1, -1))
        Z_source, Z_target = fitted.transform(self.X[source]), fitted.transform(self.X[target])
        return Z_source, Z_target, self.groups[source], self.groups[target]

    def distance(self, fitted: Representation, method: str = "best") -> ADistance:
        """The A-distance between the domains' raw text."""
        return a_distance(*self.samples(fitted), method=method, random_state=self.task.seed)

    def joint_error(self, fitted: Representation, classifier: Any = None) -> float:
        """An upper estimate of λ: the summed test errors of one classifier trained on both domains.

        This is an oracle. Part of the target's test set trains, and the rest scores.
        """
        task = self.task
        size = min(JOINT_GROUPS, len(task.target_test) // 2)
        seen, unseen = task.target_test.split(size, task.seed)
        both = seen.join([task.pool.sample(size, task.seed), seen])
        model = self.train(fitted, HuberTagger() if classifier is None else classifier, both)
        tests = task.source_test, unseen
        return sum(error_rate(test.labels, model.predict(test.rows)) for test in tests)

    def row(self, model: Pipeline, draw: int = 0, distance: bool = True) -> dict[str, float]:
        """The table's measures for the model that was trained on a draw."""
        labelled, tagger = self.task.labelled(draw), model["classifier"]
        row: dict[str, float] = {}
        if isinstance(tagger, HuberTagger):
            row["dimensions"] = len(tagger.hyperplanes_) - 1
            row |= {"penalty": tagger.penalty, "huber_loss": tagger.loss_}
        if distance:
            found = self.distance(model["representation"])
            row |= {"a_distance": found.value}
            row |= {"a_distance_low": found.low, "a_distance_high": found.high}
        row["train_error"] = error_rate(labelled.labels, model.predict(labelled.rows))
        return row | self.errors(model)

    def score(self, representation: Representation, distance: bool = True) -> pd.DataFrame:
        """Fit a representation, then train and test on each draw: a row for each draw."""
        changes = getattr(representation, "uses_labels", False)
        measured = (DISTANCE_DRAWS if changes else 1) if distance else 0
        model_of = self._trainer(self.fit(representation))

        def scored(draw: int) -> dict[str, float]:
            return {"draw": draw, **self.row(model_of(draw), draw, draw < measured)}

        return pd.DataFrame(in_parallel(scored, range(self.task.n_draws)))

    def _trainer(self, fitted: Representation) -> Callable[[int], Pipeline]:
        """A function that trains the model of a draw, with the penalty chosen on the first."""
        first = self.fit_labels(fitted, 0)
        tagger = HuberTagger(self.penalty(first))

        def model_of(draw: int) -> Pipeline:
            informed = self.fit_labels(fitted, draw) if draw else first
            return self.train(informed, tagger, self.task.labelled(draw))

        return model_of

    @config_context(transform_output="default")
    def _featurized(self, rows: Any) -> Matrix:
        known = self._remembered.get(id(rows))
        return self.featurizer.transform(rows) if known is None else known[1]

    def _measuring(self, representation: Representation) -> np.ndarray:
        """Which rows of `X` measure this representation's distance."""
        chosen = self._shuffled_groups()
        if getattr(representation, "matches_domains", False):
            chosen = [groups[: min(len(groups) // 2, UNSEEN_GROUPS)] for groups in chosen]
        return self._rows_of([groups[: self.task.distance_sentences] for groups in chosen])

    def _shuffled_groups(self) -> list[np.ndarray]:
        rng = np.random.default_rng(self.task.seed)
        return [rng.permutation(pd.unique(self.groups[self.sample_domain == d])) for d in (1, -1)]

    def _rows_of(self, groups: list[np.ndarray]) -> np.ndarray:
        return pd.Index(self.groups).isin(np.concatenate(groups))
