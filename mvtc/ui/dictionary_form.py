"""Setting up a BS-SDL run."""

import pandas as pd
import streamlit as st

from mvtc.cohort.reading import DEFAULT_READING, Reading
from mvtc.errors import InputError
from mvtc.runs import workspace
from mvtc.runs.inputs import InstancesInput
from mvtc.runs.settings import DictionarySettings
from mvtc.ui import state
from mvtc.ui.elements import shown_errors
from mvtc.ui.phenotype_form import ask_meanings, choose_sheet
from mvtc.ui.sources import typed_path
from mvtc.ui.training import launch

_DEMO, _COHORT, _FILES = "Synthetic anatomy demo", "The cohort on the Data page", "Files"
_PRESETS = {
    "quick": "Ten half-and-half splits at the settings given here.",
    "standard": "Ten splits; a fivefold search inside each picks one of these candidates.",
    "paper": "A hundred splits, as in the paper, each with the inner search.",
}
_FIELDS = {
    "n_blocks": ("Blocks", "How many clusters of instances there can be."),
    "n_atoms": ("Atoms in a block", "How many patterns describe a cluster."),
    "lambda_g": ("Block sparsity λG", "Larger values make an instance use fewer blocks."),
    "lambda_d": ("Supervision λD", "Larger values make the blocks follow the diagnosis more closely."),
}


def training_form() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        choices = [_DEMO, _COHORT, _FILES] if state.has_settings() else [_DEMO, _FILES]
        kind = st.radio("Input", choices, **state.kept("dictionary input"))
        source = None
        with shown_errors():
            source = _input(kind)
    with right:
        preset = st.segmented_control(
            "Protocol", list(_PRESETS), default="quick", format_func=str.capitalize, required=True,
            **state.kept("dictionary preset"),
        )  # fmt: skip
        st.caption(_PRESETS[preset])
        defaults = workspace.last_dictionary_options()
        rows = [defaults.fixed] if preset == "quick" else defaults.candidates
        edited = st.data_editor(
            pd.DataFrame([row.model_dump() for row in rows]),
            hide_index=True,
            num_rows="fixed" if preset == "quick" else "dynamic",
            column_config={
                name: st.column_config.NumberColumn(label, help=meaning) for name, (label, meaning) in _FIELDS.items()
            },
        ).dropna()
        rows_given = edited.to_dict("records")
        changes = {"fixed": next(iter(rows_given), {})} if preset == "quick" else {"candidates": rows_given}
    if not st.button("Train BS-SDL", type="primary", icon=":material/play_arrow:"):
        return
    with shown_errors():
        if source is None:
            raise InputError("Give at least one table, folder or array file.")
        sites = state.settings().sites if kind == _COHORT else ()
        settings = DictionarySettings(source=source, sites=sites, preset=preset).changed(
            dictionary=dict(defaults) | changes
        )
        workspace.remember_dictionary_options(settings.dictionary)
        name = source.instances[0].name if source.instances else kind.removeprefix("The ")
        launch(settings, f"{name}, BS-SDL {preset}")
        st.rerun()


def _input(kind: str) -> InstancesInput | None:
    if kind == _DEMO:
        return InstancesInput(demo="anatomy")
    if kind == _COHORT:
        return InstancesInput(**dict(state.settings().source))
    lines = st.text_area(
        "Instances, one path a line",
        help="Each is a table or a folder of NIfTI maps or region series. Or give the one folder that holds them all, "
        "or one .npz or .mat file.",
        **state.kept("instances"),
    )
    table = st.text_input(
        "Phenotype table",
        placeholder="Optional if it lies beside them, under the usual headers",
        **state.kept("instance table"),
    )
    left_out = st.text_input(
        "Columns that are no features", placeholder="Optional, separated by commas", **state.kept("not features")
    )
    paths = tuple(filter(None, map(typed_path, lines.splitlines())))
    if not paths:
        return None
    answers = {"not_features": [name.strip() for name in left_out.split(",") if name.strip()]}
    phenotypes = typed_path(table)
    if phenotypes and st.toggle("Say what the table's columns mean"):
        sheet = choose_sheet(phenotypes, DEFAULT_READING, f"instances:{phenotypes}")
        answers |= (ask_meanings(sheet, DEFAULT_READING, f"instances:{phenotypes}") if sheet else None) or {}
    return InstancesInput(instances=paths, phenotypes=phenotypes, reading=Reading.model_validate(answers))
