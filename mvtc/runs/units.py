"""A run as pieces of work that can be done in any order and anywhere. Each ends in one file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mvtc.arrays import NamedArrays
from mvtc.callbacks import OnProgress
from mvtc.runs.folder import RunFolder
from mvtc.runs.stored_folds import fold_arrays
from mvtc.study import timing
from mvtc.study.evaluation import evaluate_split
from mvtc.study.folds import Split
from mvtc.study.methods import all_methods
from mvtc.study.permutation import permuted_auc
from mvtc.study.samples import Study


class Unit(NamedTuple):
    """`work` takes the run's study, if any, and a callback for its progress. `size` is its relative cost."""

    path: Path
    work: Callable[[Any, OnProgress], NamedArrays]
    size: float = 1


def _fold(split: Split, methods: tuple[str, ...], study: Study, on_progress: OnProgress) -> NamedArrays:
    return fold_arrays(evaluate_split(study, split, [all_methods()[name] for name in methods], on_progress))


def _permutation(number: int, methods: tuple[str, ...], study: Study, on_progress: OnProgress) -> NamedArrays:
    return permuted_auc(study, number, [all_methods()[name] for name in methods], on_progress)


def permutation_units(run: RunFolder) -> list[Unit]:
    size = sum(split.repeat == 1 for split in run.stored.splits)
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
    folds = [
        Unit(run.stored.fold_path(split), partial(_fold, split, run.settings.methods)) for split in run.stored.splits
    ]
    return folds + permutation_units(run)
