"""Starting the preparation of images, and looking at what came of it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mvtc.arrays import NamedArrays
from mvtc.atlases.templates import TISSUES
from mvtc.figures import quality as figures
from mvtc.formats.nifti import read_volume
from mvtc.images.outlines import middle_slices
from mvtc.paths import home
from mvtc.results.images import AnatomicalResults, FunctionalResults, ImagesResults
from mvtc.runs.folder import RunFolder
from mvtc.runs.idle_keys import Fields, merged
from mvtc.runs.inputs import InstancesInput
from mvtc.runs.jobs.anatomical import AnatomicalJob
from mvtc.runs.jobs.functional import FunctionalJob
from mvtc.runs.jobs.images import ImagesJob
from mvtc.runs.settings import AnatomicalSettings, DictionarySettings, FunctionalSettings, Settings
from mvtc.ui import state
from mvtc.ui.charts import show_chart
from mvtc.ui.elements import finished_runs, run_title, shown_errors
from mvtc.ui.sources import typed_path
from mvtc.ui.text import plain, unquoted
from mvtc.ui.training import launch, watch_newest


def functional() -> None:
    purpose = (
        "Takes 4-D scans in MNI space, from fMRIPrep or PCP, to cleaned and scrubbed region series. "
        "Ready series with motion files are scrubbed only."
    )
    run = _prepare_or_choose(FunctionalSettings, FunctionalJob, purpose, _functional_fields)
    if run is None:
        return
    results = state.results(run, FunctionalResults)
    subject, is_opened = _choose_subject(results, "Open as the cohort")
    if is_opened:
        source = {"folder": results.cohort_folder, "reading": {"atlas": results.settings.source.reading.atlas}}
        state.change({"source": source, "sites": (), "groups": "auto"})
        st.switch_page("pages/data.py")
    details = results.details(subject)
    with _overlay(details, "The atlas's outline over the scan"):
        if np.isfinite(details.get("displacement", np.nan)).any():
            trace = figures.motion_trace(details["displacement"], details["kept"], results.settings.functional.scrub_mm)
            show_chart(trace, "motion", False)
    _quality_table(results)


def anatomical() -> None:
    purpose = (
        "Takes brain-extracted T1 scans or tissue maps to density maps at several smoothness levels, "
        "the instances that BS-SDL learns from."
    )
    run = _prepare_or_choose(AnatomicalSettings, AnatomicalJob, purpose, _anatomical_fields)
    if run is None:
        return
    results = state.results(run, AnatomicalResults)
    subject, is_opened = _choose_subject(results, "Train BS-SDL on these maps")
    if is_opened:
        source = InstancesInput(instances=(results.cohort_folder,))
        launch(DictionarySettings(source=source, preset="quick"), "Density maps, BS-SDL quick")
        st.switch_page("pages/dictionary.py")
    details = results.details(subject)
    with _overlay(details, "The template's outline over the registered brain"):
        if not str(details["reason"]):
            _instances(results, subject)
    _quality_table(results)


def _prepare_or_choose(
    kind: type[Settings], job: type[ImagesJob[Any]], purpose: str, ask: Callable[[], Fields]
) -> RunFolder | None:
    """The form that starts a run, and the choice among the finished ones."""
    watch_newest(kind)
    runs = finished_runs(kind)
    with st.expander("Prepare images", expanded=not runs, key=f"prepare:{kind.title}:{len(runs)}"), shown_errors():
        st.write(purpose)
        if fields := _form(f"prepare:{kind.title}", ask):
            settings = kind(**fields)
            trial = job(settings, home())
            trial.check_input()
            launch(settings, f"{len(trial.found.paths_of)} subjects' {settings.analysis} images")
            st.rerun()
    if len(runs) < 2:
        return runs[0] if runs else None
    titles, shown = [run_title(run) for run in runs], runs.index(state.focused(runs))
    return runs[st.selectbox("Run", range(len(runs)), shown, titles.__getitem__, width=400)]


def _form(key: str, ask: Callable[[], Fields]) -> Fields | None:
    with st.form(key, border=False):
        left, right = st.columns(2, gap="large")
        folder = left.text_input("Folder of images")
        table = left.text_input("Phenotype table, if it is not in that folder", placeholder="Optional")
        only = left.text_input("Only files whose path holds", placeholder="Optional")
        with right:
            own = ask()
        if not st.form_submit_button("Prepare the images", type="primary", icon=":material/play_arrow:"):
            return None
    source = {"folder": typed_path(folder), "phenotypes": typed_path(table), "reading": {"only": only.strip()}}
    return merged({"source": source}, own)


def _functional_fields() -> Fields:
    atlas = st.text_input("Atlas, a label image in MNI space", placeholder="Or a built-in name, such as aal")
    left, right = st.columns(2)
    options = {
        "drop_volumes": left.number_input("First volumes to drop", 0, value=10),
        "scrub_mm": right.number_input("Scrub from, mm", 0.05, value=0.5, step=0.1),
        "min_minutes": left.number_input("Fewest minutes left", 0.0, value=3.0, step=0.5),
        "repetition_time": right.number_input("Repetition time, s", 0.05, value=None, placeholder="As the files state"),
        "regress_global_signal": st.checkbox("Also regress the global signal"),
    }
    return {"functional": options, "source": {"reading": {"atlas": unquoted(atlas) or None}}}


def _anatomical_fields() -> Fields:
    options = {
        "levels": st.number_input(
            "Smoothness levels", 1, 50, 11, help="Each is one registration, and one instance for BS-SDL."
        ),
        "voxel_mm": st.number_input("Voxel size, mm", 1, 8, 2),
        "keep_cerebellum": not st.checkbox("Leave out the cerebellum"),
    }
    return {"anatomical": options}


def _choose_subject(results: ImagesResults, next_step: str) -> tuple[str, bool]:
    """The subject to look at, and whether the button for the next step was pressed."""
    reasons = results.quality["reason"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        subject = st.selectbox("Subject", results.attempted, width=220)
        st.markdown(f"{(reasons == '').sum()} of {len(reasons)} subjects came through.", width="stretch")
        return subject, st.button(next_step, type="primary")


def _overlay(details: NamedArrays, title: str) -> DeltaGenerator:
    """Any reason against the subject, and their picture. Returns the column beside it."""
    if reason := str(details["reason"]):
        st.warning(plain(reason), icon=":material/warning:")
    left, right = st.columns(2, gap="large")
    if "image" in details:
        with left:
            show_chart(figures.slices(details["image"], title, "Intensity", details["outline"]), "overlay", False)
    return right


def _instances(results: AnatomicalResults, subject: str) -> None:
    with st.container(horizontal=True):
        maps = results.maps(subject, st.selectbox("Tissue", TISSUES, width=120))
        level = st.slider("Smoothness level", 1, len(maps)) if len(maps) > 1 else 1
    density = middle_slices(read_volume(maps[level - 1])[0])
    show_chart(figures.slices(density, f"Tissue density at level {level}", "Density", top=1.0), "instance", False)


def _quality_table(results: ImagesResults) -> None:
    st.dataframe(results.quality.rename(columns=str.capitalize), hide_index=True, placeholder="")
