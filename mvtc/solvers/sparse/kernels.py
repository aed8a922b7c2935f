"""Compiled Douglas-Rachford iterations for all central tasks at once, in single precision.

`state` is (3, n_tasks, n_views, n_fits, width). In the fit centred on task t, every other task holds a pair:
`own`, its weights, and `copy`, its copy of t's. `radius` is the pair's last norm, in units of its threshold.
Task t's `own` holds the mean of the copies. Thresholds are γc/ρ and betas 1 + 4ηc/ρ, each (n_fits, n_tasks).
"""

from typing import NamedTuple

import numpy as np

from mvtc.arrays import Array
from mvtc.compiling import compiled
from mvtc.solvers.sparse.products import TILE, expand, project

Single = np.float32
ROUND = 4
_RELAXATION = Single(1.8)
_ROOT_HALF = Single(np.sqrt(0.5))
_ZERO, _ONE, _TWO, _TINY = Single(0), Single(1), Single(2), Single(1e-30)


class Losses(NamedTuple):
    """Every task's TaskLoss, padded. Task u has sizes[u] modes, and sizes[u] / n_views basis rows a view."""

    bases: Array
    sizes: Array
    rotations: Array
    singulars: Array
    targets: Array


@compiled
def _rotation(losses: Losses, task: int) -> Array:
    size = losses.sizes[task]
    return losses.rotations[task, : size * size].reshape(size, size)


@compiled
def _errors(losses: Losses, task: int, points: Array, first: int, last: int) -> Array:
    """One task's residual in each of its modes, (last - first, size), at points (n_views, n_fits, width)."""
    size = losses.sizes[task]
    rank = size // len(points)
    z = np.empty((last - first, size), Single)
    for view in range(len(points)):
        project(points[view, first:last], losses.bases[task, view, :rank], z, view * rank)
    errors: Array = np.dot(z, _rotation(losses, task).T)
    for fit in range(last - first):
        for k in range(size):
            errors[fit, k] = losses.targets[task, k] - losses.singulars[task, k] * errors[fit, k]
    return errors


@compiled
def _loss_step(
    losses: Losses, task: int, points: Array, first: int, last: int, rho: Single, step: Array, values: Array
) -> None:
    """For fits first to last: step = prox(point) - point for one task's loss, and its value at the prox."""
    modes = _errors(losses, task, points, first, last)
    for fit in range(last - first):
        squares = _ZERO
        for k in range(modes.shape[1]):
            singular = losses.singulars[task, k]
            force = modes[fit, k] / (_TWO * singular * singular + rho)
            modes[fit, k] = _TWO * singular * force
            squares += force * force
        values[first + fit] = squares * rho * rho
    z = np.dot(modes, _rotation(losses, task))
    rank = modes.shape[1] // len(points)
    for view in range(len(points)):
        expand(z, view * rank, losses.bases[task, view, :rank], step[view, first:last])


@compiled
def _pair_step(
    own: Array, copy: Array, radius: Array, step: Array, centre: Array, total: Array, k: Single, beta: Single
) -> tuple[Single, Single]:
    """Reflect, apply the γ and η terms' prox to each pair, and relax. `step` becomes the task's weights.

    Returns the penalty's tangent model at those weights, over ρ, and the squared residual.
    """
    inward = _ROOT_HALF / k
    # Two short loops overlap their divisions better than one long one.
    for i in range(len(own)):
        u, v = own[i] + _TWO * step[i], _TWO * centre[i] - copy[i]
        a, b = (u + v) * inward, (u - v) * inward
        # One Newton step from the last radius is enough: it converges along with the iteration.
        r = radius[i]
        p, q = r + _ONE, beta * r + _ONE
        aa, bb = (a * q) ** 2, (b * p) ** 2
        r += (aa + bb) * (np.sqrt(aa + bb) - p * q) / (aa * q + beta * bb * p + _TINY)
        radius[i] = max(r, _ZERO) if a * a + b * b > _ONE else _ZERO
    model = squares = _ZERO
    for i in range(len(own)):
        x, r = own[i] + step[i], radius[i]
        u, v = x + step[i], _TWO * centre[i] - copy[i]
        p, q = r + _ONE, beta * r + _ONE
        shrink = r / (_TWO * p * q)
        mean, half_gap = (u + v) * q * shrink, (u - v) * p * shrink
        z_own, z_copy = mean + half_gap, mean - half_gap
        miss_own, miss_copy = z_own - x, z_copy - centre[i]
        model += (u - z_own) * x + (v - z_copy) * centre[i] - (beta - _ONE) * half_gap * half_gap
        squares += miss_own * miss_own + miss_copy * miss_copy
        moved = copy[i] + _RELAXATION * miss_copy
        own[i] += _RELAXATION * miss_own
        copy[i], step[i] = moved, x
        total[i] += moved
    return model, squares


@compiled
def iterate(
    state: Array,
    work: Array,
    weights: Array,
    fits: Array,
    centrals: Array,
    losses: Losses,
    rho: Single,
    thresholds: Array,
    betas: Array,
) -> tuple[Array, Array]:
    """Advance `fits` (ascending) by one round, and write their weights, shaped like `own`, with exact zeros.

    Returns the objective's lower model, (n_fits,), and each pair's squared residual, (n_fits, n_tasks).
    """
    own, copy, radius = state[0], state[1], state[2]
    step, centre, total = work[0], work[1], work[2]
    n_tasks, n_views, n_fits, width = own.shape
    values = np.empty(n_fits, Single)
    lower, residuals = np.zeros(n_fits), np.zeros((n_fits, n_tasks))
    n_copies = Single(n_tasks - 1)
    first, last = fits[0] // TILE * TILE, (fits[-1] // TILE + 1) * TILE

    for iteration in range(ROUND):
        for fit in fits:
            central, tile = centrals[fit], fit // TILE * TILE
            _loss_step(losses, central, own[central], tile, tile + TILE, n_copies * rho, step, values)
            lower[fit] = values[fit]
            for view in range(n_views):
                for i in range(width):
                    centre[view, fit, i] = own[central, view, fit, i] + step[view, fit, i]
                    total[view, fit, i] = 0

        for task in range(n_tasks):
            _loss_step(losses, task, own[task], first, last, rho, step, values)
            for fit in fits:
                if centrals[fit] == task:
                    continue
                lower[fit] += values[fit]
                residuals[fit, task] = 0
                for view in range(n_views):
                    model, squares = _pair_step(
                        own[task, view, fit], copy[task, view, fit], radius[task, view, fit], step[view, fit],
                        centre[view, fit], total[view, fit], thresholds[fit, task], betas[fit, task],
                    )  # fmt: skip
                    lower[fit] += rho * model
                    residuals[fit, task] += squares
                    if iteration == ROUND - 1:
                        _copy_where(radius[task, view, fit], step[view, fit], weights[task, view, fit])

        for fit in fits:
            for view in range(n_views):
                for i in range(width):
                    own[centrals[fit], view, fit, i] = total[view, fit, i] / n_copies

    for fit in fits:
        for view in range(n_views):
            # The central weight is zero where any pair is: where the smallest radius is.
            smallest = total[view, fit]
            for i in range(width):
                smallest[i] = 1
            for task in range(n_tasks):
                if task != centrals[fit]:
                    for i in range(width):
                        smallest[i] = min(smallest[i], radius[task, view, fit, i])
            _copy_where(smallest, centre[view, fit], weights[centrals[fit], view, fit])
    return lower, residuals


@compiled
def _copy_where(radius: Array, source: Array, target: Array) -> None:
    for i in range(len(source)):
        value = source[i]
        target[i] = value if radius[i] > 0 else _ZERO


@compiled
def objectives(
    weights: Array, fits: Array, centrals: Array, losses: Losses, rho: Single, thresholds: Array, betas: Array
) -> Array:
    """The objective of each of `fits`, less the losses' floors."""
    n_tasks, n_views, n_fits, width = weights.shape
    values = np.zeros(n_fits)
    first, last = fits[0] // TILE * TILE, (fits[-1] // TILE + 1) * TILE
    for task in range(n_tasks):
        errors = _errors(losses, task, weights[task], first, last)
        for fit in fits:
            for k in range(errors.shape[1]):
                values[fit] += errors[fit - first, k] ** 2
            if centrals[fit] == task:
                continue
            norms = squares = _ZERO
            for view in range(n_views):
                own, central = weights[task, view, fit], weights[centrals[fit], view, fit]
                for i in range(width):
                    norms += np.sqrt(own[i] ** 2 + central[i] ** 2)
                    squares += (own[i] - central[i]) ** 2
            values[fit] += rho * (thresholds[fit, task] * norms + (betas[fit, task] - 1) / 4 * squares)
    return values
