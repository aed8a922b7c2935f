"""Speed and accuracy of a Sparse-MVTC fit against Algorithm 1, on one thread.

Usage: python -m benchmarks.solver ABIDE_FOLDER
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import outer_folds, paper_settings, reference_seconds, seconds
from mvtc.solvers.sparse import Penalty, solve_mvtc
from mvtc.study.methods.sparse_mvtc import sparse_problem
from mvtc.study.preparation import screened

N_FOLDS = 3


def main(abide: Path) -> None:
    settings = paper_settings(abide)
    grid, folds = settings.sparse.grid(), outer_folds(settings, N_FOLDS)
    times, cold_times, gaps, score_errors = [], [], [], []
    for training, test in folds:
        problem = sparse_problem(training)
        solve = partial(solve_mvtc, problem.X, problem.y, problem.tasks, problem.view_sizes)
        fit, exact = solve(grid), solve(grid, tolerance=1e-6)
        times.append(seconds(partial(solve, grid), 5) / fit.gap.size)
        cold_times.append(sum(seconds(partial(solve, [penalty])) for penalty in grid) / fit.gap.size)
        for index, central in np.ndindex(fit.gap.shape):
            ours, best = fit.weights[index, central], exact.weights[index, central]
            value, optimum = (problem.objective(weights, central, Penalty(*grid[index])) for weights in (ours, best))
            gaps.append(value / optimum - 1)
            errors = screened(training, test) * (ours - best)[test.subjects["group"]]
            score_errors.append(np.abs(errors.sum(axis=1)).max())
    reference = reference_seconds(sparse_problem(folds[0][0]))
    print(f"Reference fit: {reference:.2f} s")
    for label, each in (("over the grid", np.mean(times)), ("each penalty from a cold start", np.mean(cold_times))):
        print(f"Our fit, {label}: {1e3 * each:.2f} ms, {reference / each:,.0f} times faster")
    print(f"Worst of {len(gaps)} fits: objective gap {max(gaps):.1e}, held-out score error {max(score_errors):.3f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
