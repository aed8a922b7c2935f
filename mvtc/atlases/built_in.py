"""The atlases that mvtc ships. A new one is a table in data/, and its row in BUILT_IN."""

from typing import NamedTuple

import pandas as pd

from mvtc.resources import DATA_FOLDER


class Atlas(NamedTuple):
    """Files without ids are taken to be on it if they have one of these `sizes`, as its first regions."""

    table: str
    sizes: tuple[int, ...] = ()

    def regions(self) -> pd.DataFrame:
        return pd.read_csv(DATA_FOLDER / self.table, dtype={"id": str})


# The whole of AAL, and its cerebrum alone.
_AAL = Atlas("atlases/aal.csv", sizes=(116, 90))
BUILT_IN = (_AAL,)


def aal116() -> pd.DataFrame:
    """The AAL-116 regions, in the atlas's order."""
    return _AAL.regions()
