"""The brain's shape, from the templates that nilearn ships."""

import json
from functools import cache
from importlib.util import find_spec
from math import comb
from pathlib import Path

import numpy as np
from nibabel.gifti import GiftiImage

from mvtc.arrays import Floats, Ints
from mvtc.figures.solids import hull

# fsaverage5's first vertices are those of the next coarser mesh, which is light enough to redraw at once.
_COARSE_VERTICES = 2562
# The template has no cerebellum. An ellipsoid around its regions stands in.
_CEREBELLUM_CENTRE, _CEREBELLUM_RADII = (0, -58, -36), (50, 31, 24)
# The scale and shift that lay each of nilearn's drawings on the template.
_TO_MNI = {"side": ((0.38, 0.38), (-108, -70)), "back": ((0.39, 0.39), (-73, -73)), "top": ((0.36, 0.37), (-71, -107))}


def _shipped(name: str) -> Path:
    """One of nilearn's files. Its loaders take a second to import."""
    return Path(str(find_spec("nilearn").origin)).parent / name  # type: ignore[union-attr]


def _coarse_mesh(name: str) -> Floats:
    image = GiftiImage.from_filename(_shipped(f"datasets/data/fsaverage5/{name}.gii.gz"))
    return np.asarray(image.agg_data("pointset")[:_COARSE_VERTICES])


@cache
def cortex() -> tuple[Floats, Ints]:
    """Vertices (n, 3) in millimetres and triangles (m, 3) of both hemispheres and the cerebellum."""
    spheres, vertices = ([_coarse_mesh(f"{kind}_{side}") for side in ("left", "right")] for kind in ("sphere", "pial"))
    spheres.append(spheres[0][:162])
    vertices.append(spheres[2] / 100 * _CEREBELLUM_RADII + _CEREBELLUM_CENTRE)
    faces = [hull(sphere) + number * _COARSE_VERTICES for number, sphere in enumerate(spheres)]
    return np.vstack(vertices).astype(np.float32), np.vstack(faces).astype(np.uint16)


@cache
def outline(projection: str) -> Floats:
    """nilearn's glass-brain drawing from the "top", "side" or "back": points (n, 2) in mm, NaN between strokes."""
    paths = json.loads(_shipped(f"plotting/glass_brain_files/brain_schematics_{projection}.json").read_bytes())["paths"]
    t = np.linspace(0, 1, 4)[:, None]
    strokes = []
    for path in paths:
        for points in (np.array(item["pts"]) for item in path["items"]):
            degree = len(points) - 1
            curve = sum(comb(degree, k) * t**k * (1 - t) ** (degree - k) * point for k, point in enumerate(points))
            strokes += [curve, np.full((1, 2), np.nan)]
    scale, shift = _TO_MNI[projection]
    return np.asarray(np.vstack(strokes) * scale + shift, dtype=np.float32)
