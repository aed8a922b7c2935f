"""The no-imaging baseline: what age, sex, site and head motion alone predict."""

from collections.abc import Sequence

import numpy as np

from mvtc.arrays import Floats
from mvtc.features.confounds import covariate_matrix
from mvtc.solvers.ridge import ridge_solutions
from mvtc.study.method import Candidate, TunedMethod
from mvtc.study.samples import Sample, Training


class Covariates(TunedMethod):
    def grid(self, training: Training) -> Sequence[Candidate]:
        return [{"ridge": ridge} for ridge in (1.0, 10.0, 30.0)]

    def predict(self, training: Training, sample: Sample, candidates: Sequence[Candidate]) -> Floats:
        known, new = (covariate_matrix(training.sample.subjects, s.subjects) for s in (training.sample, sample))
        base_rate = training.y.mean()
        weights = ridge_solutions(known.T @ known, (training.y - base_rate) @ known, [s["ridge"] for s in candidates])
        return np.asarray(weights @ new.T + base_rate)


METHODS = [Covariates("covariates", "No imaging", "Ridge regression on age, sex, site and head motion alone.", 4)]
