"""Starting runs, and watching and managing them."""

import os
from collections.abc import Callable

import streamlit as st

from mvtc.cohort import Cohort
from mvtc.errors import InputError
from mvtc.paths import ROOT_VARIABLE
from mvtc.runs import workspace
from mvtc.runs.enrolment import enrol
from mvtc.runs.folder import RunFolder, Status
from mvtc.runs.settings import (
    AnatomicalSettings,
    ConnectivitySettings,
    DictionarySettings,
    FunctionalSettings,
    Settings,
    TimingSettings,
)
from mvtc.runs.worker import start_worker
from mvtc.ui import state
from mvtc.ui.deletion import confirm_deletion
from mvtc.ui.elements import run_title, runs_of, shown_errors
from mvtc.ui.sources import typed_path
from mvtc.ui.text import duration, plain

_RESULT_PAGES: dict[type[Settings], list[str]] = {
    ConnectivitySettings: ["accuracy", "connections"],
    DictionarySettings: ["dictionary"],
    TimingSettings: ["timing"],
    FunctionalSettings: ["images"],
    AnatomicalSettings: ["images"],
}
_BADGES = {
    "starting": ":blue-badge[Starting]",
    "running": ":blue-badge[Running]",
    "finished": ":green-badge[Finished]",
    "cancelled": ":gray-badge[Cancelled]",
    "failed": ":red-badge[Failed]",
    "interrupted": ":orange-badge[Worker died]",
}


def default_name(cohort: Cohort, kind: str) -> str:
    sites = ", ".join(cohort.sites) if len(cohort.sites) <= 3 else f"{len(cohort.sites)} sites"
    return f"{'Synthetic demo' if cohort.synthetic else sites}, {kind}"


def launch(settings: Settings, name: str) -> None:
    run = workspace.new_run(settings, name)
    start_worker(run, state.settings().scheduler)
    state.focus(run)


def start_button(cohort: Cohort, label: str, name: str = "") -> None:
    if st.button(label, type="primary", icon=":material/play_arrow:"):
        settings = state.settings()
        try:
            enrol(cohort, settings)
            launch(settings, name.strip() or default_name(cohort, settings.preset))
            st.switch_page("pages/train.py")
        except InputError as error:
            st.toast(plain(str(error)), icon=":material/error:", duration="long")


def list_runs(find: Callable[[], list[RunFolder]] = workspace.list_runs) -> None:
    """A card for each run. They refresh themselves for as long as one is active."""
    was_active = any(run.status.is_active for run in find())

    @st.fragment(run_every=0.5 if was_active else None)
    def refreshing() -> None:
        runs = find()
        statuses = [run.status for run in runs]
        if any(status.is_active for status in statuses) != was_active:
            st.rerun()
        for run, status in zip(runs, statuses, strict=True):
            with st.container(border=True, key=f"run-{workspace.run_id(run)}"), shown_errors():
                _run_card(run, status)

    refreshing()


def watch_newest(job: type[Settings]) -> None:
    """The card of the newest run of this kind, until it has finished."""
    list_runs(lambda: [run for run in runs_of(job)[:1] if run.status.state != "finished"])


def _run_card(run: RunFolder, status: Status) -> None:
    key = workspace.run_id(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{_BADGES[status.state]} **{plain(run_title(run))}**", width="stretch")
        if status.is_active:
            is_stopping = run.cancel_flag.exists()
            label = "Stopping" if is_stopping else "Cancel"
            st.button(label, key=f"cancel:{key}", disabled=is_stopping, on_click=run.cancel_flag.touch)
        elif status.state == "finished":
            pages = _RESULT_PAGES[type(run.settings)]
            for page in pages:
                if st.button(f"See {page}", key=f"{page}:{key}", type="primary" if page == pages[-1] else "secondary"):
                    state.focus(run)
                    st.switch_page(f"pages/{page}.py")
        elif st.button("Resume", key=f"resume:{key}"):
            start_worker(run, state.settings().scheduler)
            st.rerun()
        with st.popover("More", key=f"more:{key}"):
            _manage(run, status)
    if status.is_active:
        left = "" if status.seconds_left is None else f", about {duration(status.seconds_left)} left"
        st.progress(min(status.progress, 1.0), f"{status.message or 'Starting'}: {status.progress:.0%}{left}")
    elif status.message:
        st.markdown(plain(status.message))


def _manage(run: RunFolder, status: Status) -> None:
    key = workspace.run_id(run)
    name = st.text_input("Name", run.manifest.name, key=f"name:{key}:{run.manifest.name}", max_chars=100).strip()
    if name and name != run.manifest.name:
        run.rename(name)
        st.rerun()
    st.caption(plain(str(run.path)))
    if isinstance(run.settings, ConnectivitySettings) and st.button("Reuse its settings", key=f"reuse:{key}"):
        state.change(run.settings.model_dump(exclude={"scheduler"}))
        st.switch_page("pages/configure.py")
    if not workspace.is_own(run):
        st.button("Remove from this list", key=f"unlink:{key}", on_click=workspace.remove, args=(run,))
    elif st.button("Delete", key=f"delete:{key}", disabled=status.is_active, icon=":material/delete:"):
        confirm_deletion(run, run_title(run))


def open_run_folder() -> None:
    with st.expander("Open a run from the command line or another computer"), st.form("link", border=False):
        path = typed_path(st.text_input("Run folder"))
        if st.form_submit_button("Add to the list") and path:
            workspace.link(path)
            st.rerun()


def choose_cluster() -> None:
    # Those who share a server may not point it at other machines.
    if state.has_settings() and not os.environ.get(ROOT_VARIABLE):
        with st.expander("Run on a cluster", expanded=bool(state.settings().scheduler)):
            st.text_input(
                "Dask scheduler's address",
                placeholder="This computer",
                help="Such as tcp://127.0.0.1:8786. Runs that start or resume from now on go there, with their data.",
                **state.setting("scheduler", lambda address: address or "", lambda text: text.strip() or None),
            )
