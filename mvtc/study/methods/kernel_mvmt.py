"""Kernel-MVMT in the evaluation loop, on all edges of three views."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from mvtc.arrays import Floats
from mvtc.solvers.kernel_mvmt.model import ViewProducts, ViewScaling, full_kernel, products, task_kernel
from mvtc.solvers.ridge import ridge_solutions
from mvtc.study.fold_features import view
from mvtc.study.method import Candidate, Contributions, EdgeWeights, Model, TunedMethod, candidate_of
from mvtc.study.samples import Sample, Training, shared

# Each view, and whether its edges are z-scored.
_VIEWS = {"shrunk": False, "fc": True, "hofc": True}
_VIEW_WEIGHTS = ([0.85, 0.1, 0.05], [0.6, 0.3, 0.1])
_TASK_WEIGHTS = ([0.5, 0.5], [0.5, 0.1])
# Only each view's heaviest edges can reach a ranking, so only they are stored.
_N_STORED = 1000


@shared
def _scaling(training: Training, name: str) -> ViewScaling:
    return ViewScaling.fit(view(training, training.sample, name), _VIEWS[name])


def _scaled(training: Training, sample: Sample, name: str) -> Floats:
    return _scaling(training, name).transform(view(training, sample, name))


@shared
def _products(training: Training, sample: Sample) -> list[ViewProducts]:
    known = (_scaled(training, training.sample, name) for name in _VIEWS)
    return [
        products(rows if sample is training.sample else _scaled(training, sample, name), rows)
        for name, rows in zip(_VIEWS, known, strict=True)
    ]


@shared
def _tasks(training: Training, sample: Sample, site_weight: float, age_sex_weight: float) -> Floats:
    return task_kernel(sample.subjects, training.sample.subjects, site_weight, age_sex_weight)


def _kernel(training: Training, sample: Sample, candidate: Candidate) -> Floats:
    tasks = _tasks(training, sample, *candidate["task_weights"])
    return full_kernel(_products(training, sample), candidate["view_weights"], tasks, candidate.get("width"))


def _duals(training: Training, candidate: Candidate) -> Floats:
    return np.asarray(
        ridge_solutions(_kernel(training, training.sample, candidate), training.y, [candidate["ridge"]])[0]
    )


@dataclass(frozen=True)
class KernelMethod(TunedMethod):
    shapes: tuple[Candidate, ...]

    def grid(self, training: Training) -> Sequence[Candidate]:
        choices = product(_VIEW_WEIGHTS, _TASK_WEIGHTS, self.shapes)
        return [{"view_weights": views, "task_weights": tasks, **shape} for views, tasks, shape in choices]

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        return np.array(
            [_kernel(training, sample, candidate) @ _duals(training, candidate) for candidate in candidates]
        )


class LinearKernelMethod(KernelMethod):
    def _weights(self, training: Training, candidate: Candidate, tasks: Floats) -> list[Floats]:
        """Each view's weights on its scaled edges, for rows of the task kernel."""
        mixes = (tasks * _duals(training, candidate)).astype(np.float32)
        pairs = zip(_VIEWS, candidate["view_weights"], strict=True)
        return [
            _scaling(training, name).combine(beta * mixes, view(training, training.sample, name))
            for name, beta in pairs
        ]

    def edge_weights(self, training: Training, model: Model) -> EdgeWeights:
        """A group's weights are the mean of its members', per standard deviation of the edge."""
        candidate = candidate_of(model)
        members = training.sample.subjects["group"].to_numpy() == np.arange(len(training.groups))[:, None]
        shares = members / np.maximum(members.sum(axis=1, keepdims=True), 1)
        tasks = shares @ _tasks(training, training.sample, *candidate["task_weights"])
        names, edges, kept = [], [], []
        for name, scaled_weights in zip(_VIEWS, self._weights(training, candidate, tasks), strict=True):
            weights = scaled_weights * _scaling(training, name).deviation
            edges.append(np.argsort(-np.abs(weights).max(axis=0))[:_N_STORED])
            names += [name] * len(edges[-1])
            kept.append(weights[:, edges[-1]])
        return EdgeWeights(np.array(names), np.concatenate(edges), np.hstack(kept))

    def contributions(self, training: Training, model: Model, sample: Sample) -> Contributions:
        candidate = candidate_of(model)
        weights = self._weights(training, candidate, _tasks(training, sample, *candidate["task_weights"]))
        parts = [w * _scaled(training, sample, name) for name, w in zip(_VIEWS, weights, strict=True)]
        n_edges = parts[0].shape[1]
        return Contributions(
            np.repeat(list(_VIEWS), n_edges), np.tile(np.arange(n_edges), len(_VIEWS)), np.hstack(parts)
        )


METHODS = [
    LinearKernelMethod(
        "kernel-mvmt",
        "Kernel-MVMT",
        "All edges of three views; subjects of like site, sex and age share most.",
        1,
        ({"ridge": 0.3}, {"ridge": 0.1}, {"ridge": 1.0}),
    ),
    KernelMethod(
        "kernel-mvmt-gaussian",
        "Kernel-MVMT, Gaussian",
        "Its non-linear form.",
        2,
        ({"width": 1.0, "ridge": 0.05}, {"width": 1.0, "ridge": 0.3}, {"width": 3.0, "ridge": 0.02}),
    ),
]
