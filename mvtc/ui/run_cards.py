"""Watching and managing runs."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from mvtc.errors import InputError
from mvtc.results.base import Results
from mvtc.runs import workspace
from mvtc.runs.folder import RunFolder, Status
from mvtc.runs.remembered import COHORT_KEYS
from mvtc.runs.settings import ConnectivitySettings, Settings
from mvtc.runs.worker import start_worker
from mvtc.ui import caches, next_run, state, view
from mvtc.ui.deletion import ask_to_delete
from mvtc.ui.elements import run_title, runs_of, shown_errors
from mvtc.ui.labels import in_page_words
from mvtc.ui.sources import typed_path
from mvtc.ui.text import duration, file_size, plain

# By kind of job: the pages that show its results, each with the tab to open.
_RESULT_PAGES: dict[str, dict[str, str | None]] = {
    "connectivity": {"accuracy": None, "connections": None},
    "dictionary": {"dictionary": None},
    "timing": {"timing": "Solvers"},
    "functional": {"images": "Functional"},
    "anatomical": {"images": "Anatomical"},
}
_BADGES = {
    "starting": ":blue-badge[Starting]",
    "running": ":blue-badge[Running]",
    "finished": ":green-badge[Finished]",
    "cancelled": ":gray-badge[Cancelled]",
    "failed": ":red-badge[Failed]",
    "interrupted": ":orange-badge[Worker died]",
}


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
            with st.container(border=True, key=f"run-{workspace.run_id(run)}", gap="xsmall"), shown_errors():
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
            pages = _RESULT_PAGES[run.settings.analysis]
            for page, tab in pages.items():
                is_main = page == list(pages)[-1]
                if st.button(f"See {page}", key=f"{page}:{key}", type="primary" if is_main else "secondary"):
                    view.go_to(page, run, tab)
        elif st.button("Resume", key=f"resume:{key}"):
            start_worker(run, next_run.scheduler())
            st.rerun()
        with st.popover("More", key=f"more:{key}"):
            _manage(run, status)
    if status.is_active:
        left = "" if status.seconds_left is None else f", about {duration(status.seconds_left)} left"
        st.progress(min(status.progress, 1.0), f"{status.message or 'Starting'}: {status.progress:.0%}{left}")
    elif status.state == "finished":
        st.caption(plain(_outcome(run)))
    elif status.message:
        st.markdown(plain(in_page_words(status.message)))


def _outcome(run: RunFolder) -> str:
    def describe() -> str:
        return f"{Results(run.path).headline} {file_size(workspace.bytes_in(run.path))} on disk."

    try:
        return caches.derived(run, "outcome", describe)
    except InputError:
        return "Some of its files are damaged. Its result page offers to mend them."


def _rename(run: RunFolder, name: str) -> None:
    # The field then shows the old name again.
    with suppress(InputError):
        if name.strip():
            run.rename(name.strip())


def _manage(run: RunFolder, status: Status) -> None:
    key = workspace.run_id(run)
    st.text_input("Name", max_chars=100, **state.bind(f"name:{key}", run.manifest.name, partial(_rename, run)))
    st.caption(plain(str(run.path)))
    if isinstance(run.settings, ConnectivitySettings) and st.button("Reuse its settings", key=f"reuse:{key}"):
        folder, left_out = run.settings.source.folder, {"scheduler"}
        if folder and not folder.is_dir():
            left_out |= set(COHORT_KEYS)
            st.toast("The run's input is gone, so only its methods and protocol are reused.", duration="long")
        next_run.change(run.settings.model_dump(exclude=left_out))
        st.switch_page("pages/configure.py")
    if not workspace.is_own(run):
        st.button("Remove from this list", key=f"unlink:{key}", on_click=workspace.remove, args=(run,))
    elif st.button("Delete", key=f"delete:{key}", disabled=status.is_active, icon=":material/delete:"):
        ask_to_delete(run.path)


def open_run_folder() -> None:
    with st.expander("Open a run from the command line or another computer"), shown_errors():
        with st.form("link", border=False):
            typed = st.text_input("Run folder")
            is_submitted = st.form_submit_button("Add to the list")
        if is_submitted and (path := typed_path(typed)):
            workspace.link(path)
            st.rerun()
