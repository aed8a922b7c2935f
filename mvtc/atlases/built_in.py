"""The atlases that mvtc ships."""

import pandas as pd

from mvtc.resources import DATA_FOLDER


def aal116() -> pd.DataFrame:
    """The AAL-116 regions, in the atlas's order."""
    return pd.read_csv(DATA_FOLDER / "aal116.csv", dtype={"id": str})
