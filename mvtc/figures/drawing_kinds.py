"""The four ways to draw a set of edges."""

from collections.abc import Callable

import pandas as pd

from mvtc.atlases.regions import has_coordinates
from mvtc.figures.brain import brain
from mvtc.figures.circle import circle
from mvtc.figures.drawing import Drawing
from mvtc.figures.glass import PROJECTIONS, glass_brain
from mvtc.figures.matrix import edge_matrix
from mvtc.figures.style import Chart

Draw = Callable[[Drawing, int], Chart]


def drawing_kinds(regions: pd.DataFrame) -> dict[str, Draw]:
    """By name, each taking a drawing and a height. The two brains need coordinates."""
    brains: dict[str, Draw] = {
        "3-D brain": brain,
        "Glass brain": lambda drawing, height: glass_brain(drawing, tuple(PROJECTIONS), height),
    }
    return (brains if has_coordinates(regions) else {}) | {"Circle": circle, "Matrix": edge_matrix}
