"""Primal-dual Newton steps on a smoothed penalty: slower than splitting, but indifferent to conditioning.

Each pair's norm becomes sqrt(w_s² + w_t² + μ²), and μ falls towards zero. docs/solver.md has the derivation.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from mvtc.arrays import Floats
from mvtc.solvers.sparse.problem import Compressed, Penalty
from mvtc.threads import one_blas_thread

_MAX_ITERATIONS = 200
_SMOOTHING_CUT = 0.1
_LEAST_DAMPING, _MOST_DAMPING = 1e-8, 1e-2
# A pair this close to zero, in units of μ, has its dual strictly inside the unit disc.
_ZERO_RADIUS = 100.0

System = tuple[Floats, Floats]


class NewtonFit(NamedTuple):
    weights: Floats
    gap: float
    n_iterations: int


@one_blas_thread()
def solve_newton(data: Compressed, central: int, penalty: Penalty, tolerance: float) -> NewtonFit:
    """One fit, with weights (n_tasks, n_features) and its relative gap."""
    systems = data.least_squares(penalty.theta)
    floor = sum(loss.floor for loss in data.losses(penalty.theta))
    couplings = data.problem.couplings(central)[:, None]
    sparsity, stiffness = penalty.gamma * couplings, penalty.eta * couplings

    def residuals(weights: Floats) -> list[Floats]:
        return [b - A @ w for (A, b), w in zip(systems, weights, strict=True)]

    def smoothed(weights: Floats, mu: float) -> float:
        pairs = sparsity * np.sqrt(weights**2 + weights[central] ** 2 + mu**2)
        pairs += stiffness * (weights - weights[central]) ** 2
        return float(floor + sum(r @ r for r in residuals(weights)) + pairs.sum())

    def with_zeros(weights: Floats, mu: float) -> Floats:
        is_zero = (np.hypot(weights, weights[central]) < _ZERO_RADIUS * mu) & (couplings > 0)
        is_zero[central] = is_zero.any(axis=0)
        return np.where(is_zero, 0.0, weights)

    weights = np.zeros((len(systems), data.n_views * data.width))
    dual = np.zeros((2, *weights.shape))
    mu = float(np.sqrt(np.mean(data.problem.y**2) / weights.shape[1])) or 1.0
    damping, best = _LEAST_DAMPING, NewtonFit(weights, np.inf, 0)
    for iteration in range(1, _MAX_ITERATIONS + 1):
        pair = np.stack(np.broadcast_arrays(weights, weights[central]))
        norm = np.sqrt((pair**2).sum(axis=0) + mu**2)
        unit = pair / norm
        gradient = sparsity * unit + 2 * stiffness * (pair - pair[::-1])
        curvature = sparsity / norm * np.stack([*(1 + damping - dual * unit), -(dual * unit[::-1]).sum(axis=0) / 2])
        errors = residuals(weights)
        step = _newton_step(systems, errors, central, gradient, curvature, 2 * stiffness)

        pair_step = np.stack(np.broadcast_arrays(step, step[central]))
        decrement = 2 * sum(r @ (A @ s) for (A, _), r, s in zip(systems, errors, step, strict=True))
        decrement -= (gradient * pair_step).sum()
        value, bias = smoothed(weights, mu), float((sparsity * mu**2 / norm).sum())
        sparse = with_zeros(weights, mu)
        cost_of_zeros = max(smoothed(sparse, 0) - smoothed(weights, 0), 0)
        gap = (abs(decrement) + bias + cost_of_zeros) / (value + 1e-20)
        best = min(best, NewtonFit(sparse, gap, iteration), key=lambda fit: fit.gap)
        # Well past the tolerance, since scores settle later than the objective.
        if gap < tolerance / 30 or damping > _MOST_DAMPING:
            break

        length = 1.0
        while length > 1e-4 and smoothed(weights + length * step, mu) > value - 1e-4 * length * abs(decrement):
            length /= 2
        if length > 1e-4:
            weights = weights + length * step
            dual = unit + (pair_step - dual * (unit * pair_step).sum(axis=0)) / norm
            dual /= np.maximum(np.sqrt((dual**2).sum(axis=0)), 1)
        if abs(decrement) < 0.1 * bias:
            mu *= _SMOOTHING_CUT
        elif length <= 1e-4:
            # Rounding has spoilt the step.
            damping *= 30
    return best._replace(weights=data.original(best.weights.reshape(-1, data.n_views, data.width)))


def _newton_step(
    systems: list[System], errors: list[Floats], central: int, gradient: Floats, curvature: Floats, spring: Floats
) -> Floats:
    """Solve the arrow-shaped Newton system by eliminating the auxiliary tasks, each in its rows' space."""
    own, centre, cross = curvature
    diagonal = own + spring
    diagonal[central] = 1
    follow = (spring - cross) / diagonal
    follow[central] = 1
    # The determinant of each 2 × 2 block, expanded so that a stiff spring cancels exactly.
    schur = ((own * centre - cross**2 + spring * (own + centre + 2 * cross)) / diagonal).sum(axis=0)
    centre_gradient = (gradient[1] + follow * gradient[0]).sum(axis=0)

    factors, rows, targets = [], [], []
    for task, ((A, _), error) in enumerate(zip(systems, errors, strict=True)):
        compliance = 0 if task == central else 1 / diagonal[task]
        factor = cholesky(_nudged((A * compliance) @ A.T, 0.5), lower=True, check_finite=False)
        factors.append(factor)
        rows.append(solve_triangular(factor, A * follow[task], lower=True, check_finite=False))
        targets.append(solve_triangular(factor, error + A @ (compliance * gradient[0, task]), lower=True))
    U, target = np.vstack(rows), np.concatenate(targets)

    if len(U) < U.shape[1]:
        root = U / np.sqrt(schur)
        force = cho_solve(cho_factor(_nudged(root @ root.T, 1)), target + U @ (centre_gradient / schur))
        centre_step = (force @ U - centre_gradient) / schur
    else:
        centre_step = cho_solve(cho_factor(_nudged(U.T @ U, schur)), target @ U - centre_gradient)
        force = target - U @ centre_step

    step = follow * centre_step
    forces = np.split(force, np.cumsum([len(factor) for factor in factors])[:-1])
    for task, ((A, _), factor) in enumerate(zip(systems, factors, strict=True)):
        if task != central:
            multiplier = solve_triangular(factor, forces[task], lower=True, trans="T")
            step[task] += (multiplier @ A - gradient[0, task]) / diagonal[task]
    return np.asarray(step)


def _nudged(gram: Floats, diagonal: float | Floats) -> Floats:
    """gram + diag(diagonal), kept positive definite against rounding."""
    gram[np.diag_indices_from(gram)] = np.diag(gram) * (1 + 1e-14) + diagonal
    return gram
