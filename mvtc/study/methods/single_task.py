"""CSVC, M2SVC and random forests, each trained by group (-S), on everyone (-J), or by group with a vote (-E)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.solvers.forest import Trees, grow_forest
from mvtc.solvers.svm import fit_svm
from mvtc.study.fold_features import screen, screened, screened_views, split_views, task_shares
from mvtc.study.method import Candidate, Model, TunedMethod
from mvtc.study.samples import Sample, Training, shared

# For kernels with a mean diagonal of 1.
_COSTS = (0.6, 0.15, 4.0)
_MIX_STEPS = 10


@shared
def _view_kernels(training: Training) -> tuple[Floats, Floats]:
    """Each screened view's kernel, (n_views, n_subjects, n_subjects), and its mean diagonal."""
    kernels = np.array([X @ X.T for X in split_views(training, screened(training, training.sample))])
    return kernels, np.maximum(np.einsum("vii->v", kernels) / len(training.y), 1e-30)


def _fit_svms(training: Training, subsets: Array, cost: float, mix: Sequence[float]) -> Model:
    kernels, sizes = _view_kernels(training)
    factors = np.array(mix) / sizes
    kernel = np.tensordot(factors, kernels, 1)
    duals, intercepts = np.zeros(subsets.shape), np.zeros(len(subsets))
    for number, rows in enumerate(subsets):
        duals[number, rows], intercepts[number] = fit_svm(kernel[np.ix_(rows, rows)], training.y[rows], cost)
    weights = duals @ screened(training, training.sample) * factors[screen(training).view]
    return {"weights": weights, "intercepts": intercepts}


def _svm_scores(model: Model, X: Floats) -> Floats:
    return np.asarray(model["weights"] @ X.T + model["intercepts"][:, None])


def _fit_forests(
    training: Training, subsets: Array, max_features: str, trees_for_all: int, trees_for_a_group: int
) -> Model:
    n_trees = trees_for_all if len(subsets) == 1 else trees_for_a_group
    X = screened(training, training.sample)
    forests = [grow_forest(X[rows], training.y[rows], n_trees, max_features, training.random()) for rows in subsets]
    return {"n_forests": np.array(len(forests)), **Trees.joined(forests)._asdict()}


def _forest_scores(model: Model, X: Floats) -> Floats:
    votes = Trees(*(model[name] for name in Trees._fields)).votes(X)
    return np.asarray(votes.reshape(model["n_forests"], -1, len(X)).mean(axis=1))


def _concatenated(n_views: int) -> list[Candidate]:
    return [{"cost": cost, "mix": [1 / n_views] * n_views} for cost in _COSTS]


def _mixed(n_views: int) -> list[Candidate]:
    steps = [mix for mix in product(range(_MIX_STEPS + 1), repeat=n_views) if sum(mix) == _MIX_STEPS]
    evenest_first = sorted(steps, key=np.var)
    return [{"cost": cost, "mix": [step / _MIX_STEPS for step in mix]} for mix in evenest_first for cost in _COSTS]


def _forests(n_views: int) -> list[Candidate]:
    return [{"max_features": rule, "trees_for_all": 100, "trees_for_a_group": 50} for rule in ("sqrt", "log2")]


class Learner(NamedTuple):
    """`fit` trains one classifier on each subset of the subjects, and `scores` gives (n_subsets, n_subjects)."""

    label: str
    description: str
    colour: str
    grid: Callable[[int], list[Candidate]]
    fit: Callable[..., Model]
    scores: Callable[[Model, Floats], Floats]


@shared
def _fit(training: Training, /, fit: Callable[..., Model], is_joint: bool, **candidate: Any) -> Model:
    """The schemes S and E share their classifiers."""
    subsets = (
        np.ones((1, len(training.y)), dtype=bool) if is_joint else np.unique(training.tasks)[:, None] == training.tasks
    )
    return fit(training, subsets, **candidate)


@dataclass(frozen=True)
class SingleTask(TunedMethod):
    learner: Learner
    scheme: str
    holds_gil = True

    def grid(self, training: Training) -> Sequence[Candidate]:
        return self.learner.grid(len(screened_views(training)))

    def weights(self, training: Training, candidate: Candidate) -> Model:
        hashable = {name: tuple(value) if isinstance(value, list) else value for name, value in candidate.items()}
        return _fit(training, self.learner.fit, self.scheme == "J", **hashable)

    def score(self, training: Training, model: Model, sample: Sample) -> Floats:
        scores = self.learner.scores(model, screened(training, sample))
        if self.scheme == "J":
            return np.asarray(scores[0])
        if self.scheme == "S":
            return np.asarray((scores * task_shares(training, sample).T).sum(axis=0))
        return np.asarray(np.sign(scores).mean(axis=0))


class Forests(SingleTask):
    format_1_constants: ClassVar[Candidate] = {"trees_for_all": 100, "trees_for_a_group": 50}


_LEARNERS = [
    (
        SingleTask,
        Learner("CSVC", "A linear SVM on the concatenated views", "#9a6a43", _concatenated, _fit_svms, _svm_scores),
    ),
    (
        SingleTask,
        Learner("M2SVC", "An SVM on a tuned mix of the views' kernels", "#882255", _mixed, _fit_svms, _svm_scores),
    ),
    (Forests, Learner("RF", "A random forest", "#6f8f3a", _forests, _fit_forests, _forest_scores)),
]
_SCHEMES = {"S": "for each group alone", "J": "for all groups together", "E": "for each group, and all of them vote"}
_PUBLISHED = {
    "csvc-s": (0.607, 0.587, 0.552, 0.526),
    "csvc-j": (0.683, 0.662, 0.661, 0.653),
    "csvc-e": (0.600, 0.538, 0.564, 0.515),
    "m2svc-s": (0.596, 0.572, 0.605, 0.593),
    "m2svc-j": (0.675, 0.661, 0.619, 0.615),
    "m2svc-e": (0.603, 0.538, 0.562, 0.512),
    "rf-s": (0.584, 0.568, 0.597, 0.579),
    "rf-j": (0.650, 0.630, 0.633, 0.627),
    "rf-e": (0.577, 0.519, 0.582, 0.547),
}


def _methods() -> Iterator[SingleTask]:
    for order, ((kind, learner), scheme) in enumerate(product(_LEARNERS, _SCHEMES), 20):
        label, description = f"{learner.label}-{scheme}", f"{learner.description}, {_SCHEMES[scheme]}."
        name = label.lower()
        yield kind(name, label, description, order, learner, scheme, colour=learner.colour, published=_PUBLISHED[name])


METHODS = list(_methods())
