"""Sparse-MVTC: the problem, its three solvers and the paper's algorithm."""

from mvtc.solvers.sparse.problem import Penalty, Problem, Solution, task_similarities
from mvtc.solvers.sparse.reference import algorithm_1, reference_fit
from mvtc.solvers.sparse.solve import MVTCFit, solve_mvtc, solve_path

__all__ = [
    "MVTCFit",
    "Penalty",
    "Problem",
    "Solution",
    "algorithm_1",
    "reference_fit",
    "solve_mvtc",
    "solve_path",
    "task_similarities",
]
