"""A run's edges as people read them: with names, with what the data say, and with the paper's marked."""

import numpy as np
import pandas as pd

from mvtc.arrays import Floats, NamedArrays
from mvtc.atlases.built_in import aal116
from mvtc.features import edge_regions
from mvtc.results.connectivity import ConnectivityResults
from mvtc.study.effects import effect_sizes
from mvtc.study.fold_features import view
from mvtc.study.published import published_edges


def edge_values(results: ConnectivityResults, name: str, edges: list[int]) -> Floats:
    """Every subject's values of these edges in one view, (n_subjects, n_edges)."""
    everyone = results.everyone
    (wanted,) = everyone.sample.views([name])
    return view(everyone, everyone.sample, wanted)[:, edges]


def with_regions(edges: pd.DataFrame, regions: pd.DataFrame) -> pd.DataFrame:
    """Add both ends' index, label, name, lobe and hemisphere to a table with the column `edge`."""
    columns: NamedArrays = {}
    for end, indices in enumerate(edge_regions(len(regions)), 1):
        own = indices[edges["edge"].to_numpy(dtype=int)]
        columns |= {f"region{end}": own, f"roi{end}": regions["label"].to_numpy()[own]}
        columns |= {f"{key}{end}": regions[key].to_numpy()[own] for key in ("name", "lobe", "hemisphere")}
    return edges.assign(**columns)


def describe(results: ConnectivityResults, ranking: pd.DataFrame, group: int | None = None) -> pd.DataFrame:
    """Add each edge's rank, its effect size in everyone or in one group, and whether the paper reports it.

    `value`, which the drawings use, has the effect's sign and the weight's size. Where no site of the group has
    both diagnoses, the direction is unknown.
    """
    members = results.members(group)
    effects = np.zeros(len(ranking))
    for name, rows in ranking.groupby("view").indices.items():
        values = edge_values(results, str(name), ranking["edge"].iloc[rows].tolist())
        effects[rows] = effect_sizes(values[members], results.subjects[members])
    table = with_regions(ranking, results.regions)
    reported = published_edges(aal116()["label"].tolist())
    return table.assign(
        rank=1 + np.arange(len(table)),
        effect=np.where(effects == 0, np.nan, effects),
        direction=np.select([effects > 0, effects < 0], ["stronger", "weaker"], "unknown"),
        in_paper=[(name, frozenset(pair)) in reported for name, *pair in table[["view", "roi1", "roi2"]].to_numpy()],
        value=np.where(effects > 0, 1, -1) * table["weight"].abs().to_numpy(),
    )


def connections(results: ConnectivityResults, method: str | None = None, group: int | None = None) -> pd.DataFrame:
    return describe(results, results.ranking(method, group), group)


def lobe_counts(edges: pd.DataFrame) -> pd.DataFrame:
    """How many edges' ends lie in each lobe and hemisphere, by direction."""
    ends = [
        edges[[f"lobe{end}", f"hemisphere{end}", "direction"]].set_axis(["lobe", "hemisphere", "direction"], axis=1)
        for end in (1, 2)
    ]
    return pd.concat(ends).value_counts().rename("ends").reset_index()
