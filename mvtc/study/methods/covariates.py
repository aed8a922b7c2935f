"""The no-imaging baseline: what age, sex, site and head motion alone predict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.cohort import FEMALE
from mvtc.solvers.ridge import ridge_solutions
from mvtc.study.method import Setting, TunedMethod
from mvtc.study.samples import Sample, Training


def covariate_matrix(known: pd.DataFrame, subjects: pd.DataFrame) -> Floats:
    """Log age, log motion, sex and site, centred on `known`. Missing motion and a new site count as average."""

    def numbers(table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"age": np.log(table["age"]), "motion": np.log(table["motion"] + 0.01)})

    reference = numbers(known)
    scores = (numbers(subjects) - reference.mean()) / reference.std().where(reference.std() > 1e-9)
    sex = (subjects["sex"] == FEMALE).to_numpy() - (known["sex"] == FEMALE).mean()
    shares = known["site"].value_counts(normalize=True).sort_index()
    sites = subjects["site"].to_numpy()[:, None] == shares.index.to_numpy()
    return np.column_stack([scores.fillna(0), sex, (sites - shares.to_numpy()) * sites.any(axis=1, keepdims=True)])


class Covariates(TunedMethod):
    def grid(self, training: Training) -> Sequence[Setting]:
        return [{"ridge": ridge} for ridge in (1.0, 10.0, 30.0)]

    def predict(self, training: Training, sample: Sample, settings: Sequence[Setting]) -> Floats:
        known, new = (covariate_matrix(training.sample.subjects, s.subjects) for s in (training.sample, sample))
        base_rate = training.y.mean()
        weights = ridge_solutions(known.T @ known, (training.y - base_rate) @ known, [s["ridge"] for s in settings])
        return np.asarray(weights @ new.T + base_rate)


METHODS = [Covariates("covariates", "No imaging", "Ridge regression on age, sex, site and head motion alone.", 4)]
