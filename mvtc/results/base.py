"""The tables of a run whose folds are all done."""

from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.results.atoms import LearnedDictionary
from mvtc.runs.folder import RunFolder
from mvtc.runs.storage import read_arrays, to_csv, write_atomically
from mvtc.runs.units import timing_units
from mvtc.study.groups import Group
from mvtc.study.method import EdgeWeights
from mvtc.study.methods import first_of_kind
from mvtc.study.methods.bs_sdl import BS_SDL
from mvtc.study.methods.sparse_mvtc import SparseMethod
from mvtc.study.metrics import metrics_table
from mvtc.study.published import SITES
from mvtc.study.samples import Training

EDGE_COLUMNS = ["view", "roi1", "roi2", "frequency", "weight", "consistency", "screened"]


class Results(RunFolder):
    """Opens a finished run. Each table is computed when first asked for."""

    @property
    def subjects(self) -> pd.DataFrame:
        return self.stored.subjects

    @property
    def regions(self) -> pd.DataFrame:
        return self.stored.regions

    @property
    def excluded(self) -> pd.DataFrame:
        return self.stored.excluded

    @property
    def predictions(self) -> pd.DataFrame:
        return self.stored.predictions

    @property
    def metrics(self) -> pd.DataFrame:
        return self.stored.metrics

    @property
    def permuted(self) -> pd.DataFrame:
        return self.stored.permuted

    @property
    def permutation_test(self) -> pd.DataFrame:
        return self.stored.permutation_test

    @property
    def synthetic(self) -> bool:
        return self.stored.synthetic

    @property
    def groups(self) -> tuple[Group, ...]:
        return self.stored.groups

    @property
    def group_labels(self) -> list[str]:
        return list(self.stored.group_labels)

    @property
    def edge_weights(self) -> dict[str, list[EdgeWeights]]:
        return self.stored.edge_weights

    def group_shares(self, group: int | None = None) -> Floats:
        return self.stored.group_shares(group)

    def ranking(self, method: str | None = None, group: int | None = None, n_top: int | None = None) -> pd.DataFrame:
        if not self.edge_weights:
            return pd.DataFrame(columns=EDGE_COLUMNS)
        return self.stored.ranking(method or next(iter(self.edge_weights)), group, n_top or self.settings.top_edges)

    @cached_property
    def everyone(self) -> Training:
        return self.stored.training(self.stored.refit)

    @cached_property
    def dictionary(self) -> LearnedDictionary:
        return LearnedDictionary(self)

    @property
    def is_papers_cohort(self) -> bool:
        return set(self.subjects["site"]) <= set(SITES)

    @property
    def sparse_method(self) -> str | None:
        """The first of the run's Sparse-MVTC methods, which all share their fits."""
        method = first_of_kind(SparseMethod, self.settings.methods)
        return method.name if method else None

    def convergence(self, method: str) -> pd.DataFrame:
        """For each outer fold of a Sparse-MVTC method: its penalties, and the worst of its central tasks' fits."""
        rows = []
        for split in self.stored.test_splits:
            model = self.stored.read_fold(split, f"model/{method}/")
            rows.append(
                {"repeat": split.repeat, "fold": split.fold}
                | dict(zip(("gamma", "eta", "theta"), model["penalty"], strict=True))
                | {"iterations": model["n_iterations"].max(), "gap": model["gap"].max()}
                | {"converged": model["converged"].all(), "zero_weights": (model["weights"] == 0).mean()}
            )
        return pd.DataFrame(rows)

    def variant_metrics(self, method: str) -> pd.DataFrame:
        """The figures of a method's stored variants, by site."""
        return metrics_table(self.stored.held_out(f"variants/{method}/")).rename(columns={"method": "variant"})

    def grid_search(self, method: str) -> pd.DataFrame:
        """For each setting of a Sparse-MVTC method: its mean inner AUC, and how many folds chose it."""
        sparse = self.settings.sparse
        areas = np.array(
            [self.stored.read_fold(split, f"model/{method}/")["inner_auc"] for split in self.stored.test_splits]
        )
        table = pd.DataFrame(
            product(sparse.gammas, sparse.eta_ratios, sparse.thetas), columns=["gamma", "eta_ratio", "theta"]
        )
        chosen = np.bincount(np.nan_to_num(areas).argmax(axis=1), minlength=len(table))
        return table.assign(inner_auc=areas.mean(axis=0), chosen=chosen)

    @cached_property
    def stage_seconds(self) -> pd.DataFrame:
        """Seconds of one core by stage, summed over folds."""
        folds = pd.DataFrame(
            [{k: float(v) for k, v in self.stored.read_fold(split, "seconds/").items()} for split in self.stored.splits]
        )
        return folds.sum().sort_values(ascending=False).rename_axis("stage").reset_index(name="seconds")

    @cached_property
    def timings(self) -> dict[str, pd.DataFrame]:
        """A timing run's tables."""
        curves, *sized = (pd.DataFrame(read_arrays(unit.path)) for unit in timing_units(self))
        return {"timing": pd.concat(sized, ignore_index=True), "convergence": curves}

    @cached_property
    def warnings(self) -> list[str]:
        """What a reader of these results must be told."""
        notes: list[str] = []
        if self.settings.analysis == "timing":
            return notes
        if n_missing := sum(int((~present).sum()) for present in self.stored.read("sources/0/data/present").values()):
            notes.append(f"{n_missing} instances were missing or unusable. Their subjects take part with the rest.")
        if self.sparse_method:
            folds = self.convergence(self.sparse_method)
            if len(self.groups) == 1:
                notes.append(
                    "With one group, γ and η have no effect and Sparse-MVTC is least squares. Form more groups."
                )
            if n_open := (~folds["converged"]).sum():
                notes.append(f"Sparse-MVTC did not converge in {n_open} folds (gap up to {folds['gap'].max():.0e}).")
            if n_empty := (folds["zero_weights"] == 1).sum():
                notes.append(
                    f"Sparse-MVTC kept no connection in {n_empty} folds, so all its scores there are 0. Lower γ."
                )
        return notes

    def _tables(self) -> dict[str, pd.DataFrame]:
        if self.settings.analysis == "timing":
            return self.timings
        subjects = self.subjects.assign(group=np.array(self.group_labels)[self.subjects["group"]])
        tables = {
            "metrics": self.metrics,
            "predictions": self.predictions,
            "subjects": subjects.reset_index(),
            "excluded": self.excluded,
        }
        if self.settings.analysis == "connectivity":
            tables["edges"] = self.ranking()[EDGE_COLUMNS]
        elif BS_SDL.name in self.settings.methods:
            tables |= {"blocks": self.dictionary.instances, "missing": self.dictionary.missing}
        return tables | ({"permutation": self.permutation_test} if self.settings.permutations else {})

    def write_tables(self) -> None:
        for name, table in self._tables().items():
            labelled = table.assign(data="synthetic") if self.synthetic else table
            write_atomically(self.path / f"{name}.csv", to_csv(labelled))
