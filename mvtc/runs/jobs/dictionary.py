"""Validating BS-SDL and its SVMs, and mapping the refit's atoms back to the input."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from mvtc.arrays import Array
from mvtc.cohort.diagnosis_and_sex import DIAGNOSIS_NAMES, SEX_NAMES
from mvtc.cohort.instances import InstanceCohort
from mvtc.cohort.reading import Reading
from mvtc.errors import IdleKeyError
from mvtc.features import Instances, InstanceSource, Source
from mvtc.features.instances import mix_instances
from mvtc.runs.enrolment import Enrolment, enrol
from mvtc.runs.inputs import InstancesInput
from mvtc.runs.jobs.validation import ValidationJob
from mvtc.runs.progress import Progress
from mvtc.runs.settings import DictionarySettings
from mvtc.runs.storage import is_whole, write_arrays
from mvtc.study.method import Model
from mvtc.study.methods.bs_sdl import BS_SDL, reduction


class DictionaryJob(ValidationJob[DictionarySettings]):
    @property
    def has_dictionary(self) -> bool:
        return BS_SDL.name in self.settings.methods

    @property
    def atoms_path(self) -> Path:
        return self.folder / "atoms.npz"

    @cached_property
    def refit_model(self) -> Model:
        return self.stored.read_fold(self.stored.refit, f"model/{BS_SDL.name}/")

    @cached_property
    def enrolment(self) -> Enrolment[InstanceCohort]:
        return enrol(self._loaded(self.settings.source), self.settings)

    def _loaded(self, source: InstancesInput) -> InstanceCohort:
        try:
            return source.load()
        except IdleKeyError as error:
            # A run that has begun may be of format 1, which ignored the key.
            if not (self.folder / "folds").exists():
                raise
            reading = Reading(**source.reading.model_dump(exclude={error.key}))
            return self._loaded(source.model_copy(update={"reading": reading}))

    def _sources(self, progress: Progress) -> list[Source]:
        progress.begin("Comparing the instances")
        cohort = self.enrolment.cohort
        instances = Instances.of(cohort, self.folder, lambda share: progress.advance("instances", size=1, share=share))
        return [InstanceSource(cohort.space, instances)]

    def finish(self, progress: Progress) -> None:
        if not self.has_dictionary:
            return
        progress.begin("Mapping the atoms back")
        cohort, training = self.enrolment.cohort, self.stored.training(self.stored.refit)
        atoms = self.refit_model["atoms"]
        mapped = atoms.reshape(-1, atoms.shape[2]) @ reduction(training).projection.T
        given = training.sample.instances
        if training.instances.is_wide:
            mapped = (
                mapped @ given.scaled(np.arange(len(given.values)))
                if given.mix_units
                else mix_instances(cohort, mapped)
            )
        n_instances = cohort.present.sum()
        mean = mix_instances(cohort, np.full((1, n_instances), 1 / n_instances))[0]
        arrays = {"atoms": mapped.reshape(*atoms.shape[:2], -1), "mean": mean}
        write_arrays(self.atoms_path, {name: array.astype(np.float32) for name, array in arrays.items()})

    def _where(self, are_present: bool) -> tuple[pd.DataFrame, Array]:
        """The subject and the name of each instance that is present, or of each that is not."""
        present, names = (self.stored.read(f"sources/0/data/{part}")[""] for part in ("present", "names"))
        owners, kinds = np.nonzero(present == are_present)
        return self.stored.subjects.iloc[owners], names[kinds]

    def blocks(self) -> pd.DataFrame:
        """One row an instance, like the loadings: whose it is, and its dominant block from 1 (0 for none)."""
        people, names = self._where(are_present=True)
        norms = np.linalg.norm(self.refit_model["loadings"], axis=2)
        return pd.DataFrame(
            {
                "subject": people.index,
                "instance": names,
                "diagnosis": people["diagnosis"].map(DIAGNOSIS_NAMES).to_numpy(),
                "site": people["site"].to_numpy(),
                "sex": people["sex"].map(SEX_NAMES).fillna("Unknown").to_numpy(),
                "block": np.where(norms.any(axis=1), 1 + norms.argmax(axis=1), 0),
            }
        )

    def missing(self) -> pd.DataFrame:
        """The instances that included subjects lack, or that could not be used."""
        people, names = self._where(are_present=False)
        return pd.DataFrame({"subject": people.index, "instance": names})

    def _unlabelled_tables(self) -> dict[str, pd.DataFrame]:
        tables = super()._unlabelled_tables()
        if self.has_dictionary:
            tables |= {"blocks.csv": self.blocks(), "missing.csv": self.missing()}
        return tables

    def damaged_files(self) -> Iterator[Path]:
        yield from super().damaged_files()
        if self.has_dictionary and not is_whole(self.atoms_path, "mean"):
            yield self.atoms_path
