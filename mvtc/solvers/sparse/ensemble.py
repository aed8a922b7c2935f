"""The selective ensemble of Sparse-MVTC-E: which central tasks' classifiers speak for each task."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mvtc.arrays import Floats, Ints

# Relative to the mean squared error. The errors' correlation matrix is singular in small groups.
_RIDGE = 1e-3


def choose_central_tasks(tasks: Ints, n_central: int | None) -> Ints:
    """The `n_central` largest tasks, in order; all of them for None."""
    return np.sort(np.argsort(-np.bincount(tasks), kind="stable")[:n_central])


def member_scores(X: Floats, membership: Floats, weights: Floats) -> Floats:
    """Scores (n_central, n_subjects), for membership (n_subjects, n_tasks) and weights (n_central, n_tasks, D)."""
    scores = np.zeros((len(weights), len(X)))
    for task, shares in enumerate(membership.T):
        rows = np.flatnonzero(shares)
        scores[:, rows] += shares[rows] * (weights[:, task] @ X[rows].T.astype(weights.dtype))
    return scores


def bootstrap_counts(tasks: Ints, random: np.random.Generator) -> Floats:
    """How often each subject is drawn in a bootstrap sample of its own task."""
    drawn = [random.choice(np.flatnonzero(tasks == task), size) for task, size in enumerate(np.bincount(tasks))]
    return np.bincount(np.concatenate(drawn), minlength=len(tasks)).astype(np.float64)


def simplex_weights(correlation: Floats) -> Floats:
    """Minimise α'Cα over α ≥ 0, Σα = 1: equation (25)."""
    # Imported late, as it would hold up the first page by a quarter of a second.
    from scipy.optimize import nnls

    ridged = correlation / (np.trace(correlation) / len(correlation) or 1) + _RIDGE * np.eye(len(correlation))
    # Minimising α'Cα - 2Σα over α ≥ 0 gives the same direction, and is non-negative least squares.
    root = np.linalg.cholesky(ridged)
    alpha, _ = nnls(root.T, np.linalg.solve(root, np.ones(len(root))))
    return np.asarray(alpha / alpha.sum())


def ensemble_shares(errors: Floats, counts: Floats, tasks: Ints, n_selected: int) -> Floats:
    """Each task's weights on the classifiers, (n_tasks, n_central), from errors (n_central, n_subjects)."""
    shares = np.zeros((tasks.max() + 1, len(errors)))
    for task, row in enumerate(shares):
        own = errors[:, tasks == task]
        alpha = simplex_weights((own * counts[tasks == task]) @ own.T)
        kept = np.argsort(-alpha, kind="stable")[:n_selected]
        row[kept] = alpha[kept] / alpha[kept].sum()
    return shares


class EnsembleModel(NamedTuple):
    """Each task's `shares` of the members, (n_tasks, n_central), and the `weights` that they add up to."""

    shares: Floats
    weights: Floats


def fit_ensemble(
    X: Floats,
    y: Ints,
    tasks: Ints,
    members: Floats,
    rule: Callable[[Floats, Floats, Ints], Floats],
    random: np.random.Generator,
    held_out: Floats | None = None,
) -> EnsembleModel:
    """Combine members (n_central, n_tasks, n_features) by `rule(errors, counts, tasks)`, such as `ensemble_shares`.

    Without their `held_out` scores, they are judged on a bootstrap sample of the training subjects.
    """
    if held_out is None:
        scores = member_scores(X, np.eye(members.shape[1])[tasks], members)
        counts = bootstrap_counts(tasks, random)
    else:
        scores, counts = held_out, np.ones(len(y))
    shares = rule(scores - y, counts, tasks)
    return EnsembleModel(shares, np.einsum("tc,ctd->td", shares, members))
