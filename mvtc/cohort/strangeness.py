"""Subjects and sites whose connectomes are unlike the cohort's, as after a misreading."""

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.cohort.cohort import Cohort
from mvtc.cohort.scans import standardise

# Below the first, subjects share too little for a stranger to stand out. A stranger has less than the second of it.
_SHARED_PATTERN, _UNLIKE = 0.3, 0.45
_FEWEST = 3


def _edges(cohort: Cohort) -> Floats:
    """Standardised for each subject, with a flat region's at 0: (n_subjects, n_edges)."""
    matrices = cohort.sampled_connectomes
    first, second = np.triu_indices(matrices.shape[1], 1)
    edges = pd.DataFrame(matrices[:, first, second].T)
    return standardise((edges - edges.mean()).fillna(0).to_numpy()).T


def _correlations(edges: Floats, others: Floats) -> Floats:
    return np.asarray((edges * standardise(others.T).T).mean(axis=1))


def _with_the_rest(edges: Floats) -> Floats:
    return _correlations(edges, edges.sum(axis=0) - edges)


def unlike_subjects(cohort: Cohort) -> dict[str, str]:
    """Each such subject, with the figures."""
    if len(cohort.scans) <= _FEWEST:
        return {}
    likeness = pd.Series(_with_the_rest(_edges(cohort)), cohort.subjects.index)
    usual = likeness.median()
    odd = likeness[(likeness < _UNLIKE * usual) & (usual > _SHARED_PATTERN)]
    return {
        str(subject): f"Correlates {own:.2f} with the others' mean; {usual:.2f} is usual."
        for subject, own in odd.items()
    }


def unlike_sites(cohort: Cohort) -> list[str]:
    """A sentence on each such site."""
    if len(cohort.sites) < 2:
        return []
    edges, notes = _edges(cohort), []
    for site in cohort.sites:
        is_own = (cohort.subjects["site"] == site).to_numpy()
        if min(is_own.sum(), (~is_own).sum()) < _FEWEST:
            continue
        across = np.median(_correlations(edges[is_own], edges[~is_own].mean(axis=0, keepdims=True)))
        within = max(np.median(_with_the_rest(edges[own])) for own in (is_own, ~is_own))
        if within > _SHARED_PATTERN and across < _UNLIKE * within:
            notes.append(
                f"The connectomes of {site} are unlike the other sites': they correlate {across:.2f} with those, where "
                f"{within:.2f} is usual. Check that its files have the same atlas, order of regions and orientation."
            )
    return notes
