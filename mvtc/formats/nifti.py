"""Reading NIfTI images."""

import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from mvtc.arrays import Floats
from mvtc.errors import InputError
from mvtc.formats.cifti import CIFTI_ENDINGS

MAX_VOXELS = {3: 100_000_000, 4: 2_000_000_000}


def is_image(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith((".nii", ".nii.gz")) and not name.endswith(CIFTI_ENDINGS)


def open_image(path: Path, n_dimensions: int = 3) -> Any:
    """A NIfTI image in the orientation nearest to RAS, with its voxels read and kept in single precision."""
    import nibabel
    from nibabel.filebasedimages import ImageFileError
    from nibabel.spatialimages import HeaderDataError

    if not os.access(path, os.R_OK):
        raise InputError(f"{path} cannot be opened. Check the path, and that you may read it.")
    try:
        image, limit = nibabel.load(path), MAX_VOXELS[n_dimensions]
        if not hasattr(image, "affine"):
            raise InputError(f"{path.name} is a CIFTI file, not a volume. Give a NIfTI image in MNI space.")
        if (np.prod(image.shape[3:]) > 1) != (n_dimensions == 4) or np.prod(image.shape, dtype=float) > limit:
            raise InputError(
                f"{path.name} has shape {image.shape}; expected a {n_dimensions}-D image of up to {limit:,} values."
            )
        image = nibabel.as_closest_canonical(image)
        image.get_fdata(dtype=np.float32)
    except (OSError, EOFError, ImageFileError, HeaderDataError, zlib.error) as error:
        raise InputError(f"{path.name} is not a whole NIfTI image. Export it again.") from error
    return image


def read_volume(path: Path) -> tuple[Floats, Floats]:
    """A map's voxels and affine. NaN, as outside a brain, becomes 0."""
    image = open_image(path)
    voxels = image.get_fdata(dtype=np.float32).reshape((*image.shape, 1, 1)[:3])
    return np.where(np.isfinite(voxels), voxels, np.float32(0)), image.affine
