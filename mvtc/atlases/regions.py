"""Region tables: one row a region, with id, label, name, lobe, hemisphere and MNI x, y, z."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvtc.atlases.built_in import aal116
from mvtc.errors import InputError
from mvtc.formats.series import are_positions, positions

# The whole of AAL, and its cerebrum alone.
_AAL_SIZES = (116, 90)
_MIDLINE_MM = 3
AXES = ["x", "y", "z"]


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
    return described_regions(list(ids or positions(n_regions)), np.full((n_regions, 3), np.nan))


def described_regions(ids: list[str], places: np.ndarray, labels: list[str] | None = None) -> pd.DataFrame:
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


def has_coordinates(regions: pd.DataFrame) -> bool:
    """Whether the regions can be drawn on a brain."""
    return bool(regions["x"].notna().all())
