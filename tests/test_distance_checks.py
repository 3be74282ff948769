import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from dareport.checks import distance as checks
from dareport.exact import best_interval, best_threshold
from dareport.exercises import Mistake


def estimator(held_out=True, weights="balanced", pooled=False, factor=2):
    def estimate(source, target):
        Z, y = np.vstack([source, target]), np.repeat([0, 1], [len(source), len(target)])
        model = LogisticRegression(class_weight=weights).fit(Z[::2], y[::2])
        Z, y = Z[int(held_out) :: 2], y[int(held_out) :: 2]
        wrong = model.predict(Z) != y
        err = wrong.mean() if pooled else (wrong[y == 0].mean() + wrong[y == 1].mean()) / 2
        return factor * (1 - 2 * err)

    return estimate


def test_right_answers_pass(capsys):
    checks.held_out_distance(estimator())
    checks.interval_distance(lambda S, T: best_interval(S, T).distance)
    assert capsys.readouterr().out == "correct\ncorrect\n"


@pytest.mark.parametrize(
    ("check", "answer", "message"),
    [
        (checks.held_out_distance, estimator(held_out=False), "unseen rows"),
        (checks.held_out_distance, estimator(weights=None, pooled=True), "half of the error"),
        (checks.held_out_distance, estimator(weights=None), "swamps"),
        (checks.held_out_distance, estimator(factor=1), "half of the distance"),
        (checks.interval_distance, lambda S, T: best_threshold(S, T).distance, "half-lines"),
        (checks.interval_distance, lambda S, T: best_interval(S, T).distance / 2, "factor 2"),
        (checks.interval_distance, lambda S, T: None, "one number"),
    ],
)
def test_typical_mistakes_are_named(check, answer, message):
    with pytest.raises(Mistake, match=message):
        check.__wrapped__(answer)
