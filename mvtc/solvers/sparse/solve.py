"""Sparse-MVTC for many penalties and central tasks: picks the solver for each and reports convergence."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from mvtc.arrays import Array, Floats, Ints
from mvtc.errors import InputError
from mvtc.solvers.arguments import as_numbers
from mvtc.solvers.sparse.newton import solve_newton
from mvtc.solvers.sparse.problem import Compressed, Penalty, Problem, Solution
from mvtc.solvers.sparse.quadratic import solve_quadratic
from mvtc.solvers.sparse.splitting import Splitting, suits_splitting

DEFAULT_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class MVTCFit:
    """The fits and their convergence report.

    Attributes
    ----------
    weights : (n_penalties, n_central_tasks, n_tasks, n_features)
    penalties : (n_penalties, 3), rows of γ, η, θ.
    central_tasks : (n_central_tasks,)
    similarities : (n_tasks, n_tasks), the paper's c.
    gap, n_iterations, converged : (n_penalties, n_central_tasks). The gap is the estimated relative distance
        of the objective from its optimum.
    """

    weights: Floats
    penalties: Floats
    central_tasks: Ints
    similarities: Floats
    gap: Floats
    n_iterations: Ints
    converged: Array


def solve_mvtc(
    X: ArrayLike,
    y: ArrayLike,
    tasks: ArrayLike,
    view_sizes: Sequence[int],
    penalties: ArrayLike,
    *,
    central_tasks: ArrayLike | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
) -> MVTCFit:
    """Minimise the Sparse-MVTC objective for each penalty and each central task.

    Parameters
    ----------
    X : array of shape (n_subjects, n_features)
        The views side by side. There is no intercept, so centre it.
    y : array of shape (n_subjects,)
        +1 or -1.
    tasks : array of shape (n_subjects,)
        Each subject's task, from 0 to T - 1.
    view_sizes : sequence of int
        Each view's number of features.
    penalties : array of shape (n_penalties, 3)
        Rows of γ, η and θ, all at least 0.
    central_tasks : array of int, optional
        The tasks to centre on. All by default.
    tolerance : float, default=1e-4
        The relative gap in the objective at which a fit stops.

    Returns
    -------
    MVTCFit
        `weights` is (n_penalties, n_central_tasks, n_tasks, n_features). `gap`, `n_iterations` and `converged` are
        (n_penalties, n_central_tasks).

    Warns
    -----
    UserWarning
        If there is one task and γ or η is above 0. Both act between tasks, so the fit is least squares.
    RuntimeWarning
        If a fit did not converge.

    References
    ----------
    Wang et al., "Sparse Multiview Task-Centralized Ensemble Learning for ASD Diagnosis Based on Age- and Sex-Related
    Functional Connectivity Patterns".

    Examples
    --------
    >>> import mvtc, numpy as np
    >>> X = np.random.default_rng(0).normal(size=(60, 8))
    >>> fit = mvtc.solve_mvtc(X, np.sign(X[:, 0]), np.arange(60) % 3, [4, 4], [(0.5, 1.0, 0.0)])
    >>> fit.weights.shape, bool(fit.converged.all())
    ((1, 3, 3, 8), True)
    >>> int(np.abs(fit.weights[0, 0, 0]).argmax())
    0
    """
    problem = Problem.checked(X, y, tasks, view_sizes)
    grid = np.atleast_2d(as_numbers(penalties, "penalties"))
    if grid.ndim != 2 or grid.shape[1] != 3 or not grid.size or not (np.isfinite(grid) & (grid >= 0)).all():
        raise InputError(f"Expected penalties as rows of three numbers γ, η, θ ≥ 0; got {grid.tolist()}.")
    centrals = (
        np.arange(problem.n_tasks) if central_tasks is None else as_numbers(central_tasks, "central_tasks").ravel()
    )
    if not centrals.size or not np.isin(centrals, np.arange(problem.n_tasks)).all():
        raise InputError(f"Expected central tasks from 0 to {problem.n_tasks - 1}; got {centrals.tolist()}.")
    if not (isinstance(tolerance, Real) and float(tolerance) > 0):
        raise InputError(f"Expected a positive tolerance; got {tolerance}.")
    centrals = centrals.astype(np.intp)
    if problem.n_tasks == 1 and grid[:, :2].any():
        message = (
            "With one task, γ and η have no effect, and the fit is least squares. Give the subjects several tasks."
        )
        warnings.warn(message, UserWarning, stacklevel=2)

    shape = (len(grid), len(centrals))
    weights = np.empty((*shape, problem.n_tasks, problem.X.shape[1]))
    gap, n_iterations, converged = np.empty(shape), np.empty(shape, np.intp), np.empty(shape, bool)
    for row, solution in solve_path(problem, [Penalty(*row) for row in grid.tolist()], centrals, tolerance):
        weights[row], gap[row], n_iterations[row], converged[row] = solution
    if not converged.all():
        message = f"{(~converged).sum()} of {converged.size} fits did not converge; the worst gap is {gap.max():.1e}."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return MVTCFit(weights, grid, centrals, problem.similarities, gap, n_iterations, converged)


def solve_path(
    problem: Problem, penalties: Sequence[Penalty], centrals: Ints, tolerance: float = DEFAULT_TOLERANCE
) -> Iterator[tuple[int, Solution]]:
    """Yield (index of the penalty, its fits), in the order that makes the most of warm starts."""
    data = Compressed(problem)
    splitting = Splitting(data, centrals)
    for index in _neighbourly_order(penalties):
        penalty = data.scaled(penalties[index])
        if problem.n_tasks == 1:
            # The γ and η terms act between tasks, so a lone task has neither.
            penalty = Penalty(0, 0, penalty.theta)
        if penalty.gamma == 0:
            yield index, solve_quadratic(data, centrals, penalty)
            continue
        if suits_splitting(penalty):
            solution = splitting.solve(penalty, tolerance)
        else:
            n = len(centrals)
            weights = np.zeros((n, problem.n_tasks, problem.X.shape[1]))
            solution = Solution(weights, np.zeros(n), np.zeros(n, np.intp), np.zeros(n, bool))
        for fit in np.flatnonzero(~solution.converged):
            solution.weights[fit], solution.gap[fit], n_steps = solve_newton(data, centrals[fit], penalty, tolerance)
            solution.n_iterations[fit] += n_steps
            solution.converged[fit] = solution.gap[fit] <= tolerance
        yield index, solution


def _neighbourly_order(penalties: Sequence[Penalty]) -> list[int]:
    """From the strongest γ, always on to the most similar penalty that is left."""
    gamma, eta, theta = np.log(np.array(penalties) + 1e-12).T
    places = np.stack([gamma, 1.5 * (eta - gamma), 0.2 * theta], axis=1)
    order = [int(np.lexsort((theta, eta, -gamma))[0])]
    while len(order) < len(places):
        distances = np.abs(places - places[order[-1]]).sum(axis=1)
        distances[order] = np.inf
        order.append(int(distances.argmin()))
    return order
