"""Sparse-MVTC-E as a scikit-learn classifier."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from mvtc.arrays import Array, Floats
from mvtc.errors import InputError
from mvtc.solvers.classifier import BinaryClassifier, accuracy_of, split_columns, warn_of_scoring_without
from mvtc.solvers.sparse import solve_mvtc
from mvtc.solvers.sparse.ensemble import choose_central_tasks, ensemble_shares, fit_ensemble, member_scores


class SparseMVTCEnsemble(BinaryClassifier):
    """Sparse-MVTC-E at fixed penalties, its members weighted on a bootstrap sample as in the paper.

    There is no intercept, so centre X. Each subject's task comes as the `tasks` argument or, which suits every scorer
    and search, in the column of X that `task_column` names. With one task, γ and η have no effect.

    Parameters
    ----------
    gamma, eta, theta : float, default=0.1, 10.0 and 0.1
        Sparsity, similarity between tasks and agreement between views.
    view_sizes : sequence of int, optional
        Each view's number of features; X holds the views side by side. One view by default.
    n_central : int, optional
        Z: how many tasks, the largest, take a turn as the central one. All by default.
    n_selected : int, default=3
        K: the classifiers kept for each task.
    task_column : int or str, optional
        The position or name of the tasks among the columns of X. It is not a feature.
    random_state : int or None, default=0
        Seeds the bootstrap sample.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    tasks_ : ndarray of shape (n_tasks,)
    coef_ : ndarray of shape (n_tasks, n_features)
        The ensemble's weights for each task.
    shares_ : ndarray of shape (n_tasks, n_central)
        The weight of each central task's classifier.
    fit_ : MVTCFit
        The members and their convergence report.

    References
    ----------
    Wang et al., "Sparse Multiview Task-Centralized Ensemble Learning for ASD Diagnosis Based on Age- and Sex-Related
    Functional Connectivity Patterns".

    Examples
    --------
    >>> import mvtc, numpy as np
    >>> from sklearn.model_selection import cross_val_score
    >>> X, tasks = np.random.default_rng(0).normal(size=(120, 6)), np.arange(120) % 3
    >>> y = X[:, 0] + X[:, 3] > 0
    >>> model = mvtc.SparseMVTCEnsemble(view_sizes=(3, 3), task_column=0)
    >>> bool(cross_val_score(model, np.column_stack([tasks, X]), y, scoring="roc_auc").mean() > 0.9)
    True
    """

    # With scikit-learn's metadata routing on, `tasks` arrives unasked.
    __metadata_request__fit: ClassVar = {"tasks": True}
    __metadata_request__decision_function: ClassVar = {"tasks": True}
    __metadata_request__predict: ClassVar = {"tasks": True}
    __metadata_request__score: ClassVar = {"tasks": True}

    def __init__(
        self,
        gamma: float = 0.1,
        eta: float = 10.0,
        theta: float = 0.1,
        *,
        view_sizes: Sequence[int] | None = None,
        n_central: int | None = None,
        n_selected: int = 3,
        task_column: int | str | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.gamma, self.eta, self.theta = gamma, eta, theta
        self.view_sizes, self.task_column = view_sizes, task_column
        self.n_central, self.n_selected, self.random_state = n_central, n_selected, random_state

    def fit(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None = None) -> Self:
        """Fit on X, (n_subjects, n_features), and two classes. `tasks`, (n_subjects,), holds numbers or names."""
        self._check_numbers("gamma", "eta", "theta", may_be_zero=True)
        self._check_counts("n_selected")
        if self.n_central is not None:
            self._check_counts("n_central")
        X, tasks = self._split(X, tasks)
        features, signs = self._training_data(X, y)
        names = np.zeros(len(features), dtype=int) if tasks is None else _checked_tasks(tasks, len(features))
        numbers, self.tasks_ = pd.factorize(names, sort=True)
        self.fit_ = solve_mvtc(
            features,
            signs,
            numbers,
            [features.shape[1]] if self.view_sizes is None else self.view_sizes,
            [(self.gamma, self.eta, self.theta)],
            central_tasks=choose_central_tasks(numbers, self.n_central),
        )
        rule, random = partial(ensemble_shares, n_selected=self.n_selected), self._generator()
        self.shares_, self.coef_ = fit_ensemble(features, signs, numbers, self.fit_.weights[0], rule, random)
        return self

    def decision_function(self, X: ArrayLike, tasks: ArrayLike | None = None) -> Floats:
        """Scores, (n_subjects,), positive for `classes_[1]`. A task not seen in training gets the tasks' mean."""
        check_is_fitted(self, "coef_")
        X, tasks = self._split(X, tasks)
        features = self._new_data(X)
        matches = np.zeros((len(features), len(self.tasks_)), dtype=bool)
        if tasks is not None:
            matches = _checked_tasks(tasks, len(features))[:, None] == self.tasks_
            if not matches.any():
                message = f"None of these tasks is among the trained {self.tasks_.tolist()}, so all get their mean."
                warnings.warn(message, UserWarning, stacklevel=2)
        elif len(self.tasks_) > 1:
            warn_of_scoring_without("tasks", "task_column")
        membership = np.where(matches.any(axis=1, keepdims=True), matches, 1 / len(self.tasks_))
        return np.asarray(member_scores(features, membership, self.coef_[None])[0])

    def predict(self, X: ArrayLike, tasks: ArrayLike | None = None) -> Array:
        """Each subject's class."""
        return self._classes(self.decision_function(X, tasks))

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, tasks: ArrayLike | None = None
    ) -> float:
        """The accuracy."""
        return accuracy_of(y, self.predict(X, tasks), sample_weight)

    def _split(self, X: ArrayLike, tasks: ArrayLike | None) -> tuple[ArrayLike, ArrayLike | None]:
        if self.task_column is None:
            return X, tasks
        if tasks is not None:
            raise InputError("Expected `tasks` or `task_column`; got both.")
        features, column = split_columns(X, [self.task_column], "task_column")
        return features, column.to_numpy().ravel()


def _checked_tasks(tasks: ArrayLike, n_subjects: int) -> Array:
    names = np.asarray(tasks)
    if names.shape != (n_subjects,):
        raise InputError(f"Expected one task for each of {n_subjects} subjects; got shape {names.shape}.")
    if pd.isna(names).any():
        raise InputError(f"Expected a task for every subject; row {pd.isna(names).argmax()} has none.")
    return names
