"""The folder in which the dashboard keeps its runs and uploads."""

import hashlib
import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from mvtc.errors import InputError
from mvtc.paths import home
from mvtc.runs.folder import RunFolder
from mvtc.runs.settings import Settings
from mvtc.runs.storage import write_atomically, writing_to


def new_run(settings: Settings, name: str) -> RunFolder:
    """The folder is named by the clock, so a run's name can be any text."""
    return RunFolder.create(home() / "runs" / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}", settings, name)


def list_runs() -> list[RunFolder]:
    """The readable runs, the dashboard's own and the linked ones, newest first."""
    linked = [link.read_text(encoding="utf-8") for link in (home() / "links").glob("[!.]*")]
    dated = []
    for path in {*map(str, (home() / "runs").glob("*")), *linked}:
        with suppress(InputError):
            run = RunFolder(path)
            run.check_readable()
            dated.append((run.manifest.created, run))
    return [run for _, run in sorted(dated, key=lambda entry: entry[0], reverse=True)]


def run_id(run: RunFolder) -> str:
    """A short name for links that tells nothing of the path."""
    return hashlib.sha256(bytes(run.path)).hexdigest()[:12]


def is_own(run: RunFolder) -> bool:
    return run.path.parent == home() / "runs"


def link(path: Path) -> None:
    """List a run that lies elsewhere, such as one from the command line."""
    run = RunFolder(path)
    run.check_format()
    if not is_own(run):
        with writing_to(home()):
            (home() / "links").mkdir(parents=True, exist_ok=True)
            write_atomically(home() / "links" / run_id(run), str(run.path))


def runs_reading_from(folder: Path) -> list[RunFolder]:
    """The runs whose input lies in this folder."""
    return [run for run in list_runs() if run.settings.source.lies_in(folder)]


def remove(run: RunFolder) -> None:
    """Delete one of the dashboard's own runs. A linked run only leaves the list."""
    if is_own(run):
        run.delete()
    (home() / "links" / run_id(run)).unlink(missing_ok=True)


def uploads_folder() -> Path:
    return home() / "uploads"


def list_uploads() -> list[Path]:
    return sorted(path for path in uploads_folder().glob("[!.]*") if path.is_dir())


def remove_upload(folder: Path) -> None:
    if folder in list_uploads():
        with writing_to(folder):
            shutil.rmtree(folder)


def bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        # A worker may be replacing it.
        with suppress(OSError):
            total += path.stat().st_size if path.is_file() else 0
    return total
