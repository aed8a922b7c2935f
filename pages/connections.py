"""Rank the selected connections and see them on the brain."""

import numpy as np
import streamlit as st

from mvtc.cohort import has_coordinates
from mvtc.features import VIEW_NAMES
from mvtc.figures.brain import brain
from mvtc.figures.drawing import Drawing
from mvtc.ui.elements import download_table, missing, results_header, show_chart

results = results_header("Connections")
ranking = results.ranking()
if ranking.empty:
    missing("This run selected no connection. Include Sparse-MVTC-E, or lower γ.", "pages/configure.py", "Configure")
edges = ranking.head(st.slider("Connections shown", 5, 100, 15, width=300))
names = results.regions["name"].to_numpy()
left, right = st.columns(2)
with left:
    table = {
        "Region": names[edges["region1"]],
        "Partner": names[edges["region2"]],
        "View": edges["view"].map(VIEW_NAMES),
        "Selected": edges["frequency"].map("{:.0%}".format),
        "Weight": np.round(edges["weight"], 4),
    }
    st.dataframe(table, hide_index=True, height=460)
    download_table(ranking, "edges", results.synthetic, "Download the whole ranking")
with right:
    if has_coordinates(results.regions):
        legend = ("Higher points to ASD", "Lower points to ASD")
        drawing = Drawing(edges.assign(value=edges["weight"]), results.regions, f"The top {len(edges)}", legend)
        show_chart(brain(drawing), "brain", results.synthetic)
    else:
        st.info("These regions have no coordinates, so they cannot be drawn on a brain.")
