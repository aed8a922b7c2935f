"""Which of a folder's files are scans, and each subject's files as they are read."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mvtc.cohort.phenotypes import Phenotypes
from mvtc.cohort.scans import standardise
from mvtc.cohort.subject_files import assign_files
from mvtc.cohort.variants import is_wanted
from mvtc.errors import InputError
from mvtc.formats.array_files import ARRAY_SUFFIXES
from mvtc.formats.file_names import SubjectFinder, normalise_id, unmarked_words
from mvtc.formats.outliers import outliers_beside, read_outliers
from mvtc.formats.series import read_series, reader_for, why_unsupported
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.stacks import read_stack

# What fMRIPrep, XCP-D, HALFpipe, DPARSF, AFNI and CONN write beside the series.
_COMPANIONS = re.compile(
    r"confounds.*\.tsv$|_(motion|outliers|coverage|qc|design|reho|alff|events|scans|sessions|dseg)\."
    r"|stat-(coverage|reho|alff)|^(rp_|fd_|roi_orderkey|roi_centerofmass|headmotion|movement_|dfile|art_regression)"
    r"|_regressors\."
    r"|^(cond|cov|data)_subject\d+_(session|condition)|^motions?\.",
    flags=re.IGNORECASE,
)
_MOTION_WORDS = re.compile(
    r"(?<![a-z])(motions?|movement|realign\w*|mcf|confounds?|nuisance|regressors)(?![a-z])", re.I
)
_MOTION_HEADERS = re.compile(r"(trans|rot|[tr])_?[xyz]|roll|pitch|yaw|framewise_?displacement", re.IGNORECASE)
# Six parameters, alone or with their derivatives and squares.
_MOTION_WIDTHS = (6, 12, 24)
_MOST_STACKS = 20


@dataclass(frozen=True, eq=False)
class SubjectsFiles:
    """Each subject's files, why others have none, and how many files were motion and volumes were outliers."""

    files_of: dict[str, list[SeriesFile]]
    reasons: dict[str, str]
    n_motion_files: int
    n_outliers: int


def is_scan_file(path: Path) -> bool:
    return reader_for(path) is not None and not _COMPANIONS.search(path.name)


def scan_paths(folder: Path, files: list[Path], table: Phenotypes, only: str) -> list[Path]:
    """The files that may be scans. With `only`, any file that it names will do if no usual one does."""
    wanted = [path for path in files if is_wanted(path.relative_to(folder), only) and path != table.path]
    tiers = [list(filter(is_scan_file, wanted))]
    if only:
        tiers += [list(filter(reader_for, wanted)), [path for path in wanted if not why_unsupported(path)]]
    finder = SubjectFinder(table.ids)
    for paths in tiers:
        may_hold_a_stack = any(path.suffix.lower() in ARRAY_SUFFIXES for path in paths)
        if may_hold_a_stack or any(finder.find_all([path.relative_to(folder) for path in paths])):
            return paths
    raise InputError(_why_none(folder, wanted, only))


def _why_none(folder: Path, files: list[Path], only: str) -> str:
    opening = f"{folder} holds no subject's series or matrix" + (f" with '{only}' in its path." if only else ".")
    numbered = [path for path in files if re.search(r"\d", str(path.relative_to(folder)))] or files
    if not numbered:
        return f"{opening} Choose the folder of the series."
    commonest = Counter(path.suffix.lower() for path in numbered).most_common(1)[0][0]
    example = next(path for path in numbered if path.suffix.lower() == commonest)
    if refusal := why_unsupported(example):
        return f"{opening} {refusal}"
    if is_scan_file(example):
        return f"{opening} {example.name} has no subject's id in its path. Write one file a subject, named by the id."
    kind = "a motion, confound or quality file" if reader_for(example) else "being of an unknown kind"
    return f"{opening} {example.name} was passed over as {kind}. If it is a series, set 'only' to a part of its name."


def _kind_of_name(path: Path) -> str:
    """What is left of a file's name without its marks, its numbers and the words that hold them."""
    return "_".join(word for word in unmarked_words(Path(path.name)) if not re.search(r"\d", word))


def _is_motion(file: SeriesFile, relative: Path) -> bool:
    """By its headers; or by its width, together with its path or with the slow drift of a head."""
    if file.ids and any(map(_MOTION_HEADERS.fullmatch, file.ids)):
        return True
    if min(file.values.shape) not in _MOTION_WIDTHS or max(file.values.shape) <= 24:
        return False
    values = np.nan_to_num(file.values if len(file.values) > file.values.shape[1] else file.values.T)
    if _MOTION_WORDS.search(str(relative)):
        return True
    scores = standardise(values[:, :6])
    drifts = np.mean(scores[1:] * scores[:-1]) > 0.75 and np.mean(scores[8:] * scores[:-8]) > 0.15
    return bool(values.shape[1] == 6 and drifts and np.abs(values).max() < 20)


def _censored(file: SeriesFile, outliers: Path) -> SeriesFile:
    """Without the volumes that XCP-D interpolated. In some of its modes they are gone already."""
    is_outlier = read_outliers(outliers)
    if len(file.values) == len(is_outlier):
        return replace(file, values=file.values[~is_outlier], row_ids=None, holds="series")
    if len(file.values) == (~is_outlier).sum():
        return file
    raise InputError(
        f"{file.path.name} has {len(file.values)} volumes but {outliers.name} {len(is_outlier)}. Make them match."
    )


def read_subjects_files(
    folder: Path, paths: list[Path], files: list[Path], table: Phenotypes, are_chosen: bool
) -> SubjectsFiles:
    """Read `paths`, which are among the folder's `files`. If the user has chosen them, they are not all motion."""
    paths_of, reasons = assign_files(folder, paths, table)
    files_of = _stacked(folder, paths, table, reasons) if len(paths_of) <= 1 else {}
    n_outliers = 0
    if not files_of:
        series = [path for path in paths if "timeseries" in path.name]
        files_of, n_outliers = _read_each(paths_of, outliers_beside(series, files), reasons)

    everything = [file for own in files_of.values() for file in own]
    motion = {file for file in everything if _is_motion(file, file.path.relative_to(folder))}
    if are_chosen and len(motion) > len(everything) / 2 and len({file.values.shape[1] for file in everything}) == 1:
        motion = set()
    scans_of = {}
    for subject, own in files_of.items():
        if scans := [file for file in own if file not in motion]:
            scans_of[subject] = scans
        else:
            reasons[subject] = (
                f"{own[0].path.name} looks like head motion parameters, not brain regions. Add the series or, if "
                "this is it, set 'only' to a part of its name."
            )
    return SubjectsFiles(scans_of, reasons, len(motion), n_outliers)


def _read_each(
    paths_of: dict[str, list[Path]], outliers_of: dict[Path, Path], reasons: dict[str, str]
) -> tuple[dict[str, list[SeriesFile]], int]:
    """Each subject's files, and how many volumes were outliers. A subject with a damaged scan goes to `reasons`."""
    files_of, faults, n_outliers = defaultdict(list), {}, 0
    for subject, paths in paths_of.items():
        for path in paths:
            try:
                file = read_series(path)
                kept = _censored(file, outliers_of[path]) if path in outliers_of else file
            except InputError as fault:
                faults[subject, path] = str(fault)
            else:
                n_outliers += len(file.values) - len(kept.values)
                files_of[subject].append(kept)
    # An unreadable file is a damaged scan if any scan has such a name, and else a note beside the scans.
    names_of_scans = {_kind_of_name(file.path) for own in files_of.values() for file in own} if faults else set()
    for (subject, path), reason in faults.items():
        if subject not in files_of or _kind_of_name(path) in names_of_scans:
            reasons.setdefault(subject, reason)
            files_of.pop(subject, None)
    return files_of, n_outliers


def _stacked(
    folder: Path, paths: list[Path], table: Phenotypes, reasons: dict[str, str]
) -> dict[str, list[SeriesFile]]:
    """The subjects in files that hold several. The reasons against those files make way for their subjects'."""
    finder, files_of = SubjectFinder(table.ids), defaultdict(list)
    for path in [path for path in paths if path.suffix.lower() in ARRAY_SUFFIXES][:_MOST_STACKS]:
        parts = read_stack(path, finder.known)
        if parts:
            relative = path.relative_to(folder)
            reasons.pop(finder.find(relative) or str(relative), None)
        for text, file in parts:
            subject = finder.known(text) or normalise_id(text)
            if objection := table.objection(subject):
                reasons[subject] = f"{path.name}: {objection}"
            else:
                files_of[subject].append(file)
    return files_of
