"""Starting the preparation of images, and looking at what came of it."""

import numpy as np
import streamlit as st

from mvtc.atlases.templates import TISSUES
from mvtc.figures import quality as figures
from mvtc.formats.folders import PREPARED
from mvtc.formats.nifti import read_volume
from mvtc.images.outlines import middle_slices
from mvtc.runs.folder import RunFolder
from mvtc.runs.jobs.images import find_images, maps_of, quality_of
from mvtc.runs.settings import Settings, Source
from mvtc.runs.storage import read_arrays
from mvtc.study.options import Analysis
from mvtc.ui import state
from mvtc.ui.charts import show_chart
from mvtc.ui.sources import typed_path
from mvtc.ui.text import plain
from mvtc.ui.training import launch


def preparation_form(analysis: Analysis) -> None:
    with st.form(f"prepare:{analysis}", border=False):
        left, right = st.columns(2, gap="large")
        folder = left.text_input("Folder of images")
        table = left.text_input("Phenotype table, if it is not in that folder", placeholder="Optional")
        only = left.text_input("Only files whose path holds", placeholder="Optional")
        with right:
            atlas = st.text_input("Atlas, a label image in MNI space") if analysis == "functional" else ""
            options = _functional_options() if analysis == "functional" else _anatomical_options()
        is_submitted = st.form_submit_button("Prepare the images", type="primary", icon=":material/play_arrow:")
    if is_submitted:
        reading = {"atlas": typed_path(atlas), "only": only.strip()}
        source = {"folder": typed_path(folder), "phenotypes": typed_path(table), "reading": reading}
        settings = Settings.checked({"analysis": analysis, "source": source, analysis: options})
        launch(settings, f"{len(find_images(settings)[1])} subjects' {analysis} images")
        st.rerun()


def _functional_options() -> dict[str, object]:
    left, right = st.columns(2)
    return {
        "drop_volumes": left.number_input("First volumes to drop", 0, value=10),
        "scrub_mm": right.number_input("Scrub from, mm", 0.05, value=0.5, step=0.1),
        "min_minutes": left.number_input("Fewest minutes left", 0.0, value=3.0, step=0.5),
        "repetition_time": right.number_input("Repetition time, s", 0.05, value=None, placeholder="As the files state"),
        "regress_global_signal": st.checkbox("Also regress the global signal"),
    }


def _anatomical_options() -> dict[str, object]:
    return {
        "levels": st.number_input(
            "Smoothness levels", 1, 50, 11, help="Each is one registration, and one instance for BS-SDL."
        ),
        "voxel_mm": st.number_input("Voxel size, mm", 1, 8, 2),
        "keep_cerebellum": not st.checkbox("Leave out the cerebellum"),
    }


def inspect(run: RunFolder) -> None:
    quality, is_functional = quality_of(run), run.settings.analysis == "functional"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pictured = quality.dropna(subset="file").set_index("subject")
        subject = st.selectbox("Subject", list(pictured.index), width=220)
        st.markdown(f"{(quality['reason'] == '').sum()} of {len(quality)} subjects came through.", width="stretch")
        _open_button(run, is_functional)
    stored = read_arrays(run.path / "folds" / pictured["file"][subject])
    if reason := str(stored["reason"]):
        st.warning(plain(reason), icon=":material/warning:")
    left, right = st.columns(2, gap="large")
    with left:
        if "image" in stored:
            title = (
                "The atlas's outline over the scan"
                if is_functional
                else "The template's outline over the registered brain"
            )
            show_chart(figures.slices(stored["image"], title, "Intensity", stored["outline"]), "overlay", False)
    with right:
        if np.isfinite(stored.get("displacement", np.nan)).any():
            show_chart(
                figures.motion_trace(stored["displacement"], stored["kept"], run.settings.functional.scrub_mm),
                "motion",
                False,
            )
        elif not is_functional and not reason:
            _instances(run, subject)
    st.dataframe(quality.drop(columns="file").rename(columns=str.capitalize), hide_index=True, placeholder="")


def _instances(run: RunFolder, subject: str) -> None:
    with st.container(horizontal=True):
        maps = maps_of(run, subject, st.selectbox("Tissue", TISSUES, width=120))
        level = st.slider("Smoothness level", 1, len(maps)) if len(maps) > 1 else 1
    density = middle_slices(read_volume(maps[level - 1])[0])
    show_chart(figures.slices(density, f"Tissue density at level {level}", "Density", top=1.0), "instance", False)


def _open_button(run: RunFolder, is_functional: bool) -> None:
    folder = run.path / PREPARED
    if is_functional and st.button("Open as the cohort", type="primary"):
        reading = run.settings.source.reading.model_dump(include={"atlas"})
        state.change(
            {"source": Source.model_validate({"folder": folder, "reading": reading}), "sites": (), "groups": "auto"}
        )
        st.switch_page("pages/data.py")
    if not is_functional and st.button("Train BS-SDL on these maps", type="primary"):
        launch(
            Settings(analysis="dictionary", source=Source(instances=(folder,)), preset="quick"),
            "Density maps, BS-SDL quick",
        )
        st.switch_page("pages/dictionary.py")
