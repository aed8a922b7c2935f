"""Region tables: one row a region, with id, label, name, lobe, hemisphere and MNI x, y, z."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvtc.atlases.built_in import BUILT_IN, aal116
from mvtc.errors import InputError
from mvtc.formats.series_file import are_positions, positions

_MIDLINE_MM = 3
AXES = ["x", "y", "z"]


def identify_regions(ids: Sequence[str] | None, n_regions: int, atlas: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table for columns with these ids. Their number decides only where the files name no ids."""
    if atlas is not None:
        return _in_given_atlas(ids, n_regions, atlas)
    for built_in in BUILT_IN:
        named = _named(ids, built_in.regions())
        if named is not None:
            return named
        if _are_unnamed(ids) and n_regions in built_in.sizes:
            return built_in.regions().head(n_regions)
    return described_regions(list(ids or positions(n_regions)), np.full((n_regions, 3), np.nan))


def _are_unnamed(ids: Sequence[str] | None) -> bool:
    return ids is None or are_positions(ids)


def _named(ids: Sequence[str] | None, atlas: pd.DataFrame) -> pd.DataFrame | None:
    """The atlas's rows with these ids or labels, if it has them all."""
    for key in ("id", "label"):
        if ids and set(ids) <= set(atlas[key]) and atlas[key].is_unique:
            return atlas.set_index(key, drop=False).loc[list(ids)].reset_index(drop=True)
    return None


def _in_given_atlas(ids: Sequence[str] | None, n_regions: int, atlas: pd.DataFrame) -> pd.DataFrame:
    named = _named(ids, atlas)
    if named is not None:
        return named
    if len(atlas) == n_regions and _are_unnamed(ids):
        return atlas.copy()
    # A table that has no ids of its own lists the regions in the columns' order.
    if ids and len(atlas) == n_regions and are_positions(list(atlas["id"])):
        return atlas.assign(id=list(ids))
    strangers = [region for region in ids or () if region not in set(atlas["id"])]
    example = f", among them '{strangers[0]}'" if strangers else ""
    raise InputError(f"The files' {n_regions} regions{example} are not the atlas's {len(atlas)}. Give their atlas.")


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
