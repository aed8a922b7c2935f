"""The MNI tissue templates that nilearn ships."""

from functools import cache

import numpy as np
from nibabel.affines import apply_affine
from scipy.ndimage import binary_fill_holes, gaussian_filter

from mvtc.arrays import Floats

TISSUES = ("grey", "white", "csf")


@cache
def tissue_templates(voxel_mm: int) -> tuple[Floats, Floats]:
    """The shares of the three TISSUES, (3, x, y, z), and their affine. CSF is the rest of the brain."""
    from nilearn import datasets

    images = [datasets.load_mni152_gm_template(), datasets.load_mni152_wm_template()]
    grey, white = (image.get_fdata(dtype=np.float32) for image in images)
    csf = np.clip(binary_fill_holes(datasets.load_mni152_brain_mask().get_fdata() > 0) - grey - white, 0, 1)
    every = (slice(None, None, voxel_mm),) * 3
    shares = np.array([gaussian_filter(tissue, (voxel_mm - 1) / 3)[every] for tissue in (grey, white, csf)])
    return shares, images[0].affine @ np.diag([voxel_mm, voxel_mm, voxel_mm, 1])


def voxel_places(shape: tuple[int, ...], affine: Floats) -> Floats:
    """Each voxel's place in millimetres, (x, y, z, 3)."""
    return np.asarray(apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1)))
