"""A piece of a run's work, which can be done in any order and anywhere."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mvtc.arrays import NamedArrays
from mvtc.callbacks import OnProgress
from mvtc.runs.storage import is_whole, read_arrays

# Under this prefix, a unit's archive has the size of each file that it wrote, by its path in the run's folder.
WRITTEN = "written/"
MARK = "mark"


class Unit(NamedTuple):
    """`work` takes the run's study, if any, and a callback for its progress. Its arrays are stored at `path`.

    `last_array` names one that a whole file has, and `size` is the unit's relative cost. A `mark` is stored
    with the arrays, and tells them from those of another unit or run.
    """

    path: Path
    work: Callable[[Any, OnProgress], NamedArrays]
    last_array: str
    size: float = 1
    mark: str = ""

    @property
    def is_done(self) -> bool:
        if any(damaged_files_of(self.path, self.last_array)):
            return False
        return not self.mark or read_arrays(self.path, MARK).get("") == self.mark


def damaged_files_of(archive: Path, last_array: str) -> Iterator[Path]:
    """A unit's archive if it is not whole; else the files that it lists as written, if they have another size."""
    if not is_whole(archive, last_array):
        yield archive
        return
    for name, size in read_arrays(archive, WRITTEN).items():
        path = archive.parents[1] / name
        if not path.is_file() or path.stat().st_size != size:
            yield path
