"""Asking what a lab's own phenotype table means."""

from collections import Counter
from pathlib import Path

import streamlit as st

from mvtc.cohort import SEX_NAMES
from mvtc.cohort.phenotypes import HEADERS, OPTIONAL, read_table, recognised_columns, value_key
from mvtc.cohort.reading import Reading
from mvtc.formats.tables import column_key, is_missing

_MEANINGS = {"diagnosis": ("diagnoses", ["ASD", "control"]), "sex": ("sexes", ["F", "M"])}
_MOST_VALUES = 20


def ask_meanings(path: Path, reading: Reading) -> Reading | None:
    """The user's mapping of columns and values, once it is complete and confirmed. Nothing is filled in by guess."""
    headers, rows = read_table(path, reading)
    names = {column_key(header): header for header in headers if column_key(header)}
    found, columns = recognised_columns(list(names), reading), {}
    for field, place in zip(HEADERS, st.columns(len(HEADERS)), strict=True):
        index = list(names).index(found[field]) if field in found else None
        placeholder = "None" if field in OPTIONAL else "Choose"
        columns[field] = (
            place.selectbox(f"Column of the {field}", list(names.values()), index, placeholder=placeholder) or ""
        )

    answers: dict[str, dict[str, str]] = {}
    for field, (name, meanings) in _MEANINGS.items():
        key, answers[name] = column_key(columns[field]), {}
        values = Counter(value_key(row[key]) for row in rows if key and not is_missing(row[key]))
        with st.container(horizontal=True):
            for meaning in meanings:
                label = f"Values that mean {SEX_NAMES.get(meaning, meaning)}"
                free = [value for value, _ in values.most_common(_MOST_VALUES) if value not in answers[name]]
                answers[name] |= dict.fromkeys(st.multiselect(label, free, select_all=False), meaning)
    is_complete = all(columns[field] for field in HEADERS if field not in OPTIONAL) and all(answers.values())
    st.caption("Subjects with any other value are left out, and listed.")
    if st.button("Read the table this way", type="primary", disabled=not is_complete):
        return Reading.model_validate(dict(reading) | {"columns": columns} | answers)
    return None
