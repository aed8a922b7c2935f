"""Deleting a run or an upload, with a word on all that goes with it."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from mvtc.formats.folders import PREPARED
from mvtc.runs import workspace
from mvtc.runs.folder import RunFolder
from mvtc.runs.settings import FunctionalSettings
from mvtc.ui import next_run, state
from mvtc.ui.elements import run_title, shown_errors
from mvtc.ui.text import plain


def ask_to_delete(folder: Path) -> None:
    st.session_state[state.DELETING] = folder
    st.rerun()


def _close() -> None:
    st.session_state.pop(state.DELETING, None)


def show_dialog() -> None:
    """On every rerun until it is answered, so that a run that finishes meanwhile does not close it."""
    folder = st.session_state.get(state.DELETING)
    if folder is None:
        return
    if folder in workspace.list_uploads():
        _delete_upload(folder)
    elif (run := RunFolder(folder)).exists:
        _delete_run(run)
    else:
        _close()


@st.dialog("Delete this run?", on_dismiss=_close)
def _delete_run(run: RunFolder) -> None:
    loss = "with its models and results. Your data is not touched."
    if (run.path / PREPARED).is_dir():
        prepared = "series" if isinstance(run.settings, FunctionalSettings) else "maps"
        loss = f"**and the {prepared} that it prepared**. Your own images stay."
    st.write(f"**{plain(run_title(run))}** will be gone, {loss}")
    _confirm(run.path, lambda: workspace.remove(run))


@st.dialog("Remove this upload?", on_dismiss=_close)
def _delete_upload(folder: Path) -> None:
    st.write(f"The files of **{plain(folder.name)}** will be gone from the computer that mvtc runs on.")
    _confirm(folder, lambda: workspace.remove_upload(folder))


def _confirm(folder: Path, delete: Callable[[], None]) -> None:
    users = workspace.runs_reading_from(folder)
    if next_run.settings().source.lies_in(folder):
        st.write("They are the open cohort, which will be closed.")
    if users:
        st.write("These runs use them. They keep their results and each subject's features, but lose their input:")
        st.markdown("\n".join(f"- {plain(run_title(user))}" for user in users))
    is_in_use = any(user.status.is_active for user in users)
    if is_in_use:
        st.warning("One of them is still running. Wait for it, or cancel it.", icon=":material/warning:")
    with st.container(horizontal=True):
        is_confirmed = st.button("Delete for good", type="primary", disabled=is_in_use)
        is_kept = st.button("Keep it")
    with shown_errors():
        if is_confirmed:
            delete()
            next_run.forget_cohorts_in(folder)
            # A question about its files goes with them.
            if state.UNOPENED in st.session_state and st.session_state[state.UNOPENED][0].lies_in(folder):
                del st.session_state[state.UNOPENED]
        if is_confirmed or is_kept:
            _close()
            st.rerun()
