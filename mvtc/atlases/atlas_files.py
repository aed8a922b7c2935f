"""Region tables from users' label images and coordinate files."""

from pathlib import Path

import numpy as np
import pandas as pd
from nibabel.affines import apply_affine
from scipy.ndimage import center_of_mass

from mvtc.atlases.built_in import BUILT_IN
from mvtc.atlases.regions import AXES, described_regions, identify_regions
from mvtc.errors import InputError
from mvtc.formats.nifti import is_image, read_volume
from mvtc.formats.series_file import positions
from mvtc.formats.tables import parse_number, read_rows
from mvtc.formats.text import read_text

_MOST_LABELS = 2000


def read_atlas(path: Path) -> pd.DataFrame:
    """From a label image in MNI space, a BrainNet Viewer .node file, or a table with x, y and z."""
    if is_image(path):
        return _from_image(path)
    if path.suffix.lower() == ".node":
        lines = [line.split() for line in read_text(path).splitlines() if line.strip() and not line.startswith("#")]
        rows = [dict(zip([*AXES, "colour", "size", "label"], line, strict=False)) for line in lines]
    else:
        rows = read_rows(path, lambda keys: set(AXES) <= set(keys)) or []
    places = np.array([[parse_number(row.get(axis, "")) for axis in AXES] for row in rows])
    if not rows or np.isnan(places).any():
        where = "it has no rows under a header with"
        if rows:
            where = f"row {np.isnan(places).any(axis=1).argmax() + 1} lacks"
        raise InputError(f"{path.name} is no atlas: {where} x, y and z. Give them in MNI millimetres.")

    def column(*keys: str) -> list[str] | None:
        """The first of these columns that is filled in every row."""
        for key in keys:
            if all(row.get(key, "").strip("-") for row in rows):
                return [row[key] for row in rows]
        return None

    ids = column("id", "index", "roi") or positions(len(rows))
    table = described_regions(ids, places, column("label", "name", "roiname"))
    return table.assign(**{key: column(key) for key in ("name", "lobe") if column(key)})


def _from_image(path: Path) -> pd.DataFrame:
    voxels, affine = read_volume(path)
    values = np.unique(voxels[voxels > 0])
    if not 1 < len(values) <= _MOST_LABELS or (values % 1).any():
        raise InputError(f"{path.name} is not a label image: it must hold one whole number for each region.")
    ids = [f"{value:.0f}" for value in values]
    if any(set(ids) <= set(atlas.regions()["id"]) for atlas in BUILT_IN):
        return identify_regions(ids, len(ids))
    centres = center_of_mass(voxels > 0, voxels.astype(np.int64), values.astype(np.int64))
    return described_regions(ids, apply_affine(affine, centres).round(1))
