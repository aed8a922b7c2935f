"""What the package's scikit-learn classifiers share."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from mvtc.arrays import Array, Floats, Ints
from mvtc.errors import InputError


@contextmanager
def as_input_errors() -> Iterator[None]:
    """scikit-learn's checks raise a plain ValueError."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from error


class BinaryClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Two classes, told apart by the sign of `decision_function`."""

    @as_input_errors()
    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        """Learn the features and `classes_`, and code the labels as -1 and +1."""
        data, labels = validate_data(self, X, y, dtype=np.float64)
        if pd.isna(labels).any():
            raise InputError("Expected a class for every subject in y; some are missing.")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(f"Only binary classification is supported; got {len(self.classes_)} class(es).")
        return data, 2 * codes - 1

    @as_input_errors()
    def _new_data(self, X: ArrayLike) -> Floats:
        return np.asarray(validate_data(self, X, reset=False, dtype=np.float64))

    def _classes(self, scores: Floats) -> Array:
        return np.asarray(self.classes_[(scores > 0).astype(int)])

    def _generator(self) -> np.random.Generator:
        try:
            return np.random.default_rng(self.random_state)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"Expected a whole number ≥ 0 or None as random_state; got {self.random_state!r}."
            ) from error

    def _check_counts(self, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            if not (isinstance(value, Integral) and int(value) >= 1):
                raise InputError(f"Expected a whole number ≥ 1 as {name}; got {value!r}.")

    def _check_numbers(self, *names: str, may_be_zero: bool) -> None:
        for name in names:
            value = getattr(self, name)
            is_allowed = isinstance(value, Real) and 0 <= float(value) < np.inf and (may_be_zero or value != 0)
            if not is_allowed:
                raise InputError(f"Expected a number {'≥' if may_be_zero else '>'} 0 as {name}; got {value!r}.")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@as_input_errors()
def accuracy_of(y: ArrayLike, predicted: Array, sample_weight: ArrayLike | None) -> float:
    return float(accuracy_score(y, predicted, sample_weight=sample_weight))


@as_input_errors()
def split_columns(X: ArrayLike, columns: Sequence[int | str], parameter: str) -> tuple[Any, pd.DataFrame]:
    """X without these columns, which are given by position or by name, and the columns themselves."""
    if np.ndim(X) != 2:
        raise InputError(f"Expected X of shape (n_subjects, n_columns); got {np.shape(X)}.")
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X), copy=False)
    places = []
    for column in columns:
        if isinstance(column, str) and column in table.columns:
            places.append(list(table.columns).index(column))
        elif isinstance(column, Integral) and -table.shape[1] <= int(column) < table.shape[1]:
            places.append(int(column) % table.shape[1])
        else:
            raise InputError(f"Expected positions or names of X's columns as {parameter}; X has no column {column!r}.")
    return table.iloc[:, np.delete(np.arange(table.shape[1]), places)], table.iloc[:, places]


def warn_of_scoring_without(argument: str, column_parameter: str) -> None:
    """scikit-learn's scorers pass X alone. An error there would become a score of NaN, and a search would go on."""
    warnings.warn(
        f"The model was fitted with `{argument}`, but is asked to score without, so everyone gets the mean of all "
        f"tasks' classifiers. scikit-learn's scorers leave `{argument}` out, so nothing that tasks differ in can be "
        f"tuned this way: put them in X and set `{column_parameter}`.",
        UserWarning,
        stacklevel=3,
    )
