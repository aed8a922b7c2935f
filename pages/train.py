"""Start, watch, cancel and resume runs."""

import streamlit as st

from mvtc.runs.enrolment import enrol
from mvtc.study.methods import all_methods
from mvtc.ui import state, training
from mvtc.ui.elements import require_cohort, shown_errors
from mvtc.ui.model_settings import PRESETS


def next_run() -> None:
    cohort, settings = require_cohort(), state.settings()
    enrolment = enrol(cohort, settings)
    methods = ", ".join(all_methods()[name].label for name in settings.methods)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Name of the next run", placeholder=training.default_name(cohort, settings.preset), max_chars=100
        )
        training.start_button(cohort, "Start a run", name)
    subjects = f"{len(enrolment.subjects)} {'synthetic subjects' if cohort.synthetic else 'subjects'}"
    st.caption(f"{subjects} in {len(enrolment.groups)} groups. {methods}. {PRESETS[settings.preset]}")


st.title("Train", anchor=False)
above = st.container()
st.subheader("Runs", anchor=False, help="Runs go on when you change page, reload or close the browser.")
training.list_runs()
training.open_run_folder()
training.choose_cluster()
# Last, since reading a large cohort takes seconds.
with above:
    if state.has_settings():
        with shown_errors():
            next_run()
    else:
        st.info("No cohort is open yet.", icon=":material/info:")
        st.page_link("pages/data.py", label="Open a cohort on the Data page", icon=":material/arrow_forward:")
