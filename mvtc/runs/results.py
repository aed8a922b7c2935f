"""The tables of a run whose folds are all done."""

from dataclasses import replace
from functools import cache, cached_property
from itertools import product

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.runs.atoms import LearnedDictionary
from mvtc.runs.folder import RunFolder
from mvtc.runs.storage import read_arrays, to_csv, write_atomically
from mvtc.runs.units import permutation_units, timing_units
from mvtc.study.folds import Split
from mvtc.study.groups import labels
from mvtc.study.method import EdgeWeights, Model
from mvtc.study.methods import DICTIONARY_METHOD
from mvtc.study.metrics import POOLED, metrics_table
from mvtc.study.permutation import p_value
from mvtc.study.published import SITES
from mvtc.study.ranking import rank_edges
from mvtc.study.samples import Training

EDGE_COLUMNS = ["view", "roi1", "roi2", "frequency", "weight", "consistency", "screened"]


class Results(RunFolder):
    """Opens a finished run. Each table is computed when first asked for."""

    @cached_property
    def regions(self) -> pd.DataFrame:
        return pd.DataFrame(self.stored("regions/"))

    @cached_property
    def excluded(self) -> pd.DataFrame:
        return pd.DataFrame(self.stored("excluded/"))

    @cached_property
    def synthetic(self) -> bool:
        return bool(self.stored("synthetic")[""])

    @cached_property
    def dictionary(self) -> LearnedDictionary:
        return LearnedDictionary(self)

    @property
    def is_papers_cohort(self) -> bool:
        return set(self.subjects["site"]) <= set(SITES)

    @cached_property
    def group_labels(self) -> list[str]:
        return labels(self.groups)

    @property
    def test_splits(self) -> list[Split]:
        return [split for split in self.splits if not split.is_refit]

    def model(self, method: str, split: Split) -> Model:
        return self.read_fold(split, f"model/{method}/")

    def held_out(self, prefix: str) -> pd.DataFrame:
        """Stored scores with who they are of. The method column holds the rest of each array's name."""
        stored = [
            (name, split, scores)
            for split in self.test_splits
            for name, scores in self.read_fold(split, prefix).items()
        ]
        sizes = [len(scores) for _, _, scores in stored]
        people = self.subjects.iloc[np.concatenate([split.test for _, split, _ in stored])]
        table = pd.DataFrame(
            {
                "method": np.repeat([name for name, _, _ in stored], sizes),
                "repeat": np.repeat([split.repeat for _, split, _ in stored], sizes),
                "fold": np.repeat([split.fold for _, split, _ in stored], sizes),
                "subject": people.index,
                "score": np.concatenate([scores for _, _, scores in stored]),
                "diagnosis": people["diagnosis"].to_numpy(),
                "site": people["site"].to_numpy(),
                "group": np.array(self.group_labels)[people["group"]],
            }
        )
        order = np.argsort(pd.factorize(table["method"])[0], kind="stable")
        return table.iloc[order].reset_index(drop=True)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.held_out("scores/")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return metrics_table(self.predictions)

    @cached_property
    def edge_weights(self) -> dict[str, list[EdgeWeights]]:
        """For each method that weighs edges, its weights in each fold."""
        stored = [self.read_fold(split, "edges/") for split in self.test_splits]
        return {
            method: [EdgeWeights(*(fold[f"{method}/{field}"] for field in EdgeWeights._fields)) for fold in stored]
            for method in self.settings.methods
            if f"{method}/edge" in stored[0]
        }

    def group_shares(self, group: int | None = None) -> Floats:
        sizes = np.bincount(self.subjects["group"])
        return np.asarray(sizes / sizes.sum() if group is None else np.eye(len(sizes))[group])

    def ranking(self, method: str | None = None, group: int | None = None, n_top: int | None = None) -> pd.DataFrame:
        """Edges, best first: over all groups by size, or in one. The method defaults to the first that has any."""
        if not self.edge_weights:
            return pd.DataFrame(columns=EDGE_COLUMNS)
        folds = self.edge_weights[method or next(iter(self.edge_weights))]
        return rank_edges(folds, self.group_shares(group), self.regions, n_top or self.settings.top_edges)

    @cached_property
    def everyone(self) -> Training:
        """All subjects as one training set, as the refit had them."""
        training = self.study.training(self.splits[-1].train, (0, 0))

        @cache
        def ready(name: str) -> Floats | None:
            """Everyone's FC needs no copy, and the refit has stored the other views."""
            fc = training.sample.connectomes.fc
            return fc if name == "fc" else self.read_fold(self.splits[-1], f"views/{name}").get("")

        return replace(training, sample=replace(training.sample, ready=ready))

    @property
    def sparse_method(self) -> str | None:
        """The first of the run's Sparse-MVTC methods, which all share their fits."""
        return next((name for name in self.settings.methods if name.startswith("sparse-mvtc")), None)

    def convergence(self, method: str) -> pd.DataFrame:
        """For each outer fold of a Sparse-MVTC method: its penalties, and the worst of its central tasks' fits."""
        rows = []
        for split in self.test_splits:
            model = self.model(method, split)
            rows.append(
                {"repeat": split.repeat, "fold": split.fold}
                | dict(zip(("gamma", "eta", "theta"), model["penalty"], strict=True))
                | {"iterations": model["n_iterations"].max(), "gap": model["gap"].max()}
                | {"converged": model["converged"].all(), "zero_weights": (model["weights"] == 0).mean()}
            )
        return pd.DataFrame(rows)

    def variant_metrics(self, method: str) -> pd.DataFrame:
        """The figures of a method's stored variants, by site."""
        return metrics_table(self.held_out(f"variants/{method}/")).rename(columns={"method": "variant"})

    def grid_search(self, method: str) -> pd.DataFrame:
        """For each setting of a Sparse-MVTC method: its mean inner AUC, and how many folds chose it."""
        sparse = self.settings.sparse
        areas = np.array([self.model(method, split)["inner_auc"] for split in self.test_splits])
        table = pd.DataFrame(
            product(sparse.gammas, sparse.eta_ratios, sparse.thetas), columns=["gamma", "eta_ratio", "theta"]
        )
        chosen = np.bincount(np.nan_to_num(areas).argmax(axis=1), minlength=len(table))
        return table.assign(inner_auc=areas.mean(axis=0), chosen=chosen)

    @cached_property
    def permuted(self) -> pd.DataFrame:
        """One row a permutation, with each method's pooled AUC."""
        return pd.DataFrame(
            [{k: float(v) for k, v in read_arrays(unit.path).items()} for unit in permutation_units(self)]
        )

    @cached_property
    def permutation_test(self) -> pd.DataFrame:
        """The first repeat's AUC against the permutations', which are single repeats too."""
        first = metrics_table(self.predictions[self.predictions["repeat"] == 1])
        observed = first[first["site"] == POOLED].set_index("method")["auc"]
        rows = [
            (name, observed[str(name)], null.mean(), p_value(observed[str(name)], null.to_numpy()))
            for name, null in self.permuted.items()
        ]
        return pd.DataFrame(rows, columns=["method", "auc", "null_auc", "p"])

    @cached_property
    def stage_seconds(self) -> pd.DataFrame:
        """Seconds of one core by stage, summed over folds."""
        folds = pd.DataFrame(
            [{k: float(v) for k, v in self.read_fold(split, "seconds/").items()} for split in self.splits]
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
        if n_missing := sum(int((~present).sum()) for present in self.stored("imaging/present").values()):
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
        elif DICTIONARY_METHOD in self.settings.methods:
            tables |= {"blocks": self.dictionary.instances, "missing": self.dictionary.missing}
        return tables | ({"permutation": self.permutation_test} if self.settings.permutations else {})

    def write_tables(self) -> None:
        for name, table in self._tables().items():
            labelled = table.assign(data="synthetic") if self.synthetic else table
            write_atomically(self.path / f"{name}.csv", to_csv(labelled))
