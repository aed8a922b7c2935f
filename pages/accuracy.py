"""How well each method classifies subjects that it never saw."""

import streamlit as st

from mvtc.figures.accuracy import roc_curves
from mvtc.study.methods import all_methods
from mvtc.study.metrics import METRICS
from mvtc.study.verdict import verdict
from mvtc.ui.elements import download_table, results_header, show_chart

results = results_header("Accuracy")
st.markdown(f"#### {verdict(results.predictions, results.settings.methods[0])}")
left, right = st.columns([3, 2])
with left:
    table = results.metrics.assign(method=[all_methods()[name].label for name in results.metrics["method"]])
    st.dataframe(table.round(3).rename(columns=METRICS), hide_index=True)
    download_table(results.metrics, "metrics", results.synthetic)
with right:
    show_chart(roc_curves(results.predictions), "roc", results.synthetic)
if "sparse-mvtc-e" in results.settings.methods:
    with st.expander("Settings chosen and convergence, by fold"):
        st.dataframe(results.convergence("sparse-mvtc-e"), hide_index=True)
