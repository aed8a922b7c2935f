"""The folder in which the dashboard keeps its runs and the settings last used."""

import hashlib
import secrets
from contextlib import suppress
from datetime import datetime

from mvtc.errors import InputError
from mvtc.paths import home
from mvtc.runs.folder import RunFolder
from mvtc.runs.settings import Settings
from mvtc.runs.storage import write_atomically


def new_run(settings: Settings, name: str) -> RunFolder:
    """The folder is named by the clock, so a run's name can be any text."""
    return RunFolder.create(home() / "runs" / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}", settings, name)


def list_runs() -> list[RunFolder]:
    """The readable runs, the dashboard's own and the linked ones, newest first."""
    linked = [link.read_text(encoding="utf-8") for link in (home() / "links").glob("[!.]*")]
    dated = []
    for path in {*map(str, (home() / "runs").glob("*")), *linked}:
        with suppress(InputError):
            if (run := RunFolder(path)).settings:
                dated.append((run.manifest.created, run))
    return [run for _, run in sorted(dated, key=lambda entry: entry[0], reverse=True)]


def run_id(run: RunFolder) -> str:
    """A short name for links that tells nothing of the path."""
    return hashlib.sha256(bytes(run.path)).hexdigest()[:12]


def is_own(run: RunFolder) -> bool:
    return run.path.parent == home() / "runs"


def link(run: RunFolder) -> None:
    """List a run that lies elsewhere, such as one from the command line."""
    if run.manifest and not is_own(run):
        (home() / "links").mkdir(parents=True, exist_ok=True)
        write_atomically(home() / "links" / run_id(run), str(run.path))


def remove(run: RunFolder) -> None:
    """Delete one of the dashboard's own runs. A linked run only leaves the list."""
    if is_own(run):
        run.delete()
    (home() / "links" / run_id(run)).unlink(missing_ok=True)


def last_settings() -> Settings | None:
    with suppress(InputError):
        return Settings.read(home() / "settings.json")
    return None


def remember_settings(settings: Settings) -> None:
    # They also live in the page, so a full disk need not stop the work.
    with suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        write_atomically(home() / "settings.json", settings.model_dump_json(indent=2))
