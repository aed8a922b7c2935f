"""The keys of all that one browser tab remembers.

| What | Who writes it, and when | Where it outlives a reload |
|---|---|---|
| The next run, and the cohort's part of it (`next_run`) | A widget's callback, before drawing | settings.json |
| The view on screen (`view`) | A widget's callback; the address, on a reload or Back | The address |
| Forms that start nothing by themselves (`kept`) | Streamlit | Nowhere |

A widget shows its value, and owns none: `show_in` hands it over.
"""

from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

NEXT_RUN = "next run"
REFUSED = "refused input"
VIEWS = "views"
ADMITTED = "admitted"
DELETING = "deleting"
IMAGES_READING = "images reading:"
PICTURE_FORMAT = "widget:picture format"
PRELOADED = "preloaded"
RANKED_TABLE = "ranked table"
TYPED_TABLE = "typed table:"
UNOPENED = "unopened source"
WIDGET = "widget:"
_UPLOAD = "upload:"


def show_in(key: str, value: Any) -> None:
    """Only if it differs, since setting a widget would wipe what is being typed into it."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value


def kept(name: str) -> dict[str, Any]:
    """Arguments that make a widget keep its value across pages."""
    return {"key": WIDGET + name, "persist_state": "session"}


def kept_upload(name: str) -> dict[str, Any]:
    """Arguments that make `uploaded` hold a file uploader's file. The widget itself loses it on another page."""
    key = WIDGET + name
    return {"key": key, "on_change": lambda: st.session_state.update({_UPLOAD + name: st.session_state[key]})}


def uploaded(name: str) -> UploadedFile | None:
    file: UploadedFile | None = st.session_state.get(_UPLOAD + name)
    return file


def forget_upload(name: str) -> None:
    st.session_state[_UPLOAD + name] = None
