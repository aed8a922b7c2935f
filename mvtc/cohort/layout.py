"""Bringing a cohort's files to one layout: volumes by the same regions in the same order, or their correlations."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.cohort.matrices import as_correlations, as_matrix, settle_kinds
from mvtc.cohort.orientation import upright
from mvtc.cohort.reading import AS_IN_THE_RUN, YOUR_CHOICE, Decision, OpenQuestionError, Reading, columns_in
from mvtc.cohort.region_order import Ids, common_ids, places_in
from mvtc.cohort.scans import MAX_REGIONS, MIN_REGIONS, MIN_VOLUMES, flat_regions, is_matrix, reordered
from mvtc.cohort.variants import telling_words
from mvtc.errors import InputError
from mvtc.formats.region_ids import are_positions
from mvtc.formats.series_file import SeriesFile

# A number of regions that this share as many files have as the commonest is another atlas, not a few odd files.
_RIVAL = 0.8


@dataclass(frozen=True, eq=False)
class Layout:
    """Each file's scan, or why it has none. `strangers` are the files with another number of regions.

    The regions are these `columns` of the `width` that files have, or without any, all of them.
    """

    width: int
    columns: list[int]
    ids: Ids | None
    scans: dict[SeriesFile, Floats]
    faults: dict[SeriesFile, str]
    strangers: set[SeriesFile]
    decisions: list[Decision]

    @property
    def n_regions(self) -> int:
        return len(self.columns) or self.width


def common_layout(
    files: list[SeriesFile], reading: Reading, earlier: Reading, atlas: pd.DataFrame | None, expected: int | None
) -> Layout:
    """`expected` is the number of regions of the atlas or the run, if there is one."""
    matrices, series, faults = {}, [], {}
    for file in files:
        try:
            if matrix := as_matrix(file):
                matrices[file] = matrix
            else:
                series.append(file)
        except InputError as fault:
            faults[file] = str(fault)
    if not matrices and not series:
        raise InputError(next(iter(faults.values())))

    ready, decisions = dict(matrices), []
    if series:
        sizes = Counter(len(matrix.values) for matrix in matrices.values())
        size = next((size for size, _ in sizes.most_common(1)), None if reading.region_columns else expected)
        turned, decision = upright(series, reading, earlier, size)
        ready |= zip(series, turned, strict=True)
        decisions.append(decision)
    width = _common_width(list(ready.values()), expected)
    strangers = {file for file in ready if ready[file].values.shape[1] != width}
    for file in strangers:
        n_own = ready.pop(file).values.shape[1]
        faults[file] = (
            f"{file.path.name} has {n_own} regions where most files have {width}. Extract it with the same atlas."
        )

    if fitting := {file: matrix for file, matrix in matrices.items() if file in ready}:
        kinds, decision = settle_kinds(list(fitting.values()), reading, earlier)
        decisions.append(decision)
        for file, matrix in fitting.items():
            try:
                ready[file] = replace(matrix, values=as_correlations(matrix, kinds[matrix]))
            except InputError as fault:
                faults[file] = str(fault)
                del ready[file]

    columns, about_columns = _chosen_columns(width, reading, earlier, expected)
    if columns:
        ready = {file: _only(columns, own) for file, own in ready.items()}
    ids = common_ids(list(ready.values()), atlas) if ready else None
    scans = {}
    for file, own in ready.items():
        try:
            scans[file] = _checked(file.path.name, reordered(own.values, places_in(own, ids, atlas)))
        except InputError as fault:
            faults[file] = str(fault)
    return Layout(width, columns, ids, scans, faults, strangers, decisions + about_columns)


def _common_width(files: list[SeriesFile], expected: int | None) -> int:
    votes = Counter(file.values.shape[1] for file in files)
    tied = [size for size, count in votes.most_common() if count >= _RIVAL * max(votes.values())]
    if expected and expected in tied:
        return expected
    if len(tied) == 1:
        return int(tied[0])
    options = telling_words([[file.path for file in files if file.values.shape[1] == size] for size in tied])
    example = f", such as '{options[0]}'" if options else ""
    raise OpenQuestionError(
        f"{votes[tied[0]]} files have {tied[0]} regions and {votes[tied[1]]} have {tied[1]}, so the folder mixes "
        f"atlases. Choose a folder with one, or set 'only' to a part of the wanted files' names{example}.",
        "only",
        options,
    )


def _chosen_columns(
    width: int, reading: Reading, earlier: Reading, expected: int | None
) -> tuple[list[int], list[Decision]]:
    """Which of the files' regions to read; none for all."""
    ranges = reading.region_columns or (earlier.region_columns if width != expected else "")
    columns = columns_in(ranges)
    if columns and max(columns) >= width:
        message = f"The files have {width} regions, so there are no columns {ranges}. Correct 'region_columns'."
        raise OpenQuestionError(message, "region_columns")
    n_regions = len(columns) or width
    limits = f"The files have {n_regions} regions; mvtc takes {MIN_REGIONS} to {MAX_REGIONS}."
    if n_regions > MAX_REGIONS:
        remedy = (
            "If they hold several atlases side by side, set 'region_columns' to one atlas's, such as 1-116; "
            "if these are volumes, set 'orientation'."
        )
        raise OpenQuestionError(f"{limits} {remedy}", "region_columns")
    if n_regions < MIN_REGIONS:
        raise InputError(limits)
    if not columns:
        return [], []
    ground = YOUR_CHOICE if reading.region_columns else AS_IN_THE_RUN
    choice = f"{ranges} of each file's {width}"
    return columns, [Decision(part="Regions", choice=choice, ground=ground, answers={"region_columns": ranges})]


def _only(columns: list[int], file: SeriesFile) -> SeriesFile:
    """Ids that count all of a file's columns say nothing of a part of them."""
    ids = None if not file.ids or are_positions(file.ids) else tuple(file.ids[column] for column in columns)
    return replace(file, values=reordered(file.values, columns), ids=ids)


def _checked(name: str, scan: Floats) -> Floats:
    if not np.isfinite(scan).all():
        scan = _without_gaps(name, scan)
    # AFNI and others write a censored volume as zeros.
    has_signal = scan.any(axis=1)
    if has_signal.any() and not has_signal.all():
        scan = scan[has_signal]
    if len(scan) < MIN_VOLUMES and not is_matrix(scan):
        raise InputError(f"{name} has {len(scan)} volumes; at least {MIN_VOLUMES} are needed.")
    n_flat, n_regions = int(flat_regions(scan).sum()), scan.shape[1]
    if n_flat > n_regions / 2:
        raise InputError(f"{name} has no signal in {n_flat} of {n_regions} regions. Extract it again.")
    return np.ascontiguousarray(scan)


def _without_gaps(name: str, values: Floats) -> Floats:
    """Whole regions may be missing, and whole volumes, as after censoring. Other gaps are damage."""
    missing = np.isnan(values)
    kept = np.where(missing.all(axis=0), 0, values)[~missing.all(axis=1)]
    if not np.isfinite(kept).all():
        row, column = np.argwhere(~np.isfinite(kept))[0] + 1
        place = f"row {row}, column {column}" if is_matrix(values) else f"volume {row}, region {column}"
        raise InputError(f"{name} has a missing or infinite value at {place}. Extract it again.")
    return kept
