"""The brain's shape, as data/make_brain_shapes.py derives it from nilearn, whose loaders take a second to import."""

from functools import cache

import numpy as np

from mvtc.arrays import Floats, Ints, NamedArrays
from mvtc.resources import DATA_FOLDER


@cache
def _shapes() -> NamedArrays:
    with np.load(DATA_FOLDER / "brain_shapes.npz", allow_pickle=False) as archive:
        return dict(archive)


def cortex() -> tuple[Floats, Ints]:
    """Vertices (n, 3) in millimetres and triangles (m, 3) of both hemispheres and the cerebellum."""
    return _shapes()["vertices"], _shapes()["faces"]


def outline(projection: str) -> Floats:
    """The glass brain from the "top", "side" or "back": points (n, 2) in mm, NaN between strokes."""
    return _shapes()[projection]
