"""What Wang et al. report for NYU and UM_1, on their own preprocessing."""

import pandas as pd

SITES = ("NYU", "UM_1")
# Tables IV and V: ACC and "AUC", which in every row is the mean of sensitivity and specificity.
_TABLES = {
    "csvc-s": (0.607, 0.587, 0.552, 0.526),
    "csvc-j": (0.683, 0.662, 0.661, 0.653),
    "csvc-e": (0.600, 0.538, 0.564, 0.515),
    "m2svc-s": (0.596, 0.572, 0.605, 0.593),
    "m2svc-j": (0.675, 0.661, 0.619, 0.615),
    "m2svc-e": (0.603, 0.538, 0.562, 0.512),
    "rf-s": (0.584, 0.568, 0.597, 0.579),
    "rf-j": (0.650, 0.630, 0.633, 0.627),
    "rf-e": (0.577, 0.519, 0.582, 0.547),
    "mtmfjl": (0.656, 0.637, 0.604, 0.595),
    "item2": (0.557, 0.558, 0.572, 0.557),
    "regmvmt": (0.593, 0.591, 0.594, 0.576),
    "regmvmt-plus": (0.612, 0.609, 0.604, 0.587),
    "sparse-mvtc": (0.691, 0.678, 0.672, 0.668),
    "sparse-mvtc-tr": (0.672, 0.658, 0.646, 0.643),
    "sparse-mvtc-e": (0.726, 0.715, 0.714, 0.710),
}
# Tables VI and VII, by AAL index from 1.
_EDGES = {
    "fc": "13-59 19-93 25-36 26-39 27-68 35-62 39-75 40-73 40-75 42-85 42-86 42-88 74-114 76-114 99-116",
    "hofc": "2-105 13-19 14-28 38-43 38-86 40-75 41-112 42-85 42-86 61-71 64-67 64-68 74-114 75-87 75-88 75-89 "
    "75-90 76-90 78-90 79-90",
}


def published_accuracy(site: str) -> pd.DataFrame:
    """By method: acc and bac, the balanced accuracy."""
    start = 2 * SITES.index(site)
    return pd.DataFrame({name: row[start : start + 2] for name, row in _TABLES.items()}, index=["acc", "bac"]).T


def published_edges(aal_labels: list[str]) -> set[tuple[str, frozenset[str]]]:
    """Each as its view and its two regions' labels."""
    return {
        (view, frozenset(aal_labels[int(index) - 1] for index in pair.split("-")))
        for view, pairs in _EDGES.items()
        for pair in pairs.split()
    }
