"""The edges by age and sex, by lobe, and as the settings move."""

import numpy as np
import streamlit as st

from mvtc.figures import edges as figures
from mvtc.figures.drawing import Drawing, Selection
from mvtc.figures.drawing_kinds import drawing_kinds
from mvtc.results.connections import describe, lobe_counts
from mvtc.results.connectivity import ConnectivityResults
from mvtc.results.exploration import Explorer
from mvtc.solvers.sparse import Penalty
from mvtc.study.ranking import LIST_LENGTHS, group_weights, stability
from mvtc.ui import state
from mvtc.ui.charts import show_chart
from mvtc.ui.edge_browser import show_drawing
from mvtc.ui.edge_filters import EdgeChoice, ranked
from mvtc.ui.model_settings import PENALTIES
from mvtc.ui.training import launch

# Above a γ of about 1, no connection is left.
_GAMMAS, _RATIOS, _THETAS = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1.0), (3, 10, 30, 100, 300), (0.0, 0.01, 0.1, 1.0, 10.0)


def by_age_and_sex(results: ConnectivityResults, choice: EdgeChoice) -> None:
    labels, kinds = results.group_labels, drawing_kinds(results.regions)
    draw = kinds.get("Glass brain", kinds["Circle"])
    largest = np.argsort(-results.group_shares(), kind="stable")
    # The largest group, and the largest of the other sex.
    other = next((g for g in largest if results.groups[g].sex != results.groups[largest[0]].sex), largest[-1])
    for column, side, start in zip(st.columns(2, gap="large"), ("First", "Second"), (largest[0], other), strict=True):
        with column:
            group = st.selectbox(
                f"{side} group", range(len(labels)), int(start), labels.__getitem__, label_visibility="collapsed"
            )
            edges = choice.apply(ranked(results, choice.method, group))
            title = f"Top connections in these {(results.subjects['group'] == group).sum()} subjects"
            show_chart(
                draw(Drawing(edges, results.regions, title, selection=state.selection()), 410),
                f"{side.lower()}-group",
                results.synthetic,
                state.toggle_selection,
            )
    caption = "Colours show the direction within the group. In so few subjects, it is uncertain."
    if state.selection() != Selection():
        caption += " A drawing that holds your selection fades its other connections."
    st.caption(caption)
    edges = choice.apply(ranked(results, choice.method, choice.group))
    weights = group_weights(results.edge_weights[choice.method], edges)
    show_chart(figures.edges_by_groups(weights, edges, labels), "edges-by-groups", results.synthetic)


def lobes_and_stability(results: ConnectivityResults, choice: EdgeChoice) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_chart(
            figures.lobes(lobe_counts(choice.apply(ranked(results, choice.method, choice.group)))),
            "lobes",
            results.synthetic,
        )
    with right:
        folds, shares = results.edge_weights[choice.method], results.group_shares(choice.group)
        table = state.remembered(
            results, ("stability", choice.method, choice.group), lambda: stability(folds, shares, LIST_LENGTHS)
        )
        show_chart(figures.stability_curves(table), "stability", results.synthetic)
        st.caption("Folds share most of their subjects, so a new cohort's list would differ by more.")


def explore(results: ConnectivityResults, choice: EdgeChoice) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.warning(
            "Exploratory Sparse-MVTC-E: settings picked by eye overstate accuracy.", icon=":material/visibility:"
        )
        (gamma_label, gamma_help), (eta_label, eta_help), (theta_label, theta_help) = PENALTIES.values()
        gamma = st.select_slider(gamma_label, _GAMMAS, 0.1, help=gamma_help, **state.kept("live gamma"))
        ratio = st.select_slider(
            f"{eta_label}, as a multiple of γ", _RATIOS, 100, help=eta_help, **state.kept("live eta")
        )
        theta = st.select_slider(theta_label, _THETAS, 0.1, help=theta_help, **state.kept("live theta"))
        penalty = Penalty(gamma, gamma * ratio, theta)
        explorer = state.remembered(results, "explorer", lambda: Explorer(results))
        measured, ranking = state.remembered(results, penalty, lambda: explorer.explore(penalty))
        with st.container(horizontal=True):
            st.metric("Tenfold accuracy", f"{measured['acc']:.1%}")
            st.metric("AUC", f"{measured['auc']:.3f}")
        if st.button(
            "Validate with a nested run",
            type="primary",
            help="Searches the usual grid and these values inside each fold.",
        ):
            sparse = results.settings.sparse
            added = {"gammas": gamma, "eta_ratios": float(ratio), "thetas": theta}
            grid = {name: sorted({*getattr(sparse, name)[:11], value}) for name, value in added.items()}
            methods = ("default",)
            launch(
                results.settings.changed(
                    preset="standard", sparse=dict(sparse) | grid, methods=methods, permutations=0
                ),
                f"{results.manifest.name}, nested",
            )
            st.switch_page("pages/train.py")
    with right:
        edges = choice.apply(describe(results, ranking))
        if edges.empty:
            st.info("No connection is left at these settings and filters.")
        else:
            title = f"Top connections at γ = {gamma:g}, η = {gamma * ratio:g}, θ = {theta:g}"
            show_drawing(Drawing(edges, results.regions, title), "live", results.synthetic, is_clickable=False)
