"""Choosing one person, and showing their score."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from mvtc.cohort import ASD, DIAGNOSIS_NAMES, SEX_NAMES
from mvtc.cohort.phenotypes import MAX_AGE
from mvtc.cohort.reading import DEFAULT_READING, Reading
from mvtc.errors import InputError
from mvtc.features.views import view_named
from mvtc.figures.drawing import Drawing
from mvtc.figures.drawing_kinds import drawing_kinds
from mvtc.figures.edges import score_among_others
from mvtc.figures.report import report
from mvtc.formats.text import MAX_FILE_BYTES
from mvtc.frozen import checking_settings
from mvtc.results.connectivity import ConnectivityResults
from mvtc.results.newcomers import read_scan
from mvtc.results.scoring import Scored, score_member, score_people
from mvtc.study.methods import all_methods
from mvtc.ui import state, view
from mvtc.ui.charts import show_chart
from mvtc.ui.edge_browser import show_drawing
from mvtc.ui.elements import download_name
from mvtc.ui.numbers import optional_number
from mvtc.ui.reading_form import ask_layout, show_reading
from mvtc.ui.text import plain
from mvtc.words import slug

_ANOTHER_SITE = "Another site"


class Person(NamedTuple):
    scored: Scored
    name: str
    opening: str


def _number(text: str, label: str, most: float) -> float | None:
    number = optional_number(text, label)
    if number is not None and not 0 < number <= most:
        raise InputError(f"“{label}” must be above 0 and at most {most:g}.")
    return number


def choose_member(results: ConnectivityResults, method: str) -> Person:
    ids = results.subjects.index
    subject = view.select("Subject", "subject", {own: own for own in ids}, ids[0], width=200)
    diagnosis = DIAGNOSIS_NAMES[results.subjects["diagnosis"].to_dict()[subject]]
    opening = f"Subject {subject}, recorded as {diagnosis}, scored by a model that never saw them:"
    return Person(score_member(results, method, subject), f"Subject {subject}", opening)


def _newcomers_file() -> UploadedFile | None:
    name = "newcomer file"
    with st.container(width=300, gap="xsmall"):
        megabytes = MAX_FILE_BYTES // 10**6
        in_widget = st.file_uploader("Region series or matrix", max_upload_size=megabytes, **state.kept_upload(name))
        file = state.uploaded(name)
        if file and not in_widget:
            st.button(plain(f"Remove {file.name}"), icon=":material/close:", on_click=state.forget_upload, args=[name])
    return file


def choose_newcomer(results: ConnectivityResults, method: str) -> Person | None:
    typed_age = st.text_input("Age", width=120, **state.kept("newcomer age"))
    sex = st.selectbox(
        "Sex", list(SEX_NAMES), None, SEX_NAMES.__getitem__, width=120, placeholder="", **state.kept("newcomer sex")
    )
    sites = [*sorted(set(results.subjects["site"])), _ANOTHER_SITE]
    site = st.selectbox("Site", sites, None, width=150, placeholder="", **state.kept(f"newcomer site:{sites}"))
    typed_motion = ""
    if "motion" in results.settings.remove:
        typed_motion = st.text_input("Head motion, mm", width=140, **state.kept("newcomer motion"))
    file = _newcomers_file()
    age, motion = _number(typed_age, "Age", MAX_AGE), _number(typed_motion, "Head motion, mm", 10)
    if not (file and age and sex and site):
        return None
    menu = st.popover("How the file is read")
    with menu, checking_settings():
        reading = Reading(**ask_layout(DEFAULT_READING, f"newcomer:{file.file_id}"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, ".".join(map(slug, file.name.split("."))))
        path.write_bytes(file.getvalue())
        scan, decisions = read_scan(results, path, reading)
    with menu:
        show_reading(decisions)
    person = pd.DataFrame({"site": [site], "age": age, "sex": sex, "motion": np.nan if motion is None else motion})
    opening = f"{file.name}, scored by the model fitted on the whole cohort:"
    return Person(score_people(results, method, person, [scan]), file.name, opening)


def _summary(scored: Scored, opening: str, held_out: pd.DataFrame, score: float) -> list[str]:
    person, is_asd = scored.sample.subjects.iloc[0], held_out["diagnosis"] == ASD
    below = held_out["score"] < score
    return [
        f"{opening} {SEX_NAMES[person['sex']].lower()}, {person['age']:.0f} years, {person['site']}.",
        f"The score of {score:+.2f} is higher than that of {below[~is_asd].mean():.0%} of controls and of "
        f"{below[is_asd].mean():.0%} of subjects with ASD.",
    ]


def show_score(scored: Scored, name: str, opening: str) -> None:
    results, score = scored.results, float(scored.scores[0])
    held_out = results.predictions[results.predictions["method"] == scored.method]
    summary, cautions = _summary(scored, opening, held_out, score), scored.cautions()[0]
    edges, whose = scored.contributions(), f"{name}, {all_methods()[scored.method].label}"
    drawing = Drawing(
        edges,
        results.regions,
        f"The {len(edges)} connections that moved the score most",
        ("Towards ASD", "Towards control"),
    )
    left, right = st.columns([10, 11], gap="large")
    with left:
        st.markdown(f"{plain(summary[0])} **{summary[1]}**")
        for caution in cautions:
            st.warning(caution, icon=":material/warning:")
        show_chart(score_among_others(held_out, score).about(whose), "score", results.synthetic)
    with right:
        show_drawing(drawing, "contributions", results.synthetic, whose, is_clickable=False)
    if view.is_presenting():
        return
    shown, total = edges["value"].sum(), scored.explanation.total[0]
    n_others = scored.explanation.n_edges[0] - len(edges)
    parts = [f"these {len(edges)} connections {shown:+.2f}"]
    if n_others:
        parts.append(f"the other {n_others:,} {total - shown:+.2f}")
    if abs(score - total) > 1e-4:
        parts.append(f"the base rate for this site, sex and age {score - total:+.2f}")
    st.write(f"The score is the sum of: {'; '.join(parts)}.")
    if members := scored.members():
        votes = ", ".join(f"{name} ({weight:.0%})" for name, weight in members.items())
        st.write(plain(f"Group: {', '.join(scored.groups())}. Its ensemble's members are centred on {votes}."))
    table = drawing.edges[["name1", "name2", "view", "value"]].set_axis(
        ["Region", "Partner", "View", "Adds to the score"], axis=1
    )
    st.dataframe(table.assign(View=[view_named(name).label for name in table["View"]]), hide_index=True)

    def personal_report() -> str:
        charts = [
            score_among_others(held_out, score),
            next(iter(drawing_kinds(results.regions).values()))(drawing, 420),
        ]
        return report(
            results, {"model": all_methods()[scored.method].label, "summary": summary + cautions, "charts": charts}
        )

    st.download_button(
        "Report with this person",
        personal_report,
        download_name(results, f"{slug(name)}-report.html"),
        "text/html",
        on_click="ignore",
        icon=":material/download:",
    )
