"""The paper's Fig. 3 on this computer: training time against the number of features, and convergence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np

from mvtc.arrays import Array, NamedArrays
from mvtc.callbacks import OnProgress
from mvtc.solvers.sparse import Penalty, Problem, algorithm_1, solve_path
from mvtc.solvers.sparse.reference import REFERENCE_ITERATIONS
from mvtc.study.folds import draw_folds, splits_of
from mvtc.study.methods import all_methods
from mvtc.study.methods.multitask import Coregularised
from mvtc.study.methods.sparse_mvtc import sparse_problem
from mvtc.study.options import SeriesOptions
from mvtc.study.samples import Study, Training

FEATURE_COUNTS = (300, 600, 900, 1200)
OURS, PAPERS = "Our solver: splitting, all central tasks", "Algorithm 1: 50 iterations, one central task × their number"


def _first_fold(study: Study, n_features: int | None) -> tuple[Training, Penalty]:
    assert isinstance(study.options, SeriesOptions)
    sparse = study.options.sparse
    if n_features:
        sparse = sparse.model_copy(update={"n_screened": n_features // len(sparse.views)})
    study = replace(study, options=study.options.model_copy(update={"sparse": sparse}))
    split = splits_of(draw_folds(study.subjects, study.options))[0]
    return study.training(split.train, ()), Penalty(sparse.gamma, sparse.eta, sparse.theta)


def _best_time(work: Callable[[], object]) -> float:
    """The least of three, which also leaves out compiling."""
    times = []
    for _ in range(3):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def training_times(n_features: int, study: Study, on_progress: OnProgress) -> NamedArrays:
    training, penalty = _first_fold(study, n_features)
    problem = sparse_problem(training)
    seconds = {OURS: _best_time(lambda: list(solve_path(problem, [penalty], np.arange(problem.n_tasks))))}
    seconds[PAPERS] = problem.n_tasks * _algorithm_1_trace(training, penalty, on_progress)[-1, 0]
    for method in all_methods().values():
        if isinstance(method, Coregularised):
            train = partial(method.weights, training, method.grid(training)[0])
            seconds[f"{method.label}: dual form"] = _best_time(train)
    features = np.full(len(seconds), problem.X.shape[1])
    return {"solver": np.array(list(seconds)), "features": features, "seconds": np.array(list(seconds.values()))}


def _algorithm_1_trace(training: Training, penalty: Penalty, on_progress: OnProgress) -> Array:
    """Seconds so far and the objective, after each iteration."""
    problem, trace, elapsed, start = sparse_problem(training), [], 0.0, perf_counter()
    for weights in islice(algorithm_1(problem, 0, penalty), REFERENCE_ITERATIONS):
        elapsed += perf_counter() - start
        trace.append((elapsed, problem.objective(weights, 0, penalty)))
        on_progress(len(trace) / (REFERENCE_ITERATIONS + 1))
        start = perf_counter()
    return np.array(trace)


def convergence(study: Study, on_progress: OnProgress) -> NamedArrays:
    """The first central task's distance from its optimum against time. Ours is stopped at ever finer tolerances."""
    training, penalty = _first_fold(study, FEATURE_COUNTS[1])
    problem, ours = sparse_problem(training), []
    centrals = np.arange(problem.n_tasks)
    for tolerance in (1e-1, 1e-2, 1e-3, 1e-4, 1e-5):
        fit = partial(_solve, problem, penalty, centrals, tolerance)
        ours.append((_best_time(fit) / len(centrals), problem.objective(fit(), 0, penalty)))
    traces = np.vstack([ours, _algorithm_1_trace(training, penalty, on_progress)])
    optimum = min(problem.objective(_solve(problem, penalty, centrals[:1], 1e-8), 0, penalty), traces[:, 1].min())
    return {
        "solver": np.repeat(["Our solver", "Algorithm 1"], [len(ours), REFERENCE_ITERATIONS]),
        "seconds": traces[:, 0],
        "gap": (traces[:, 1] - optimum) / max(optimum, 1e-8),
    }


def _solve(problem: Problem, penalty: Penalty, centrals: Array, tolerance: float) -> Array:
    return np.asarray(next(solve_path(problem, [penalty], centrals, tolerance))[1].weights[0], dtype=np.float64)
