"""Choosing where the cohort comes from."""

from pathlib import Path
from typing import Any

import streamlit as st

from mvtc.cohort import abide
from mvtc.cohort.phenotypes import UnclearTableError
from mvtc.errors import InputError
from mvtc.formats.archives import store_uploads
from mvtc.paths import full_path, home
from mvtc.runs.inputs import SeriesInput
from mvtc.ui import state
from mvtc.ui.elements import shown_errors
from mvtc.ui.mapping import ask_meanings
from mvtc.ui.text import plain


def unquoted(text: str) -> str:
    """A path as people paste it is often in quotes."""
    return text.strip().strip("\"'")


def typed_path(text: str) -> Path | None:
    return full_path(unquoted(text)) if unquoted(text) else None


def open_source(source: SeriesInput, sites: tuple[str, ...] = ()) -> None:
    """Switch cohorts only once the new one has loaded, so that a mistake loses nothing."""
    st.session_state.pop(state.UNCLEAR_TABLE, None)
    try:
        state.load(source)
    except UnclearTableError as question:
        st.session_state[state.UNCLEAR_TABLE] = source, question
        return
    is_same = state.has_settings() and source == state.settings().source and not sites
    state.change({"source": source} | ({} if is_same else {"sites": sites, "groups": "auto"}))
    st.rerun()


def choose_source() -> None:
    asking = st.container()
    demo, own = st.columns([2, 3], border=True)
    with demo:
        st.subheader("Try the demo", anchor=False)
        st.write("A synthetic cohort at two sites, with a few connections planted for the model to find.")
        if st.button("Open the demo", type="primary", icon=":material/science:"):
            open_source(SeriesInput())
    with own:
        forms = {"Your folder": _folder_form, "Upload": _upload_form, "Download ABIDE": _abide_form}
        for tab, form in zip(st.tabs(list(forms)), forms.values(), strict=True):
            with tab, shown_errors():
                form()
    if state.UNCLEAR_TABLE in st.session_state:
        source, question = st.session_state[state.UNCLEAR_TABLE]
        with asking.container(border=True), shown_errors():
            st.warning(plain(str(question)), icon=":material/help:")
            if reading := ask_meanings(question.path, source.reading):
                open_source(source.model_copy(update={"phenotypes": question.path, "reading": reading}))
                st.rerun()


def _reading_options(form: str) -> dict[str, Any]:
    with st.expander("Atlas and file options"):
        left, right = st.columns(2)
        atlas = left.text_input(
            "Atlas", placeholder="AAL is built in", help="A label image, or a table with x, y, z.", key=f"{form}:atlas"
        )
        only = right.text_input("Only files whose path holds", placeholder="rois_aal, for instance", key=f"{form}:only")
        orientation = left.selectbox(
            "Orientation",
            ["volumes-by-regions", "regions-by-volumes"],
            None,
            placeholder="As the files show",
            key=f"{form}:orientation",
        )
        matrices = right.selectbox(
            "Ready matrices hold", ["r", "z"], None, placeholder="As the files show", key=f"{form}:matrices"
        )
    return {"atlas": atlas, "only": only.strip(), "orientation": orientation, "matrices": matrices}


def _source(folder: Path, phenotypes: Path | None, options: dict[str, Any]) -> SeriesInput:
    reading = options | {"atlas": typed_path(options["atlas"])}
    return SeriesInput.model_validate({"folder": folder, "phenotypes": phenotypes, "reading": reading})


def _folder_form() -> None:
    with st.form("folder", border=False):
        typed = st.text_input(
            "Folder",
            placeholder="The folder with the region time series and the phenotype table",
            help="Series or ready matrices, with each subject's id in the path. Subfolders are searched.",
        )
        table = st.text_input("Phenotype table, if it is not in that folder", placeholder="Optional")
        options = _reading_options("folder")
        is_submitted = st.form_submit_button("Open the folder", icon=":material/folder_open:")
    if is_submitted:
        if (folder := typed_path(typed)) is None:
            raise InputError("Type or paste the folder's path.")
        open_source(_source(folder, typed_path(table), options))


def _upload_form() -> None:
    with st.form("upload", border=False):
        files = st.file_uploader(
            "The subjects' files and the phenotype table, or a zip of them", accept_multiple_files=True
        )
        options = _reading_options("upload")
        is_submitted = st.form_submit_button("Open the upload", icon=":material/upload:")
    if is_submitted:
        if not files:
            raise InputError("Add the files first.")
        folder = store_uploads([(file.name, file) for file in files], home() / "uploads")
        # An uploaded atlas is named as it was uploaded.
        atlas = next(
            (str(path) for path in folder.rglob("*") if path.name == options["atlas"].strip()), options["atlas"]
        )
        open_source(_source(folder, None, options | {"atlas": atlas}))


def _abide_form() -> None:
    with st.form("abide", border=False):
        sites = st.multiselect("ABIDE sites", abide.SITES, ["NYU", "UM_1"])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            pipeline = st.selectbox("Pipeline", abide.PIPELINES, format_func=str.upper)
            atlas = st.selectbox("Regions", abide.ATLASES, format_func=str.upper)
            band_pass, cleaned = st.checkbox("Band-pass", True), st.checkbox("Global signal removed", True)
        st.caption(abide.TERMS)
        is_submitted = st.form_submit_button("Accept the terms and download", icon=":material/cloud_download:")
    if not is_submitted:
        return
    if not sites:
        raise InputError("Choose at least one site.")
    bar = st.progress(0.0, "Contacting the server")

    def on_subject(done: int, total: int) -> None:
        bar.progress(
            done / total, f"Subject {done + 1} of {total}. If you leave, the same button carries on from here."
        )

    try:
        got = abide.download_abide(
            home() / "downloads",
            sites,
            pipeline,
            atlas,
            band_pass=band_pass,
            global_signal_removed=cleaned,
            on_subject=on_subject,
        )
    finally:
        bar.empty()
    if got.n_unavailable:
        st.toast(f"The server offers no file for {got.n_unavailable} of these sites' subjects.", duration="long")
    source = SeriesInput.model_validate(
        {"folder": got.folder, "phenotypes": got.phenotypes, "reading": {"only": got.only}}
    )
    open_source(source, tuple(sites))
