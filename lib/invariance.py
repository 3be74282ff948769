"""The algorithm that the paper proposes: a projection that minimises the bound's two known terms.

The A-distance itself cannot be differentiated, so a divergence between the domains' means and
covariances stands in for it. Like the A-distance, it ignores any invertible linear map.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from sklearn.base import clone

from lib._numerics.factored import Matrix, centred_product, column_sums, dense, some_rows
from lib._numerics.huber import huber_slope, scores
from lib._numerics.solvers import fixed_signs, lbfgs, whitening
from lib._numerics.validation import check_number, checked_rows, labelled_rows
from lib.errors import InputError
from lib.projections import Representation
from lib.scl import SCL
from lib.tagger import HuberTagger

WIDE_SCL = SCL(n_components=400, n_pivots=400)
RAW_ROWS = 40_000  # of each domain, for its moments
LABELLED_ROWS = 20_000  # more would take longer and find much the same directions
WIDEST = 4096  # dimensions of a basis: its moments are square matrices
SHRINKAGE = 4  # mean variances, added to each: full whitening would magnify the penalty instead
STEPS = (50, 120)  # of L-BFGS: on the source loss alone, then on the whole objective


@dataclass(frozen=True)
class Moments:
    """How two samples differ in their first two moments.

    Attributes
    ----------
    covariance : array of shape (d, d)
        Σ, the covariance of an equal mixture of the two.
    shift : array of shape (d,)
        μ_T − μ_S.
    spread : array of shape (d, d)
        Σ_T − Σ_S.
    """

    covariance: np.ndarray
    shift: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, source: np.ndarray, target: np.ndarray) -> Self:
        """The moments of two arrays with a row for each example."""
        means = [X.mean(axis=0, dtype=float) for X in (source, target)]
        centred = (X - mean.astype(X.dtype) for X, mean in zip((source, target), means))
        of_source, of_target = ((X.T @ X).astype(float) / len(X) for X in centred)
        shift = means[1] - means[0]
        mixture = (of_source + of_target) / 2 + np.outer(shift, shift) / 4
        return cls(mixture, shift, of_target - of_source)

    def along(self, W: np.ndarray) -> "Moments":
        """The moments of the samples multiplied by `W`."""
        return Moments(W.T @ self.covariance @ W, self.shift @ W, W.T @ self.spread @ W)

    def divergence(self, W: np.ndarray) -> tuple[float, np.ndarray]:
        """J(W) = ‖μ_T − μ_S‖² + ½ ‖Σ_T − Σ_S‖², once projected by `W` and whitened; and ∂J/∂W.

        Whitening makes J depend on the span of `W` alone, so shrinking a direction gains nothing.
        """
        covariance, spread = self.covariance @ W, self.spread @ W
        precision = np.linalg.pinv(W.T @ covariance, hermitian=True)
        shift, gap = precision @ (self.shift @ W), precision @ (W.T @ spread)
        value = self.shift @ W @ shift + np.sum(gap * gap.T) / 2
        of_means = np.outer(self.shift - covariance @ shift, shift)
        return float(value), 2 * (of_means + (spread - covariance @ gap) @ (gap @ precision))


@dataclass(frozen=True)
class SourceLoss:
    """`HuberTagger`'s objective, per token, for a tagger V on the projected rows XW.

    Attributes
    ----------
    X : matrix of shape (m, d)
    signs : array of shape (m, n_tags)
        +1 for a token's tag and −1 for the others.
    ridge : array of shape (d,)
        The weight of half the square of each row of WV, against the summed loss.
    """

    X: Matrix
    signs: np.ndarray
    ridge: np.ndarray

    def __call__(self, W: np.ndarray, V: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """L(W, V), ∂L/∂W and ∂L/∂V. The last row of `V` holds the intercepts."""
        m, tagger = len(self.signs), V.astype(self.signs.dtype)
        projected = self.X @ W.astype(self.signs.dtype)
        margins = scores(projected, tagger)
        margins *= self.signs
        slopes = huber_slope(margins)
        # The loss is ℓ′(u) (u − 1 − ℓ′(u)/4), which dot products sum without another big array.
        loss = float(np.vdot(slopes, margins) - np.vdot(slopes, slopes) / 4) - float(slopes.sum())
        slopes *= self.signs
        weights = W @ V[:-1]
        decay = self.ridge[:, None] * weights
        value = loss + np.sum(decay * weights) / 2
        for_W = self.X.T @ (slopes @ tagger[:-1].T) + decay @ V[:-1].T
        for_V = np.vstack([projected.T @ slopes + W.T @ decay, column_sums(slopes)])
        return float(value) / m, for_W / m, for_V / m

    def start(self, rank: int) -> tuple[np.ndarray, np.ndarray]:
        """A W and a V to descend from: ridge regression on centred rows, cut down by an SVD."""
        X = self.X @ np.eye(len(self.ridge), dtype=self.signs.dtype)  # as a plain array
        weights = np.linalg.solve(X.T @ X + np.diag(self.ridge), X.T @ self.signs)
        rank = min(rank, max(self.signs.shape[1] - 1, 1))
        W = fixed_signs(np.linalg.svd(weights, full_matrices=False)[0])[:, :rank]
        return W, np.vstack([W.T @ weights, self.signs.mean(axis=0)])


def descend(
    loss: SourceLoss, moments: Moments, rate: float, W: np.ndarray, V: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Lower L(W, V) + rate · J(W) by L-BFGS, from the given projection and tagger."""
    # A rare tag's loss is flatter, so its classifier takes longer strides.
    strides = ((loss.signs > 0).mean(axis=0) * V.shape[1]) ** -0.25

    def unpack(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return point[: W.size].reshape(W.shape), strides * point[W.size :].reshape(V.shape)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        projection, tagger = unpack(point)
        value, for_W, for_V = loss(projection, tagger)
        divergence, slope = moments.divergence(projection) if rate else (0, 0)
        return value + rate * divergence, np.append(for_W + rate * slope, strides * for_V)

    return unpack(lbfgs(objective, np.append(W, V / strides), steps))


class BoundMinimiser(Representation):
    """The few directions of a wide basis that best trade source loss against divergence.

    Over a projection W of the basis and a tagger V, it minimises

        L(W, V) / L₀ + weight · J(W) / J₀,

    where L is `SourceLoss`, J is `Moments.divergence`, and L₀ and J₀ are their values once L
    alone has been minimised. The descent starts there, so L ends no higher than
    (1 + weight) L₀ on any corpora. J₀ counts as at least 1, so that domains which are already
    alike are left nearly alone.

    Parameters
    ----------
    weight : float
        The largest share by which the source loss may grow in return for invariance.
    n_components : int
        The most dimensions to keep. K tags need no more than K − 1.
    basis : Representation, optional
        An unfitted projection that uses no labels. By default, SCL with 400 dimensions.

    Attributes
    ----------
    basis_ : Representation
    moments_ : Moments
        Of the raw text, in the basis.
    units_ : array
        The descent's coordinates, as columns: the basis's principal axes, the widest shrunk.
    directions_ : array of shape (n_basis, n_components)
        Orthonormal columns that span W, so that `HuberTagger`'s penalty is the one in L.
    """

    uses_labels = True
    matches_domains = True

    def __init__(
        self, weight: float = 0.1, n_components: int = 30, basis: Representation | None = None
    ) -> None:
        self.weight = weight
        self.n_components = n_components
        self.basis = basis

    def _learn(self, X: Matrix, is_target: np.ndarray) -> None:
        check_number("weight", self.weight, 0)
        check_number("n_components", self.n_components, 1, whole=True)
        if is_target.all() or not is_target.any():
            raise InputError("A divergence needs rows of both domains: pass sample_domain.")
        basis = clone(self.basis or WIDE_SCL).set_output(transform="default")
        self.basis_ = basis.fit(X, sample_domain=np.where(is_target, -1, 1))
        if basis.uses_labels or not hasattr(basis, "projection_"):
            raise InputError("The basis must be a single projection that uses no labels.")
        if (width := basis.projection_.shape[1]) > WIDEST:
            raise InputError(f"The basis has {width:,} dimensions, and the limit is {WIDEST:,}.")
        samples = (some_rows(np.flatnonzero(rows), RAW_ROWS) for rows in (~is_target, is_target))
        self.moments_ = Moments.of(*(dense(basis.transform(X[rows])) for rows in samples))
        covariance = self.moments_.covariance
        self.units_ = whitening(covariance, SHRINKAGE * covariance.diagonal().mean())[0]
        if not self.units_.size:
            raise InputError("All rows are alike, so there is no direction to choose.")

    def fit_labels(self, X: Matrix, y: np.ndarray) -> Self:
        """Choose the directions, from the source rows that have a tag."""
        loss = self.source_loss(X, y)
        moments = self.moments_.along(self.units_)
        W, V = descend(loss, moments, 0, *loss.start(self.n_components), STEPS[0])
        rate = self.weight * loss(W, V)[0] / max(moments.divergence(W)[0], 1)
        W, _ = descend(loss, moments, rate, W, V, STEPS[1])
        self.directions_ = linalg.polar(self.units_ @ W)[0]
        self.projection_ = self.basis_.projection_ @ self.directions_.astype(np.float32)
        return self

    def source_loss(self, X: Matrix, y: np.ndarray) -> SourceLoss:
        """L on these labelled rows, with W in the coordinates of `units_`."""
        X, y = labelled_rows(checked_rows(self, X, reset=False), y, np.ones(np.shape(X)[0]))
        rows = some_rows(np.arange(len(y)), LABELLED_ROWS)
        Z = centred_product(self.basis_.transform(X[rows]), self.units_.astype(np.float32))
        signs = np.where(y[rows, None] == np.unique(y[rows]), np.float32(1), np.float32(-1))
        penalty = HuberTagger().penalty * np.trace(self.moments_.covariance)
        return SourceLoss(Z, signs, penalty * np.square(self.units_).sum(axis=0))
