"""Elements that several pages use."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from mvtc.features import ConnectivityCohort
from mvtc.figures.style import Chart
from mvtc.runs import workspace
from mvtc.runs.folder import RunFolder
from mvtc.runs.results import Results
from mvtc.runs.storage import to_csv
from mvtc.study.options import Analysis
from mvtc.ui import state


def missing(message: str, page: str, label: str) -> NoReturn:
    """Say what the page lacks, link to the page that supplies it, and stop."""
    st.info(message, icon=":material/info:")
    st.page_link(page, label=label, icon=":material/arrow_forward:")
    st.stop()


def synthetic_badge(is_synthetic: bool) -> None:
    if is_synthetic:
        st.badge("Synthetic data: no real people", icon=":material/science:", color="violet")


def require_cohort() -> ConnectivityCohort:
    """The chosen sites of the open cohort."""
    if not state.has_settings():
        missing("No cohort is open yet.", "pages/data.py", "Open a cohort on the Data page")
    settings = state.settings()
    return state.load(settings.source).at_sites(settings.sites)


def run_title(run: RunFolder) -> str:
    return f"{run.manifest.name} · {run.manifest.created.astimezone():%d %b %H:%M:%S}"


def runs_of(analysis: Analysis) -> list[RunFolder]:
    return [run for run in workspace.list_runs() if run.settings.analysis == analysis]


def finished_runs(analysis: Analysis) -> list[RunFolder]:
    return [run for run in runs_of(analysis) if run.status.state == "finished"]


def choose_run(title: str, analysis: Analysis) -> Results | None:
    """A page's title with its choice among the finished runs."""
    runs = finished_runs(analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        if not runs:
            return None
        current = state.focused(runs)
        results = state.results(current)
        synthetic_badge(results.synthetic)
        st.space("stretch")
        titles = [run_title(run) for run in runs]
        chosen = st.selectbox(
            "Run", range(len(runs)), runs.index(current), titles.__getitem__, label_visibility="collapsed", width=340
        )
    if runs[chosen] is not current:
        state.focus(runs[chosen])
        st.rerun()
    state.pin(current)
    for warning in results.warnings:
        st.warning(warning, icon=":material/warning:")
    return results


def results_header(title: str) -> Results:
    return choose_run(title, "connectivity") or missing(
        "No run has finished yet.", "pages/train.py", "Start or watch one on the Train page"
    )


def show_tabs(views: Mapping[str, Callable[[], None]], key: str) -> None:
    """Tabs of which only the open one is computed."""
    for tab, view in zip(st.tabs(list(views), on_change="rerun", key=key), views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def download_table(table: pd.DataFrame, name: str, is_synthetic: bool, label: str = "Numbers") -> None:
    file_name = f"{'synthetic-' * is_synthetic}{name}.csv"
    st.download_button(
        label,
        lambda: to_csv(table).encode("utf-8-sig"),
        file_name,
        "text/csv",
        key=f"download:{name}",
        type="tertiary",
        icon=":material/download:",
        on_click="ignore",
    )


def show_chart(chart: Chart, name: str, is_synthetic: bool, **options: Any) -> Any:
    """A figure, with its numbers to download."""
    config = {"displaylogo": False, "toImageButtonOptions": {"filename": name, "scale": 3}}
    with st.container(gap=None):
        event = st.plotly_chart(chart.labelled(is_synthetic), key=name, config=config, **options)
        download_table(chart.numbers, name, is_synthetic)
    return event
