"""What must be settled about ready series before they are scrubbed: how they lie, and their atlas."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mvtc.atlases.regions import has_coordinates
from mvtc.cohort.atlas_of_cohort import atlas_files_of, settle_atlas
from mvtc.cohort.orientation import upright
from mvtc.cohort.reading import DEFAULT_READING, Decision, Reading
from mvtc.errors import InputError
from mvtc.formats.series_file import SeriesFile
from mvtc.images.motion import read_motion


class SeriesLayout(NamedTuple):
    transposed: set[Path]
    regions: pd.DataFrame | None
    decisions: list[Decision]


def series_layout(
    series: Sequence[SeriesFile], motion_files: Sequence[Path | None], reading: Reading, folder: Path, files: list[Path]
) -> SeriesLayout:
    """The scrubbed series lose the paths that may name their atlas, so it is settled here."""
    turned, about_series = upright(list(series), reading, DEFAULT_READING, _n_regions(series, motion_files))
    paths, first = [file.path for file in series], turned[0]
    named = [folder.name / path.relative_to(folder) for path in paths]
    atlas_files = atlas_files_of(paths, files)
    regions, about_atlas = settle_atlas(first.ids, first.values.shape[1], reading.atlas, named, atlas_files)
    transposed = {file.path for file, own in zip(series, turned, strict=True) if own is not file}
    return SeriesLayout(transposed, regions if has_coordinates(regions) else None, [about_series, about_atlas])


def _n_regions(series: Sequence[SeriesFile], motion_files: Sequence[Path | None]) -> int | None:
    """By the first file that has as many rows, or as many columns, as its motion file has volumes."""
    for file, motion in zip(series, motion_files, strict=True):
        with suppress(InputError):
            n_volumes = len(read_motion(motion).displacement) if motion else 0
            if n_volumes in file.values.shape:
                return int(file.values.size // n_volumes)
    return None
