"""The edges by age and sex, and by lobe."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mvtc.figures import edges as figures
from mvtc.figures.drawing import Drawing, Selection
from mvtc.figures.drawing_kinds import drawing_kinds
from mvtc.results.connections import lobe_counts
from mvtc.results.connectivity import ConnectivityResults
from mvtc.study.ranking import LIST_LENGTHS, group_weights, stability
from mvtc.ui import caches, view
from mvtc.ui.charts import show_chart
from mvtc.ui.edge_browser import selection, toggle_selection
from mvtc.ui.edge_filters import EdgeChoice, ranked, say_that_none_passes


def by_age_and_sex(results: ConnectivityResults, choice: EdgeChoice) -> None:
    labels = results.group_labels
    largest = np.argsort(-results.group_shares(), kind="stable")
    first = largest[0] if choice.group is None else choice.group
    other = next((g for g in largest if results.groups[g].sex != results.groups[first].sex), largest[-1])
    for column, side, start in zip(st.columns(2, gap="large"), ("first", "second"), (first, other), strict=True):
        with column:
            options = {label: label for label in labels}
            label = view.select(
                f"{side.capitalize()} group", side, options, labels[start], label_visibility="collapsed"
            )
            _one_group(results, replace(choice, group=labels.index(label)), f"{side}-group")
    caption = "Colours show the direction within the group. In so few subjects, it is uncertain."
    if selection() != Selection():
        caption += " A drawing that holds your selection fades its other connections."
    st.caption(caption)
    edges = choice.apply(ranked(results, choice.method, choice.group))
    if edges.empty:
        say_that_none_passes()
        return
    drawn = figures.edges_by_groups(group_weights(results.edge_weights[choice.method], edges), edges, labels)
    show_chart(drawn.about(choice.in_words(results)), "edges-by-groups", results.synthetic)


def _one_group(results: ConnectivityResults, choice: EdgeChoice, name: str) -> None:
    edges, kinds = choice.apply(ranked(results, choice.method, choice.group)), drawing_kinds(results.regions)
    if edges.empty:
        say_that_none_passes()
        return
    title = f"Top connections in these {results.members(choice.group).sum()} subjects"
    drawn = kinds.get("Glass brain", kinds["Circle"])(
        Drawing(edges, results.regions, title, selection=selection()), 410
    )
    show_chart(drawn.about(choice.in_words(results)), name, results.synthetic, toggle_selection)


def lobes_and_stability(results: ConnectivityResults, choice: EdgeChoice) -> None:
    edges = choice.apply(ranked(results, choice.method, choice.group))
    left, right = st.columns([3, 2], gap="large")
    with left:
        if edges.empty:
            say_that_none_passes()
        else:
            show_chart(figures.lobes(lobe_counts(edges)).about(choice.in_words(results)), "lobes", results.synthetic)
    with right:
        unfiltered = EdgeChoice(choice.method, group=choice.group)
        folds, shares = results.edge_weights[choice.method], results.group_shares(choice.group)
        table = caches.derived(results, ("stability", unfiltered), lambda: stability(folds, shares, LIST_LENGTHS))
        show_chart(figures.stability_curves(table).about(unfiltered.in_words(results)), "stability", results.synthetic)
        st.caption("Of the whole lists. Folds share most of their subjects, so a new cohort's would differ by more.")
