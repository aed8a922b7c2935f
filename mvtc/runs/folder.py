"""A run's folder: its settings, its state and its stored arrays. docs/runs.md describes the files."""

import json
import shutil
import time
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout
from pydantic import ValidationError

from mvtc.errors import InputError
from mvtc.formats.folders import RUN_MARKER
from mvtc.frozen import Frozen
from mvtc.paths import full_path
from mvtc.runs.settings import Settings
from mvtc.runs.storage import FORMAT_VERSION, write_atomically
from mvtc.runs.stored_folds import StoredFolds

_LIBRARIES = ("mvtc", "numpy", "scipy", "numba", "pandas", "scikit-learn", "nilearn")
# A new worker has this long to take the lock before it counts as dead.
_START_SECONDS = 30

State = Literal["starting", "running", "finished", "cancelled", "failed", "interrupted"]


class Manifest(Frozen):
    format: int = FORMAT_VERSION
    name: str
    created: datetime
    libraries: dict[str, str]


class Status(Frozen):
    state: State = "starting"
    progress: float = 0.0
    seconds_left: float | None = None
    message: str = ""

    @property
    def is_active(self) -> bool:
        return self.state in ("starting", "running")


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = full_path(path)
        self.lock = FileLock(self.path / "worker.lock", blocking=False)

    @classmethod
    def create(cls, path: str | Path, settings: Settings, name: str | None = None) -> Self:
        """Start a run in a new or empty folder."""
        run = cls(path)
        try:
            run.path.mkdir(parents=True, exist_ok=True)
            if any(run.path.iterdir()):
                raise InputError(f"{run.path} is not empty, and nothing is overwritten. Choose a new folder.")
            (run.path / "folds").mkdir()
            write_atomically(run.path / "settings.json", settings.model_dump_json(indent=2))
            run.set_status(Status())
            libraries = {library: version(library) for library in _LIBRARIES}
            run._set_manifest(Manifest(name=name or run.path.name, created=datetime.now(UTC), libraries=libraries))
        except OSError as error:
            raise InputError(f"{run.path} cannot be written ({error.strerror}). Choose another folder.") from error
        return run

    @property
    def exists(self) -> bool:
        return (self.path / RUN_MARKER).is_file()

    @property
    def manifest(self) -> Manifest:
        try:
            stored = json.loads((self.path / RUN_MARKER).read_bytes())
            if stored["format"] <= FORMAT_VERSION:
                return Manifest.model_validate(stored)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.path} is not a run: it has no readable {RUN_MARKER}.") from error
        raise InputError(f"{self.path} was written by a newer mvtc. Upgrade to open it.")

    def _set_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.path / RUN_MARKER, manifest.model_dump_json(indent=2))

    @cached_property
    def settings(self) -> Settings:
        return Settings.read(self.path / "settings.json")

    def move_to(self, scheduler: str | None) -> None:
        """Where a run is carried out is the one setting that may change when it is resumed."""
        write_atomically(
            self.path / "settings.json", self.settings.changed(scheduler=scheduler).model_dump_json(indent=2)
        )
        del self.settings

    def rename(self, name: str) -> None:
        self._set_manifest(self.manifest.model_copy(update={"name": name}))

    def delete(self) -> None:
        if self.status.is_active:
            raise InputError(f"{self.manifest.name} is still running. Cancel it first.")
        shutil.rmtree(self.path)

    @property
    def status(self) -> Status:
        """The worker's last word, unless it has died since."""
        status, written = self._written_status()
        is_due = status.state == "running" or (status.is_active and time.time() - written > _START_SECONDS)
        if is_due and not self._has_worker():
            # It may have ended properly between the two looks.
            status, _ = self._written_status()
            if status.is_active:
                message = "The worker stopped without finishing. Its finished folds are kept."
                return Status(state="interrupted", progress=status.progress, message=message)
        return status

    def _written_status(self) -> tuple[Status, float]:
        path = self.path / "status.json"
        try:
            return Status.model_validate_json(path.read_bytes()), path.stat().st_mtime
        except (OSError, ValidationError):
            return Status(), 0

    def _has_worker(self) -> bool:
        try:
            with FileLock(self.lock.lock_file, blocking=False):
                return False
        except Timeout:
            return True

    def set_status(self, status: Status) -> None:
        write_atomically(self.path / "status.json", status.model_dump_json())

    @property
    def cancel_flag(self) -> Path:
        """The worker stops when this file appears."""
        return self.path / "cancel"

    @property
    def has_study(self) -> bool:
        return (self.path / "study.npz").exists()

    @cached_property
    def stored(self) -> StoredFolds:
        return StoredFolds(self.path, self.settings, self.settings.methods)
