"""What surrounds every page."""

from typing import Any

import streamlit as st

from mvtc.errors import InputError
from mvtc.resources import DATA_FOLDER
from mvtc.ui.text import plain


def show(pages: list[Any]) -> None:
    logo = str(DATA_FOLDER / "logo.svg")
    st.set_page_config(page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · mvtc")
    try:
        page.run()
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")
