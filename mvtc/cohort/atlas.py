"""Region tables: one row a region, with id, label, name, lobe, hemisphere and MNI x, y, z."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mvtc.cohort.images import is_image, read_volume
from mvtc.cohort.tables import parse_number, read_rows, read_text
from mvtc.errors import InputError
from mvtc.resources import DATA_FOLDER

# The whole of AAL, and its cerebrum alone.
_AAL_SIZES = (116, 90)
_MIDLINE_MM = 3
_MOST_LABELS = 2000
AXES = ["x", "y", "z"]


def aal116() -> pd.DataFrame:
    """The AAL-116 regions, in the atlas's order."""
    return pd.read_csv(DATA_FOLDER / "aal116.csv", dtype={"id": str})


def positions(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def are_positions(ids: Sequence[str]) -> bool:
    """Whether the ids only count the columns."""
    return [re.sub(r"^(roi|region|v)[ _]?0*", "", region, flags=re.I) for region in ids] == positions(len(ids))


def identify_regions(ids: Sequence[str] | None, n_regions: int, atlas: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table for columns with these ids. Their number decides only where the files name no ids."""
    known = aal116() if atlas is None else atlas
    for key in ("id", "label"):
        if ids and set(ids) <= set(known[key]) and known[key].is_unique:
            return known.set_index(key, drop=False).loc[list(ids)].reset_index(drop=True)
    is_unnamed = ids is None or are_positions(ids)
    if atlas is not None:
        # A table that has no ids of its own lists the regions in the columns' order.
        if len(atlas) == n_regions and (is_unnamed or are_positions(list(atlas["id"]))):
            return atlas.assign(id=atlas["id"] if is_unnamed else list(ids or ()))
        stranger = next((f", among them '{region}'" for region in ids or () if region not in set(atlas["id"])), "")
        raise InputError(
            f"The files' {n_regions} regions{stranger} are not the atlas's {len(atlas)}. Give their atlas."
        )
    if is_unnamed and n_regions in _AAL_SIZES:
        return known.head(n_regions)
    return _described(list(ids or positions(n_regions)), np.full((n_regions, 3), np.nan))


def _described(ids: list[str], places: np.ndarray, labels: list[str] | None = None) -> pd.DataFrame:
    """With coordinates, a region takes its side from x and its lobe from the nearest AAL region."""
    labels = labels or [f"Region {region}" if region.isdecimal() else region for region in ids]
    table = pd.DataFrame({"id": ids, "label": labels, "name": labels, "lobe": "Unknown", "hemisphere": "Unknown"})
    table[AXES] = places
    if has_coordinates(table):
        aal = aal116()
        nearest = ((places[:, None] - aal[AXES].to_numpy()) ** 2).sum(axis=2).argmin(axis=1)
        sides = np.select([places[:, 0] < -_MIDLINE_MM, places[:, 0] > _MIDLINE_MM], ["Left", "Right"], "Midline")
        table = table.assign(lobe=aal["lobe"].to_numpy()[nearest], hemisphere=sides)
        is_bare = table["label"].str.startswith("Region ")
        table["name"] = table["name"].mask(
            is_bare, table["label"] + ", near " + aal["name"].str.lower().to_numpy()[nearest]
        )
    return table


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
        where = (
            f"row {np.isnan(places).any(axis=1).argmax() + 1} lacks" if rows else "it has no rows under a header with"
        )
        raise InputError(f"{path.name} is no atlas: {where} x, y and z. Give them in MNI millimetres.")

    def column(*keys: str) -> list[str] | None:
        return next(
            ([row[key] for row in rows] for key in keys if all(row.get(key, "-").strip("-") for row in rows)), None
        )

    ids = column("id", "index", "roi") or positions(len(rows))
    table = _described(ids, places, column("label", "name", "roiname"))
    return table.assign(**{key: values for key in ("name", "lobe") if (values := column(key))})


def _from_image(path: Path) -> pd.DataFrame:
    voxels, affine = read_volume(path)
    inside = np.argwhere(voxels > 0)
    values, owners = np.unique(voxels[voxels > 0], return_inverse=True)
    if not 1 < len(values) <= _MOST_LABELS or (values % 1).any():
        raise InputError(f"{path.name} is not a label image: it must hold one whole number for each region.")
    ids = [f"{value:.0f}" for value in values]
    if set(ids) <= set(aal116()["id"]):
        return identify_regions(ids, len(ids))
    centres = np.array([np.bincount(owners, axis) for axis in inside.T]).T / np.bincount(owners)[:, None]
    return _described(ids, (centres @ affine[:3, :3].T + affine[:3, 3]).round(1))


def has_coordinates(regions: pd.DataFrame) -> bool:
    """Whether the regions can be drawn on a brain."""
    return bool(regions["x"].notna().all())
