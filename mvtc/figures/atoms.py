"""One atom, drawn in the space of the input: on slices, on a connectome or as named bars."""

import numpy as np
import pandas as pd
from nibabel.affines import apply_affine

from mvtc.arrays import Floats
from mvtc.atlases.regions import has_coordinates
from mvtc.cohort.instances import Space
from mvtc.features import edge_regions
from mvtc.features.views import FC
from mvtc.figures.circle import circle
from mvtc.figures.drawing import Drawing
from mvtc.figures.glass import glass_brain
from mvtc.figures.style import BLUE, ORANGE, Chart, axis, categories, chart, colour_bar, escaped

_N_EDGES, _N_BARS = 25, 10
_OVERLAY = [
    [0, "rgba(120,220,255,1)"],
    [0.33, "rgba(20,110,200,0.85)"],
    [0.42, "rgba(20,110,200,0)"],
    [0.58, "rgba(213,94,0,0)"],
    [0.67, "rgba(213,94,0,0.85)"],
    [1, "rgba(255,215,110,1)"],
]


def atom_chart(atom: Floats, mean: Floats, space: Space, title: str) -> Chart:
    if space.kind == "maps":
        return _slices(atom, mean, space, title)
    if space.kind == "edges":
        top = np.argsort(-np.abs(atom))[:_N_EDGES]
        first, second = (ends[top] for ends in edge_regions(len(space.regions)))
        edges = pd.DataFrame({"view": FC.name, "edge": top, "region1": first, "region2": second, "value": atom[top]})
        drawing = Drawing(edges, space.regions, title, ("Positive", "Negative"))
        return glass_brain(drawing, ("top",), 330) if has_coordinates(space.regions) else circle(drawing, 330)
    top = np.argsort(-np.abs(atom))[:_N_BARS]
    names = space.regions["label"].to_numpy()
    marker = {"color": np.where(atom[top] > 0, ORANGE, BLUE)}
    bars = {"type": "bar", "orientation": "h", "x": atom[top], "y": escaped(names[top]), "marker": marker}
    layout = {"xaxis": axis("Value"), "yaxis": categories(dtick=1), "margin": {"l": 8, "r": 8, "t": 36, "b": 8}}
    return chart([bars], pd.DataFrame({"feature": names, "value": atom}), title, 280, **layout)


def peak(atom: Floats, space: Space) -> tuple[int, tuple[int, ...], Floats]:
    """The channel, voxel and place in millimetres of an atom's largest value."""
    volumes = np.abs(space.volumes(atom))
    channel, *voxel = map(int, np.unravel_index(volumes.argmax(), volumes.shape))
    return channel, tuple(voxel), apply_affine(space.affine, voxel)


def _slices(atom: Floats, mean: Floats, space: Space, title: str) -> Chart:
    """Sagittal and axial slices through the peak, over the cohort's mean map; a 2-D map as it is."""
    channel, (i, _, k), place = peak(atom, space)

    def cut(volume: Floats) -> Floats:
        if volume.shape[2] == 1:
            return volume[::-1, :, 0]
        sagittal, axial = volume[i].T, volume[:, :, k].T
        return np.hstack(
            [
                np.pad(sagittal, ((0, max(len(axial) - len(sagittal), 0)), (0, 0))),
                np.pad(axial, ((0, max(len(sagittal) - len(axial), 0)), (0, 0))),
            ]
        )

    values, background = (cut(space.volumes(features)[channel]) for features in (atom, mean))
    limit = float(np.abs(values).max()) or 1.0
    bar = colour_bar("", orientation="h", thickness=7, y=0, yanchor="top", ypad=2, nticks=4)
    common = {"type": "heatmap", "zsmooth": "best", "hoverinfo": "skip"}
    traces = [
        common | {"z": background, "colorscale": [[0, "#000"], [1, "#bbb"]], "showscale": False},
        common | {"z": values, "colorscale": _OVERLAY, "zmin": -limit, "zmax": limit, "colorbar": bar},
    ]
    notes, caption = [], ""
    if space.mask.shape[3] > 1:
        caption = f"{escaped(space.regions['label'])[channel]}, peak at ({', '.join(f'{v:.0f}' for v in place)}) mm"
        ends = {"L": space.mask.shape[2] + 1, "R": values.shape[1] - 2}
        notes = [
            {"x": x, "y": 2, "text": side, "showarrow": False, "font": {"color": "white"}} for side, x in ends.items()
        ]
    notes.append(
        {"text": caption, "xref": "paper", "yref": "paper", "x": 0, "y": 1, "yanchor": "bottom", "showarrow": False}
    )
    layout = {
        "xaxis": {"visible": False, "constrain": "domain"},
        "yaxis": {"visible": False, "constrain": "domain", "scaleanchor": "x"},
        "annotations": notes,
    }
    numbers = pd.DataFrame(values).add_prefix("column")
    return chart(traces, numbers, title, 250, margin={"l": 0, "r": 0, "t": 50, "b": 40}, **layout)
