"""Finding a folder's files, and whose they are."""

import os
from collections import defaultdict
from pathlib import Path

from mvtc.cohort.identity import SubjectFinder
from mvtc.cohort.phenotypes import Phenotypes
from mvtc.cohort.series import TEXT_SUFFIXES
from mvtc.errors import InputError
from mvtc.paths import is_allowed

MAX_SUBJECTS = 5_000
MAX_FOLDER_ENTRIES = 100_000
# Every run folder holds this file; its tables and arrays are results, not input.
RUN_MARKER = "run.json"
# Where a run that prepares images puts the cohort that it makes.
PREPARED = "cohort"


def cohort_folder(path: Path) -> Path:
    """The folder itself or, if it is a run that has prepared images, the cohort in it."""
    return path / PREPARED if (path / RUN_MARKER).exists() and (path / PREPARED).is_dir() else path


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
    # A link may lead out of the folder that a shared server is confined to.
    return sorted(filter(is_allowed, files))


def assign_files(folder: Path, paths: list[Path], table: Phenotypes) -> tuple[dict[str, list[Path]], dict[str, str]]:
    """Each usable subject's files, and the reason against every other file's subject."""
    finder = SubjectFinder(table.ids)
    paths_of: defaultdict[str, list[Path]] = defaultdict(list)
    reasons = {}
    for path in paths:
        relative = path.relative_to(folder)
        if (subject := finder.find(relative)) is None:
            if path.suffix.lower() not in TEXT_SUFFIXES:
                reasons[str(relative)] = f"{path.name} does not name exactly one subject in its path. Rename it."
        elif objection := table.objection(subject):
            reasons[subject] = f"{path.name}: {objection}"
        else:
            paths_of[subject].append(path)
    if len(paths_of) > MAX_SUBJECTS:
        raise InputError(f"{folder} holds {len(paths_of):,} subjects; mvtc takes up to {MAX_SUBJECTS:,}.")
    return paths_of, reasons
