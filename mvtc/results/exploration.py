"""Sparse-MVTC at settings picked by eye, fast enough to follow a slider."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from loky import cpu_count

from mvtc.arrays import Floats
from mvtc.results.connectivity import ConnectivityResults
from mvtc.solvers.sparse import Penalty
from mvtc.study.folds import Split, draw_folds, splits_of
from mvtc.study.method import EdgeWeights
from mvtc.study.methods import first_of_kind
from mvtc.study.methods.sparse_mvtc import Ensemble
from mvtc.study.metrics import measure
from mvtc.study.ranking import rank_edges
from mvtc.threads import one_blas_thread


class Explorer:
    """Ten folds of a run's cohort, screened once. Each call refits Sparse-MVTC-E on all of them."""

    def __init__(self, results: ConnectivityResults) -> None:
        self._results, study = results, results.stored.study
        tenfold = study.options.model_copy(update={"leave_site_out": False, "repeats": 1})
        self._splits = splits_of(draw_folds(study.subjects, tenfold))[:-1]
        self._folds = {s: (study.training(s.train, (s.repeat, s.fold)), study.sample(s.test)) for s in self._splits}

    def explore(self, penalty: Penalty) -> tuple[dict[str, float], pd.DataFrame]:
        """The held-out figures, and the ranking of edges."""
        with one_blas_thread(), ThreadPoolExecutor(cpu_count()) as pool:
            fits = list(pool.map(partial(self._fit, penalty), self._splits))
        results = self._results
        scores = np.empty(len(results.subjects))
        for split, (held_out, _) in zip(self._splits, fits, strict=True):
            scores[split.test] = held_out
        ranking = rank_edges(
            [edges for _, edges in fits], results.group_shares(), results.regions, results.settings.top_edges
        )
        return measure(results.subjects["diagnosis"].to_numpy(), scores), ranking

    def _fit(self, penalty: Penalty, split: Split) -> tuple[Floats, EdgeWeights]:
        method, (training, test) = first_of_kind(Ensemble), self._folds[split]
        assert method
        model = method.fit_at(training, penalty)
        return method.score(training, model, test), method.edge_weights(training, model)
