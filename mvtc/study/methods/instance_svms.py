"""The five SVMs of the BS-SDL paper's Table 1, on the instances without reduction."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from mvtc.arrays import Floats
from mvtc.solvers.svm import svm_scores
from mvtc.study.method import Candidate, TunedMethod
from mvtc.study.samples import Sample, Training, shared

# For kernels with a mean diagonal of 1. Widths are in mean squared distances.
_COSTS, _WIDTHS = (3.0, 0.3, 30.0), (1.0, 0.3, 4.0)
_N_MEMBERS = 11


class InstanceProducts(NamedTuple):
    """Inner products of some subjects with the training subjects, and the former's squared lengths."""

    across: Floats
    squares: Floats


@shared
def _by_instance(training: Training, sample: Sample) -> list[InstanceProducts]:
    """For each instance, about its training mean, which also stands in where it is missing."""
    data, products = sample.instances, []
    numbers = (np.cumsum(data.present) - 1).reshape(data.present.shape)
    for instance in range(data.present.shape[1]):
        has, known_has = (data.present[rows, instance] for rows in (sample.rows, training.sample.rows))
        across, squares = np.zeros((len(has), len(known_has))), np.zeros(len(has))
        if known_has.any():
            rows, known = numbers[sample.rows[has], instance], numbers[training.sample.rows[known_has], instance]
            raw, means = data.products(rows, known), data.products(known, known).mean(axis=0)
            across[np.ix_(has, known_has)] = raw - raw.mean(axis=1, keepdims=True) - means + means.mean()
            squares[has] = data.squared_lengths(rows) - 2 * raw.mean(axis=1) + means.mean()
        products.append(InstanceProducts(across, squares))
    return products


def _kernel(training: Training, sample: Sample, candidate: Candidate) -> Floats:
    chosen = slice(candidate["instance"], candidate["instance"] + 1) if "instance" in candidate else slice(None)
    products = _by_instance(training, sample)[chosen]
    across, squares = np.sum([p.across for p in products], axis=0), np.sum([p.squares for p in products], axis=0)
    known = np.sum([p.squares for p in _by_instance(training, training.sample)[chosen]], axis=0)
    size = known.mean() or 1
    if "width" not in candidate:
        return np.asarray(across / size)
    return np.asarray(np.exp((2 * across - squares[:, None] - known) / (2 * size * candidate["width"])))


@dataclass(frozen=True)
class SubjectSVM(TunedMethod):
    """One row a subject: a single instance, chosen like any other candidate, or all instances concatenated."""

    is_single: bool
    is_gaussian: bool
    analysis, holds_gil = "dictionary", True

    def grid(self, training: Training) -> Sequence[Candidate]:
        n = len(training.sample.instances.names)
        # The middle instance comes first, for when there is no search.
        instances = [{"instance": (n // 2 + step) % n} for step in range(n)] if self.is_single else [{}]
        widths = [{"width": width} for width in _WIDTHS] if self.is_gaussian else [{}]
        return [{"cost": cost, **one, **width} for one, width, cost in product(instances, widths, _COSTS)]

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        kernels = ([_kernel(training, who, candidate) for who in (training.sample, sample)] for candidate in candidates)
        pairs = zip(kernels, candidates, strict=True)
        return np.array([svm_scores(known, training.y, new, candidate["cost"]) for (known, new), candidate in pairs])


class InstanceEnsemble(TunedMethod):
    """Linear SVMs, each on one instance drawn for each subject, averaged over members and test instances."""

    analysis, holds_gil = "dictionary", True

    def grid(self, training: Training) -> Sequence[Candidate]:
        return [{"cost": cost} for cost in _COSTS]

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        data, random = sample.instances, training.random()
        known, counts = data.rows_of(training.sample.rows), data.present[training.sample.rows].sum(axis=1)
        owners = np.nonzero(data.present[sample.rows])[0]
        scores = np.zeros((len(candidates), len(owners)))
        for _ in range(_N_MEMBERS):
            drawn = known[np.cumsum(counts) - 1 - random.integers(counts)]
            kernel, across = data.products(drawn, drawn), data.products(data.rows_of(sample.rows), drawn)
            means = kernel.mean(axis=0)
            kernel, across = (k - k.mean(axis=1, keepdims=True) - means + means.mean() for k in (kernel, across))
            size = kernel.diagonal().mean() or 1
            scores += [
                svm_scores(kernel / size, training.y, across / size, candidate["cost"]) for candidate in candidates
            ]
        return np.array([np.bincount(owners, row) / np.bincount(owners) / _N_MEMBERS for row in scores])


METHODS = [
    SubjectSVM("single-linear", "Linear SVM, one instance", "On the best single instance.", 101, True, False),
    SubjectSVM("single-rbf", "RBF SVM, one instance", "On the best single instance.", 102, True, True),
    SubjectSVM("concatenated-linear", "Linear SVM, concatenated", "On all instances side by side.", 103, False, False),
    SubjectSVM("concatenated-rbf", "RBF SVM, concatenated", "On all instances side by side.", 104, False, True),
    InstanceEnsemble("ensemble-mi", "Ensemble MI-SVM", "Linear SVMs on randomly drawn instances.", 105),
]
