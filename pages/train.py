"""Start, watch, cancel and resume runs."""

import streamlit as st

from mvtc.ui import next_run, run_cards, starting, state
from mvtc.ui.elements import require_cohort, shown_errors


def offer_a_run() -> None:
    cohort = require_cohort()
    controls, below = st.container(horizontal=True, vertical_alignment="bottom"), st.empty()
    with below:
        starting.describe_next_run(cohort)
    with controls:
        usual = starting.default_name(cohort, next_run.settings().preset)
        name = st.text_input("Name of the next run", placeholder=usual, max_chars=100, **state.kept(starting.RUN_NAME))
        starting.start_button(cohort, "Start a run", below, name)


st.title("Train", anchor=False)
above = st.container()
st.subheader("Runs", anchor=False, help="Runs go on when you change page, reload or close the browser.")
run_cards.list_runs()
run_cards.open_run_folder()
starting.choose_cluster()
# Last, since reading a large cohort takes seconds.
with above:
    if next_run.has_cohort():
        with shown_errors():
            offer_a_run()
    else:
        st.info("No cohort is open yet.", icon=":material/info:")
        st.page_link("pages/data.py", label="Open a cohort on the Data page", icon=":material/arrow_forward:")
