"""A softmax classifier for tokens, and the chain that ties neighbouring tags together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from lib._numerics.factored import Matrix, used_columns
from lib.corpus import UNSCORED, Corpus

BATCH = 256
LEARNING_RATE = 0.3
MIN_STEPS = 300
MAX_STEPS = 5000
PASSES = 4  # over the tagged tokens, on top of the least number of steps
PAIR_PRIOR = 5  # imagined pairs after each tag, in which the second is independent of it


@dataclass(frozen=True, eq=False)
class Tokens:
    """A corpus as look-ups into tables of word types.

    Token i is described by `vectors[window[i]]`, for its left neighbour, itself and its right
    neighbour, and by the sparse `features[rows[i]]`.
    """

    vectors: np.ndarray
    window: np.ndarray
    features: sparse.csr_array
    rows: np.ndarray

    @classmethod
    def of(cls, X: Matrix) -> "Tokens":
        """The rows of a dense or a sparse matrix, with no look-up to share."""
        n, rows = X.shape[0], np.arange(X.shape[0])
        if isinstance(X, np.ndarray):
            return cls(X, rows[:, None], sparse.csr_array(np.ones((n, 1), np.float32)), rows)
        return cls(np.zeros((n, 0), np.float32), rows[:, None], X.tocsr(), rows)


class Softmax:
    """Multinomial logistic regression on the tokens whose label is not −1.

    AdaGrad's steps grow with `n_tagged`, the number of labels that are not guesses (by default,
    all). Stopping early stands in for a penalty.
    """

    def __init__(
        self,
        tokens: Tokens,
        labels: np.ndarray,
        n_classes: int,
        rng: np.random.Generator,
        n_tagged: int | None = None,
    ) -> None:
        steps = min(MIN_STEPS + PASSES * (n_tagged or len(labels)) // BATCH, MAX_STEPS)
        known = np.flatnonzero(labels >= 0)
        passes = [rng.permutation(known) for _ in range(steps * BATCH // len(known) + 1)]
        batches = np.concatenate(passes)[: steps * BATCH].reshape(steps, BATCH)
        with threadpool_limits(1):  # on such small products, BLAS threads only wait for each other
            self._fit(tokens, labels, n_classes, batches)

    def _fit(self, tokens: Tokens, labels: np.ndarray, n_classes: int, batches: np.ndarray) -> None:
        features, self.columns = used_columns(tokens.features)
        width = tokens.window.shape[1]
        n_dense = width * tokens.vectors.shape[1]
        weights = np.zeros((n_dense + len(self.columns), n_classes), np.float32)
        squares = np.ones_like(weights)
        for batch in batches:
            x = tokens.vectors[tokens.window[batch]].reshape(BATCH, n_dense)
            z, used = used_columns(features[tokens.rows[batch]])
            active = np.append(np.arange(n_dense), n_dense + used)
            w = weights.take(active, axis=0)
            residual = softmax(x @ w[:n_dense] + z @ w[n_dense:], axis=1)
            residual[np.arange(BATCH), labels[batch]] -= 1
            gradient = np.vstack([x.T @ residual, z.T @ residual])
            total = squares.take(active, axis=0)
            total += np.square(gradient)
            squares[active] = total
            gradient /= np.sqrt(total, out=total)
            w -= LEARNING_RATE * gradient
            weights[active] = w
        self.dense, self.sparse = np.split(weights[:n_dense], width), weights[n_dense:]

    def scores(self, tokens: Tokens) -> np.ndarray:
        """Each token's log-probabilities, up to a constant."""
        scores = (tokens.features[:, self.columns] @ self.sparse)[tokens.rows]
        for types, weights in zip(tokens.window.T, self.dense):
            scores += (tokens.vectors @ weights)[types]
        return scores


def safe_log(probabilities: np.ndarray) -> np.ndarray:
    """Logarithms that stay finite where a probability has rounded to 0."""
    return np.log(probabilities + 1e-12)


def encoded_tags(corpus: Corpus, classes: np.ndarray) -> np.ndarray:
    """Each token's position in the sorted `classes`, or −1 where its tag is not given."""
    return np.where(corpus.flat_tags == UNSCORED, -1, np.searchsorted(classes, corpus.flat_tags))


def agree(beliefs: np.ndarray, groups: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Multiply each row by the mean of its group's rows, weighted by `votes`, and renormalise."""
    members = sparse.csr_array((votes.astype(np.float32), (groups, np.arange(len(groups)))))
    product = beliefs * (members @ beliefs)[groups]
    return product / product.sum(axis=1, keepdims=True)


def tag_affinities(labels: np.ndarray, lengths: np.ndarray, n_classes: int) -> np.ndarray:
    """P(b follows a) / P(b) for each pair of labels, smoothed toward 1. Label −1 is skipped."""
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    before, after = labels[:-1], labels[1:]
    pairs = (before >= 0) & (after >= 0) & (sentence[:-1] == sentence[1:])
    counts = np.zeros((n_classes, n_classes))
    np.add.at(counts, (before[pairs], after[pairs]), 1)
    prior = (counts.sum(axis=0) + 0.5) / (counts.sum() + 0.5 * n_classes)
    totals = counts.sum(axis=1, keepdims=True)
    return ((counts / prior + PAIR_PRIOR) / (totals + PAIR_PRIOR)).astype(np.float32)


def forward_backward(local: np.ndarray, lengths: np.ndarray, affinities: np.ndarray) -> np.ndarray:
    """Each token's marginal under P(y) ∝ Πᵢ local[i, yᵢ] · Πᵢ affinities[yᵢ₋₁, yᵢ].

    All sentences advance together, one position at a time.
    """

    def scaled(rows: np.ndarray) -> np.ndarray:
        rows /= rows.sum(axis=1, keepdims=True)
        return rows

    order = np.argsort(-lengths)
    ends, lengths = np.cumsum(lengths)[order], lengths[order]
    starts = ends - lengths
    n_longer = np.searchsorted(-lengths, -np.arange(1, lengths.max(initial=0)))
    forward, backward = local.copy(), np.ones_like(local)
    for step, n in enumerate(n_longer, 1):
        i, j = starts[:n] + step, ends[:n] - step
        forward[i] = scaled(forward[i - 1] @ affinities * local[i])
        backward[j - 1] = scaled(backward[j] * local[j] @ affinities.T)
    forward *= backward
    return scaled(forward)
