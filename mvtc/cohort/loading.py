"""A folder of scans joined with its phenotype table, subject by subject."""

import re
from pathlib import Path

from mvtc.arrays import Floats
from mvtc.atlases.atlas_files import read_atlas
from mvtc.atlases.regions import identify_regions
from mvtc.cohort.cohort import Cohort, exclusion_table
from mvtc.cohort.layout import Layout, common_layout
from mvtc.cohort.phenotypes import Phenotypes, find_phenotypes, read_phenotypes
from mvtc.cohort.reading import DEFAULT_READING, Reading
from mvtc.cohort.scans import combine, copies, is_matrix
from mvtc.cohort.subject_files import assign_files
from mvtc.errors import InputError
from mvtc.formats.file_names import SCAN_COUNTERS
from mvtc.formats.folders import cohort_folder, list_files
from mvtc.formats.series import read_series, reader_for
from mvtc.formats.series_file import SeriesFile, are_positions
from mvtc.paths import full_path

NO_SCAN = "Is in the phenotype table but has no file."
# What fMRIPrep, XCP-D and DPARSF write beside the series.
_COMPANIONS = re.compile(
    r"confounds|_(motion|outliers|coverage|qc|design|reho|alff|events|scans|sessions|dseg)\.|stat-(coverage|reho|alff)"
    r"|^(rp_|fd_|roi_orderkey|roi_centerofmass|headmotion)",
    flags=re.IGNORECASE,
)


def is_scan_file(path: Path) -> bool:
    return reader_for(path) is not None and not _COMPANIONS.search(path.name)


def read_cohort(
    folder: str | Path,
    phenotypes: str | Path | None = None,
    reading: Reading = DEFAULT_READING,
    needs_diagnosis: bool = True,
) -> Cohort:
    """Read every scan under `folder`. A subject with a bad file or row is excluded, with the reason."""
    folder = cohort_folder(full_path(folder))
    files = list_files(folder)
    paths = [
        path
        for path in files
        if is_scan_file(path) and reading.only in str(path.relative_to(folder)) and path != reading.atlas
    ]
    if not paths:
        wanted = f" with '{reading.only}' in its path" if reading.only else ""
        raise InputError(f"{folder} holds no .1D, text, NumPy or MATLAB file{wanted}. Choose the folder of the series.")
    if phenotypes:
        table = read_phenotypes(full_path(phenotypes), reading, needs_diagnosis)
    else:
        table = find_phenotypes(folder, files, reading, needs_diagnosis)
    return join(folder, [path for path in paths if path != table.path], table, reading)


def join(folder: Path, paths: list[Path], table: Phenotypes, reading: Reading) -> Cohort:
    atlas = read_atlas(reading.atlas) if reading.atlas else None
    paths_of, reasons = assign_files(folder, paths, table)
    files_of = {}
    for subject, owned in paths_of.items():
        try:
            files_of[subject] = [read_series(path) for path in owned]
        except InputError as fault:
            reasons[subject] = str(fault)
    _require_subjects(folder, len(files_of), reasons)

    everything = [file for files in files_of.values() for file in files]
    layout = common_layout(everything, reading, None if atlas is None else len(atlas))
    scans = {}
    for subject, files in files_of.items():
        try:
            scans[subject] = subject_scan(folder, files, layout)
        except InputError as fault:
            reasons[subject] = str(fault)
    _require_subjects(folder, len(scans), reasons)
    # One scan under two ids would sit on both sides of a fold, and whose it is cannot be told.
    ids = list(scans)
    for subjects in ([ids[row] for row in rows] for rows in copies(list(scans.values()))):
        reasons |= dict.fromkeys(subjects, f"Subjects {', '.join(subjects[:5])} have the same scan. Remove the copies.")
    included = sorted(set(scans) - set(reasons), key=lambda subject: (len(subject), subject))
    _require_subjects(folder, len(included), reasons)

    reasons |= {subject: NO_SCAN for subject in table.ids if subject not in scans and subject not in reasons}
    return Cohort(
        subjects=table.subjects.loc[included],
        scans=tuple(scans[subject] for subject in included),
        regions=identify_regions(layout.ids, layout.n_regions, atlas),
        names_regions=layout.ids is not None and not are_positions(layout.ids),
        excluded=exclusion_table(list(reasons.items()), dict(table.subjects["site"])),
    )


def subject_scan(folder: Path, files: list[SeriesFile], layout: Layout) -> Floats:
    """One subject's files as one scan: series before matrices, each scan once, runs and sessions combined."""
    fitting = list(filter(layout.fits, files)) or files
    fitting = [file for file in fitting if not is_matrix(file.values)] or fitting
    scans = [layout.arrange(file) for file in fitting]
    sets_of_copies = copies(scans) if len(scans) > 1 else []
    repeated = {row for rows in sets_of_copies for row in rows[1:]}
    distinct = {
        str(file.path.relative_to(folder)): scans[row] for row, file in enumerate(fitting) if row not in repeated
    }
    if len({re.sub(SCAN_COUNTERS, "", name, flags=re.IGNORECASE) for name in distinct}) > 1:
        raise InputError(
            f"Has different scans that are not marked as runs or sessions: {', '.join(distinct)}. "
            "Keep one, or set 'only' to a part of the wanted files' names."
        )
    return combine(list(distinct.values()))


def _require_subjects(folder: Path, n_usable: int, reasons: dict[str, str]) -> None:
    if not n_usable:
        example = next(iter(reasons.values()), "No file has a subject's id in its name or folder.")
        raise InputError(f"No subject in {folder} can be used. For example: {example}")
