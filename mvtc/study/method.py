"""The interface between a method and the evaluation loop."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from mvtc.arrays import Array, Floats, Ints
from mvtc.study.metrics import auc
from mvtc.study.options import Analysis
from mvtc.study.samples import Sample, Training

# A fitted model: named arrays, stored as they are.
Model = dict[str, Array]
N_EXPLAINED = 12


class EdgeWeights(NamedTuple):
    """A linear model's weights, (n_groups, n_kept), on the edges that it kept; zero for an untrained group."""

    view: Array
    edge: Ints
    weights: Floats


class Contributions(NamedTuple):
    """What each edge adds to each subject's score, (n_subjects, n_edges). The rest of a score is its base rate."""

    view: Array
    edge: Ints
    values: Floats


class Explanation(NamedTuple):
    """Each subject's largest contributions, (n_subjects, N_EXPLAINED); and the sum and number of all, (n_subjects,)."""

    view: Array
    edge: Ints
    values: Floats
    total: Floats
    n_edges: Ints


@dataclass(frozen=True)
class Method(ABC):
    """A method holds no state: what it learns is in the model, which with its training set scores anyone."""

    name: str
    label: str
    description: str
    order: int
    analysis: ClassVar[Analysis] = "connectivity"
    # Methods that spend their time in Python need processes, not threads, to use several cores.
    holds_gil: ClassVar[bool] = False

    @abstractmethod
    def trial(self, training: Training, validation: Sample) -> Floats:
        """One inner fold's scores under every candidate, (n_candidates, ..., n_subjects)."""

    @abstractmethod
    def fit(self, training: Training, trials: Floats | None) -> Model:
        """`trials` holds every training subject's out-of-fold scores, or is None without an inner search."""

    @abstractmethod
    def score(self, training: Training, model: Model, sample: Sample) -> Floats:
        """Scores, (n_subjects,), positive for ASD."""

    def edge_weights(self, training: Training, model: Model) -> EdgeWeights | None:
        return None

    def contributions(self, training: Training, model: Model, sample: Sample) -> Contributions | None:
        return None

    def explanation(self, training: Training, model: Model, sample: Sample) -> Explanation | None:
        if (parts := self.contributions(training, model, sample)) is None:
            return None
        view, edge, values = parts
        top = np.argpartition(-np.abs(values), range(min(N_EXPLAINED, len(edge))))[:, :N_EXPLAINED]
        largest = np.take_along_axis(values, top, axis=1)
        return Explanation(view[top], edge[top], largest, values.sum(axis=1), np.full(len(values), len(edge)))

    def variants(self, training: Training, model: Model, sample: Sample) -> dict[str, Floats]:
        """Scores of named parts or reductions of the model, to be shown beside it."""
        return {}


def best_candidate(y: Ints, trials: Floats) -> tuple[int, Floats]:
    """The first candidate of highest inner AUC, and every candidate's AUC."""
    areas = auc(y, trials)
    return int(np.argmax(np.nan_to_num(areas))), areas


Candidate = Mapping[str, Any]


def candidate_of(model: Model) -> Candidate:
    return {key: value.tolist() for key, value in model.items()}


class TunedMethod(Method):
    """A method that is cheap to refit, so its model is its chosen candidate."""

    @abstractmethod
    def grid(self, training: Training) -> Sequence[Candidate]:
        """The candidates. The first is used where there is no inner search."""

    @abstractmethod
    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        """Scores, (n_settings, n_subjects)."""

    def trial(self, training: Training, validation: Sample) -> Floats:
        return self.predict(training, validation, self.grid(training))

    def fit(self, training: Training, trials: Floats | None) -> Model:
        best = 0 if trials is None else best_candidate(training.y, trials)[0]
        return {key: np.asarray(value) for key, value in self.grid(training)[best].items()}

    def score(self, training: Training, model: Model, sample: Sample) -> Floats:
        return np.asarray(self.predict(training, sample, [candidate_of(model)])[0])
