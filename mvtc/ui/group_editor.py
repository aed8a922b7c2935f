"""Forming groups, and showing what they come to."""

import numpy as np
import pandas as pd
import streamlit as st

from mvtc.cohort import ASD, Cohort
from mvtc.errors import InputError
from mvtc.figures import groups as figures
from mvtc.formats.tables import column_key
from mvtc.study.groups import (
    COLUMNS,
    MAX_GROUPS,
    NO_GROUP,
    Group,
    assign,
    groups_table,
    labels,
    memberships,
    parse_groups,
)
from mvtc.study.similarity import group_similarities
from mvtc.ui import state
from mvtc.ui.charts import show_chart
from mvtc.ui.elements import download_table
from mvtc.ui.text import plain

_KINDS = {"auto": "Automatic", "table1": "The paper's Table I", "own": "Edited by hand"}


def choose_groups(cohort: Cohort) -> None:
    settings = state.settings()
    if not isinstance(settings.groups, str):
        st.session_state[state.OWN_GROUPS] = settings.groups

    def stored(kind: str) -> str | tuple[Group, ...]:
        if kind != "own":
            return kind
        return st.session_state.get(state.OWN_GROUPS) or settings.groups_for(cohort.subjects)[:MAX_GROUPS]

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Groups",
            list(_KINDS),
            format_func=_KINDS.__getitem__,
            required=True,
            help="Each group gets its own classifier, and similar groups learn from each other.",
            **state.setting(
                "groups",
                shown=lambda value: value if isinstance(value, str) else "own",
                stored=stored,
            ),
        )
        if settings.groups == "auto":
            st.number_input("Smallest group", min_value=2, step=5, width=150, **state.setting("min_group_size"))
    groups = settings.groups_for(cohort.subjects)
    if len(groups) > MAX_GROUPS:
        st.error(f"That makes {len(groups)} groups; mvtc takes up to {MAX_GROUPS}. Make them larger.")
        return
    assigned = assign(groups, cohort.subjects)
    if len(set(assigned) - {NO_GROUP}) == 1:
        st.warning("With one group, γ and η have no effect. Form more groups.", icon=":material/warning:")
    _report_misfits(cohort.subjects, groups)

    drawn, edited, compared = st.tabs(["Picture", "Edit", "Similarity"], on_change="rerun", key="groups-tab")
    with drawn:
        show_chart(figures.group_ranges(cohort.subjects, groups), "groups", cohort.synthetic)
    with edited:
        _edit(cohort.subjects, groups)
    if compared.open and (assigned != NO_GROUP).any():
        with compared:
            members = cohort.keep(assigned != NO_GROUP)
            used, tasks = np.unique(assigned[assigned != NO_GROUP], return_inverse=True)
            similarities = group_similarities(members, tasks, settings.sparse)
            names = [labels(groups)[index] for index in used]
            show_chart(figures.similarities(similarities, names), "similarities", cohort.synthetic)
            st.caption("Shown for the whole cohort. Each fold computes its own from its training subjects.")


def _report_misfits(subjects: pd.DataFrame, groups: tuple[Group, ...]) -> None:
    n_fitting = memberships(groups, subjects).sum(axis=1)
    problems = {
        "in no group, and will be left out of the run": n_fitting == 0,
        "in overlapping groups, and will join the first": n_fitting > 1,
    }
    for problem, affected in problems.items():
        if count := affected.sum():
            with st.expander(f":orange[{count} {'subject is' if count == 1 else 'subjects are'} {problem}]"):
                st.dataframe(subjects.loc[affected, ["site", "sex", "age"]])


def _edit(subjects: pd.DataFrame, groups: tuple[Group, ...]) -> None:
    assigned = assign(groups, subjects) + 1
    sizes, patients = (np.bincount(assigned, w, len(groups) + 1)[1:] for w in (None, subjects["diagnosis"] == ASD))
    shown = groups_table(groups).assign(subjects=sizes, asd=patients)
    table = st.data_editor(
        shown,
        num_rows="dynamic",
        hide_index=True,
        disabled=["subjects", "asd"],
        placeholder="",
        key=f"group-table:{hash(groups)}",
        column_config={
            "name": st.column_config.TextColumn("Name"),
            "sites": st.column_config.TextColumn("Sites", help="Separated by commas. Empty means all."),
            "sex": st.column_config.SelectboxColumn("Sex", options=["F", "M", "any"]),
            "age_above": st.column_config.NumberColumn("Older than"),
            "age_up_to": st.column_config.NumberColumn("Up to age"),
            "subjects": "Subjects",
            "asd": "With ASD",
        },
    )
    cells = table[list(COLUMNS)].astype(object).fillna("").astype(str).to_numpy()
    try:
        edited = parse_groups(
            [dict(zip(map(column_key, COLUMNS), row, strict=True)) for row in cells if any(row)], "The table"
        )
    except InputError as error:
        st.error(plain(f"{error} Until then the groups stay as they were."), icon=":material/error:")
    else:
        if edited != groups:
            state.change({"groups": edited})
            st.rerun()
    download_table(groups_table(groups), "group-definitions", False, "Download for mvtc run --groups")
