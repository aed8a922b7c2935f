"""Compiled Douglas-Rachford iterations for all central tasks at once, in single precision.

`state` is (3, n_tasks, n_fits, n_columns), the padded views side by side. In the fit centred on task t, every
other task holds a pair: `own`, its weights, and `copy`, its copy of t's. `radius` is the pair's last norm, in units
of its threshold. Task t's `own` holds the mean of the copies.

All fits sweep through the tasks together, so that they share each task's matrix products. A fit's iteration starts
at its central task and runs on into the next sweep.
"""

from typing import NamedTuple

import numpy as np

from mvtc.arrays import Array
from mvtc.compiling import compiled, inlined
from mvtc.solvers.sparse.tiles import TILE, expand, project

Single = np.float32
ROUND = 4
_RELAXATION = Single(1.8)
_ROOT_HALF = Single(np.sqrt(0.5))
_ZERO, _ONE, _TWO, _TINY = Single(0), Single(1), Single(2), Single(1e-30)


class Losses(NamedTuple):
    """Every task's TaskLoss, padded. Task u has ranks[u] basis rows, and n_views times as many modes."""

    n_views: int
    bases: Array
    ranks: Array
    rotations: Array
    singulars: Array
    targets: Array


class Terms(NamedTuple):
    """Each fit's central task and one penalty: thresholds are γc/ρ and betas 1 + 4ηc/ρ, each (n_fits, n_tasks)."""

    centrals: Array
    rho: Single
    thresholds: Array
    betas: Array


@inlined
def _errors(losses: Losses, task: int, points: Array) -> tuple[Array, Array]:
    """One task's residual in each of its modes, (n_points, n_modes), and its rotation."""
    rank = losses.ranks[task]
    size = rank * losses.n_views
    rotation = losses.rotations[task, : size * size].reshape(size, size)
    z, errors = np.empty((len(points), size), Single), np.empty((len(points), size), Single)
    project(points, losses.bases[task, :rank], z)
    project(z, rotation, errors)
    for fit in range(len(points)):
        for k in range(size):
            errors[fit, k] = losses.targets[task, k] - losses.singulars[task, k] * errors[fit, k]
    return errors, rotation


@inlined
def _loss_step(losses: Losses, task: int, points: Array, rhos: Array, steps: Array, values: Array) -> None:
    """steps = prox(points) - points for one task's loss, and its values at the prox."""
    modes, rotation = _errors(losses, task, points)
    for fit in range(len(points)):
        rho, squares = rhos[fit], _ZERO
        for k in range(modes.shape[1]):
            singular = losses.singulars[task, k]
            force = modes[fit, k] / (_TWO * singular * singular + rho)
            modes[fit, k] = _TWO * singular * force
            squares += force * force
        values[fit] = squares * rho * rho
    z = np.empty(modes.shape, Single)
    expand(modes, rotation, z)
    expand(z, losses.bases[task, : losses.ranks[task]], steps)


@compiled
def _pair_step(
    state: Array, work: Array, task: int, fit: int, k: Single, beta: Single, is_measured: bool
) -> tuple[Single, Single]:
    """Reflect, apply the γ and η terms' prox to each pair, and relax.

    If measured, returns the penalty's tangent model at the task's weights, over ρ, and the squared residual.
    """
    own, copy, radius = state[0, task, fit], state[1, task, fit], state[2, task, fit]
    step, centre, total, sums, gaps = work[0, fit], work[1, fit], work[2, fit], work[3, 0], work[4, 0]
    inward, outward = _ROOT_HALF / k, _ROOT_HALF * k
    # Short loops overlap their divisions better than one long one.
    for i in range(len(own)):
        u, v = own[i] + _TWO * step[i], _TWO * centre[i] - copy[i]
        sums[i], gaps[i] = (u + v) * inward, (u - v) * inward
    for i in range(len(own)):
        # One Newton step from the last radius is enough: it converges along with the iteration.
        a, b, r = sums[i], gaps[i], radius[i]
        p, q = r + _ONE, beta * r + _ONE
        aa, bb = (a * q) ** 2, (b * p) ** 2
        r += (aa + bb) * (np.sqrt(aa + bb) - p * q) / (aa * q + beta * bb * p + _TINY)
        radius[i] = max(r, _ZERO) if a * a + b * b > _ONE else _ZERO
    model = squares = _ZERO
    for i in range(len(own)):
        x, r = own[i] + step[i], radius[i]
        p, q = r + _ONE, beta * r + _ONE
        shrink = outward * r / (p * q)
        mean, half_gap = sums[i] * q * shrink, gaps[i] * p * shrink
        miss_own, miss_copy = mean + half_gap - x, mean - half_gap - centre[i]
        if is_measured:
            model += (step[i] - miss_own) * x + (centre[i] - copy[i] - miss_copy) * centre[i]
            model -= (beta - _ONE) * half_gap * half_gap
            squares += miss_own * miss_own + miss_copy * miss_copy
            step[i] = x
        moved = copy[i] + _RELAXATION * miss_copy
        own[i] += _RELAXATION * miss_own
        copy[i] = moved
        total[i] += moved
    return model, squares


@compiled
def iterate(
    state: Array, work: Array, weights: Array, fits: Array, losses: Losses, terms: Terms, lower: Array, misses: Array
) -> None:
    """Advance `fits` (ascending) by one round, and measure the last whole iteration of each.

    Its weights, shaped like `own`, have exact zeros. `lower`, (n_fits,), is the objective's lower model, and
    `misses`, (n_fits, n_tasks), holds each pair's squared residual.
    """
    own, radius, step, centre, total = state[0], state[2], work[0], work[1], work[2]
    n_tasks, n_fits, n_columns = own.shape
    rhos, values, n_copies = np.empty(n_fits, Single), np.empty(n_fits, Single), Single(n_tasks - 1)
    span = _covering_tiles(fits)
    for sweep in range(ROUND):
        for task in range(n_tasks):
            for fit in range(n_fits):
                rhos[fit] = terms.rho
            for fit in fits:
                if terms.centrals[fit] == task:
                    rhos[fit] *= n_copies
                    for i in range(n_columns):
                        own[task, fit, i], total[fit, i] = total[fit, i] / n_copies, 0
            _loss_step(losses, task, own[task, span], rhos[span], step[span], values[span])
            for fit in fits:
                central = terms.centrals[fit]
                is_measured = sweep == ROUND - 1 - (task >= central)
                if task == central:
                    for i in range(n_columns):
                        centre[fit, i] = own[task, fit, i] + step[fit, i]
                    if is_measured:
                        lower[fit] = values[fit]
                        for i in range(n_columns):
                            weights[task, fit, i] = centre[fit, i]
                    continue
                k, beta = terms.thresholds[fit, task], terms.betas[fit, task]
                model, squares = _pair_step(state, work, task, fit, k, beta, is_measured)
                if is_measured:
                    lower[fit] += values[fit] + terms.rho * model
                    misses[fit, task] = squares
                    # The central weight is zero where any pair is.
                    for i in range(n_columns):
                        is_kept, value, central_value = radius[task, fit, i] > 0, step[fit, i], weights[central, fit, i]
                        weights[task, fit, i] = value if is_kept else _ZERO
                        weights[central, fit, i] = central_value if is_kept else _ZERO


@compiled
def _covering_tiles(fits: Array) -> slice:
    return slice(fits[0] // TILE * TILE, (fits[-1] // TILE + 1) * TILE)


@compiled
def objectives(weights: Array, fits: Array, losses: Losses, terms: Terms, values: Array) -> None:
    """Add the objective of each of `fits`, less the losses' floors, to `values`, (n_fits,)."""
    span = _covering_tiles(fits)
    for task in range(len(weights)):
        errors, _ = _errors(losses, task, weights[task, span])
        for fit in fits:
            for k in range(errors.shape[1]):
                values[fit] += errors[fit - span.start, k] ** 2
            if terms.centrals[fit] == task:
                continue
            norms = squares = _ZERO
            own, central = weights[task, fit], weights[terms.centrals[fit], fit]
            for i in range(len(own)):
                norms += np.sqrt(own[i] ** 2 + central[i] ** 2)
                squares += (own[i] - central[i]) ** 2
            tie = (terms.betas[fit, task] - 1) / 4
            values[fit] += terms.rho * (terms.thresholds[fit, task] * norms + tie * squares)
