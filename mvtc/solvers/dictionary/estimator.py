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
from mvtc.solvers.classifier import BinaryClassifier, as_input_errors
from mvtc.solvers.dictionary.learning import Hyperparameters, learn, subject_scores

_DEFAULT = Hyperparameters()


class BlockSparseSDL(BinaryClassifier):
    """Supervised block-sparse dictionary learning on one or several instances a subject.

    X is (n_subjects, n_instances, n_features), or (n_subjects, n_features). An instance of all NaN is missing.

    Parameters
    ----------
    n_blocks, n_atoms : int, default=3 and 20
        The number of blocks, and of atoms in each.
    lambda_g, lambda_d, lambda_m : float, default=0.12, 0.5 and 0.05
        The prices of using a block, of a hinge loss and of the classifiers' weights. They are relative to the size of
        the data, so its units do not matter.
    n_dimensions : int, default=1000
        The most that the truncated SVD of the training instances keeps.
    tolerance : float, default=0.001
        Learning stops when an iteration lowers the objective by less than this for each instance.
    max_iterations : int, default=100
    random_state : int or None, default=0
        Seeds the first dictionary.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    loadings_ : ndarray of shape (n_subjects, n_instances, n_blocks, n_atoms)
        In the units of X; NaN for a missing instance.
    components_ : ndarray of shape (n_blocks, n_atoms, n_features)
        The atoms. Loadings times atoms approximate X less its mean.
    coef_, intercept_ : ndarray of shape (n_blocks, n_atoms) and (n_blocks,)
        Each block's classifier on the loadings.
    energy_kept_ : float
        The share of the training instances' variance that the reduction keeps.
    objective_ : ndarray
        Equation (2), for the scaled data, after each step.

    References
    ----------
    "Supervised Block Sparse Dictionary Learning for Simultaneous Clustering and Classification in Computational
    Anatomy".

    Examples
    --------
    >>> import mvtc, numpy as np
    >>> y = np.resize([1, -1], 40)
    >>> X = np.random.default_rng(0).normal(size=(40, 3, 10)) + y[:, None, None]
    >>> model = mvtc.BlockSparseSDL(n_blocks=1, n_atoms=4).fit(X[:30], y[:30])
    >>> model.loadings_.shape, model.score(X[30:], y[30:])
    ((30, 3, 1, 4), 1.0)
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
        """Fit on X and one of two classes for each subject."""
        self._check_counts("n_blocks", "n_atoms", "n_dimensions", "max_iterations")
        self._check_numbers("lambda_g", "lambda_d", "tolerance", may_be_zero=True)
        self._check_numbers("lambda_m", may_be_zero=False)
        hyperparameters = Hyperparameters(*(getattr(self, name) for name in Hyperparameters._fields))
        rows, present = _unpack(X)
        if present is None:
            instances, signs = self._training_data(X, y)
            present = np.ones((len(instances), 1), dtype=bool)
        else:
            if np.shape(y) != (len(present),):
                raise InputError(f"Expected one label for each of {len(present)} subjects; got shape {np.shape(y)}.")
            counts = present.sum(axis=1)
            instances, repeated = self._training_data(rows, np.repeat(y, counts))
            signs = repeated[np.cumsum(counts) - 1]
        if len(instances) >= self.n_features_in_:
            self.reduction_ = reduce_features(instances, self.n_dimensions)
        else:
            centred = instances - instances.mean(axis=0)
            mixes = reduce_products(centred @ centred.T, self.n_dimensions)
            self.reduction_ = replace(mixes, mean=instances.mean(axis=0), projection=centred.T @ mixes.projection)

        random = self._generator()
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
        check_is_fitted(self, "components_")
        rows, present = _unpack(X)
        instances = self._new_data(rows)
        if present is None:
            present = np.ones((len(instances), 1), dtype=bool)
        reduced, learned = self.reduction_.transform(instances), self._learned
        return subject_scores(reduced, present, learned.dictionary, learned.scale, self.lambda_g, self.lambda_d)

    def predict(self, X: ArrayLike) -> Array:
        """Each subject's class."""
        return self._classes(self.decision_function(X))


@as_input_errors()
def _unpack(X: ArrayLike) -> tuple[ArrayLike, Array | None]:
    """The instances that are there, as rows, and their mask (n_subjects, n_instances). Other X is left as it is."""
    if np.asarray(X).ndim != 3:
        return X, None
    data = np.asarray(X, dtype=np.float64)
    present = np.asarray(~np.isnan(data).all(axis=2))
    instances = data[present]
    if not (np.isfinite(instances).all() and present.any(axis=1).all()):
        raise InputError("Expected each instance to be finite or all NaN, and each subject to have one that is finite.")
    return instances, present
