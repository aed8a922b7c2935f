"""Sparse-MVTC-E as a scikit-learn classifier."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from mvtc.arrays import Floats
from mvtc.errors import InputError
from mvtc.solvers.classifier import BinaryClassifier
from mvtc.solvers.sparse import solve_mvtc
from mvtc.solvers.sparse.ensemble import (
    choose_central_tasks,
    ensemble_shares,
    fit_ensemble,
    member_scores,
)


class SparseMVTCEnsemble(BinaryClassifier):
    """Sparse-MVTC-E at fixed penalties, its members weighted on a bootstrap sample as in the paper.

    X is (n_subjects, n_features), centred, with the views side by side. Each subject's task comes either as
    the `tasks` argument or, which suits pipelines and searches, in the column of X named by `task_column`.

    Parameters
    ----------
    gamma, eta, theta : sparsity, similarity between tasks and agreement between views.
    view_sizes : the number of features of each view; one view by default.
    n_central : Z, how many tasks, the largest, take a turn as the central one; all by default.
    n_selected : K, the classifiers kept for each task.

    Attributes
    ----------
    coef_ : (n_tasks, n_features), the ensemble's weights for each task of `tasks_`.
    shares_ : (n_tasks, n_central), the weight of each central task's classifier.
    fit_ : the members and their convergence report.
    """

    def __init__(
        self,
        gamma: float = 0.1,
        eta: float = 10.0,
        theta: float = 0.1,
        *,
        view_sizes: Sequence[int] | None = None,
        n_central: int | None = None,
        n_selected: int = 3,
        task_column: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.gamma, self.eta, self.theta = gamma, eta, theta
        self.view_sizes, self.task_column = view_sizes, task_column
        self.n_central, self.n_selected, self.random_state = n_central, n_selected, random_state

    def fit(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None = None) -> Self:
        data, labels = validate_data(self, X, y, dtype=np.float64)
        signs = self._signs(labels)
        if self.n_selected < 1 or (self.n_central is not None and self.n_central < 1):
            raise InputError(f"Expected n_central and n_selected ≥ 1; got {self.n_central} and {self.n_selected}.")
        features, names = self._split(data, tasks)
        self.tasks_, numbers = np.unique(names, return_inverse=True)
        self.fit_ = solve_mvtc(
            features,
            signs,
            numbers,
            [features.shape[1]] if self.view_sizes is None else self.view_sizes,
            [(self.gamma, self.eta, self.theta)],
            central_tasks=choose_central_tasks(numbers, self.n_central),
        )
        rule, random = partial(ensemble_shares, n_selected=self.n_selected), np.random.default_rng(self.random_state)
        self.shares_, self.coef_ = fit_ensemble(features, signs, numbers, self.fit_.weights[0], rule, random)
        return self

    def decision_function(self, X: ArrayLike, tasks: ArrayLike | None = None) -> Floats:
        """Scores, (n_subjects,), positive for `classes_[1]`. A task not seen in training gets the tasks' mean."""
        check_is_fitted(self)
        features, names = self._split(validate_data(self, X, reset=False, dtype=np.float64), tasks)
        if tasks is None and self.task_column is None and len(self.tasks_) > 1:
            raise InputError(f"The model was fitted on {len(self.tasks_)} tasks; pass each subject's task as `tasks`.")
        matches = names[:, None] == self.tasks_
        membership = np.where(matches.any(axis=1, keepdims=True), matches, 1 / len(self.tasks_))
        return np.asarray(member_scores(features, membership, self.coef_[None])[0])

    def _split(self, data: Floats, tasks: ArrayLike | None) -> tuple[Floats, Any]:
        if self.task_column is not None:
            return np.delete(data, self.task_column, axis=1), data[:, self.task_column]
        names = np.zeros(len(data), dtype=int) if tasks is None else np.asarray(tasks)
        if names.shape != (len(data),):
            raise InputError(f"Expected one task for each of {len(data)} subjects; got shape {names.shape}.")
        return data, names
