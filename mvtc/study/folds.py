"""Splitting subjects for validation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvtc.arrays import Ints
from mvtc.study.options import Options


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to train on and rows to test. The refit on everyone has repeat 0 and tests nobody."""

    repeat: int
    fold: int
    train: Ints
    test: Ints

    @property
    def is_refit(self) -> bool:
        return self.repeat == 0


def stratified_folds(subjects: pd.DataFrame, n_folds: int, random: np.random.Generator) -> Ints:
    """Each subject's fold, from 0. Dealing them out in turn spreads each diagnosis, in all and in each group."""
    order = np.lexsort((random.random(len(subjects)), subjects["group"], subjects["diagnosis"]))
    folds = np.empty(len(subjects), dtype=np.intp)
    folds[order] = random.permutation(n_folds)[np.arange(len(subjects)) % n_folds]
    return folds


def draw_folds(subjects: pd.DataFrame, options: Options) -> Ints:
    """The fold, from 1, that tests each subject in each repeat: (n_repeats, n_subjects). 0 only trains."""
    randoms = (np.random.default_rng([options.seed, repeat]) for repeat in range(options.n_repeats))
    if options.analysis == "dictionary":
        return np.array([stratified_folds(subjects, 2, random) for random in randoms])
    return np.array([1 + stratified_folds(subjects, options.n_folds, random) for random in randoms])


def splits_of(folds: Ints) -> list[Split]:
    """Every fold of every repeat, then the refit."""
    rows = np.arange(folds.shape[1])
    tests = [
        Split(repeat, int(fold), rows[assigned != fold], rows[assigned == fold])
        for repeat, assigned in enumerate(folds, 1)
        for fold in np.unique(assigned[assigned > 0])
    ]
    return [*tests, Split(0, 0, rows, rows[:0])]
