"""Kernel-MVMT as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from mvtc.arrays import Floats
from mvtc.errors import InputError
from mvtc.solvers.classifier import BinaryClassifier
from mvtc.solvers.kernel_mvmt.model import Comparison, Kernel, KernelModel, ViewScaling


class KernelMVMT(BinaryClassifier):
    """Multi-view, multi-task kernel least squares, with site, sex and age in place of groups.

    X is (n_subjects, n_features), the views side by side. `subjects` is a table with the columns site, sex and age,
    such as `cohort.subjects`; without it, everyone is one task.

    Parameters
    ----------
    view_sizes, view_weights : each view's number of features and its share of the kernel; equal by default.
    kernel, width : "linear", or "gaussian" with this width in mean squared distances.
    site_weight, age_sex_weight : how much more subjects share with their own site, and with their sex and age.
    standardise : whether to z-score each feature.
    """

    def __init__(
        self,
        view_sizes: Sequence[int] | None = None,
        view_weights: Sequence[float] | None = None,
        *,
        kernel: Literal["linear", "gaussian"] = "linear",
        width: float = 1.0,
        ridge: float = 0.3,
        site_weight: float = 0.5,
        age_sex_weight: float = 0.5,
        standardise: bool = True,
    ) -> None:
        self.view_sizes, self.view_weights, self.standardise = view_sizes, view_weights, standardise
        self.kernel, self.width, self.ridge = kernel, width, ridge
        self.site_weight, self.age_sex_weight = site_weight, age_sex_weight

    def fit(self, X: ArrayLike, y: ArrayLike, subjects: pd.DataFrame | None = None) -> Self:
        data, labels = validate_data(self, X, y, dtype=np.float64)
        signs = self._signs(labels)
        sizes = [data.shape[1]] if self.view_sizes is None else list(self.view_sizes)
        self._betas = [1 / len(sizes)] * len(sizes) if self.view_weights is None else list(self.view_weights)
        if sum(sizes) != data.shape[1] or len(self._betas) != len(sizes):
            raise InputError(f"Expected view sizes that add up to {data.shape[1]}, with a weight each; got {self}.")
        if self.kernel not in ("linear", "gaussian") or not (self.ridge > 0 and self.width > 0):
            raise InputError(f"Expected a 'linear' or 'gaussian' kernel, and a positive ridge and width; got {self}.")
        self._cuts = np.cumsum(sizes)[:-1]
        self._scalings = [ViewScaling.fit(view, self.standardise) for view in np.split(data, self._cuts, axis=1)]
        self._known, self._subjects = data.copy(), subjects
        kernel = Kernel(
            self._betas, (self.site_weight, self.age_sex_weight), self.width if self.kernel == "gaussian" else None
        )
        self._model = KernelModel.fit(kernel, self._comparison(data, subjects), signs, self.ridge)
        self.dual_coef_ = self._model.duals
        return self

    def decision_function(self, X: ArrayLike, subjects: pd.DataFrame | None = None) -> Floats:
        """Scores, (n_subjects,), positive for `classes_[1]`."""
        check_is_fitted(self)
        return self._model.scores(self._comparison(validate_data(self, X, reset=False, dtype=np.float64), subjects))

    def _comparison(self, data: Floats, subjects: pd.DataFrame | None) -> Comparison:
        if self._subjects is not None and (subjects is None or len(subjects) != len(data)):
            raise InputError(f"Expected `subjects` with site, sex and age for each of {len(data)} subjects.")
        views = zip(self._scalings, np.hsplit(data, self._cuts), np.hsplit(self._known, self._cuts), strict=True)
        return Comparison([scaling.products(new, known) for scaling, new, known in views], subjects, self._subjects)
