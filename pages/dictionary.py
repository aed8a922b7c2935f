"""Train BS-SDL, and inspect its loadings, atoms and clusters."""

from functools import partial

import streamlit as st

from mvtc.study.methods import DICTIONARY_METHOD
from mvtc.ui import dictionary_view as views
from mvtc.ui.dictionary_form import training_form
from mvtc.ui.elements import choose_run, show_tabs
from mvtc.ui.training import watch_newest

results = choose_run("Dictionary", "dictionary")
if results is None:
    st.write(
        "BS-SDL learns from several versions of each subject, such as different registrations or pipelines. "
        "It sorts them into blocks, describes each block by a few patterns (atoms), and classifies within each."
    )
watch_newest("dictionary")
with st.expander("Train a dictionary", expanded=results is None, icon=":material/tune:", key=f"form:{bool(results)}"):
    training_form()
if results:
    tabs = {
        "Loadings": views.loadings,
        "Atoms": views.atoms,
        "Who is in which block": views.members,
        "Classifiers": views.classifiers,
        "Objective": views.objective,
    }
    tabs = (tabs if DICTIONARY_METHOD in results.settings.methods else {}) | {"Accuracy": views.accuracy}
    show_tabs({name: partial(view, results) for name, view in tabs.items()}, "dictionary-tab")
