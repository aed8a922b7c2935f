"""A run as pieces of work that can be done in any order and anywhere. Each ends in one file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mvtc.arrays import Array
from mvtc.callbacks import OnProgress
from mvtc.runs.folder import RunFolder
from mvtc.study import timing
from mvtc.study.evaluation import evaluate_split
from mvtc.study.folds import Split
from mvtc.study.methods import all_methods
from mvtc.study.permutation import permuted_auc
from mvtc.study.samples import Study


class Unit(NamedTuple):
    """`work` takes the run's study, if any, and a callback for its progress. `size` is its relative cost."""

    path: Path
    work: Callable[[Any, OnProgress], dict[str, Array]]
    size: float = 1


def _fold(split: Split, methods: tuple[str, ...], study: Study, on_progress: OnProgress) -> dict[str, Array]:
    result = evaluate_split(study, split, [all_methods()[name] for name in methods], on_progress)
    arrays = {f"seconds/{stage}": np.array(seconds) for stage, seconds in result.seconds.items()}
    arrays |= {f"views/{name}": values for name, values in result.views.items()}
    for method, outcome in result.outcomes.items():
        edges, explanation = (part._asdict() if part else {} for part in (outcome.edges, outcome.explanation))
        kinds = {"model": outcome.model, "variants": outcome.variants, "edges": edges, "explanations": explanation}
        for kind, named in kinds.items():
            arrays |= {f"{kind}/{method}/{name}": array for name, array in named.items()}
        arrays[f"scores/{method}"] = outcome.scores
    return arrays


def _permutation(number: int, methods: tuple[str, ...], study: Study, on_progress: OnProgress) -> dict[str, Array]:
    return permuted_auc(study, number, [all_methods()[name] for name in methods], on_progress)


def permutation_units(run: RunFolder) -> list[Unit]:
    size = sum(split.repeat == 1 for split in run.splits)
    return [
        Unit(run.path / "folds" / f"permutation{n:04d}.npz", partial(_permutation, n, run.settings.methods), size)
        for n in range(1, run.settings.permutations + 1)
    ]


def timing_units(run: RunFolder) -> list[Unit]:
    """The convergence curves, then one unit for each number of features."""
    sized = [
        Unit(run.path / "folds" / f"features{count}.npz", partial(timing.training_times, count), (count / 600) ** 2.5)
        for count in timing.FEATURE_COUNTS
    ]
    return [Unit(run.path / "folds" / "convergence.npz", timing.convergence), *sized]


def units_of(run: RunFolder) -> list[Unit]:
    if run.settings.analysis == "timing":
        return timing_units(run)
    folds = [Unit(run.fold_path(split), partial(_fold, split, run.settings.methods)) for split in run.splits]
    return folds + permutation_units(run)
