"""The multi-task methods that the Sparse-MVTC paper compares with, on the same screened features."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from mvtc.arrays import Floats
from mvtc.solvers.multitask import item2, mtmfjl, regmvmt
from mvtc.solvers.sparse.ensemble import member_scores
from mvtc.study.fold_features import screened, split_views, task_shares
from mvtc.study.method import Candidate, TunedMethod
from mvtc.study.samples import Sample, Training


def _scores(training: Training, sample: Sample, weights: Sequence[Floats]) -> Floats:
    return member_scores(screened(training, sample), task_shares(training, sample), np.array(weights))


class JointFeatures(TunedMethod):
    def grid(self, training: Training) -> Sequence[Candidate]:
        return [{"gamma": gamma, "beta": beta} for gamma, beta in product((100.0, 1000.0), (1000.0, 5000.0))]

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        X = screened(training, training.sample)
        return _scores(
            training, sample, [mtmfjl(X, training.y, training.tasks, **candidate) for candidate in candidates]
        )


@dataclass(frozen=True)
class Coregularised(TunedMethod):
    learn_relations: bool

    def grid(self, training: Training) -> Sequence[Candidate]:
        gammas = (1.0, 10.0) if self.learn_relations else (100.0, 10.0)
        choices = product((10.0, 100.0), (0.01,) if self.learn_relations else (0.01, 0.3), gammas)
        return [{"ridge": ridge, "agreement": agreement, "gamma": gamma} for ridge, agreement, gamma in choices]

    def weights(self, training: Training, candidate: Candidate) -> Floats:
        views = split_views(training, screened(training, training.sample))
        return regmvmt(views, training.y, training.tasks, **candidate, learn_relations=self.learn_relations)

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        return _scores(training, sample, [self.weights(training, candidate) for candidate in candidates])


class Transductive(TunedMethod):
    def grid(self, training: Training) -> Sequence[Candidate]:
        return [
            {"fidelity": fidelity, "coupling": coupling} for fidelity, coupling in product((0.01, 1.0), (1.0, 0.03))
        ]

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        X = np.vstack([screened(training, training.sample), screened(training, sample)])
        # Its graphs need non-negative features: each z-score's positive and negative parts.
        views = [np.maximum(np.hstack([view, -view]), 0) for view in split_views(training, X)]
        tasks = np.r_[training.tasks, task_shares(training, sample).argmax(axis=1)]
        y = np.r_[training.y, np.zeros(len(sample.rows))]
        scores = np.array([item2(views, y, tasks, **candidate) for candidate in candidates])
        for task in np.unique(tasks):
            own = scores[:, tasks == task]
            cut = np.quantile(own, (training.y[training.tasks == task] < 0).mean(), axis=1, keepdims=True)
            scores[:, tasks == task] = (own - cut) / (own.std(axis=1, keepdims=True) + 1e-30)
        return scores[:, len(training.y) :]


METHODS = [
    JointFeatures("mtmfjl", "MTMFJL", "A shared model, plus each group's own in jointly learned features.", 40),
    Transductive("item2", "IteM²", "Label propagation. It sees the test subjects' features, never their labels.", 41),
    Coregularised("regmvmt", "regMVMT", "Ridge regression in which views agree and all groups are alike.", 42, False),
    Coregularised("regmvmt-plus", "regMVMT+", "The same, with the relations between groups learned.", 43, True),
]
