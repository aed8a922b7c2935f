"""A cohort with its connectivity views, each computed once."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from mvtc.arrays import Floats
from mvtc.cohort import Cohort, make_demo, read_cohort
from mvtc.cohort.reading import Reading
from mvtc.errors import InputError
from mvtc.features.connectomes import Connectomes
from mvtc.features.views import view_named


class ConnectivityCohort(Cohort):
    """A cohort whose scans are region time series."""

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        return cls(**vars(cohort))

    def view(self, name: str) -> Floats:
        """The view "fc" or "hofc", (n_subjects, n_edges)."""
        view = view_named(name)
        if view.learn:
            raise InputError(f"The view {name!r} is learned from training subjects, so it exists only inside a fold.")
        return view.of_everyone(self._exact)

    @cached_property
    def _exact(self) -> Connectomes:
        return Connectomes.of(self.scans, np.float64)


def load_cohort(folder: str | Path, phenotypes: str | Path | None = None, **reading: Any) -> ConnectivityCohort:
    """Load the scans in `folder` and its subfolders, joined with the phenotype table.

    The keywords settle what the files leave open: atlas, only, orientation, matrices, columns, diagnoses, sexes.
    """
    return ConnectivityCohort.of(read_cohort(folder, phenotypes, Reading(**reading)))


def load_demo(seed: int | None = None) -> ConnectivityCohort:
    """Generate the synthetic demo cohort."""
    return ConnectivityCohort.of(make_demo(seed))
