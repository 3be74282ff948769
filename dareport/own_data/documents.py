"""The best document classifier that we can build from labelled documents and raw ones."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_selection import chi2
from sklearn.preprocessing import normalize

from dareport.own_data.examples import Examples
from dareport.own_data.shares import balancing, calibration, class_shares, guesses, offsets_for
from lib._numerics.huber import fit_huber, scores
from lib.encoders import Encoder
from lib.features import DocumentFeatures
from lib.tagger import HuberTagger

# Chosen between book and kitchen reviews, and on tasks other than sentiment.
PIVOTS = (100, 200, 500)  # each number of pivots gives a block of the projection
DIMENSIONS = 20  # of each block
PIVOT_COUNT = 5  # documents of each side that a pivot must occur in
DENSE_VARIANCE = 0.25  # of the projection, and of an encoder's vectors; the words have about 1
FADE = 0.2  # of the projection after the first round, lest it only confirm its own guesses
PLAIN_PENALTY = 2.0
PENALTY = 1.0  # of the self-trained classifier
TOLERANCE = 0.03  # of its solver
FOLDS = 3
SHARES = (0.5, 0.75, 1.0)  # of the raw documents that each round labels
STEPS = (1.0, 0.75, 0.25)  # towards each round's class shares; later rounds exaggerate them
INERTIA = 10.0  # times the squared error: the pull towards the source's class shares
MOST_RAW = 8000  # documents of each raw text
MOST_TRUST = 0.5  # the self-trained classifier's share of the vote,
FADING_ERRORS = (0.2, 0.33)  # which falls to 0 between these expected errors
FEWEST = 40  # labelled documents that can tell whether a model is any good


class DocumentClassifier:
    """A plain linear classifier, outvoted by a self-trained one as far as that can be trusted.

    The second reads words weighted by how well they tell classes apart, and an SCL projection.
    It estimates each raw text's class shares, and predicts for the text least like the source.
    """

    def __init__(self, random_state: int = 0, encoder: str | None = None) -> None:
        self.random_state, self.encoder = random_state, encoder

    def fit(self, labelled: Examples, unlabelled: Sequence[Examples]) -> Self:
        """Train on documents that all have a label, and then on guesses at the others."""
        known = labelled.groups
        raw = [text.select(np.flatnonzero(~np.isin(text.groups, known))) for text in unlabelled]
        raw = [text.sample(MOST_RAW, self.random_state) for text in raw if len(text)]
        self.features_, rows = DocumentFeatures(), Examples.join([labelled, *raw]).rows
        X, m = self.features_.fit_transform(rows), len(labelled)
        encoded = self._encoded(rows)
        self.spread_ = np.sqrt(encoded.var(axis=0).sum()) or 1.0
        plain = self._plain(X[:m], encoded[:m])
        self.plain_ = HuberTagger(PLAIN_PENALTY).fit(plain, labelled.labels)
        self.classes_, y = np.unique(labelled.labels, return_inverse=True)
        self.trust_, self.slope_, self.notes_ = 0.0, 1.0, list[str]()
        if m >= FEWEST and len(self.classes_) > 1:
            parts = np.split(np.arange(len(rows)), np.cumsum([m, *map(len, raw)]))[:-1]
            self.projection_ = pivot_projection(X, y, parts)
            Z = np.hstack([X @ self.projection_, encoded])
            self.centre_, self.scale_ = Z.mean(axis=0), np.ones(Z.shape[1], np.float32)
            for block in np.split(np.arange(Z.shape[1]), [self.projection_.shape[1]]):
                self.scale_[block] = np.sqrt(DENSE_VARIANCE / (Z[:, block].var(0).sum() or 1))
            self._self_train(X, Z - self.centre_, y, parts)
        if not self.trust_:
            self.notes_ = ["The labels teach too little: the adapted model is a plain linear one."]
        return self

    def predict_proba(self, rows: Any) -> np.ndarray:
        """Each document's distribution over `classes_`."""
        rows = rows.rows if isinstance(rows, Examples) else rows
        X, encoded = self.features_.transform(rows), self._encoded(rows)
        votes = (1 - self.trust_) * self.slope_ * self.plain_.class_scores(self._plain(X, encoded))
        if self.trust_ and X.shape[0]:
            Z = np.hstack([X @ self.projection_, encoded]) - self.centre_
            adapted = self._scores(X, Z, *self.model_)
            votes += self.trust_ * (self.slope_ * adapted + self.offsets_)
        return softmax(votes.astype(float), axis=1)

    def predict(self, rows: Any) -> np.ndarray:
        """Each document's likeliest class."""
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def _encoded(self, rows: Any) -> np.ndarray:
        if self.encoder is None:
            return np.zeros((len(rows), 0), np.float32)
        return Encoder(self.encoder).transform(rows)

    def _plain(self, X: Any, encoded: np.ndarray) -> sparse.csr_array:
        return sparse.hstack([X, sparse.csr_array(encoded / self.spread_)], "csr", np.float32)

    def _self_train(self, X: Any, Z: np.ndarray, y: np.ndarray, parts: list[np.ndarray]) -> None:
        """A guess comes from a model that has not seen the document, or it could not change."""
        m, source_shares = len(y), np.bincount(y) / len(y)
        labels, weights = np.resize(y, len(Z)), np.zeros(len(Z))
        weights[:m] = balancing(source_shares)[y]
        folds = np.random.default_rng(self.random_state).permutation(len(Z)) % FOLDS
        gaps = [np.square(X[p].mean(0) - X[:m].mean(0)).sum() - 1 / len(p) for p in parts[1:]]
        shares = np.tile(source_shares, (len(gaps), 1))
        for share, step in zip(SHARES, STEPS):
            held_out = self._held_out_scores(X, Z, labels, weights, folds)
            slope, bias = calibration(held_out[:m], y)
            evidence = slope * held_out + bias
            if share == SHARES[0]:  # later, the source's labels reach its scores through guesses
                beliefs = softmax(evidence + np.log(source_shares), axis=1)
                error = np.mean(beliefs[:m].argmax(axis=1) != y)
                worst = max(error, *(1 - beliefs[part].max(axis=1).mean() for part in parts))
                self.trust_ = float(np.interp(worst, FADING_ERRORS, [MOST_TRUST, 0]))
                self.slope_ = slope
                self.scale_[: self.projection_.shape[1]] *= FADE
            else:  # the bias of an uneven source does not hold for the guesses
                step *= (len(source_shares) * source_shares.min()) ** 2
            if not self.trust_:
                return
            self.offsets_ = bias + np.log(source_shares)
            for i in np.argsort(gaps):  # the target comes last, so its offsets are kept
                part, raw = parts[1 + i], self.slope_ * held_out[parts[1 + i]]
                found = class_shares(evidence[part], source_shares, INERTIA * error**2)
                shares[i] += step * (found - shares[i])
                self.offsets_ = offsets_for(raw, shares[i])
                labels[part], weights[part] = guesses(softmax(raw + self.offsets_, axis=1), share)
        self.model_ = self._train(X, Z, labels, weights)

    def _held_out_scores(
        self, X: Any, Z: np.ndarray, y: np.ndarray, weights: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Each document's scores, from a model that was trained on the other folds."""
        held_out = np.zeros((len(Z), len(self.classes_)))
        for fold in range(FOLDS):
            out = folds == fold
            model = self._train(X, Z, y, weights * ~out)
            held_out[out] = self._scores(X[out], Z[out], *model)
        return held_out

    def _train(self, X: Any, Z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[Any, Any]:
        """The terms' scales, from naive Bayes, and the hyperplanes."""
        used, K = np.flatnonzero(weights), len(self.classes_)
        X, members = X[used], np.eye(K, dtype=np.float32)[y[used]]
        counts = X.sign().T @ members
        rates = counts / counts.sum(axis=0).clip(1) + K / counts.sum().clip(1)
        scales = np.sqrt(np.log(rates.max(axis=1) / rates.min(axis=1)) * self.features_.idf_)
        signs = 2 * members[:, : 1 if K == 2 else K] - 1  # two classes mirror each other
        rows = _joined(X, Z[used] * self.scale_, scales)
        planes = fit_huber(rows, signs, PENALTY, weights=weights[used], tol=TOLERANCE)
        return scales, np.hstack([planes, -planes]) if K == 2 else planes

    def _scores(self, X: Any, Z: np.ndarray, scales: np.ndarray, planes: np.ndarray) -> np.ndarray:
        return scores(_joined(X, Z * self.scale_, scales), planes)


def _joined(X: Any, Z: np.ndarray, scales: np.ndarray) -> sparse.csr_array:
    words = sparse.csr_array((X.data * scales[X.indices], X.indices, X.indptr), X.shape)
    return sparse.hstack([normalize(words, copy=False), sparse.csr_array(Z)], "csr", np.float32)


def pivot_projection(X: Any, y: np.ndarray, parts: list[np.ndarray]) -> np.ndarray:
    """SCL from the terms' covariances, within each text, with pivots that predict the label."""
    present = [X[part].sign() for part in parts]
    counts = [part.sum(axis=0) for part in present]
    shared = np.minimum(counts[0], sum(counts[1:] or counts)) >= PIVOT_COUNT
    merit = np.nan_to_num(chi2(present[0], y)[0]) * shared
    pivots = np.argsort(-merit, kind="stable")[: min(max(PIVOTS), np.count_nonzero(merit))]
    profiles = np.zeros((X.shape[1], len(pivots)), np.float32)
    for part, found, count in zip(parts, present, counts):
        profiles += (X[part].T @ found[:, pivots]).toarray()
        profiles -= np.outer(X[part].mean(axis=0), count[pivots])
    rates = np.sum(counts, axis=0)[pivots] / X.shape[0]
    profiles /= np.sqrt(rates * (1 - rates) + 1 / X.shape[0])
    blocks = []
    for n in PIVOTS:
        profiles[pivots[:n]] = 0  # a pivot would give itself away
        axes = np.linalg.eigh(profiles[:, :n].T @ profiles[:, :n])[1][:, -DIMENSIONS:]
        block = profiles[:, :n] @ axes
        blocks.append(block / np.linalg.norm(block, axis=0).clip(1e-3))
    return np.hstack(blocks)
