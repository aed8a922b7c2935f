"""Ridge regression on the tangent view: the field's standard."""

from collections.abc import Sequence

import numpy as np

from mvtc.arrays import Floats
from mvtc.solvers.ridge import ridge_solutions
from mvtc.study.fold_features import view
from mvtc.study.method import Candidate, TunedMethod
from mvtc.study.samples import Sample, Training

# Relative to the mean squared length of a subject's centred features.
_RIDGES = (0.3, 0.01, 0.1, 1.0, 3.0)


class TangentRidge(TunedMethod):
    def grid(self, training: Training) -> Sequence[Candidate]:
        return [{"ridge": ridge} for ridge in _RIDGES]

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        known = view(training, training.sample, "tangent")
        centre = known.mean(axis=0)
        known, new = known - centre, view(training, sample, "tangent") - centre
        kernel = (known @ known.T).astype(np.float64)
        ridges = np.array([candidate["ridge"] for candidate in candidates])
        base_rate = training.y.mean()
        duals = ridge_solutions(kernel / (size := kernel.diagonal().mean()), training.y - base_rate, ridges.tolist())
        # A ridge also shrinks all scores alike. Undoing that keeps the base rate from deciding every subject.
        return np.asarray((1 + ridges[:, None]) * duals @ (known @ new.T) / size + base_rate)


METHODS = [TangentRidge("tangent-ridge", "Tangent ridge", "Ridge regression on all edges of the tangent view.", 3)]
