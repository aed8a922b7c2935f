"""Reading NIfTI images."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mvtc.arrays import Floats
from mvtc.errors import InputError
from mvtc.formats.cifti import CIFTI_ENDINGS

MAX_VOXELS = {3: 100_000_000, 4: 2_000_000_000}
# The bits of xyzt_units that hold the unit of time, and their codes for milliseconds and microseconds.
_TIME_BITS, _STEPS_A_SECOND = 0x38, {16: 1e3, 24: 1e6}


class Header(NamedTuple):
    """`seconds` is the step between volumes, if one has been set."""

    n_volumes: int
    seconds: float | None
    is_oriented: bool


def is_image(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith((".nii", ".nii.gz")) and not name.endswith(CIFTI_ENDINGS)


@contextmanager
def _loaded(path: Path) -> Iterator[Any]:
    import nibabel
    from nibabel.filebasedimages import ImageFileError
    from nibabel.spatialimages import HeaderDataError

    if not os.access(path, os.R_OK):
        raise InputError(f"{path} cannot be opened. Check the path, and that you may read it.")
    try:
        image = nibabel.load(path)
        if not hasattr(image, "affine"):
            raise InputError(f"{path.name} is a CIFTI file, not a volume. Give a NIfTI image in MNI space.")
        yield image
    except (OSError, EOFError, ImageFileError, HeaderDataError, zlib.error) as error:
        raise InputError(f"{path.name} is not a whole NIfTI image. Export it again.") from error


def _further_sizes(image: Any) -> list[int]:
    """The dimensions after the three of space. AFNI and ANTs put one of size 1 before that of time."""
    return [size for size in image.shape[3:] if size > 1]


def read_header(path: Path) -> Header:
    with _loaded(path) as image:
        header, sizes = image.header, _further_sizes(image)
    if len(sizes) > 1:
        raise InputError(f"{path.name} has shape {image.shape}; expected one volume or a series of them.")
    # FreeSurfer's format has neither field, and is always oriented.
    is_nifti = "sform_code" in header
    seconds = None
    if sizes and is_nifti:
        step, unit = float(header["pixdim"][4]), int(header["xyzt_units"]) & _TIME_BITS
        # A step of 1 without a unit is what a header holds when nobody has set it.
        is_set = step > 0 and (step != 1 or unit != 0)
        seconds = round(step / _STEPS_A_SECOND.get(unit, 1), 6) if is_set else None
    return Header(sizes[0] if sizes else 1, seconds, not is_nifti or bool(header["sform_code"] or header["qform_code"]))


def require_orientation(path: Path, header: Header) -> None:
    if not header.is_oriented:
        raise InputError(
            f"{path.name} states no orientation (its sform and qform codes are 0), so left cannot be told from right. "
            "Export it again with its place in space."
        )


def open_image(path: Path, n_dimensions: int = 3) -> Any:
    """A NIfTI image in the orientation nearest to RAS, with its voxels read and kept in single precision."""
    import nibabel

    with _loaded(path) as image:
        limit, sizes = MAX_VOXELS[n_dimensions], _further_sizes(image)
        if len(sizes) != n_dimensions - 3 or np.prod(image.shape, dtype=float) > limit:
            raise InputError(
                f"{path.name} has shape {image.shape}; expected a {n_dimensions}-D image of up to {limit:,} values."
            )
        voxels = image.get_fdata(dtype=np.float32).reshape((*image.shape, 1, 1)[:3] + tuple(sizes), order="F")
        return nibabel.as_closest_canonical(nibabel.Nifti1Image(voxels, image.affine))


def read_volume(path: Path) -> tuple[Floats, Floats]:
    """A map's voxels and affine. NaN, as outside a brain, becomes 0."""
    image = open_image(path)
    voxels = image.get_fdata(dtype=np.float32)
    return np.where(np.isfinite(voxels), voxels, np.float32(0)), image.affine
