"""Finding a folder's files."""

import os
from pathlib import Path

from mvtc.errors import InputError
from mvtc.paths import is_allowed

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
