"""Open a cohort and see who is in it."""

from functools import partial

import streamlit as st

from mvtc.errors import InputError
from mvtc.ui import cohort_tabs, state
from mvtc.ui.elements import show_tabs, shown_errors, synthetic_badge
from mvtc.ui.reading_form import ask_reading, show_reading
from mvtc.ui.sources import ask_about_unopened, ask_what_is_open, choose_source, open_source
from mvtc.ui.text import plain
from mvtc.ui.training import start_button

if not state.has_settings():
    st.title("Classify autism from brain connectivity", anchor=False)
    st.write(
        "Train models on resting-state scans, see how far they can be trusted, and inspect the connections "
        "they rely on. Everything stays on this computer."
    )
    ask_about_unopened()
    choose_source()
    st.stop()

source = state.settings().source
try:
    whole = state.load(source)
except InputError as error:
    st.title("Data", anchor=False)
    if not ask_about_unopened():
        st.write("The cohort last used cannot be opened.")
        ask_what_is_open(source, error)
    choose_source()
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Data", anchor=False, width="content")
    synthetic_badge(whole.synthetic)
    if source.folder:
        st.caption(plain(str(source.folder)))
with st.expander("Open another cohort", icon=":material/folder_open:", key=f"source:{source}"):
    choose_source()
if ask_about_unopened():
    st.stop()

if not set(state.settings().sites) <= set(whole.sites):
    state.change(
        {"sites": [site for site in whole.sites if site.casefold() in map(str.casefold, state.settings().sites)]}
    )
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.multiselect("Sites", whole.sites, placeholder="All sites", select_all=False, **state.setting("sites"))
    if st.button("Configure", icon=":material/tune:"):
        st.switch_page("pages/configure.py")
    cohort = whole.at_sites(state.settings().sites)
    start_button(cohort, "Train now")

cohort_tabs.headline(cohort)
if source.folder:
    with st.container(border=True), shown_errors():
        with st.container(horizontal=True):
            show_reading(whole.reading)
            is_changing = st.toggle("Change the reading", key=f"change:{source}")
        if is_changing and (answered := ask_reading(source, n_regions=len(whole.regions))):
            open_source(answered)
tabs = {
    "Who is in": cohort_tabs.included,
    f"Who is out ({len(cohort.excluded)})": cohort_tabs.excluded,
    "Quality": cohort_tabs.quality,
    "One subject": cohort_tabs.one_subject,
}
show_tabs({name: partial(show, cohort) for name, show in tabs.items()}, "data-tab")
