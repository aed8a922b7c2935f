"""Rebuild brain_shapes.npz from nilearn's fsaverage5 surface (FreeSurfer) and its glass-brain drawings.

Usage, with Matplotlib installed: python data/make_brain_shapes.py
"""

from pathlib import Path

import numpy as np
from nilearn.datasets import load_fsaverage
from nilearn.plotting import plot_glass_brain

from mvtc.arrays import Array, Floats
from mvtc.figures.solids import hull

# fsaverage5's first vertices are those of the next coarser mesh, which is light enough to redraw at once.
COARSE_VERTICES = 2562
# The template has no cerebellum. An ellipsoid around its regions stands in.
CEREBELLUM_CENTRE, CEREBELLUM_RADII = (0, -58, -36), (50, 31, 24)
AXES = {"side": "x", "back": "y", "top": "z"}


def cortex() -> dict[str, Array]:
    meshes = load_fsaverage("fsaverage5")
    spheres, vertices = (
        [meshes[kind].parts[side].coordinates[:COARSE_VERTICES] for side in ("left", "right")]
        for kind in ("sphere", "pial")
    )
    spheres.append(spheres[0][:162])
    vertices.append(spheres[2] / 100 * CEREBELLUM_RADII + CEREBELLUM_CENTRE)
    faces = [hull(sphere) + number * COARSE_VERTICES for number, sphere in enumerate(spheres)]
    return {"vertices": np.vstack(vertices).astype(np.float32), "faces": np.vstack(faces).astype(np.uint16)}


def outline(axis: str) -> Floats:
    """Four points of each curve, and NaN between curves."""
    axes = plot_glass_brain(None, display_mode=axis).axes[axis].ax
    strokes = []
    for patch in axes.patches:
        in_mm = patch.get_path().transformed(patch.get_transform() - axes.transData)
        for curve, _ in in_mm.iter_bezier():
            if curve.degree:
                strokes += [curve(np.linspace(0, 1, 4)), np.full((1, 2), np.nan)]
    return np.vstack(strokes).astype(np.float32)


if __name__ == "__main__":
    shapes = cortex() | {name: outline(axis) for name, axis in AXES.items()}
    np.savez_compressed(Path(__file__).with_name("brain_shapes.npz"), allow_pickle=False, **shapes)
