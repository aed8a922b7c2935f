"""The brain's shape, from the templates that nilearn ships."""

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from mvtc.arrays import Floats, Ints

# fsaverage5's first vertices are those of the next coarser mesh, which is light enough to redraw at once.
_COARSE_VERTICES = 2562


@cache
def cortex() -> tuple[Floats, Ints]:
    """Vertices (n, 3) in millimetres and triangles (m, 3) of both hemispheres."""
    from nilearn.datasets import load_fsaverage

    meshes = load_fsaverage()
    vertices, faces = [], []
    for number, side in enumerate(("left", "right")):
        sphere = meshes["sphere"].parts[side].coordinates[:_COARSE_VERTICES]
        triangles = ConvexHull(sphere).simplices
        # Lighting needs every triangle wound the same way.
        is_inward = np.linalg.det(sphere[triangles]) < 0
        triangles[is_inward] = triangles[is_inward, ::-1]
        vertices.append(meshes["pial"].parts[side].coordinates[:_COARSE_VERTICES])
        faces.append(triangles + number * _COARSE_VERTICES)
    return np.vstack(vertices).astype(np.float32), np.vstack(faces).astype(np.uint16)
