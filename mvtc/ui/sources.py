"""Choosing where the cohort comes from."""

from pathlib import Path

import streamlit as st

from mvtc.errors import InputError
from mvtc.runs.settings import Source
from mvtc.ui import state
from mvtc.ui.text import plain


def typed_path(text: str) -> Path | None:
    """A path as people paste it, often in quotes."""
    cleaned = text.strip().strip("\"'")
    return Path(cleaned) if cleaned else None


def open_source(source: Source) -> None:
    """Switch cohorts only once the new one has loaded, so that a mistake loses nothing."""
    try:
        state.load(source)
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")
        return
    is_same = state.has_settings() and source == state.settings().source
    state.change({"source": source} | ({} if is_same else {"sites": (), "groups": "auto"}))
    st.rerun()


def choose_source() -> None:
    demo, own = st.columns([2, 3], border=True)
    with demo:
        st.subheader("Try the demo", anchor=False)
        st.write("A synthetic cohort at two sites, with a few connections planted for the model to find.")
        if st.button("Open the demo", type="primary", icon=":material/science:"):
            open_source(Source())
    with own:
        st.subheader("Open your own cohort", anchor=False)
        _folder_form()


def _folder_form() -> None:
    with st.form("folder", border=False):
        folder = st.text_input(
            "Folder",
            placeholder="The folder with the region time series and the phenotype table",
            help="One .1D or .npy file a subject, with the subject's id in its name. Subfolders are searched.",
        )
        table = st.text_input("Phenotype table, if it is not in that folder", placeholder="Optional")
        if st.form_submit_button("Open the folder", icon=":material/folder_open:"):
            if typed_path(folder) is None:
                st.error("Type or paste the folder's path.", icon=":material/error:")
            else:
                open_source(Source(folder=typed_path(folder), phenotypes=typed_path(table)))
