"""Region tables from users' label images and coordinate files."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from mvtc.arrays import Floats, Ints
from mvtc.atlases.anatomy import placed_regions, voxels_by_region
from mvtc.atlases.evidence import atlas_by_ids
from mvtc.atlases.regions import AXES, regions_in
from mvtc.errors import InputError
from mvtc.formats.nifti import is_image, read_header, read_volume, require_orientation
from mvtc.formats.region_ids import positions
from mvtc.formats.tables import parse_number, read_rows
from mvtc.formats.text import read_text
from mvtc.paths import is_allowed

_MOST_LABELS = 2000
# Schaefer's centroid tables name the axes by where they point.
_AXIS_KEYS = (AXES, ["r", "a", "s"], ["mnix", "mniy", "mniz"], ["xmni", "ymni", "zmni"])
_ID_KEYS = ("id", "index", "roi", "roilabel", "roiid", "roinumber", "label")
_LABEL_KEYS = ("label", "name", "roiname", "labelname", "region")
_OWN_WORDS = ("name", "lobe", "hemisphere", "network")
_LABEL_TABLE_ENDINGS = (".tsv", ".csv", ".txt", "_label.txt", "_labels.txt", "_labels.csv", ".nii.txt")
_SURFACES = (".gii", ".gii.gz", ".annot", ".dlabel.nii", ".dscalar.nii")

Rows = list[dict[str, str]]


def read_atlas(path: Path) -> pd.DataFrame:
    """From a label image in MNI space, a BrainNet Viewer .node file, or a table with x, y and z."""
    if path.name.lower().endswith(_SURFACES):
        raise InputError(
            f"{path.name} is a surface atlas, which cannot be used, as it has no places in MNI space. "
            "Give the same atlas as a label image, or as a table of its regions' x, y and z."
        )
    return _from_image(path) if is_image(path) else _from_table(path)


def _axes_among(keys: list[str]) -> list[str] | None:
    return next((axes for axes in _AXIS_KEYS if set(axes) <= set(keys)), None)


def _from_table(path: Path) -> pd.DataFrame:
    if path.suffix.lower() == ".node":
        lines = [line.split() for line in read_text(path).splitlines() if line.strip() and not line.startswith("#")]
        rows = [dict(zip([*AXES, "colour", "size", "label"], line, strict=False)) for line in lines]
    else:
        rows = read_rows(path, lambda keys: _axes_among(keys) is not None) or []
    if not rows:
        raise InputError(
            f"{path.name} is no atlas: it has no rows under a header with x, y and z. Give them in MNI millimetres, "
            "or give the label image that the table describes."
        )
    axes = _axes_among(list(rows[0])) or AXES
    places = np.array([[parse_number(row.get(axis, "")) for axis in axes] for row in rows])
    if np.isnan(places).any():
        number = np.isnan(places).any(axis=1).argmax() + 1
        raise InputError(f"{path.name} is no atlas: row {number} lacks x, y and z. Give them in MNI millimetres.")
    ids = _ids(rows) or _column(rows, "id") or positions(len(rows))
    if len(set(ids)) < len(ids):
        raise InputError(f"{path.name} gives two regions the same id. Give each its own.")
    return _with_own_words(placed_regions(ids, list(places[:, None]), _labels(rows)), rows)


def _column(rows: Rows, key: str) -> list[str] | None:
    """The column, if it is filled in every row."""
    cells = [row.get(key, "") for row in rows]
    return cells if all(cell.strip("-") for cell in cells) else None


def _columns(rows: Rows, keys: tuple[str, ...]) -> Iterator[list[str]]:
    return filter(None, (_column(rows, key) for key in keys))


def _are_whole_numbers(cells: list[str]) -> bool:
    return all(parse_number(cell) % 1 == 0 for cell in cells)


def _ids(rows: Rows) -> list[str] | None:
    cells = next(filter(_are_whole_numbers, _columns(rows, _ID_KEYS)), None)
    return [f"{parse_number(cell):.0f}" for cell in cells] if cells else None


def _labels(rows: Rows) -> list[str] | None:
    return next((cells for cells in _columns(rows, (*_LABEL_KEYS, "roi")) if not _are_whole_numbers(cells)), None)


def _with_own_words(table: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """What an atlas's own table says of its regions wins over what lies under them."""
    own = {key: cells for key in _OWN_WORDS if (cells := _column(rows, key)) and not _are_whole_numbers(cells)}
    if "hemisphere" in own:
        sides = {"l": "Left", "r": "Right"}
        own["hemisphere"] = [sides.get(cell[0].lower(), "Midline") for cell in own["hemisphere"]]
    return table.assign(**own)


def read_label_image(path: Path) -> tuple[Ints, Floats]:
    voxels, affine = read_volume(path)
    require_orientation(path, read_header(path))
    values = np.unique(voxels[voxels > 0])
    if not 1 < len(values) <= _MOST_LABELS or (values % 1).any():
        raise InputError(
            f"{path.name} is not a label image: it must hold one whole number for each region. "
            "If it was scaled or interpolated, save it again with whole numbers."
        )
    return voxels.astype(np.intp), affine


def _from_image(path: Path) -> pd.DataFrame:
    points = voxels_by_region(*read_label_image(path))
    ids = list(points)
    rows = _label_rows(path, ids)
    if not rows and (known := atlas_by_ids(ids)):
        return regions_in(known.regions(), ids, len(ids))
    if not rows:
        return placed_regions(ids, list(points.values()))
    return _with_own_words(placed_regions(ids, list(points.values()), _labels(rows)), rows)


def _label_rows(image: Path, ids: list[str]) -> Rows:
    """Each id's row in the table of labels that lies beside the image under its name, if there is one."""
    stem = re.sub(r"\.nii(\.gz)?$", "", image.name, flags=re.IGNORECASE)
    # In BIDS, one table serves the atlas in every space and resolution.
    stems = (stem, re.sub(r"_?(tpl|space|res)-[^_]+", "", stem).lstrip("_"))
    for path in (image.with_name(name + ending) for name in stems for ending in _LABEL_TABLE_ENDINGS):
        if path.is_file() and is_allowed(path):
            rows = _read_labels(path)
            by_id = dict(zip(_ids(rows) or (), rows, strict=False))
            if set(ids) <= set(by_id):
                return [by_id[region] for region in ids]
    return []


def _read_labels(path: Path) -> Rows:
    """A table with a header; lines of id and label; or Workbench's lines of a label, then its id and colour."""
    if rows := read_rows(path, lambda keys: bool(set(keys) & set(_ID_KEYS) and set(keys) & set(_LABEL_KEYS))):
        return rows
    text = read_text(path)
    pairs = re.findall(r"^ *(\d+)[ \t,;]+([^\W\d][^\s,;]*|\d+[^\W\d][^\s,;]*)", text, re.MULTILINE)
    pairs = pairs or [pair[::-1] for pair in re.findall(r"^(\S+) *\r?\n(\d+)(?: \d+){4}", text, re.MULTILINE)]
    return [{"id": region, "label": label} for region, label in pairs]
