"""Whose each file is."""

from collections import defaultdict
from pathlib import Path

from mvtc.cohort.phenotypes import Phenotypes
from mvtc.errors import InputError
from mvtc.formats.file_names import SubjectFinder
from mvtc.formats.series import TEXT_SUFFIXES

MAX_SUBJECTS = 5_000


def assign_files(folder: Path, paths: list[Path], table: Phenotypes) -> tuple[dict[str, list[Path]], dict[str, str]]:
    """Each usable subject's files, and the reason against every other file's subject."""
    finder = SubjectFinder(table.ids)
    paths_of: defaultdict[str, list[Path]] = defaultdict(list)
    reasons = {}
    relatives = [path.relative_to(folder) for path in paths]
    for path, relative, subject in zip(paths, relatives, finder.find_all(relatives), strict=True):
        if subject is None:
            if path.suffix.lower() not in TEXT_SUFFIXES:
                reasons[str(relative)] = f"{path.name} does not name exactly one subject in its path. Rename it."
        elif objection := table.objection(subject):
            reasons[subject] = f"{path.name}: {objection}"
        else:
            paths_of[subject].append(path)
    refuse_too_many(folder, len(paths_of))
    return paths_of, reasons


def refuse_too_many(folder: Path, n_subjects: int) -> None:
    if n_subjects > MAX_SUBJECTS:
        raise InputError(f"{folder} holds {n_subjects:,} subjects; mvtc takes up to {MAX_SUBJECTS:,}.")
