"""Paths that users give, and the one folder that they are confined to when the dashboard is shared."""

import os
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import AfterValidator

from mvtc.errors import InputError

ROOT_VARIABLE = "MVTC_ROOT"


def _expanded(path: str | Path) -> Path:
    # Unlike Path.expanduser, this leaves a ~name that is no user's as it is.
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def home() -> Path:
    """Where the dashboard keeps runs, uploads, downloads and the settings last used."""
    return _expanded(os.environ.get("MVTC_HOME") or user_data_path("mvtc", appauthor=False))


def is_allowed(path: Path) -> bool:
    root = os.environ.get(ROOT_VARIABLE)
    return not root or any(path.resolve().is_relative_to(folder.resolve()) for folder in (Path(root), home()))


def full_path(path: str | Path) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected a path; got {path!r}.")
    if "\0" in str(path) or any(len(os.fsencode(part)) > 255 for part in Path(path).parts):
        raise InputError("That is not a valid path. Check what was pasted.")
    # Under a root, relative paths start there.
    full = _expanded(Path(os.environ.get(ROOT_VARIABLE, ""), os.path.expanduser(path)))  # noqa: PTH111
    if not is_allowed(full):
        raise InputError(f"{path} is outside the folder that this server may read, {os.environ[ROOT_VARIABLE]}.")
    return full


FullPath = Annotated[Path, AfterValidator(full_path)]
