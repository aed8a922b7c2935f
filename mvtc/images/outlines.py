"""The three slices of a quality picture."""

from collections.abc import Sequence

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy.ndimage import affine_transform, center_of_mass

from mvtc.arrays import Array, Floats
from mvtc.errors import InputError

_PICTURE_VOXELS = 100


class RefusedScanError(InputError):
    """A scan cannot be used, and its `pictures` show why."""

    def __init__(self, message: str, pictures: dict[str, Floats]) -> None:
        super().__init__(message)
        self.pictures = pictures


def middle_slices(volume: Array, middle: Sequence[int] | None = None) -> Floats:
    """A sagittal, a coronal and an axial slice of an RAS volume, side by side with the bottom row first."""
    i, j, k = middle or [size // 2 for size in volume.shape]
    # Beside the midline, where there is more to see.
    i = min(i + volume.shape[0] // 12, volume.shape[0] - 1)
    slices = [volume[i].T, volume[:, j].T, volume[:, :, k].T]
    height = max(len(picture) for picture in slices)
    return np.hstack([np.pad(picture, ((0, height - len(picture)), (0, 0))) for picture in slices], dtype=np.float32)


def on_picture_grid(volumes: Sequence[tuple[Array, Floats]]) -> list[Floats]:
    """Each volume's slices through its own centre, on one grid that holds them all, however far apart they are."""
    corners = np.vstack(
        [apply_affine(affine, np.array(list(np.ndindex(2, 2, 2))) * voxels.shape) for voxels, affine in volumes]
    )
    extent = np.ptp(corners, axis=0)
    size = extent.max() / _PICTURE_VOXELS
    grid, shape = from_matvec(size * np.eye(3), corners.min(axis=0)), np.ceil(extent / size).astype(int)
    pictures = []
    for voxels, affine in volumes:
        moved = affine_transform(voxels.astype(np.float32), np.linalg.inv(affine) @ grid, 0, tuple(shape), order=1)
        middle = [round(place) for place in center_of_mass(np.abs(moved))] if moved.any() else None
        pictures.append(middle_slices(moved, middle))
    return pictures
