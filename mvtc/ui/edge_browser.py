"""The ranked table beside a drawing of the same edges, with one selection across both."""

from typing import Any

import pandas as pd
import streamlit as st

from mvtc.features import VIEW_NAMES
from mvtc.figures import edges as figures
from mvtc.figures.drawing import Drawing, Selection
from mvtc.figures.tables import edge_table
from mvtc.figures.views import views_for
from mvtc.runs.connections import edge_values
from mvtc.runs.results import Results
from mvtc.study.ranking import group_weights
from mvtc.ui import state
from mvtc.ui.edge_filters import EdgeChoice, ranked
from mvtc.ui.elements import download_table, show_chart
from mvtc.ui.text import plain

_HEIGHT = 430
_COLUMNS: dict[str, dict[str, Any]] = {
    "#": {"width": 34},
    "Region": {"width": 180},
    "Partner": {"width": 180},
    "In ASD": {"width": 68, "help": "Whether the data show it stronger or weaker in ASD. No model is involved."},
    "View": {"width": 52, "help": "FC: two regions fluctuate together. HOFC: they have the same partners."},
    "Selected": {"width": 68, "help": "The share of folds in which it was among the model's heaviest."},
    "Effect d": {"help": "ASD less control in standard deviations, within sites. Selection inflates it."},
    "Weight": {"help": "Its mean weight in the classifier. Its sign need not be the effect's."},
    "Same sign": {"help": "The share of folds that agree on the weight's sign."},
    "Screened": {"help": "The share of folds in which it was among the connections kept."},
    "In the paper": {"help": "Wang et al. list it in Table VI or VII."},
}


def show_drawing(
    drawing: Drawing, name: str, is_synthetic: bool, is_clickable: bool = True, height: int = _HEIGHT
) -> None:
    """Any of the four views. Clicking a dot in a flat one selects its edge or region."""
    views = views_for(drawing.regions)
    chosen = st.segmented_control(
        "Drawing",
        list(views),
        default=next(iter(views)),
        required=True,
        label_visibility="collapsed",
        **state.kept(f"view:{name}:{len(views)}"),
    )
    # A new key for each selection clears Plotly's own, which would fade everything else.
    key = f"chart:{name}:{chosen}:{drawing.selection}"

    def on_click() -> None:
        if points := [point for point in st.session_state[key]["selection"]["points"] if "customdata" in point]:
            clicked = Selection.clicked(points[0]["customdata"])
            state.select(Selection() if clicked == drawing.selection else clicked)

    is_flat = is_clickable and chosen != "3-D brain"
    options = {"key": key, "on_select": on_click, "selection_mode": "points"} if is_flat else {}
    show_chart(views[chosen](drawing, height), name, is_synthetic, **options)


@st.fragment
def browse(results: Results, choice: EdgeChoice) -> None:
    everything = ranked(results, choice.method, choice.group)
    edges = choice.apply(everything)
    if edges.empty:
        st.info("No selected connection passes these filters.", icon=":material/filter_alt_off:")
        return
    title = f"The {len(edges)} connections that the model relies on most"
    drawing = Drawing(edges, results.regions, title, selection=state.selection())
    left, right = st.columns([11, 10])
    with left:
        _table(drawing)
        if not state.is_presenting():
            download_table(
                everything.drop(columns=["value", "edge", "region1", "region2"]),
                "ranking",
                results.synthetic,
                "The whole ranking",
            )
    with right:
        show_drawing(drawing, "brain", results.synthetic)
    if not drawing.is_selected.any():
        st.caption("Click a row, or a dot in a flat drawing, to look at one connection or region.")
    elif drawing.selection.edge:
        _edge_details(results, choice.method, edges[drawing.is_selected])
    else:
        region = drawing.selection.region
        st.subheader(plain(results.regions["name"].iloc[region or 0]), anchor=False)
        own = everything[(everything["region1"] == region) | (everything["region2"] == region)]
        st.dataframe(edge_table(own, state.is_presenting()), hide_index=True)


def _table(drawing: Drawing) -> None:
    key = "ranked table"

    def on_click() -> None:
        if cells := st.session_state[key]["selection"]["cells"]:
            clicked = Selection.clicked(drawing.keys[cells[0][0]])
            state.select(Selection() if clicked == drawing.selection else clicked)
        # The highlight is the table's own from here on, so the same cell can be clicked again.
        st.session_state[key] = {"selection": {"cells": []}}

    table = edge_table(drawing.edges, state.is_presenting()).reset_index(drop=True)
    marks = pd.DataFrame("", table.index, table.columns)
    marks.loc[drawing.is_selected] = "background-color: rgba(18, 148, 142, 0.25)"
    marks["In ASD"] = marks["In ASD"] + [f"; color: {colour}" for colour in drawing.colours]
    columns = (
        {}
        if state.is_presenting()
        else {name: st.column_config.Column(**options) for name, options in _COLUMNS.items()}
    )
    styled = table.style.apply(lambda _: marks.map(lambda css: css.lstrip("; ")), axis=None)
    st.dataframe(
        styled,
        hide_index=True,
        height=_HEIGHT + 45,
        row_height=28,
        column_config=columns,
        key=key,
        on_select=on_click,
        selection_mode="single-cell",
    )


def _edge_details(results: Results, method: str, selected: pd.DataFrame) -> None:
    edge = selected.iloc[0]
    st.subheader(plain(f"{edge['name1']} and {edge['name2'][0].lower()}{edge['name2'][1:]}"), anchor=False)
    st.write(
        f"This {VIEW_NAMES[edge['view']]} connection is **{edge['direction']} in ASD** by {abs(edge['effect']):.2f} "
        f"standard deviations, and the model picked it in {edge['frequency']:.0%} of its trainings. "
        "As it was picked from thousands, a new cohort would probably show a smaller difference."
    )
    people = results.subjects.assign(
        value=edge_values(results, edge["view"], [edge["edge"]])[:, 0],
        group=[results.group_labels[group] for group in results.subjects["group"]],
    )
    details = {
        "By site": lambda: [figures.values_by(people, "site", sorted(set(people["site"])), edge["view"])],
        "By group": lambda: [figures.values_by(people, "group", results.group_labels, edge["view"])],
        "Over age": lambda: [figures.course_over_age(people, sex, edge["view"]) for sex in sorted(set(people["sex"]))],
        "Weight by group": lambda: [
            figures.weight_by_group(group_weights(results.edge_weights[method], selected)[0], results.group_labels)
        ],
    }
    shown = st.segmented_control(
        "Detail",
        list(details),
        default="By group",
        required=True,
        label_visibility="collapsed",
        **state.kept("edge detail"),
    )
    charts = details[shown]()
    for number, (column, chart) in enumerate(zip(st.columns(len(charts)), charts, strict=True)):
        with column:
            show_chart(chart, f"edge-detail-{number + 1}", results.synthetic)
