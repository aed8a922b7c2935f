"""Deleting a run, with a word on all that goes with it."""

from contextlib import suppress

import streamlit as st

from mvtc.errors import InputError
from mvtc.formats.folders import PREPARED
from mvtc.runs import workspace
from mvtc.runs.folder import RunFolder
from mvtc.runs.settings import FunctionalSettings
from mvtc.ui import state
from mvtc.ui.elements import run_title
from mvtc.ui.text import plain


@st.dialog("Delete this run?")
def confirm_deletion(run: RunFolder, title: str) -> None:
    users = workspace.runs_reading_from(run)
    is_open = state.has_settings() and state.settings().source.lies_in(run.path)
    if (run.path / PREPARED).is_dir():
        prepared = "series" if isinstance(run.settings, FunctionalSettings) else "maps"
        st.write(f"**{plain(title)}** will be gone, **and the {prepared} that it prepared**. Your own images stay.")
    else:
        st.write(f"**{plain(title)}** will be gone, with its models and results. Your data is not touched.")
    if is_open:
        st.write("They are the open cohort, which will be closed.")
    if users:
        st.write("These runs use them. Their results stay, but they cannot be resumed, repaired or trained again:")
        st.markdown("\n".join(f"- {plain(run_title(user))}" for user in users))
    is_in_use = any(user.status.is_active for user in users)
    if is_in_use:
        st.warning("One of them is still running. Wait for it, or cancel it.", icon=":material/warning:")
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary", disabled=is_in_use):
            # Another tab may have deleted or resumed it since.
            with suppress(InputError, FileNotFoundError):
                workspace.remove(run)
                if is_open:
                    state.close_cohort()
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
