"""Aligning a brain with the MNI template, by DIPY: affinely, then by SyN."""

import logging
from typing import Any

import numpy as np
from nibabel.affines import voxel_sizes
from scipy.ndimage import gaussian_filter

from mvtc.arrays import Floats
from mvtc.atlases.templates import tissue_templates
from mvtc.errors import InputError

# Registering on a grid no finer than this takes seconds rather than minutes.
_REGISTRATION_MM = 4
_BRIGHTNESS = np.array([0.6, 1.0, 0.2], np.float32)


def as_image(tissues: Floats) -> Floats:
    """A T1-like picture of tissue shares. Registering these leaves out the scanner's own contrast."""
    return np.tensordot(_BRIGHTNESS, tissues, 1)


def _coarse_pair(image: Floats, affine: Floats) -> tuple[Floats, Floats, Floats]:
    """The image, which lies on cubes, blurred to the template's resolution; the template; and its affine."""
    voxel_mm = round(voxel_sizes(affine)[0])
    coarse_mm = max(voxel_mm, _REGISTRATION_MM)
    template, template_affine = tissue_templates(coarse_mm)
    return gaussian_filter(image, (coarse_mm / voxel_mm - 1) / 2.5), as_image(template), template_affine


def affine_alignment(image: Floats, affine: Floats) -> Floats:
    """The matrix that takes the template's millimetres to the image's."""
    from dipy.align import affine_registration
    from dipy.align.imaffine import AffineInvalidValuesError, AffineInversionError

    logging.getLogger("dipy").setLevel(logging.WARNING)
    moving, static, static_affine = _coarse_pair(image, affine)
    grids = {"moving_affine": affine, "static_affine": static_affine}
    pyramid = {"level_iters": [100, 20], "sigmas": [1.0, 0.0], "factors": [2, 1]}
    try:
        _, matrix = affine_registration(
            moving, static, pipeline=["center_of_mass", "rigid", "affine"], **grids, **pyramid
        )
    except (AffineInvalidValuesError, AffineInversionError) as error:
        raise InputError("The scan cannot be aligned with the template. Check that it shows a whole brain.") from error
    return np.asarray(matrix)


def deformation(image: Floats, affine: Floats, alignment: Floats, smoothing_mm: float) -> Any:
    """DIPY's map between the image and the template. Each of its updates is smoothed by `smoothing_mm`."""
    from dipy.align import VerbosityLevels
    from dipy.align.imwarp import SymmetricDiffeomorphicRegistration
    from dipy.align.metrics import CCMetric

    moving, static, static_affine = _coarse_pair(image, affine)
    metric = CCMetric(3, sigma_diff=smoothing_mm / voxel_sizes(static_affine)[0], radius=2)
    registration = SymmetricDiffeomorphicRegistration(metric, level_iters=[12, 6], opt_tol=0, inv_iter=8)
    registration.verbosity = VerbosityLevels.NONE
    return registration.optimize(
        static, moving, static_grid2world=static_affine, moving_grid2world=affine, prealign=alignment
    )
