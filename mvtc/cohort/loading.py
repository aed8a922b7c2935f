"""A folder of series joined with its phenotype table, subject by subject."""

import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from mvtc.arrays import Floats
from mvtc.cohort.atlas import identify_regions
from mvtc.cohort.cohort import Cohort, exclusion_table
from mvtc.cohort.identity import SubjectFinder
from mvtc.cohort.layout import Layout, common_layout
from mvtc.cohort.phenotypes import Phenotypes, find_phenotypes, read_phenotypes
from mvtc.cohort.series import SERIES_SUFFIXES, SeriesFile, read_series
from mvtc.cohort.tables import full_path
from mvtc.errors import InputError

MAX_SUBJECTS = 5_000
MAX_FOLDER_ENTRIES = 100_000
# Every run folder holds this file; its tables and arrays are results, not input.
RUN_MARKER = "run.json"
NO_SCAN = "Is in the phenotype table but has no file."


def list_files(folder: Path) -> list[Path]:
    """The visible files in a folder and its subfolders, in a fixed order."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the subjects' files.")
    files: list[Path] = []
    n_entries = 0
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        n_entries += len(subfolders) + len(names)
        if n_entries > MAX_FOLDER_ENTRIES:
            raise InputError(f"{folder} holds over {MAX_FOLDER_ENTRIES:,} files. Choose the study's own folder.")
        is_run = RUN_MARKER in names
        subfolders[:] = [name for name in subfolders if not is_run and not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not is_run and not name.startswith((".", "~$"))]
    return sorted(files)


def read_cohort(folder: str | Path, phenotypes: str | Path | None = None) -> Cohort:
    """Read every series under `folder`. A subject with a bad file or row is excluded, with the reason."""
    folder = full_path(folder)
    files = list_files(folder)
    paths = [path for path in files if path.suffix.lower() in SERIES_SUFFIXES]
    if not paths:
        raise InputError(f"{folder} holds no .1D or .npy file. Choose the folder with the region time series.")
    table = read_phenotypes(full_path(phenotypes)) if phenotypes else find_phenotypes(folder, files)

    paths_of, reasons = assign_files(folder, paths, table)
    files_of: defaultdict[str, list[SeriesFile]] = defaultdict(list)
    for subject, owned in paths_of.items():
        for path in owned:
            try:
                files_of[subject] += [read_series(path)]
            except InputError as fault:
                reasons[subject] = str(fault)
    readable = {subject: owned for subject, owned in files_of.items() if owned and subject not in reasons}
    _require_subjects(folder, len(readable), reasons)

    layout = common_layout([file for owned in readable.values() for file in owned])
    scans = {}
    for subject, series in readable.items():
        try:
            scans[subject] = _only_scan(folder, series, layout)
        except InputError as fault:
            reasons[subject] = str(fault)
    _exclude_copies(scans, reasons)
    _require_subjects(folder, len(scans), reasons)

    included = sorted(scans, key=lambda subject: (len(subject), subject))
    reasons |= {subject: NO_SCAN for subject in table.ids if subject not in scans and subject not in reasons}
    return Cohort(
        subjects=table.subjects.loc[included],
        scans=tuple(scans[subject] for subject in included),
        regions=identify_regions(layout.ids, layout.n_regions),
        excluded=exclusion_table(list(reasons.items()), dict(table.subjects["site"])),
    )


def assign_files(folder: Path, paths: list[Path], table: Phenotypes) -> tuple[dict[str, list[Path]], dict[str, str]]:
    """Each usable subject's files, and the reason against every other file's subject."""
    finder = SubjectFinder(table.ids)
    paths_of: defaultdict[str, list[Path]] = defaultdict(list)
    reasons = {}
    for path in paths:
        relative = path.relative_to(folder)
        if (subject := finder.find(relative)) is None:
            reasons[str(relative)] = f"{path.name} does not name exactly one subject in its path. Rename it."
        elif objection := table.objection(subject):
            reasons[subject] = f"{path.name}: {objection}"
        else:
            paths_of[subject].append(path)
    if len(paths_of) > MAX_SUBJECTS:
        raise InputError(f"{folder} holds {len(paths_of):,} subjects; mvtc takes up to {MAX_SUBJECTS:,}.")
    return paths_of, reasons


def _only_scan(folder: Path, files: list[SeriesFile], layout: Layout) -> Floats:
    matching = [file for file in files if layout.n_regions in file.values.shape] or files
    first, *others = (layout.arrange(file) for file in matching)
    if not all(np.array_equal(first, other) for other in others):
        names = ", ".join(str(file.path.relative_to(folder)) for file in matching)
        raise InputError(f"Has several different scans: {names}. Keep one in the folder.")
    return first


def _exclude_copies(scans: dict[str, Floats], reasons: dict[str, str]) -> None:
    """One scan under two ids would sit on both sides of a fold, and whose it is cannot be told."""
    owners = defaultdict(list)
    for subject, scan in scans.items():
        owners[hash(scan.tobytes())].append(subject)
    for subjects in (subjects for subjects in owners.values() if len(subjects) > 1):
        for subject in subjects:
            del scans[subject]
            reasons[subject] = f"Subjects {', '.join(subjects[:5])} have the same scan. Remove the copies."


def _require_subjects(folder: Path, n_usable: int, reasons: dict[str, str]) -> None:
    if not n_usable:
        raise InputError(f"No subject in {folder} can be used. For example: {next(iter(reasons.values()))}")
