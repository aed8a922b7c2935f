"""Equation (8), written for CVXPY from the paper and sharing no code with the solver."""

from itertools import pairwise, permutations

import cvxpy as cp
import numpy as np


def similarity(first, second):
    mean_squared_distance = np.mean([((row - second) ** 2).sum(axis=1) for row in first])
    return np.exp(-((first.mean(axis=0) - second.mean(axis=0)) ** 2).sum() / mean_squared_distance)


def objective(weights, X, y, tasks, view_sizes, central, penalty):
    gamma, eta, theta = penalty
    total = 0
    for task in range(tasks.max() + 1):
        rows, w = X[tasks == task], weights[task]
        outputs = [rows[:, start:end] @ w[start:end] for start, end in pairwise(np.cumsum([0, *view_sizes]))]
        total += cp.sum_squares(y[tasks == task] - sum(outputs)) / len(rows)
        total += theta * sum(cp.sum_squares(a - b) for a, b in permutations(outputs, 2)) / len(rows)
        if task != central:
            c = similarity(rows, X[tasks == central])
            total += gamma * c * cp.sum(cp.norm(cp.vstack([w, weights[central]]), axis=0))
            total += eta * c * cp.sum_squares(w - weights[central])
    return total


def value_at(weights, *problem):
    return objective(cp.Constant(weights), *problem).value


def optimum(X, y, tasks, *rest):
    weights = cp.Variable((tasks.max() + 1, X.shape[1]))
    cp.Problem(cp.Minimize(objective(weights, X, y, tasks, *rest))).solve(cp.CLARABEL, tol_gap_abs=1e-10)
    return weights.value
