"""How well each method classifies subjects that it never saw."""

from functools import partial

import streamlit as st

from mvtc.study.verdict import verdicts
from mvtc.ui import accuracy_view as views
from mvtc.ui import state
from mvtc.ui.elements import results_header, show_tabs

results = results_header("Accuracy")
first, *others = state.remembered(results, "verdicts", lambda: verdicts(results.predictions))
st.markdown(f"**{first}** {' '.join(others)}")
tabs = {
    "Table": views.tables,
    "ROC and confusion": views.curves,
    "By group": views.groups,
    "Ensemble and ablation": views.parts,
    "Settings chosen": views.search,
    "Permutation test": views.permutations,
    "Two runs": views.two_runs,
}
if state.is_presenting():
    tabs = {"Overview": views.overview}
show_tabs({name: partial(view, results) for name, view in tabs.items()}, "accuracy-tab")
