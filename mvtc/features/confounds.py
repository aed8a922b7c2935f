"""Age, sex, site and head motion as columns of numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.cohort import FEMALE

COVARIATES = ("site", "age", "sex", "motion")


def covariate_matrix(known: pd.DataFrame, subjects: pd.DataFrame, names: Sequence[str] = COVARIATES) -> Floats:
    """Site, log age, sex and log motion, centred on `known`. Unknown motion and a new site count as average."""
    return np.column_stack([_columns(known[name], subjects[name]) for name in names])


def _columns(known: "pd.Series[str]", values: "pd.Series[str]") -> Floats:
    if known.name == "sex":
        return np.asarray((values == FEMALE).to_numpy() - (known == FEMALE).mean())
    if known.name == "site":
        sites, counts = np.unique(known.to_numpy(), return_counts=True)
        at_site = values.to_numpy()[:, None] == sites
        return np.asarray((at_site - counts / len(known)) * at_site.any(axis=1, keepdims=True))
    reference, logs = (np.log(column.to_numpy(dtype=float) + 0.01) for column in (known.dropna(), values))
    if len(reference) < 2 or np.ptp(reference) == 0:
        return np.zeros(len(values))
    return np.asarray(np.nan_to_num((logs - reference.mean()) / reference.std()))
