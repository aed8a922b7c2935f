"""Accuracy figures. ASD is the positive class, and a positive score predicts it."""

import numpy as np
import pandas as pd

from mvtc.arrays import Floats, Ints
from mvtc.cohort.cohort import POOLED
from mvtc.cohort.phenotypes import SINGLE_SITE


def placements(y: Ints, scores: Floats) -> Floats:
    """For each subject, the share of the other diagnosis that it is rightly ranked against. Ties count half."""
    shares = np.full(len(y), np.nan)
    for sign in (1, -1):
        own, others = sign * scores[y == sign], np.sort(sign * scores[y != sign])
        if len(others):
            shares[y == sign] = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / (
                2 * len(others)
            )
    return shares


def auc(y: Ints, scores: Floats) -> Floats:
    """The area under the ROC curve of each row of scores (..., n_subjects); NaN without both classes."""
    return np.reshape([placements(y, row).mean() for row in scores.reshape(-1, len(y))], scores.shape[:-1])


def rates(y: Ints, scores: Floats) -> dict[str, float]:
    correct = (scores > 0) == (y > 0)
    sen, spe = (float(correct[rows].mean()) if rows.any() else np.nan for rows in (y > 0, y < 0))
    return {"acc": float(correct.mean()), "sen": sen, "spe": spe, "bac": (sen + spe) / 2}


def measure(y: Ints, scores: Floats) -> dict[str, float]:
    return rates(y, scores) | {"auc": float(auc(y, scores))}


def metrics_table(predictions: pd.DataFrame, by: str = "site") -> pd.DataFrame:
    """Each method's figures, pooled and for each value of `by`: taken in each repeat, then averaged."""
    rows = []
    for (method, _), held_out in predictions.groupby(["method", "repeat"], sort=False):
        y, scores, keys = (held_out[column].to_numpy() for column in ("diagnosis", "score", by))
        subsets = [(POOLED, np.ones(len(y), dtype=bool)), *((key, keys == key) for key in np.unique(keys))]
        # With one site, the pooled row says it all.
        subsets = subsets[:1] if set(keys) == {SINGLE_SITE} else subsets
        rows += [{"method": method, by: key, "n": at.sum(), **measure(y[at], scores[at])} for key, at in subsets]
    table = pd.DataFrame(rows).groupby(["method", by], sort=False, as_index=False).mean()
    return table.round({"n": 0}).astype({"n": int})


def mean_roc(predictions: pd.DataFrame, false_alarms: Floats) -> Floats:
    """One method's sensitivity at each false-positive rate, averaged over repeats. NaN without both diagnoses."""
    from sklearn.metrics import roc_curve

    if predictions["diagnosis"].nunique() < 2:
        return np.full(len(false_alarms), np.nan)
    curves = []
    for _, held_out in predictions.groupby("repeat"):
        false, true, _ = roc_curve(held_out["diagnosis"], held_out["score"])
        curves.append(np.interp(false_alarms, false, true))
    return np.asarray(np.mean(curves, axis=0))
