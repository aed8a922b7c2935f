"""A piece of a run's work, which can be done in any order and anywhere."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from mvtc.arrays import NamedArrays
from mvtc.callbacks import OnProgress
from mvtc.runs.storage import is_whole


class Unit(NamedTuple):
    """`work` takes the run's study, if any, and a callback for its progress. Its arrays are stored at `path`.

    `last_array` names one that a whole file has, and `size` is the unit's relative cost.
    """

    path: Path
    work: Callable[[Any, OnProgress], NamedArrays]
    last_array: str
    size: float = 1

    @property
    def is_done(self) -> bool:
        return is_whole(self.path, self.last_array)
