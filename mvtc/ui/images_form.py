"""Setting up the preparation of images, and seeing how the folder will be read before it starts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from mvtc.cohort.phenotype_columns import UnclearTableError
from mvtc.cohort.reading import CAUTION, DEFAULT_READING, OpenQuestionError
from mvtc.errors import InputError
from mvtc.formats.folders import list_files
from mvtc.images.plan import Input, Plan
from mvtc.runs.idle_keys import Fields, merged
from mvtc.runs.settings import Settings
from mvtc.ui import state
from mvtc.ui.reading_form import ORIENTATIONS, ask_table, show_reading
from mvtc.ui.sources import typed_path
from mvtc.ui.text import plain, unquoted
from mvtc.ui.training import launch
from mvtc.words import counted

# Gives the arguments that make the widget of this name keep its value.
Kept = Callable[[str], dict[str, Any]]
_HEADINGS = {"repetition_time": "Repetition time, s", "minutes": "Minutes left", "motion": "Motion, mm"}


def functional_fields(kept: Kept) -> Fields:
    atlas = st.text_input(
        "Atlas", placeholder="A built-in name such as aal, or a label image in MNI space", **kept("atlas")
    )
    left, right = st.columns(2)
    options = {
        "drop_volumes": left.number_input("First volumes to drop", 0, value=10, **kept("drop")),
        "scrub_mm": right.number_input("Scrub from, mm", 0.05, value=0.5, step=0.1, **kept("scrub")),
        "min_minutes": left.number_input("Fewest minutes left", 0.0, value=3.0, step=0.5, **kept("minutes")),
        "repetition_time": right.number_input(
            "Repetition time, s",
            0.05,
            value=None,
            placeholder="As the files state",
            help="It overrides the images' headers, but not their sidecars.",
            **kept("repetition time"),
        ),
        "regress_global_signal": st.checkbox("Also regress the global signal", **kept("global signal")),
    }
    return {"functional": options, "source": {"reading": {"atlas": unquoted(atlas) or None}}}


def anatomical_fields(kept: Kept) -> Fields:
    meaning = "Each is one registration, and one instance for BS-SDL."
    options = {
        "levels": st.number_input("Smoothness levels", 1, 50, 11, help=meaning, **kept("levels")),
        "voxel_mm": st.number_input("Voxel size, mm", 1, 8, 2, **kept("voxel size")),
        "keep_cerebellum": not st.checkbox("Leave out the cerebellum", **kept("cerebellum")),
    }
    return {"anatomical": options}


def prepare_images(kind: type[Settings], ask: Callable[[Kept], Fields]) -> None:
    """The settings, what each subject would get with them, and the button that starts the run."""

    def kept(name: str) -> dict[str, Any]:
        return state.kept(f"{kind.title}:{name}")

    left, right = st.columns(2, gap="large")
    folder = typed_path(left.text_input("Folder of images", **kept("folder")))
    table = left.text_input("Phenotype table, if it is not in that folder", placeholder="Optional", **kept("table"))
    only = left.text_input(
        "Only files whose path holds", placeholder="Optional, such as: task-rest, ses-1", **kept("only")
    )
    with right:
        own = ask(kept)
    source = {"folder": folder, "phenotypes": typed_path(table), "reading": {"only": only.strip()}}
    planned = _planned(kind, merged({"source": source}, own), kept("only")["key"]) if folder else None
    if st.button("Prepare the images", type="primary", icon=":material/play_arrow:", key=f"start:{kind.title}"):
        if planned is None:
            raise InputError("Mend what is named above first." if folder else "Type or paste the folder's path.")
        settings, plan = planned
        launch(settings, f"{settings.analysis.capitalize()} images of {counted(len(plan.inputs_of), 'subject')}")
        st.rerun()


def _planned(kind: type[Settings], fields: Fields, only_key: str) -> tuple[Settings, Plan[Input]] | None:
    """Shows the plan, or what stands in its way."""
    folder, given = fields["source"]["folder"], fields["source"]["phenotypes"]
    key, above, fault = f"{kind.title}:{folder}:{given}", st.container(), None
    try:
        settings = kind(**merged(fields, {"source": st.session_state.get(state.IMAGES_READING + key, {})}))
        plan = state.plan(settings)
    except InputError as error:
        fault = error
    with above:
        if fault:
            _show_fault(fault, only_key, key)
        else:
            _show_plan(plan)
    is_answered = state.IMAGES_READING + key in st.session_state
    if isinstance(fault, UnclearTableError) or (
        (is_answered or not fault) and st.toggle("Change how the table is read", key=f"change:{key}")
    ):
        _ask_table(folder, given, key)
    return None if fault else (settings, plan)


def _show_fault(fault: InputError, only_key: str, key: str) -> None:
    if not isinstance(fault, OpenQuestionError):
        st.error(plain(str(fault)), icon=":material/error:")
        return
    is_asked = isinstance(fault, UnclearTableError) or (fault.key in ("only", "orientation") and fault.options)
    st.warning(plain(fault.finding if is_asked else str(fault)), icon=":material/help:")
    with st.container(horizontal=True):
        for option in fault.options:
            if fault.key == "only":
                narrower = ", ".join(filter(None, [st.session_state[only_key].strip(), option]))
                st.button(plain(f"Only {option}"), on_click=st.session_state.update, args=[{only_key: narrower}])
            elif fault.key == "orientation":
                st.button(ORIENTATIONS[option], on_click=_answer, args=[key, {"reading": {"orientation": option}}])


def _answer(key: str, answers: Fields) -> None:
    earlier = st.session_state.get(state.IMAGES_READING + key, {})
    reading = earlier.get("reading", {}) | answers["reading"]
    st.session_state[state.IMAGES_READING + key] = earlier | answers | {"reading": reading}


def _ask_table(folder: Path, given: Path | None, key: str) -> None:
    table, meanings = ask_table(folder, list_files(folder), given, DEFAULT_READING, key)
    if st.button("Read the table this way", disabled=meanings is None, key=f"{key}:read"):
        _answer(key, {"phenotypes": table, "reading": meanings})
        st.rerun()


def _show_plan(plan: Plan[Input]) -> None:
    show_reading([decision for decision in plan.reading if decision.part != CAUTION])
    for decision in plan.reading:
        if decision.part == CAUTION:
            st.warning(plain(f"{decision.choice}."), icon=":material/warning:")
    show_account(plan.files, "planned files")


def show_account(table: pd.DataFrame, key: str) -> None:
    """Subjects or files: the used ones with their particulars, and the others with the reason."""
    is_used = table["reason"] == ""
    used, unused = st.tabs([f"Used ({is_used.sum():,})", f"Not used ({(~is_used).sum():,})"], key=key)
    words = [name for name in ("caution", "steps") if name in table]
    with used:
        _show_table(table.loc[is_used, [*table.columns.drop(words), *words]])
    with unused:
        _show_table(table[~is_used].filter(["subject", "reason", "file"]))


def _show_table(table: pd.DataFrame) -> None:
    """Without the columns that say nothing."""
    filled = table.loc[:, (table.notna() & (table != "")).any()].round(3)
    headings = {
        name: _HEADINGS.get(name, name.replace("_litres", ", litres").replace("_", " ")) for name in filled.columns
    }
    named = filled.rename(columns=lambda name: headings[name].capitalize().replace("Csf", "CSF"))
    st.dataframe(named, hide_index=True, placeholder="", height="content" if len(named) < 8 else 290)
