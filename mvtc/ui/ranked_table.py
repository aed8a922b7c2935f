"""A drawing's edges as a table whose rows can be clicked."""

from collections.abc import Callable

import streamlit as st
from jinja2 import Template

from mvtc.figures.drawing import Drawing
from mvtc.figures.tables import edge_table
from mvtc.resources import DATA_FOLDER
from mvtc.ui import state

_TEMPLATE = Template((DATA_FOLDER / "ranking.html").read_text(encoding="utf-8"), autoescape=True)
_SCRIPT = (DATA_FOLDER / "ranking.js").read_text(encoding="utf-8")
_HELP = {
    "In ASD": "Whether the data show it stronger or weaker in ASD. No model is involved.",
    "View": "FC: two regions fluctuate together. HOFC: they have the same partners.",
    "Selected": "The share of folds in which it was among the model's heaviest.",
    "Effect d": "ASD less control in standard deviations, within sites. Selection inflates it.",
    "Weight": "Its mean weight in the classifier. Its sign need not be the effect's.",
    "Same sign": "The share of folds that agree on the weight's sign.",
    "Screened": "The share of folds in which it was among the connections kept.",
}


def show_ranked_table(drawing: Drawing, height: int, on_click: Callable[[str], None]) -> None:
    """`on_click` is given the edge's key."""
    table = edge_table(drawing.edges, state.is_presenting())
    html = _TEMPLATE.render(
        columns=[name for name in table if name not in ("#", "Region", "Partner", "In the paper")],
        rows=zip(table.to_dict("records"), drawing.keys, drawing.colours, drawing.is_selected, strict=True),
        help=_HELP,
        height=height,
    )
    mount = st.components.v2.component("ranking", html='<div class="ranking"></div>', js=_SCRIPT)
    key = state.RANKED_TABLE
    mount(key=key, data={"html": html}, on_click_change=lambda: on_click(st.session_state[key]["click"]))
