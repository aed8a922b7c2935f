"""A finished timing of the solvers."""

import pandas as pd

from mvtc.results.base import Results
from mvtc.runs.jobs.timing import TimingJob
from mvtc.runs.settings import TimingSettings


class TimingResults(Results, of=TimingSettings):
    _job: TimingJob

    @property
    def synthetic(self) -> bool:
        return self._job.stored.synthetic

    @property
    def timings(self) -> dict[str, pd.DataFrame]:
        """The tables "timing" and "convergence"."""
        return self._job.timings()
