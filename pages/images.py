"""Turn fMRI volumes into region series, and T1 scans into density maps."""

import streamlit as st

from mvtc.ui import images_tabs
from mvtc.ui.elements import show_tabs

st.title("Images", anchor=False)
show_tabs({"Functional": images_tabs.functional, "Anatomical": images_tabs.anatomical})
