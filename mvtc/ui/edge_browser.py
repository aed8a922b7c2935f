"""The ranked table beside a drawing of the same edges, with one selection across both."""

import pandas as pd
import streamlit as st

from mvtc.features.views import view_named
from mvtc.figures import edges as figures
from mvtc.figures.drawing import Drawing
from mvtc.figures.drawing_kinds import drawing_kinds
from mvtc.figures.tables import edge_table
from mvtc.results.connections import edge_values
from mvtc.results.connectivity import ConnectivityResults
from mvtc.study.methods import all_methods
from mvtc.study.ranking import group_weights
from mvtc.ui import state
from mvtc.ui.charts import show_chart
from mvtc.ui.edge_filters import EdgeChoice, ranked
from mvtc.ui.elements import download_table
from mvtc.ui.ranked_table import show_ranked_table
from mvtc.ui.text import plain

_HEIGHT = 430


def show_drawing(drawing: Drawing, name: str, is_synthetic: bool, is_clickable: bool = True) -> None:
    """Any of the four kinds of drawing. Clicking an edge or a region selects it."""
    kinds = drawing_kinds(drawing.regions)
    controls = st.container(horizontal=True, vertical_alignment="center")
    chosen = controls.segmented_control(
        "Drawing",
        list(kinds),
        default=next(iter(kinds)),
        required=True,
        label_visibility="collapsed",
        **state.kept(f"drawing:{name}:{len(kinds)}"),
    )
    if drawing.is_selected.any() and not state.is_presenting():
        controls.badge("Details below", icon=":material/arrow_downward:", color="primary")
    on_click = state.toggle_selection if is_clickable else None
    show_chart(kinds[chosen](drawing, _HEIGHT), name, is_synthetic, on_click)


@st.fragment
def browse(results: ConnectivityResults, choice: EdgeChoice) -> None:
    everything = ranked(results, choice.method, choice.group)
    edges = choice.apply(everything)
    if edges.empty:
        st.info("No selected connection passes these filters.", icon=":material/filter_alt_off:")
        return
    shown = f"{len(edges)} connections" if len(edges) > 1 else "connection"
    title = f"{all_methods()[choice.method].label}'s top {shown}"
    title += " under these filters" if choice.filters_in_words(results) else ""
    drawing = Drawing(edges, results.regions, title, selection=state.selection())
    left, right = st.columns([11, 10])
    with right:
        show_drawing(drawing, "brain", results.synthetic)
    with left:
        show_ranked_table(drawing, _HEIGHT + 45, state.toggle_selection)
        if not state.is_presenting():
            download_table(
                everything.drop(columns=["value", "edge", "region1", "region2"]),
                "ranking",
                results.synthetic,
                "The whole ranking",
            )
    if not drawing.is_selected.any():
        st.caption("Click a row, or a connection or region in the drawing, to look at it alone.")
    elif drawing.selection.edge:
        _edge_details(results, choice.method, edges[drawing.is_selected])
    else:
        region = drawing.selection.region
        st.subheader(plain(results.regions["name"].iloc[region or 0]), anchor=False)
        own = everything[(everything["region1"] == region) | (everything["region2"] == region)]
        st.dataframe(edge_table(own, state.is_presenting()), hide_index=True)


def _edge_details(results: ConnectivityResults, method: str, selected: pd.DataFrame) -> None:
    edge = selected.iloc[0]
    st.subheader(plain(f"{edge['name1']} and {edge['name2'][0].lower()}{edge['name2'][1:]}"), anchor=False)
    st.write(
        f"This {view_named(edge['view']).label} connection is **{edge['direction']} in ASD** "
        f"by {abs(edge['effect']):.2f} standard deviations, "
        f"and the model picked it in {edge['frequency']:.0%} of its trainings. "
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
