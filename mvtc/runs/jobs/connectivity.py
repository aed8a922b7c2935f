"""Validating methods on connectivity."""

from functools import cached_property

import pandas as pd

from mvtc.features import SeriesSource, Source
from mvtc.features.connectivity_cohort import ConnectivityCohort
from mvtc.runs.enrolment import Enrolment, enrol
from mvtc.runs.jobs.validation import ValidationJob
from mvtc.runs.progress import Progress
from mvtc.runs.settings import ConnectivitySettings
from mvtc.study.methods import first_of_kind
from mvtc.study.methods.sparse_mvtc import SparseMethod
from mvtc.study.ranking import rank_edges

_EDGE_COLUMNS = ["view", "roi1", "roi2", "frequency", "weight", "consistency", "screened"]


class ConnectivityJob(ValidationJob[ConnectivitySettings]):
    @property
    def uses_sparse_solver(self) -> bool:
        return first_of_kind(SparseMethod, self.settings.methods) is not None

    @cached_property
    def enrolment(self) -> Enrolment[ConnectivityCohort]:
        return enrol(self.settings.source.load(), self.settings)

    def _sources(self, progress: Progress) -> list[Source]:
        return [SeriesSource.of(self.enrolment.cohort)]

    def ranking(self, method: str | None = None, group: int | None = None, n_top: int | None = None) -> pd.DataFrame:
        """By default of the first method that weighs edges, over all groups."""
        stored = self.stored
        if not stored.edge_weights:
            return pd.DataFrame(columns=_EDGE_COLUMNS)
        folds = stored.edge_weights[method or next(iter(stored.edge_weights))]
        return rank_edges(folds, stored.group_shares(group), stored.regions, n_top or self.settings.top_edges)

    def _unlabelled_tables(self) -> dict[str, pd.DataFrame]:
        return super()._unlabelled_tables() | {"edges.csv": self.ranking()[_EDGE_COLUMNS]}
