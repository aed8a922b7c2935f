"""What every reader of a subject's series or matrix returns."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from mvtc.arrays import Floats


@dataclass(frozen=True, eq=False)
class SeriesFile:
    """A file's numbers as they lie, with NaN for what is missing, and whatever it calls its columns and rows.

    `holds` is what the format itself says of them: a series with a column a region, or a matrix of Fisher z.
    """

    path: Path
    values: Floats
    ids: tuple[str, ...] | None = None
    row_ids: tuple[str, ...] | None = None
    holds: Literal["series", "z"] | None = None

    def transposed(self) -> Self:
        return replace(self, values=self.values.T, ids=self.row_ids, row_ids=self.ids)
