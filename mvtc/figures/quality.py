"""Quality pictures of prepared images."""

import numpy as np
import pandas as pd

from mvtc.arrays import Array, Floats
from mvtc.figures.style import GREY, ORANGE, PLANE, TEAL, TIGHT, Chart, axis, chart, colour_bar, escaped, guide

_TISSUE_LOOKS = {"grey": ("Grey matter", "#8e6bd8"), "white": ("White matter", "#ddb310"), "csf": ("CSF", TEAL)}


def slices(picture: Floats, title: str, scale: str, outline: Floats | None = None, top: float | None = None) -> Chart:
    """Sagittal, coronal and axial slices, the subject's left on the left."""
    heat = {
        "type": "heatmap",
        "z": picture,
        "colorscale": [[0, "#000"], [1, "#fff"]],
        "zsmooth": "best",
        "hoverinfo": "skip",
    }
    traces = [heat | {"zmin": 0, "zmax": top or float(np.quantile(picture, 0.995)), "colorbar": colour_bar(scale)}]
    if outline is not None:
        contours = {"coloring": "none", "start": 0.5, "end": 0.5, "size": 1}
        traces.append(
            {
                "type": "contour",
                "z": outline,
                "contours": contours,
                "line": {"color": ORANGE, "width": 1.5},
                "hoverinfo": "skip",
            }
        )
    numbers = pd.DataFrame(picture).add_prefix("column")
    return chart(traces, numbers, escaped([title])[0], 300, margin=TIGHT, showlegend=False, **PLANE)


def tissues(picture: Floats, shares: Floats, litres: dict[str, float], subject: str) -> Chart:
    """The likeliest tissue of each voxel, tinted over the scan. `shares` is (3, rows, columns)."""
    scan = slices(picture, "", "").traces[0] | {"showscale": False}
    traces = [scan]
    for number, (tissue, volume) in enumerate(litres.items()):
        name, colour = _TISSUE_LOOKS[tissue]
        is_tissue = (shares.argmax(axis=0) == number) & (shares.sum(axis=0) > 0.5)
        traces.append(
            {
                "type": "heatmap",
                "z": np.where(is_tissue, 1, np.nan),
                "colorscale": [[0, colour], [1, colour]],
                "opacity": 0.45,
                "name": f"{name}, {volume:.2f} L",
                "showlegend": True,
                "showscale": False,
                "hoverinfo": "skip",
            }
        )
    numbers = pd.DataFrame({"tissue": list(litres), "litres": list(litres.values())})
    return chart(traces, numbers, f"Subject {escaped([subject])[0]}: the tissues over the scan", 300, **PLANE)


def motion_trace(displacement: Floats, kept: Array, threshold: float | None) -> Chart:
    volumes = np.arange(1, len(kept) + 1)
    traces = [
        {"x": volumes, "y": displacement, "mode": "lines", "line": {"color": TEAL}, "name": "Displacement"},
        {
            "x": volumes[~kept],
            "y": displacement[~kept],
            "mode": "markers",
            "marker": {"color": GREY, "symbol": "x"},
            "name": "Removed",
        },
    ]
    numbers = pd.DataFrame({"volume": volumes, "displacement": displacement, "kept": kept})
    layout = {
        "xaxis": axis("Volume"),
        "yaxis": axis("Displacement, mm"),
        "shapes": [guide("y", threshold)] if threshold else [],
    }
    return chart(traces, numbers, "Head motion", 300, **layout)
