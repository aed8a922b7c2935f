"""Ranking edges by how often they are among a model's heaviest."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.features import edge_regions
from mvtc.study.method import EdgeWeights


def fold_table(folds: Sequence[EdgeWeights], group_shares: Floats, n_top: int) -> pd.DataFrame:
    """One row for each edge that a fold kept: fold, view, edge, weight, and whether it is among the top there."""
    tables = []
    for fold, (views, edges, weights) in enumerate(folds):
        size = group_shares @ np.abs(weights)
        is_top = np.zeros(len(edges), dtype=bool)
        for view in np.unique(views):
            candidates = np.flatnonzero((views == view) & (size > 0))
            is_top[candidates[np.argsort(-size[candidates], kind="stable")[:n_top]]] = True
        columns = {"fold": fold, "view": views, "edge": edges, "weight": group_shares @ weights, "is_top": is_top}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def rank_edges(folds: Sequence[EdgeWeights], group_shares: Floats, regions: pd.DataFrame, n_top: int) -> pd.DataFrame:
    """The edges that were ever among their view's `n_top` heaviest, best first.

    `group_shares`, (n_groups,), weighs the groups: by size, or all on one. The columns are the share of folds
    in which the edge was among the top (frequency) and in which it passed the screen (screened), its signed
    mean weight, and the share of its non-zero weights that have that mean's sign (consistency).
    """
    table = fold_table(folds, group_shares, n_top)
    table = table.assign(screened=1, positive=table["weight"] > 0, negative=table["weight"] < 0)
    sums = table.drop(columns="fold").groupby(["view", "edge"], as_index=False).sum()
    sums = sums[sums["is_top"] > 0]
    first, second = (ends[sums["edge"]] for ends in edge_regions(len(regions)))
    agreeing = sums["positive"].where(sums["weight"] > 0, sums["negative"])
    ranking = pd.DataFrame(
        {
            "view": sums["view"],
            "roi1": regions["label"].to_numpy()[first],
            "roi2": regions["label"].to_numpy()[second],
            "frequency": sums["is_top"] / len(folds),
            "weight": sums["weight"] / len(folds),
            "consistency": agreeing / np.maximum(sums["positive"] + sums["negative"], 1),
            "screened": sums["screened"] / len(folds),
            "edge": sums["edge"],
            "region1": first,
            "region2": second,
        }
    )
    return ranking.sort_values(["frequency", "weight"], key=np.abs, ascending=False, ignore_index=True)
