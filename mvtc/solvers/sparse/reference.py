"""Algorithm 1 of Wang et al. as written, kept as the baseline for speed and convergence."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from mvtc.arrays import Floats
from mvtc.solvers.sparse.problem import Penalty, Problem

REFERENCE_ITERATIONS = 50


def algorithm_1(problem: Problem, central: int, penalty: Penalty, seed: int = 0) -> Iterator[Floats]:
    """Yield the weights, (n_tasks, n_features), after each iteration."""
    gamma, eta, theta = penalty
    view = np.repeat(np.arange(len(problem.view_sizes)), problem.view_sizes)
    # The data terms of (10) and (11), with X'X computed once.
    mixing = 1 - 2 * theta + 2 * theta * len(problem.view_sizes) * (view[:, None] == view)
    members = [problem.tasks == task for task in range(problem.n_tasks)]
    grams = [mixing * (problem.X[rows].T @ problem.X[rows]) / rows.sum() for rows in members]
    moments = [problem.y[rows] @ problem.X[rows] / rows.sum() for rows in members]

    def solve(task: int, diagonal: Floats, pull: Floats) -> Floats:
        system = grams[task].copy()
        system[np.diag_indices_from(system)] += diagonal
        factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        return np.asarray(cho_solve(factor, moments[task] + pull, check_finite=False))

    c = problem.couplings(central)
    weights = np.random.default_rng(seed).normal(0, 0.01, (problem.n_tasks, len(view)))
    while True:
        diagonals = c[:, None] * (gamma / (2 * np.maximum(np.hypot(weights, weights[central]), 1e-12)) + eta)
        for task in np.flatnonzero(np.arange(problem.n_tasks) != central):
            weights[task] = solve(int(task), diagonals[task], eta * c[task] * weights[central])
        weights[central] = solve(central, diagonals.sum(axis=0), eta * c @ weights)
        yield weights.copy()


def reference_fit(problem: Problem, central: int, penalty: Penalty) -> Floats:
    """The unit of time in every benchmark: exactly 50 iterations of Algorithm 1."""
    return next(islice(algorithm_1(problem, central, penalty), REFERENCE_ITERATIONS - 1, None))
