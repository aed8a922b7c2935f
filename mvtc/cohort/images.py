"""Reading NIfTI images."""

import zlib
from pathlib import Path

import numpy as np

from mvtc.arrays import Floats
from mvtc.errors import InputError

MAX_VOXELS = 50_000_000


def is_image(path: Path) -> bool:
    return path.name.lower().endswith((".nii", ".nii.gz"))


def read_volume(path: Path) -> tuple[Floats, Floats]:
    """A map's voxels, in the orientation nearest to RAS, and its affine. NaN, as outside a brain, becomes 0."""
    import nibabel
    from nibabel.filebasedimages import ImageFileError
    from nibabel.spatialimages import HeaderDataError

    try:
        image = nibabel.load(path)
        assert isinstance(image, nibabel.Nifti1Image)
        if np.prod(image.shape[3:]) > 1 or np.prod(image.shape, dtype=float) > MAX_VOXELS:
            raise InputError(
                f"{path.name} has shape {image.shape}; expected one 3-D map of up to {MAX_VOXELS:,} voxels."
            )
        image = nibabel.as_closest_canonical(image)
        voxels = image.get_fdata(dtype=np.float32).reshape((*image.shape, 1, 1)[:3])
    except (OSError, EOFError, ImageFileError, HeaderDataError, zlib.error) as error:
        raise InputError(f"{path.name} is not a whole NIfTI image. Export it again.") from error
    return np.where(np.isfinite(voxels), voxels, np.float32(0)), image.affine
