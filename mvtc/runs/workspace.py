"""The folder in which the dashboard keeps its runs and the settings last used."""

import hashlib
import json
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from mvtc.errors import InputError
from mvtc.paths import home
from mvtc.runs.folder import RunFolder
from mvtc.runs.idle_keys import Fields
from mvtc.runs.settings import ConnectivitySettings, DictionarySettings, Settings, read_fields
from mvtc.runs.storage import write_atomically, writing_to
from mvtc.study.options import DictionaryOptions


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


def runs_reading_from(run: RunFolder) -> list[RunFolder]:
    """The runs whose input this one prepared."""
    return [other for other in list_runs() if other.settings.source.lies_in(run.path)]


def remove(run: RunFolder) -> None:
    """Delete one of the dashboard's own runs. A linked run only leaves the list."""
    if is_own(run):
        run.delete()
    (home() / "links" / run_id(run)).unlink(missing_ok=True)


def _remembered() -> Fields:
    """The settings of the next connectivity run and, under `dictionary`, BS-SDL's."""
    try:
        return read_fields(home() / "settings.json")
    except InputError:
        return {}


def _remember(changes: Fields) -> None:
    # They also live in the page, so a full disk need not stop the work.
    with suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        write_atomically(home() / "settings.json", json.dumps(_remembered() | changes, indent=2))


def last_settings() -> ConnectivitySettings | None:
    fields = _remembered()
    with suppress(InputError):
        return ConnectivitySettings.taken_from(fields) if fields.get("source") else None
    return None


def remember_settings(settings: ConnectivitySettings) -> None:
    _remember(settings.model_dump(mode="json"))


def forget_source() -> None:
    _remember({"source": None})


def last_dictionary_options() -> DictionaryOptions:
    with suppress(InputError):
        return DictionarySettings(dictionary=_remembered().get("dictionary", {})).dictionary
    return DictionaryOptions()


def remember_dictionary_options(options: DictionaryOptions) -> None:
    _remember({"dictionary": options.model_dump(mode="json")})
