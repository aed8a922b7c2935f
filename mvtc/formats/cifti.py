"""CIFTI's parcel series and parcel matrices."""

from pathlib import Path
from xml.parsers.expat import ExpatError

import numpy as np

from mvtc.errors import InputError
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.text import read_bytes

CIFTI_ENDINGS = (".ptseries.nii", ".pconn.nii")


def read_cifti(path: Path) -> SeriesFile:
    from nibabel import cifti2
    from nibabel.spatialimages import HeaderDataError
    from nibabel.wrapstruct import WrapStructError

    content = read_bytes(path)
    try:
        image = cifti2.Cifti2Image.from_bytes(content)
        rows, columns = (image.header.get_axis(axis) for axis in (0, 1))
        values = np.asarray(image.dataobj, dtype=np.float64)
    except (
        ValueError,
        OSError,
        MemoryError,
        HeaderDataError,
        WrapStructError,
        ExpatError,
        cifti2.Cifti2HeaderError,
    ) as error:
        raise InputError(f"{path.name} is not a whole CIFTI file. Export it again.") from error
    if not isinstance(columns, cifti2.ParcelsAxis):
        raise InputError(f"{path.name} holds vertices, not parcels. Average them with wb_command -cifti-parcellate.")
    is_series = isinstance(rows, cifti2.SeriesAxis)
    return SeriesFile(path, values, tuple(columns.name.tolist()), holds="series" if is_series else None)
