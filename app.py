"""The dashboard's navigation. Start it with `mvtc app`."""

import streamlit as st

from mvtc.ui.server import middleware, routes
from mvtc.ui.shell import show


def navigate() -> None:
    show(
        [
            st.Page("pages/data.py", title="Data", icon=":material/database:", default=True),
            st.Page("pages/configure.py", title="Configure", icon=":material/tune:"),
            st.Page("pages/train.py", title="Train", icon=":material/play_circle:"),
            st.Page("pages/accuracy.py", title="Accuracy", icon=":material/target:"),
            st.Page("pages/timing.py", title="Timing", icon=":material/timer:"),
            st.Page("pages/connections.py", title="Connections", icon=":material/hub:"),
            st.Page("pages/subject.py", title="Subject", icon=":material/person_search:"),
            st.Page("pages/dictionary.py", title="Dictionary", icon=":material/grid_view:"),
            st.Page("pages/images.py", title="Images", icon=":material/neurology:"),
        ]
    )


# Given a function, Streamlit does not serve pages/ by its own rules when a page is opened first.
app = st.App(navigate, routes=routes(), middleware=middleware())
