"""Timing the solvers on one training fold."""

from functools import cached_property, partial

import pandas as pd

from mvtc.features import SeriesSource, Source
from mvtc.features.connectivity_cohort import ConnectivityCohort
from mvtc.runs.enrolment import Enrolment, enrol
from mvtc.runs.jobs.study import StudyJob
from mvtc.runs.progress import Progress
from mvtc.runs.settings import TimingSettings
from mvtc.runs.storage import read_arrays
from mvtc.runs.units import Unit
from mvtc.study.timing import FEATURE_COUNTS, convergence, training_times


class TimingJob(StudyJob[TimingSettings]):
    stage = "Timing the solvers"
    runs_alone = True

    @property
    def uses_sparse_solver(self) -> bool:
        return True

    @cached_property
    def enrolment(self) -> Enrolment[ConnectivityCohort]:
        return enrol(self.settings.source.load(), self.settings)

    def _sources(self, progress: Progress) -> list[Source]:
        return [SeriesSource.of(self.enrolment.cohort)]

    def units(self) -> list[Unit]:
        """The convergence curves, then one unit for each number of features."""
        folds = self.folder / "folds"
        sized = [
            Unit(folds / f"features{count}.npz", partial(training_times, count), "seconds", size=(count / 600) ** 2.5)
            for count in FEATURE_COUNTS
        ]
        return [Unit(folds / "convergence.npz", convergence, "gap"), *sized]

    def timings(self) -> dict[str, pd.DataFrame]:
        curves, *sized = (pd.DataFrame(read_arrays(unit.path)) for unit in self.units())
        return {"timing": pd.concat(sized, ignore_index=True), "convergence": curves}

    def _unlabelled_tables(self) -> dict[str, pd.DataFrame]:
        return {f"{name}.csv": table for name, table in self.timings().items()}
