"""Choosing which of a run's edges to look at."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from mvtc.features.views import view_named
from mvtc.results.connections import connections
from mvtc.results.connectivity import ConnectivityResults
from mvtc.study.methods import all_methods
from mvtc.study.ranking import LIST_LENGTHS
from mvtc.ui import state
from mvtc.ui.text import plain

_SIDES = {"Left only": ["LeftLeft"], "Right only": ["RightRight"], "Across": ["LeftRight", "RightLeft"]}
_DEFAULT_COUNT = 15


@dataclass(frozen=True)
class EdgeChoice:
    """An empty filter lets everything through."""

    method: str
    count: int = _DEFAULT_COUNT
    group: int | None = None
    view: str | None = None
    direction: str | None = None
    side: str | None = None
    lobe: str | None = None
    region: int | None = None

    def filters_in_words(self, results: ConnectivityResults) -> list[str]:
        words = []
        if self.view:
            words.append(view_named(self.view).label)
        if self.direction:
            words.append(f"{self.direction} in ASD")
        words += [place.lower() for place in (self.side, self.lobe) if place]
        if self.region is not None:
            words.append(results.regions["name"].iloc[self.region])
        if self.group is not None:
            words.append(results.group_labels[self.group])
        return words

    def apply(self, edges: pd.DataFrame) -> pd.DataFrame:
        wanted = pd.Series(True, edges.index)
        for name in ("view", "direction"):
            if value := getattr(self, name):
                wanted &= edges[name] == value
        for name in ("lobe", "region"):
            if (value := getattr(self, name)) is not None:
                wanted &= (edges[f"{name}1"] == value) | (edges[f"{name}2"] == value)
        if self.side:
            wanted &= (edges["hemisphere1"] + edges["hemisphere2"]).isin(_SIDES[self.side])
        return edges[wanted].head(self.count)


def ranked(results: ConnectivityResults, method: str, group: int | None = None) -> pd.DataFrame:
    return state.remembered(results, ("connections", method, group), lambda: connections(results, method, group))


def choose_edges(results: ConnectivityResults) -> EdgeChoice:
    """The filters. When presenting they are hidden, and stay as they were."""
    key = f"edge choice:{results.path}"
    if state.is_presenting():
        choice: EdgeChoice = st.session_state.get(key) or EdgeChoice(next(iter(results.edge_weights)))
        if filters := choice.filters_in_words(results):
            st.markdown(f":material/filter_alt: Showing only: {plain(', '.join(filters))}.")
        return choice

    def pick(label: str, names: Mapping[Any, str], placeholder: str = "", index: int | None = None) -> Any:
        return next(places).selectbox(
            label, list(names), index, names.__getitem__, placeholder=placeholder, label_visibility="collapsed",
            **state.kept(f"{key}:{label}"),
        )  # fmt: skip

    places = iter(st.columns([14, 9.5, 11, 13, 14.5, 11, 13, 13], gap="xsmall"))
    regions = results.regions
    method = pick("Model", {name: all_methods()[name].label for name in results.edge_weights}, index=0)
    views = {name: view_named(name).label for name in dict.fromkeys(results.edge_weights[method][0].view.tolist())}
    st.session_state[key] = choice = EdgeChoice(
        method,
        count=pick(
            "Connections shown", {n: f"Top {n}" for n in LIST_LENGTHS}, index=LIST_LENGTHS.index(_DEFAULT_COUNT)
        ),
        view=pick("View", views, "All views"),
        direction=pick("Direction", {way: way.capitalize() for way in ("stronger", "weaker")}, "Any direction"),
        side=pick("Hemisphere", {side: side for side in _SIDES}, "Any hemisphere"),
        lobe=pick("Lobe", {lobe: lobe for lobe in regions["lobe"]}, "Any lobe"),
        region=pick("Region", dict(enumerate(regions["name"])), "Any region"),
        group=pick("Group", dict(enumerate(results.group_labels)), "All groups"),
    )
    return choice
