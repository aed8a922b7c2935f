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
from mvtc.images.options import AnatomicalOptions, FunctionalOptions
from mvtc.images.plan import Input, Plan
from mvtc.runs.idle_keys import Fields, merged
from mvtc.runs.settings import Settings
from mvtc.ui import caches, state
from mvtc.ui.labels import LABELS, in_page_words, show_error, show_question
from mvtc.ui.numbers import as_text, optional_number, typed_number
from mvtc.ui.reading_form import ORIENTATIONS, ask_table, show_reading
from mvtc.ui.sources import typed_path
from mvtc.ui.starting import launch
from mvtc.ui.text import plain, unquoted
from mvtc.words import counted

# Gives the arguments that make the widget of this name keep its value.
Kept = Callable[[str], dict[str, Any]]
_OPTIONAL = ("scrub_mm", "repetition_time")
_HEADINGS = {"repetition_time": "Repetition time, s", "minutes": "Minutes left", "motion": "Motion, mm"}


def _typed(key: str, default: float | None, kept: Kept, **arguments: Any) -> str:
    return str(st.text_input(LABELS[key], as_text(default), autocomplete="off", **arguments, **kept(key)))


def _numbers(typed: dict[str, str]) -> Fields:
    """Read once all fields are drawn, so that a mistake in one hides no other."""
    parsers = {key: optional_number if key in _OPTIONAL else typed_number for key in typed}
    return {key: parsers[key](text, LABELS[key]) for key, text in typed.items()}


def functional_fields(kept: Kept) -> Fields:
    atlas = st.text_input(
        "Atlas", placeholder="A built-in name such as aal, or a label image in MNI space", **kept("atlas")
    )
    usual, typed = FunctionalOptions(), {}
    left, right = st.columns(2)
    with left:
        typed["drop_volumes"] = _typed("drop_volumes", usual.drop_volumes, kept)
        typed["min_minutes"] = _typed("min_minutes", usual.min_minutes, kept)
    with right:
        typed["scrub_mm"] = _typed("scrub_mm", usual.scrub_mm, kept, placeholder="No scrubbing")
        meaning = "It overrides the images' headers, but not their sidecars."
        typed["repetition_time"] = _typed("repetition_time", None, kept, placeholder="As the files state", help=meaning)
    options = {"regress_global_signal": st.checkbox("Also regress the global signal", **kept("global signal"))}
    return {"functional": options | _numbers(typed), "source": {"reading": {"atlas": unquoted(atlas) or None}}}


def anatomical_fields(kept: Kept) -> Fields:
    usual = AnatomicalOptions()
    typed = {
        "levels": _typed("levels", usual.levels, kept, help="Each is one registration, and one instance for BS-SDL."),
        "voxel_mm": _typed("voxel_mm", usual.voxel_mm, kept),
    }
    options = {"keep_cerebellum": not st.checkbox("Leave out the cerebellum", **kept("cerebellum"))}
    return {"anatomical": options | _numbers(typed)}


def prepare_images(kind: type[Settings], ask: Callable[[Kept], Fields]) -> None:
    """The settings, what each subject would get with them, and the button that starts the run."""

    def kept(name: str) -> dict[str, Any]:
        return state.kept(f"{kind.title}:{name}")

    left, right = st.columns(2, gap="large")
    folder = typed_path(left.text_input("Folder of images", **kept("folder")))
    table = left.text_input("Phenotype table, if it is not in that folder", placeholder="Optional", **kept("table"))
    only = left.text_input(LABELS["only"], placeholder="Optional, such as: task-rest, ses-1", **kept("only"))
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
        plan = caches.plan(settings)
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
        show_error(fault)
        return
    is_asked = isinstance(fault, UnclearTableError) or (fault.key in ("only", "orientation") and fault.options)
    show_question(fault.finding if is_asked else str(fault))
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
        rows = table[~is_used].filter(["subject", "reason", "file"])
        _show_table(rows.assign(reason=rows["reason"].map(in_page_words)))


def _show_table(table: pd.DataFrame) -> None:
    """Without the columns that say nothing."""
    filled = table.loc[:, (table.notna() & (table != "")).any()].round(3)
    headings = {
        name: _HEADINGS.get(name, name.replace("_litres", ", litres").replace("_", " ")) for name in filled.columns
    }
    named = filled.rename(columns=lambda name: headings[name].capitalize().replace("Csf", "CSF"))
    st.dataframe(named, hide_index=True, placeholder="", height="content" if len(named) < 8 else 290)
