"""What every reader of a subject's series or matrix returns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mvtc.arrays import Floats


@dataclass(frozen=True, eq=False)
class SeriesFile:
    """A file's numbers as they lie, with NaN for what is missing, and its columns' ids where it gives them."""

    path: Path
    values: Floats
    ids: tuple[str, ...] | None = None


def positions(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def are_positions(ids: Sequence[str]) -> bool:
    """Whether the ids only count the columns."""
    return [re.sub(r"^(roi|region|v)[ _]?0*", "", region, flags=re.I) for region in ids] == positions(len(ids))
