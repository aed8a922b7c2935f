"""Turn fMRI volumes into region series, and T1 scans into density maps."""

from functools import partial

import streamlit as st

from mvtc.study.options import Analysis
from mvtc.ui import state
from mvtc.ui.elements import finished_runs, run_title, show_tabs, shown_errors
from mvtc.ui.images_tabs import inspect, preparation_form
from mvtc.ui.training import watch_newest

_PURPOSES = {
    "functional": "Takes 4-D scans in MNI space, from fMRIPrep or PCP, to cleaned and scrubbed region series. "
    "Ready series with motion files are scrubbed only.",
    "anatomical": "Takes brain-extracted T1 scans or tissue maps to density maps at several smoothness levels, "
    "the instances that BS-SDL learns from.",
}


def preparation(analysis: Analysis) -> None:
    watch_newest(analysis)
    runs = finished_runs(analysis)
    with st.expander("Prepare images", expanded=not runs, key=f"prepare:{analysis}:{len(runs)}"), shown_errors():
        st.write(_PURPOSES[analysis])
        preparation_form(analysis)
    if runs:
        titles, shown = [run_title(run) for run in runs], runs.index(state.focused(runs))
        inspect(runs[st.selectbox("Run", range(len(runs)), shown, titles.__getitem__, width=400) if runs[1:] else 0])


st.title("Images", anchor=False)
show_tabs(
    {"Functional": partial(preparation, "functional"), "Anatomical": partial(preparation, "anatomical")}, "images-tab"
)
