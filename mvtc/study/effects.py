"""What the data themselves say about an edge, apart from any classifier."""

import numpy as np
import pandas as pd

from mvtc.arrays import Floats


def effect_sizes(values: Floats, subjects: pd.DataFrame) -> Floats:
    """Cohen's d of ASD against controls within sites, for values (n_subjects, n_edges)."""
    sites = pd.get_dummies(subjects["site"]).to_numpy(dtype=float)

    def within_sites(columns: Floats) -> Floats:
        return np.asarray(columns - sites @ (sites.T @ columns / sites.sum(axis=0)[:, None]))

    is_asd = within_sites((subjects[["diagnosis"]].to_numpy() > 0).astype(float))[:, 0]
    centred = within_sites(values.astype(np.float64))
    difference = is_asd @ centred / (is_asd @ is_asd or np.inf)
    residual = centred - np.outer(is_asd, difference)
    spread = np.sqrt((residual**2).sum(axis=0) / max(len(values) - sites.shape[1] - 1, 1))
    return np.asarray(difference / np.where(spread > 0, spread, np.inf))
