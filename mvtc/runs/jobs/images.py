"""What the jobs that turn images into a cohort share: one unit a subject, whose files go in the run's cohort folder."""

import hashlib
import json
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from time import perf_counter
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from mvtc.arrays import NamedArrays
from mvtc.callbacks import OnProgress
from mvtc.cohort.diagnosis_and_sex import DIAGNOSIS_NAMES
from mvtc.cohort.families import with_families
from mvtc.cohort.phenotype_search import find_phenotypes
from mvtc.cohort.phenotypes import Phenotypes, read_phenotypes
from mvtc.cohort.subject_files import assign_files
from mvtc.errors import InputError
from mvtc.formats.folders import PREPARED, list_files
from mvtc.images.motion import is_motion_file
from mvtc.runs.csv_tables import to_csv
from mvtc.runs.jobs.job import AnySettings, Job
from mvtc.runs.progress import Progress
from mvtc.runs.settings import Settings
from mvtc.runs.storage import DamagedRunError, read_arrays, write_atomically
from mvtc.runs.units import WRITTEN, Unit, damaged_files_of

# Takes the name of the subject's folder, their files, the settings and a callback. Files come back under `files/`.
Prepare = Callable[[str, list[Path], Any, OnProgress], dict[str, Any]]


class FoundImages(NamedTuple):
    """The phenotype table, each subject's files, and why other files are passed over."""

    table: Phenotypes
    paths_of: dict[str, list[Path]]
    reasons: dict[str, str]


def folder_name(subject: str) -> str:
    return re.sub(r"[\W_]+", "_", subject).strip("_")


def _work(
    prepare: Prepare, subject: str, paths: list[Path], settings: Settings, _: None, on_progress: OnProgress
) -> NamedArrays:
    start = perf_counter()
    try:
        prepared = prepare(folder_name(subject), paths, settings, on_progress)
    except InputError as fault:
        prepared = {"reason": str(fault)}
    values = {"subject": subject, "reason": "", "seconds": perf_counter() - start} | prepared
    return {name: np.asarray(value) for name, value in values.items()}


class ImagesJob(Job[AnySettings]):
    prepare: ClassVar[Prepare]

    @abstractmethod
    def _scans_among(self, paths: list[Path]) -> list[Path]: ...

    @cached_property
    def found(self) -> FoundImages:
        folder, phenotypes, reading = (
            self.settings.source.folder,
            self.settings.source.phenotypes,
            self.settings.source.reading,
        )
        if folder is None:
            raise InputError("Give the folder that holds the images.")
        files = list_files(folder)
        table = read_phenotypes(phenotypes, reading) if phenotypes else find_phenotypes(folder, files, reading)
        files = [path for path in files if path not in (table.path, reading.atlas)]
        wanted = [path for path in files if reading.only in str(path.relative_to(folder))]
        scans_of, reasons = assign_files(folder, self._scans_among(wanted), table)
        if not scans_of:
            raise InputError(
                f"{folder} holds no scan of a subject in {table.path.name}. Put the ids in the files' names."
            )
        motion_of, _ = assign_files(folder, list(filter(is_motion_file, files)), table)
        paths_of = {subject: scans + motion_of.get(subject, []) for subject, scans in scans_of.items()}
        return FoundImages(table, paths_of, reasons)

    def check_input(self) -> None:
        self.units()

    def units(self) -> list[Unit]:
        """A unit's file is named after its input's sizes and times, so changed input is prepared again."""
        units = []
        for subject, paths in self.found.paths_of.items():
            name = hashlib.sha256(repr((subject, list(map(_stamp, paths)))).encode()).hexdigest()[:20]
            work = partial(_work, type(self).prepare, subject, paths, self.settings)
            units.append(Unit(self.folder / "folds" / f"{name}.npz", work, "seconds"))
        return units

    def keep(self, unit: Unit, arrays: NamedArrays) -> None:
        """The subject's files replace any earlier ones."""
        cohort, name = self.folder / PREPARED, folder_name(str(arrays["subject"]))
        for stale in [*cohort.glob(f"{name}/*"), *cohort.glob(f"level*/{name}/*")]:
            stale.unlink()
        for key in [key for key in arrays if key.startswith("files/")]:
            path = cohort / key.removeprefix("files/")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, arrays.pop(key).tobytes())
            arrays[WRITTEN + path.relative_to(self.folder).as_posix()] = np.array(path.stat().st_size)
        super().keep(unit, arrays)

    def finish(self, progress: Progress) -> None:
        passed_over = [{"subject": subject, "reason": reason} for subject, reason in self.found.reasons.items()]
        quality = pd.DataFrame([*passed_over, *map(_quality_row, self.units())])
        write_atomically(self.folder / "quality.json", quality.to_json(orient="records", double_precision=15))
        if (quality["reason"] != "").all():
            write_atomically(self.folder / "quality.csv", to_csv(quality))
            raise InputError(f"No subject came through. For example: {quality['reason'].iloc[-1]}")
        (self.folder / PREPARED).mkdir(exist_ok=True)

    def quality(self) -> pd.DataFrame:
        """One row a subject: any reason against them, the steps that they had, and their unit's file."""
        path = self.folder / "quality.json"
        try:
            return pd.DataFrame(json.loads(path.read_bytes())).fillna(np.nan)
        except (OSError, ValueError) as error:
            raise DamagedRunError(path) from error

    def tables(self) -> dict[str, pd.DataFrame]:
        quality = self.quality()
        included = quality[quality["reason"] == ""].set_index("subject")
        table = self.found.table
        people = with_families(table.subjects.reindex(included.index), table.kin)
        people["diagnosis"] = people["diagnosis"].map(DIAGNOSIS_NAMES)
        if "motion" in included:
            people["motion"] = included["motion"].fillna(people["motion"])
        return {"quality.csv": quality, f"{PREPARED}/phenotypes.csv": people.reset_index()}

    def damaged_files(self) -> Iterator[Path]:
        try:
            paths = [self.folder / "folds" / name for name in self.quality()["file"].dropna()]
        except DamagedRunError as error:
            yield error.file
        else:
            for path in paths:
                yield from damaged_files_of(path, "seconds")


def _stamp(path: Path) -> tuple[str, int, int]:
    try:
        status = path.stat()
    except OSError:
        # Its unit then names the cause.
        return str(path), 0, 0
    return str(path), status.st_size, status.st_mtime_ns


def _quality_row(unit: Unit) -> dict[str, Any]:
    stored = read_arrays(unit.path)
    columns = ("subject", "reason", "steps", "minutes", "seconds")
    row: dict[str, Any] = {key: stored[key].item() for key in columns if key in stored}
    row["file"] = unit.path.name
    moved = stored.get("displacement", np.empty(0))
    if np.isfinite(moved).any():
        row["motion"] = np.nanmean(moved)
    return row
