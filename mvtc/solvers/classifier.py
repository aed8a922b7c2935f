"""What the package's scikit-learn classifiers share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from mvtc.arrays import Array, Ints
from mvtc.errors import InputError


class BinaryClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two classes, told apart by the sign of `decision_function`."""

    def _signs(self, y: Array) -> Ints:
        """Learn `classes_`, and code the labels as -1 and +1."""
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(f"Only binary classification is supported; got {len(self.classes_)} class(es).")
        return 2 * codes - 1

    def predict(self, X: ArrayLike, *args: Any, **kwargs: Any) -> Array:
        """Each subject's class. Takes the arguments of `decision_function`."""
        is_positive = self.decision_function(X, *args, **kwargs) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
