"""What Wang et al. report for NYU and UM_1, on their own preprocessing."""

import pandas as pd

from mvtc.study.methods import all_methods

SITES = ("NYU", "UM_1")
# Tables VI and VII, by AAL index from 1.
_EDGES = {
    "fc": "13-59 19-93 25-36 26-39 27-68 35-62 39-75 40-73 40-75 42-85 42-86 42-88 74-114 76-114 99-116",
    "hofc": "2-105 13-19 14-28 38-43 38-86 40-75 41-112 42-85 42-86 61-71 64-67 64-68 74-114 75-87 75-88 75-89 "
    "75-90 76-90 78-90 79-90",
}


def published_accuracy(site: str) -> pd.DataFrame:
    """By method: acc and bac of Tables IV and V, whose "AUC" is the mean of sensitivity and specificity."""
    start = 2 * SITES.index(site)
    rows = {name: method.published[start : start + 2] for name, method in all_methods().items() if method.published}
    return pd.DataFrame(rows, index=["acc", "bac"]).T


def published_edges(aal_labels: list[str]) -> set[tuple[str, frozenset[str]]]:
    """Each as its view and its two regions' labels."""
    return {
        (view, frozenset(aal_labels[int(index) - 1] for index in pair.split("-")))
        for view, pairs in _EDGES.items()
        for pair in pairs.split()
    }
