"""The three slices of a quality picture."""

import numpy as np

from mvtc.arrays import Array, Floats


def middle_slices(volume: Array) -> Floats:
    """A sagittal, a coronal and an axial slice of an RAS volume, side by side with the bottom row first."""
    i, j, k = (size // 2 for size in volume.shape)
    slices = [volume[i + volume.shape[0] // 12].T, volume[:, j].T, volume[:, :, k].T]
    height = max(len(picture) for picture in slices)
    return np.hstack([np.pad(picture, ((0, height - len(picture)), (0, 0))) for picture in slices], dtype=np.float32)
