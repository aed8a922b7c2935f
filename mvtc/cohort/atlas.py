"""Region tables: one row a region, with id, label, name, lobe, hemisphere and MNI x, y, z."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvtc.resources import DATA_FOLDER

# The whole of AAL, and its cerebrum alone.
AAL_SIZES = (116, 90)


def aal116() -> pd.DataFrame:
    """The AAL-116 regions, in the atlas's order."""
    return pd.read_csv(DATA_FOLDER / "aal116.csv", dtype={"id": str})


def identify_regions(ids: Sequence[str] | None, n_regions: int) -> pd.DataFrame:
    """The table for columns with these ids. The count decides only where the files name no ids."""
    aal = aal116()
    positions = [str(number) for number in range(1, n_regions + 1)]
    if ids is None or list(ids) == positions:
        if n_regions in AAL_SIZES:
            return aal.head(n_regions)
        ids = positions
    for key in ("id", "label"):
        if set(ids) <= set(aal[key]):
            return aal.set_index(key, drop=False).loc[list(ids)].reset_index(drop=True)
    names = [f"Region {region}" if region.isdecimal() else region for region in ids]
    unknown = {"lobe": "Unknown", "hemisphere": "Unknown", "x": np.nan, "y": np.nan, "z": np.nan}
    return pd.DataFrame({"id": list(ids), "label": names, "name": names, **unknown})


def has_coordinates(regions: pd.DataFrame) -> bool:
    """Whether the regions can be drawn on a brain."""
    return bool(regions["x"].notna().all())
