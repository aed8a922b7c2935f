"""The permutation test: the whole pipeline again, on diagnoses shuffled within groups."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.callbacks import OnProgress
from mvtc.cohort.families import families_in
from mvtc.study.evaluation import evaluate_split
from mvtc.study.folds import draw_folds, splits_of
from mvtc.study.method import Method
from mvtc.study.metrics import auc
from mvtc.study.samples import Study


def shuffled(study: Study, number: int) -> Study:
    """Each group keeps its share of ASD, so what a model learns from base rates alone stays in the null."""
    random = np.random.default_rng([study.options.seed, number, 3])
    subjects = study.subjects
    diagnoses = subjects["diagnosis"].to_numpy().copy()
    families = [subjects.index.get_indexer(pd.Index(members)) for members in families_in(subjects)]
    is_alone = ~np.isin(np.arange(len(subjects)), [row for rows in families for row in rows])
    for group in np.unique(subjects["group"]):
        rows = np.flatnonzero(is_alone & (subjects["group"] == group).to_numpy())
        diagnoses[rows] = random.permutation(diagnoses[rows])
    # Relatives' diagnoses go together, so families of one size swap theirs whole.
    for size in sorted(set(map(len, families))):
        blocks = np.array([rows for rows in families if len(rows) == size])
        diagnoses[blocks] = random.permutation(diagnoses[blocks])
    return replace(study, subjects=subjects.assign(diagnosis=diagnoses))


def permuted_auc(study: Study, number: int, methods: Sequence[Method], on_progress: OnProgress) -> dict[str, Floats]:
    """Each method's pooled AUC in one repeat, with folds drawn anew for the shuffled diagnoses."""
    null = shuffled(study, number)
    splits = splits_of(draw_folds(null.subjects, null.options, (number, 4))[:1], null.subjects)[:-1]
    scores = np.full((len(methods), len(null.subjects)), np.nan)

    def on_fold_progress(n_done: int, share: float) -> None:
        on_progress((n_done + share) / len(splits))

    for n_done, split in enumerate(splits):
        result = evaluate_split(null, split, methods, partial(on_fold_progress, n_done), with_details=False)
        scores[:, split.test] = [outcome.scores for outcome in result.outcomes.values()]
    tested = ~np.isnan(scores[0])
    areas = auc(null.subjects["diagnosis"].to_numpy()[tested], scores[:, tested])
    return {method.name: np.asarray(area) for method, area in zip(methods, areas, strict=True)}


def p_value(observed: float, null: Floats) -> float:
    return float((1 + (null >= observed).sum()) / (1 + len(null)))
