"""BS-SDL as a scikit-learn classifier."""

import warnings
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from mvtc.arrays import Array, Floats
from mvtc.errors import InputError
from mvtc.features.projection import reduce_features, reduce_products
from mvtc.solvers.classifier import BinaryClassifier
from mvtc.solvers.dictionary.learning import Hyperparameters, learn, subject_scores

_DEFAULT = Hyperparameters()


class BlockSparseSDL(BinaryClassifier):
    """Supervised block-sparse dictionary learning on one or several instances a subject.

    X is (n_subjects, n_instances, n_features), or (n_subjects, n_features). An instance of all NaN is missing.

    Parameters
    ----------
    n_blocks, n_atoms : the number of blocks, and of atoms in each.
    lambda_g, lambda_d, lambda_m : the prices of using a block, of a hinge loss and of the classifiers' weights.
        They are relative to the size of the data, so its units do not matter.
    n_dimensions : the most that the truncated SVD of the training instances keeps.
    tolerance : learning stops when an iteration lowers the objective by less than this for each instance.

    Attributes
    ----------
    loadings_ : (n_subjects, n_instances, n_blocks, n_atoms), in the units of X; NaN for a missing instance.
    components_ : (n_blocks, n_atoms, n_features), the atoms. Loadings times atoms approximate X less its mean.
    coef_, intercept_ : each block's classifier on the loadings, (n_blocks, n_atoms) and (n_blocks,).
    energy_kept_ : the share of the training instances' variance that the reduction keeps.
    objective_ : equation (2), for the scaled data, after each step.
    """

    def __init__(
        self,
        n_blocks: int = _DEFAULT.n_blocks,
        n_atoms: int = _DEFAULT.n_atoms,
        *,
        lambda_g: float = _DEFAULT.lambda_g,
        lambda_d: float = _DEFAULT.lambda_d,
        lambda_m: float = _DEFAULT.lambda_m,
        n_dimensions: int = 1000,
        tolerance: float = _DEFAULT.tolerance,
        max_iterations: int = _DEFAULT.max_iterations,
        random_state: int | None = 0,
    ) -> None:
        self.n_blocks, self.n_atoms, self.n_dimensions = n_blocks, n_atoms, n_dimensions
        self.lambda_g, self.lambda_d, self.lambda_m = lambda_g, lambda_d, lambda_m
        self.tolerance, self.max_iterations, self.random_state = tolerance, max_iterations, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        hyperparameters = Hyperparameters(*(getattr(self, name) for name in Hyperparameters._fields))
        counts = (self.n_blocks, self.n_atoms, self.n_dimensions, self.max_iterations)
        if min(counts) < 1 or not (self.lambda_g >= 0 and self.lambda_d >= 0 and self.lambda_m > 0):
            raise InputError(f"Expected counts ≥ 1, lambda_g and lambda_d ≥ 0, and lambda_m > 0; got {self}.")
        instances, present = _unpack(X)
        if np.shape(y) != (len(present),):
            raise InputError(f"Expected one label for each of {len(present)} subjects; got shape {np.shape(y)}.")
        signs = self._signs(np.asarray(y))
        self.n_features_in_ = instances.shape[1]
        if len(instances) >= self.n_features_in_:
            self.reduction_ = reduce_features(instances, self.n_dimensions)
        else:
            centred = instances - instances.mean(axis=0)
            mixes = reduce_products(centred @ centred.T, self.n_dimensions)
            self.reduction_ = replace(mixes, mean=instances.mean(axis=0), projection=centred.T @ mixes.projection)

        random = np.random.default_rng(self.random_state)
        self._learned = learned = learn(self.reduction_.transform(instances), present, signs, hyperparameters, random)
        if not learned.converged:
            warnings.warn(f"BS-SDL was still improving after {self.max_iterations} iterations.", ConvergenceWarning, 2)
        self.loadings_ = np.full((*present.shape, self.n_blocks, self.n_atoms), np.nan)
        self.loadings_[present] = learned.scale * learned.loadings
        self.components_ = learned.dictionary.atoms @ self.reduction_.projection.T
        self.coef_, self.intercept_ = learned.dictionary.weights / learned.scale, learned.dictionary.intercepts
        self.energy_kept_, self.objective_ = self.reduction_.energy, learned.objectives
        self.n_iter_ = len(learned.objectives) // 2
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each subject's energy as `classes_[0]` less its energy as `classes_[1]`, (n_subjects,)."""
        check_is_fitted(self)
        instances, present = _unpack(X)
        if instances.shape[1] != self.n_features_in_:
            raise InputError(f"Expected {self.n_features_in_} features; got {instances.shape[1]}.")
        reduced, learned = self.reduction_.transform(instances), self._learned
        return subject_scores(reduced, present, learned.dictionary, learned.scale, self.lambda_g, self.lambda_d)


def _unpack(X: ArrayLike) -> tuple[Floats, Array]:
    """The instances that are there, as rows, and their mask (n_subjects, n_instances)."""
    data = np.asarray(X, dtype=np.float64)
    if data.ndim not in (2, 3) or not data.size:
        raise InputError(f"Expected X of shape (n_subjects, n_instances, n_features); got {data.shape}.")
    data = data.reshape(len(data), -1, data.shape[-1])
    present = np.asarray(~np.isnan(data).all(axis=2))
    instances = data[present]
    if not (np.isfinite(instances).all() and present.any(axis=1).all()):
        raise InputError("Expected each instance to be finite or all NaN, and each subject to have one that is finite.")
    return instances, present
