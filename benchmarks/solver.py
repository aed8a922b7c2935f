"""Speed and accuracy of a Sparse-MVTC fit against Algorithm 1, CVXPY and its own matrix products."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import outer_folds, paper_settings, seconds
from mvtc.arrays import Array
from mvtc.compiling import compiled
from mvtc.solvers.sparse import Penalty, solve_mvtc
from mvtc.solvers.sparse.tiles import aligned_zeros, expand, project
from mvtc.study.fold_features import screened
from mvtc.study.methods.sparse_mvtc import sparse_problem
from tests import oracle

N_FOLDS = 2


def measure(abide: Path) -> dict[str, float]:
    settings = paper_settings(abide)
    grid, folds = settings.sparse.grid(), outer_folds(settings, N_FOLDS)
    times, cold_times, gaps, score_errors, iterations = [], [], [], [], []
    for training, test in folds:
        problem = sparse_problem(training)
        solve = partial(solve_mvtc, problem.X, problem.y, problem.tasks, problem.view_sizes)
        fit, exact = solve(grid), solve(grid, tolerance=1e-6)
        iterations.append(fit.n_iterations.mean())
        times.append(seconds(partial(solve, grid), 5) / fit.gap.size)
        cold_times.append(sum(seconds(partial(solve, [penalty])) for penalty in grid) / fit.gap.size)
        for index, central in np.ndindex(fit.gap.shape):
            ours, best = fit.weights[index, central], exact.weights[index, central]
            value, optimum = (problem.objective(weights, central, Penalty(*grid[index])) for weights in (ours, best))
            gaps.append(value / optimum - 1)
            errors = screened(training, test) * (ours - best)[test.subjects["group"]]
            score_errors.append(np.abs(errors.sum(axis=1)).max())
    data = (problem.X, problem.y, problem.tasks, problem.view_sizes)
    return {
        "fit": float(np.mean(times)),
        "cold": float(np.mean(cold_times)),
        "floor": _product_seconds(*problem.X.shape) * float(np.mean(iterations)),
        "cvxpy": seconds(lambda: oracle.optimum(*data, 0, (0.1, 10, 0.1))),
        "gap": max(gaps),
        "score_error": max(score_errors),
    }


@compiled
def _products(points: Array, basis: Array, factors: Array, repeats: int) -> None:
    for _ in range(repeats):
        project(points, basis, factors)
        expand(factors, basis, points)


def _product_seconds(n_subjects: int, n_features: int) -> float:
    """One iteration's two thin products for one fit, at the rate that they reach in the cache."""
    points, basis, factors = aligned_zeros((18, 608)), aligned_zeros((60, 608)), aligned_zeros((18, 60))
    taken = seconds(lambda: _products(points, basis, factors, 1000), 3) / 1000
    return taken * n_subjects * n_features / (len(points) * basis.size)
