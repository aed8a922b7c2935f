"""How sure the accuracy figures are, and whether two methods differ."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from mvtc.arrays import Array, Floats
from mvtc.study.metrics import measure, placements

_Z_95 = 1.959964


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def _subject_terms(predictions: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Each subject's own share of one method's accuracy or AUC, averaged over repeats."""
    terms = np.empty(len(predictions))
    y, scores, repeats = (predictions[column].to_numpy() for column in ("diagnosis", "score", "repeat"))
    for repeat in np.unique(repeats):
        rows = repeats == repeat
        terms[rows] = placements(y[rows], scores[rows]) if metric == "auc" else (scores[rows] > 0) == (y[rows] > 0)
    return predictions.assign(term=terms).groupby("subject")[["term", "diagnosis"]].mean()


def _estimate(terms: Floats, y: Array, metric: str, bounds: tuple[float, float]) -> Estimate:
    strata = [terms[y > 0], terms[y < 0]] if metric == "auc" else [terms]
    if min(map(len, strata)) < 2:
        return Estimate(float(terms.mean()), np.nan, np.nan)
    margin = _Z_95 * np.sqrt(sum(stratum.var(ddof=1) / len(stratum) for stratum in strata))
    return Estimate(float(terms.mean()), *np.clip([terms.mean() - margin, terms.mean() + margin], *bounds).tolist())


def interval(predictions: pd.DataFrame, metric: str) -> Estimate:
    """One method's "acc" or "auc", with the interval for other test subjects (DeLong's, for the AUC)."""
    terms = _subject_terms(predictions, metric)
    return _estimate(terms["term"].to_numpy(), terms["diagnosis"].to_numpy(), metric, (0, 1))


def lead(first: pd.DataFrame, second: pd.DataFrame, metric: str) -> Estimate:
    """The first method's figure less the second's on the same subjects, with its paired interval."""
    ours, theirs = _subject_terms(first, metric), _subject_terms(second, metric)
    return _estimate((ours["term"] - theirs["term"]).to_numpy(), ours["diagnosis"].to_numpy(), metric, (-1, 1))


def fold_figures(predictions: pd.DataFrame, metric: str) -> "pd.Series[float]":
    """One method's figure in each (repeat, fold)."""
    y, scores = predictions["diagnosis"].to_numpy(), predictions["score"].to_numpy()
    folds = predictions.groupby(["repeat", "fold"]).indices
    return pd.Series({fold: measure(y[rows], scores[rows])[metric] for fold, rows in folds.items()})


def paired_t_test(differences: Floats, overlap: float = 0.0) -> float:
    """Two-sided p. With `overlap` = n_test / n_train it has Nadeau and Bengio's correction for shared training data."""
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2:
        return np.nan
    error = np.sqrt(differences.var(ddof=1) * (1 / len(differences) + overlap))
    if error == 0:
        return 1.0 if differences.mean() == 0 else np.nan
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))
