"""Edges on a rotatable brain."""

import numpy as np

from mvtc.figures.anatomy import cortex
from mvtc.figures.drawing import Drawing
from mvtc.figures.style import GREY, Chart, chart

# More names than this hide each other; the rest show under the pointer.
_NAMED_EDGES = 5


def brain(drawing: Drawing, height: int = 500) -> Chart:
    vertices, faces = cortex()
    surface = {
        "type": "mesh3d",
        **dict(zip("xyz", vertices.T, strict=True)),
        **dict(zip("ijk", faces.T, strict=True)),
        "color": "#aab0b8",
        "opacity": 0.12,
        "hoverinfo": "skip",
    }
    places = drawing.regions[["x", "y", "z"]]
    lines = [
        {"type": "scatter3d", **places.iloc[stroke.ends].to_dict("list"), **stroke.style}
        for stroke in drawing.strokes(thickest=11)
    ]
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
    named = nodes.loc[np.unique(named_edges)]
    # Each name goes on the side away from the middle, where there is room for it.
    names = [
        {"x": x, "y": y, "z": z, "text": text, "ax": -0.9 * (y + 18), "ay": -18 - 1.1 * (z - 18), "font": {"size": 12}}
        | {"arrowcolor": GREY, "arrowwidth": 1, "arrowhead": 0}
        for x, y, z, text in named[["x", "y", "z", "caption"]].to_numpy()
    ]
    hidden = {"visible": False}
    scene = {
        "xaxis": hidden,
        "yaxis": hidden,
        "zaxis": hidden,
        "aspectmode": "data",
        "camera": {"eye": {"x": -1.4, "y": 0.25, "z": 0.55}, "center": {"x": 0, "y": 0, "z": -0.05}},
        "annotations": names,
    }
    # A constant uirevision keeps the angle that the user has turned it to.
    return chart([surface, *lines, dots], drawing.numbers, drawing.title, height, scene=scene, uirevision="brain")
