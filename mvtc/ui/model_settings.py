"""Choosing methods, protocol and penalties."""

import re
from typing import Any

import streamlit as st

from mvtc.features.confounds import COVARIATES
from mvtc.features.sources import SeriesSource
from mvtc.features.views import VIEWS, view_named
from mvtc.study.methods import all_methods, methods_for
from mvtc.ui import state

PRESETS = {
    "quick": "One tenfold pass at fixed γ, η and θ.",
    "standard": "One tenfold pass; a fivefold search inside each fold picks the settings.",
    "paper": "The standard protocol ten times over, as in the paper.",
}
PENALTIES = {
    "gamma": ("Sparsity γ", "Larger values keep fewer connections. Above about 1, none is left."),
    "eta": ("Group similarity η", "Larger values make similar groups weigh connections alike."),
    "theta": ("View agreement θ", "Larger values make FC and HOFC give a subject the same score."),
}


def choose_protocol() -> None:
    st.segmented_control(
        "Protocol", list(PRESETS), format_func=str.capitalize, required=True, **state.setting("preset")
    )
    st.caption(PRESETS[state.settings().preset])


def choose_penalties() -> None:
    if state.settings().preset == "quick":
        for column, (name, (label, meaning)) in zip(st.columns(3), PENALTIES.items(), strict=True):
            column.number_input(
                label, min_value=0.0, format="%g", step=0.01, help=meaning, **state.setting(f"sparse.{name}")
            )
        return
    gamma, eta, theta = PENALTIES.values()
    number_list(f"{gamma[0]} to try", "sparse.gammas", gamma[1])
    number_list(f"{eta[0]} to try, as multiples of γ", "sparse.eta_ratios", eta[1])
    number_list(f"{theta[0]} to try", "sparse.thetas", theta[1])


def number_list(label: str, path: str, meaning: str) -> None:
    def numbers(text: str) -> list[str]:
        return re.findall(r"[^\s,;]+", text)

    binding = state.setting(path, lambda values: ", ".join(f"{value:g}" for value in values), numbers)
    st.text_input(label, help=f"{meaning} Separate the values by commas, and use decimal points.", **binding)


def choose_methods() -> None:
    methods = all_methods()
    st.multiselect(
        "Methods",
        methods_for(SeriesSource),
        format_func=lambda name: methods[name].label,
        help="\n\n".join(
            f"**{method.label}**: {method.description}"
            for method in map(methods.__getitem__, methods_for(SeriesSource))
        ),
        wrap=True,
        **state.setting("methods"),
    )
    st.button(
        "Select the paper's whole evaluation",
        type="tertiary",
        icon=":material/menu_book:",
        help="Every method of its Tables IV and V, the ablation and ours, ten times over.",
        on_click=state.change,
        args=({"preset": "paper", "methods": ["all"]},),
    )


def choose_checks() -> None:
    st.toggle(
        "Leave one site out",
        help="Test on each institution in turn, with a model that never saw its scanner.",
        **state.setting("leave_site_out", resets={"repeats": None}),
    )
    st.pills(
        "Remove the effects of",
        COVARIATES,
        selection_mode="multi",
        help="Regressed out of every connection, fitted inside each fold. An unseen site gets no correction.",
        **state.setting("remove"),
    )
    left, right = st.columns(2)
    left.number_input(
        "Most head motion, mm",
        min_value=0.01,
        value=None,
        step=0.05,
        placeholder="No limit",
        help="Mean framewise displacement. Subjects above it, or without a figure, are left out.",
        **state.setting("max_motion"),
    )
    right.number_input(
        "Permutations",
        0,
        9999,
        step=20,
        help="Each repeats the whole pipeline on shuffled diagnoses, and takes as long as one pass.",
        **state.setting("permutations"),
    )


def choose_details() -> None:
    details: dict[str, dict[str, Any]] = {
        "sparse.n_screened": {
            "label": "Connections kept per view",
            "help": "A t-test on the training subjects keeps this many. Empty keeps all.",
        },
        "top_edges": {
            "placeholder": "",
            "label": "Top connections per fold",
            "help": "A connection counts as selected in a fold when it is among this many of its view's heaviest.",
        },
        "sparse.n_central": {
            "label": "Central tasks Z",
            "help": "How many groups, the largest, take a turn at the centre. Empty means all.",
        },
        "sparse.n_selected": {
            "label": "Ensemble size K",
            "placeholder": "",
            "help": "How many classifiers vote in each group.",
        },
        "seed": {
            "label": "Seed",
            "placeholder": "",
            "help": "The same seed gives the same folds and the same result.",
            "min_value": 0,
        },
    }
    st.pills(
        "Views for Sparse-MVTC and the paper's comparison methods",
        [view.name for view in VIEWS],
        selection_mode="multi",
        format_func=lambda name: view_named(name).label,
        **state.setting("sparse.views"),
    )
    columns = st.columns(2)
    for index, (path, words) in enumerate(details.items()):
        arguments: dict[str, Any] = {"min_value": 1, "step": 1, "value": None, "placeholder": "All"}
        columns[index % 2].number_input(**(arguments | words | state.setting(path)))
