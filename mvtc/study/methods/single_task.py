"""CSVC, M2SVC and random forests, each trained by group (-S), on everyone (-J), or by group with a vote (-E)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.solvers.forest import forest_scores
from mvtc.solvers.svm import svm_scores
from mvtc.study.fold_features import screened, task_shares, view_kernels
from mvtc.study.method import Candidate, TunedMethod
from mvtc.study.samples import Sample, Training, shared

# For kernels with a mean diagonal of 1.
_COSTS = (0.6, 0.15, 4.0)
_MIX_STEPS = 10
_TREES_FOR_ALL, _TREES_FOR_A_GROUP = 100, 50


def _svm(training: Training, sample: Sample, rows: Array, cost: float, mix: Sequence[float]) -> Floats:
    known, new = (_mixed_kernel(training, who, mix) for who in (training.sample, sample))
    return svm_scores(known[np.ix_(rows, rows)], training.y[rows], new[:, rows], cost)


@shared
def _mixed_kernel(training: Training, sample: Sample, mix: Sequence[float]) -> Floats:
    sizes = np.einsum("vii->v", view_kernels(training, training.sample)) / len(training.y)
    return np.tensordot(np.array(mix) / np.maximum(sizes, 1e-30), view_kernels(training, sample), 1)


def _forest(training: Training, sample: Sample, rows: Array, max_features: str) -> Floats:
    n_trees = _TREES_FOR_ALL if rows.all() else _TREES_FOR_A_GROUP
    X, new = screened(training, training.sample), screened(training, sample)
    return forest_scores(X[rows], training.y[rows], new, n_trees, max_features, training.random())


def _concatenated(n_views: int) -> list[Candidate]:
    return [{"cost": cost, "mix": [1 / n_views] * n_views} for cost in _COSTS]


def _mixed(n_views: int) -> list[Candidate]:
    steps = [mix for mix in product(range(_MIX_STEPS + 1), repeat=n_views) if sum(mix) == _MIX_STEPS]
    evenest_first = sorted(steps, key=np.var)
    return [{"cost": cost, "mix": [step / _MIX_STEPS for step in mix]} for mix in evenest_first for cost in _COSTS]


class Learner(NamedTuple):
    label: str
    description: str
    scores: Callable[..., Floats]
    grid: Callable[[int], list[Candidate]]


@shared
def _by_group(training: Training, /, sample: Sample, scores: Callable[..., Floats], **candidate: Any) -> Floats:
    """Every group's classifier on every subject, (n_tasks, n_subjects)."""
    return np.array(
        [scores(training, sample, training.tasks == task, **candidate) for task in np.unique(training.tasks)]
    )


@dataclass(frozen=True)
class SingleTask(TunedMethod):
    learner: Learner
    scheme: str
    holds_gil = True

    def grid(self, training: Training) -> Sequence[Candidate]:
        return self.learner.grid(len(training.options.sparse.views))

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        hashable = [
            {k: tuple(v) if isinstance(v, list) else v for k, v in candidate.items()} for candidate in candidates
        ]
        if self.scheme == "J":
            everyone = np.ones(len(training.y), dtype=bool)
            return np.array([self.learner.scores(training, sample, everyone, **candidate) for candidate in hashable])
        scores = np.array([_by_group(training, sample, self.learner.scores, **candidate) for candidate in hashable])
        if self.scheme == "S":
            return np.asarray((scores * task_shares(training, sample).T).sum(axis=1))
        return np.asarray(np.sign(scores).mean(axis=1))


_LEARNERS = [
    Learner("CSVC", "A linear SVM on the concatenated views", _svm, _concatenated),
    Learner("M2SVC", "An SVM on a tuned mix of the views' kernels", _svm, _mixed),
    Learner("RF", "A random forest", _forest, lambda n_views: [{"max_features": "sqrt"}, {"max_features": "log2"}]),
]
_SCHEMES = {"S": "for each group alone", "J": "for all groups together", "E": "for each group, and all of them vote"}

METHODS = [
    SingleTask(
        f"{learner.label}-{scheme}".lower(),
        f"{learner.label}-{scheme}",
        f"{learner.description}, {use}.",
        order,
        learner,
        scheme,
    )
    for order, (learner, (scheme, use)) in enumerate(product(_LEARNERS, _SCHEMES.items()), 20)
]
