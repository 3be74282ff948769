"""A user's source and target, checked and split into a `Task`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lib._numerics.validation import check_number
from lib.corpus import UNSCORED, Data
from lib.errors import InputError
from lib.experiments.kind import NOTABLE, Kind
from lib.experiments.task import Task

MIN_LABELLED = 10
MAX_LABELS = 2000  # past this, the "labels" are some other column
MIN_SHARED_LABELS = 0.5  # share of the target's rows whose label the source also uses
MANY_NUMBERS = 20  # different labels that, if all are numbers, are likely a measurement


def label_counts(data: Data) -> pd.Series:
    """How often each label is given, the commonest first."""
    labels = pd.Series([] if data.labels is None else data.labels, dtype=str)
    return labels.value_counts().drop(UNSCORED, errors="ignore")


def own_task(
    kind: Kind,
    source: Data,
    target: Data,
    source_text: Sequence[Data],
    target_text: Sequence[Data],
    labelled: int | None,
    seed: int,
) -> tuple[Task, list[str]]:
    """Hold out a tenth of the source. Returns the task, and what a reader must know about it."""
    if labelled is not None:
        check_number("labelled", labelled, MIN_LABELLED, whole=True)
    source_text = [kind.conform(part, source, "further source data") for part in source_text]
    target_text = [kind.conform(part, source, "further target data") for part in target_text]
    source, target, notes = kind.prepare(source, target, seed)
    _check(kind, source, target.distinct())
    notes += _repeated(source, target.distinct()) + _measured(source)
    target, foreign = _scorable(kind, source, target)
    held_out, pool, about_split = kind.hold_out(source, seed)
    notes += about_split
    n_scored = label_counts(held_out).sum()
    if not n_scored or len(label_counts(pool)) < 2:
        raise InputError(f"Too few of the source's {source.unit} have labels to hold a tenth out.")
    if n_scored < kind.enough_labels:
        notes.append(f"Only {n_scored} source labels are held out, so errors are rough.")
    task = Task(
        pool=pool,
        source_text=pool.join([pool, *source_text]).distinct().without_tags(),
        target_text=pool.join([target, *target_text]).distinct().without_tags(),
        source_dev=None,
        source_test=held_out,
        target_test=target,
        n_labelled=min(labelled or len(pool), len(pool)),
        n_draws=1,
        seed=seed,
        distance_sentences=kind.distance_items,
        fitting_sentences=kind.fitting_items,
    )
    if len(label_counts(task.labelled())) < 2:
        raise InputError(
            f"The {labelled} {source.unit} drawn hold under two labels: train on more."
        )
    return task, notes + foreign


def _measured(source: Data) -> list[str]:
    labels = label_counts(source).index
    if len(labels) <= MANY_NUMBERS or pd.to_numeric(labels, errors="coerce").isna().any():
        return []
    return [f"The labels are {len(labels)} numbers. Each is a class, so a near miss is an error."]


def _check(kind: Kind, source: Data, target: Data) -> None:
    counts, word = label_counts(source), f"{kind.label_name}s"
    if counts.empty:
        raise InputError(f"The source has no {word}. It needs them; only the target may lack them.")
    kind.check_size(source, counts.sum(), "source")
    kind.check_size(target, len(target.groups), "target")
    if not 2 <= len(counts) <= min(MAX_LABELS, counts.sum() / 2):
        raise InputError(
            f"The source has {len(counts):,} different {word}, such as {counts.index[0]!r}. A "
            f"classifier needs from 2 to {MAX_LABELS:,}, seen twice each on average. "
            "Is the right column being read?"
        )


def _repeated(source: Data, target: Data) -> list[str]:
    share = np.isin(target.groups, source.groups).mean()
    if share < NOTABLE:
        return []
    return [
        f"The target repeats the source: {share:.0%} of it is found there. The models have been "
        "trained on that part, so the target looks closer and easier than new data would."
    ]


def _scorable(kind: Kind, source: Data, target: Data) -> tuple[Data, list[str]]:
    """The target, with its labels only if they can be compared with the source's; and why not."""
    ours, theirs = label_counts(source), label_counts(target)
    if theirs.empty:
        return target.without_tags(), []
    known = theirs.index.isin(ours.index)
    shared = theirs[known].sum() / theirs.sum()
    if shared >= 1 - NOTABLE:
        return target, []
    note = (
        f"{1 - shared:.0%} of the target's labels are ones that the source never uses, such as "
        f"{list(theirs.index[~known][:3])}. The source's commonest are {list(ours.index[:3])}."
    )
    if shared >= MIN_SHARED_LABELS:
        return target, [f"{note} They all count as errors."]
    note = f"The {kind.label_name} sets barely overlap: {note} So no target error is given."
    return target.without_tags(), [note + kind.label_hint]
