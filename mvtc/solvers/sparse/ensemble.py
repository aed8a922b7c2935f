"""The selective ensemble of Sparse-MVTC-E: which central tasks' classifiers speak for each task."""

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


def combine(shares: Floats, weights: Floats) -> Floats:
    """The ensemble's own linear weights, (n_tasks, n_features)."""
    return np.asarray(np.einsum("tc,ctd->td", shares, weights))
