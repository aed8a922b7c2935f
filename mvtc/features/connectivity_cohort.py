"""A cohort with its connectivity views, each computed once."""

from dataclasses import fields
from functools import cached_property
from typing import Self

import numpy as np

from mvtc.arrays import Floats
from mvtc.cohort import Cohort
from mvtc.errors import InputError
from mvtc.features.connectomes import Connectomes
from mvtc.features.views import view_named


class ConnectivityCohort(Cohort):
    """A cohort whose scans are region time series."""

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        return cls(**{field.name: getattr(cohort, field.name) for field in fields(cohort)})

    def view(self, name: str) -> Floats:
        """The view "fc" or "hofc", (n_subjects, n_edges)."""
        view = view_named(name)
        if view.learn:
            raise InputError(f"The view {name!r} is learned from training subjects, so it exists only inside a fold.")
        return view.of_everyone(self._exact)

    @cached_property
    def _exact(self) -> Connectomes:
        return Connectomes.of(self.scans, np.float64)
