"""Finding a folder's files."""

import os
from pathlib import Path
from typing import NoReturn

from mvtc.errors import InputError
from mvtc.paths import is_allowed

MAX_FOLDER_ENTRIES = 100_000
# Every run folder holds this file; its tables and arrays are results, not input.
RUN_MARKER = "run.json"
# Where a run that prepares images puts the cohort that it makes.
PREPARED = "cohort"
# In it, the regions of the atlas that its series were extracted with.
PREPARED_REGIONS = "extracted_regions.csv"
_SYSTEM_FOLDERS = (".", "__MACOSX", "lost+found", "System Volume Information", "$RECYCLE.BIN")


def cohort_folder(path: Path) -> Path:
    """The folder itself or, if it is a run that has prepared images, the cohort in it."""
    # Unlike Path's methods, these leave an unreadable folder for list_files to name.
    is_prepared = os.path.isfile(path / RUN_MARKER) and os.path.isdir(path / PREPARED)  # noqa: PTH112, PTH113
    return path / PREPARED if is_prepared else path


def _refuse(error: OSError) -> NoReturn:
    """Passing over a folder would leave its subjects out under a false reason."""
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        raise InputError(
            f"{error.filename} is not a folder. Give the folder that holds the subjects' files."
        ) from error
    raise InputError(
        f"The folder {error.filename} cannot be read ({error.strerror}). Give yourself access, or move it elsewhere."
    ) from error


def list_files(folder: Path) -> list[Path]:
    """The visible files in a folder and its subfolders, in a fixed order."""
    files: list[Path] = []
    n_entries = 0
    for parent, subfolders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        n_entries += len(subfolders) + len(names)
        if n_entries > MAX_FOLDER_ENTRIES:
            raise InputError(f"{folder} holds over {MAX_FOLDER_ENTRIES:,} files. Choose the study's own folder.")
        is_run = RUN_MARKER in names
        subfolders[:] = [name for name in subfolders if not is_run and not name.startswith(_SYSTEM_FOLDERS)]
        files += [Path(parent, name) for name in names if not is_run and not name.startswith((".", "~$"))]
    # A link may lead out of the folder that a shared server is confined to.
    return sorted(filter(is_allowed, files))
