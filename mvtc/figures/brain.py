"""Edges on a rotatable brain."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from mvtc.figures.anatomy import cortex
from mvtc.figures.drawing import Drawing
from mvtc.figures.style import GREY, Chart, chart, escaped

# More names than this hide each other; the rest show under the pointer.
_NAMED_EDGES, _MOST_NAMES = 4, 12
_NAME_WIDTH, _NAME_SPACING = 17, 52
# The scene, and the height of the picture, in millimetres.
_BOX, _VIEW_MM = {"x": (-80, 80), "y": (-112, 76), "z": (-70, 90)}, 225


def brain(drawing: Drawing, height: int = 500) -> Chart:
    vertices, faces = cortex()
    surface = {
        "type": "mesh3d",
        **dict(zip("xyz", vertices.T, strict=True)),
        **dict(zip("ijk", faces.T, strict=True)),
        "color": "#aab0b8",
        "opacity": 0.1,
        "hoverinfo": "skip",
    }
    # Each 3-D trace is costly to draw, so edges of like colour, opacity and width share one.
    alike: dict[str, tuple[dict[str, Any], list[Any]]] = {}
    places = drawing.regions[["x", "y", "z"]].to_numpy()
    for _, ends, style in drawing.strokes(thickest=11):
        style["line"]["width"] = 3 * round(style["line"]["width"] / 3)
        alike.setdefault(repr(style), (style, []))[1].extend([*places[ends].tolist(), [None] * 3])
    lines = [
        {"type": "scatter3d", **dict(zip("xyz", zip(*points[:-1], strict=True), strict=True)), **style}
        for style, points in alike.values()
    ]
    lines += [{"type": "scatter3d", "x": [None], "y": [None], "z": [None], **entry} for entry in drawing.key]
    nodes = drawing.nodes
    dots = {
        "type": "scatter3d",
        **{name: nodes[name].tolist() for name in "xyz"},
        "mode": "markers",
        "marker": {
            "size": (8 + 2 * nodes["degree"].clip(upper=5)).tolist(),
            "color": GREY,
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertext": nodes["caption"].tolist(),
        "hoverinfo": "text",
        "showlegend": False,
    }
    named_edges = drawing.ends[drawing.is_selected] if drawing.is_selected.any() else drawing.ends[:_NAMED_EDGES]
    names = _names(nodes.loc[np.unique(named_edges)[:_MOST_NAMES]], height)
    scene = {
        **{f"{name}axis": {"visible": False, "range": ends} for name, ends in _BOX.items()},
        "aspectmode": "manual",
        "aspectratio": {name: 2 * (high - low) / _VIEW_MM for name, (low, high) in _BOX.items()},
        "camera": {"eye": {"x": -2, "y": 0, "z": 0.01}, "projection": {"type": "orthographic"}},
        "annotations": names,
    }
    # A constant uirevision keeps the angle that the user has turned it to.
    return chart([surface, *lines, dots], drawing.numbers, drawing.title, height, scene=scene, uirevision="brain")


def _names(named: pd.DataFrame, height: int) -> list[dict[str, Any]]:
    """Names in two columns beside the brain as it is first seen, from the left, each on a line to its region."""
    pixels = (height - 68) / _VIEW_MM
    by_depth, notes = named.sort_values("y", ascending=False), []
    for side, column in ((-1, by_depth[: len(named) // 2]), (1, by_depth[len(named) // 2 :])):
        for place, (x, y, z, name) in enumerate(column.sort_values("z")[["x", "y", "z", "name"]].to_numpy()):
            lift = (place - (len(column) - 1) / 2) * _NAME_SPACING
            offset = {"ax": pixels * (side * 90 + y + 18), "ay": pixels * (z - 10) - lift}
            text = "<br>".join(escaped(textwrap.wrap(name, _NAME_WIDTH)))
            style = {"xanchor": "left" if side > 0 else "right", "arrowcolor": GREY, "arrowwidth": 0.8, "arrowhead": 0}
            notes.append({"x": x, "y": y, "z": z, "text": text, "font": {"size": 12}} | offset | style)
    return notes
