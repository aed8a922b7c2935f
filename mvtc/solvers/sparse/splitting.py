"""Douglas-Rachford splitting, the fast path: its step size, warm start and stopping rule."""

import numpy as np

from mvtc.arrays import Ints
from mvtc.solvers.sparse.iterations import ROUND, Losses, Terms, iterate, objectives
from mvtc.solvers.sparse.problem import Compressed, Penalty, Solution
from mvtc.solvers.sparse.tiles import TILE, aligned_zeros

# About a quarter of what the Newton solver would cost.
_MAX_ITERATIONS = 2500
# The movement still to come, in steps of the present size, is taken as _HORIZON × (iterations + _HEAD_START).
_HORIZON, _HEAD_START = 1.3, 12


def suits_splitting(penalty: Penalty) -> bool:
    """Whether single precision can resolve this penalty, at unit scale."""
    return 1e-5 <= penalty.gamma <= 1e3 and penalty.eta <= 2e4 * penalty.gamma and penalty.theta <= 1e4


def _whole_tiles(count: int) -> int:
    return -(-count // TILE) * TILE


class Splitting:
    """Solves one penalty after another for the same central tasks, each from where the last one ended."""

    def __init__(self, data: Compressed, centrals: Ints) -> None:
        self._data, self._n_central = data, len(centrals)
        self._centrals = np.resize(centrals, _whole_tiles(len(centrals))).astype(np.intp)
        self._couplings = np.maximum(data.problem.similarities[self._centrals], 1e-6)
        self._ranks = np.array([_whole_tiles(basis.shape[1]) for basis in data.bases])
        n_columns = data.n_views * data.width
        self._bases = aligned_zeros((len(data.bases), self._ranks.max(), n_columns))
        for padded, basis in zip(self._bases, data.bases, strict=True):
            padded[: basis.shape[1]] = np.hstack(list(basis))
        shape = (len(data.bases), len(self._centrals), n_columns)
        self._state, self._weights = aligned_zeros((3, *shape)), aligned_zeros(shape)
        self._work = aligned_zeros((5, *shape[1:]))
        self._packed: dict[float, Losses] = {}

    def solve(self, penalty: Penalty, tolerance: float) -> Solution:
        data, n = self._data, self._n_central
        gamma, eta, theta = penalty
        # Fitted to the step sizes that took fewest iterations, over 40 to 3,000 features.
        rho = 28 * gamma * (1 + eta / gamma) ** 0.26 * (data.n_views * data.width / 600) ** 0.2
        thresholds = (gamma / rho * self._couplings).astype(np.float32)
        betas = (1 + 4 * eta / rho * self._couplings).astype(np.float32)
        losses, terms = self._losses(theta), Terms(self._centrals, np.float32(rho), thresholds, betas)
        floor = sum(loss.floor for loss in data.losses(theta))
        allowance = self._distance_allowance(penalty) ** 2

        gap, n_iterations = np.full(n, np.inf), np.zeros(n, dtype=np.intp)
        fits, lower, residuals = np.arange(n), np.zeros(n), np.zeros((n, len(data.bases)))
        for done in range(ROUND, _MAX_ITERATIONS, ROUND):
            iterate(self._state, self._work, self._weights, fits, losses, terms, lower, residuals)
            n_iterations[fits] = done
            squares = residuals[fits].sum(axis=1)
            horizon = _HORIZON * (done + _HEAD_START)
            drift = rho * horizon * squares / (np.abs(lower[fits]) + floor + 1e-30)
            gap[fits] = np.maximum(drift, horizon**2 * residuals[fits].max(axis=1) / allowance)
            is_near = gap[fits] <= tolerance
            if is_near.any():
                near, upper = fits[is_near], np.zeros(n)
                objectives(self._weights, near, losses, terms, upper)
                excess = np.abs(upper - lower)[near] / (upper[near] + floor + 1e-30)
                gap[near] = np.maximum(gap[near], excess + drift[is_near])
            # Written so that a gap of NaN stays open.
            fits = fits[~(gap[fits] <= tolerance)]
            if not len(fits):
                break
        self._state[:, :, fits] = self._work[:, fits] = 0
        weights = data.original(self._weights.reshape(*self._weights.shape[:2], data.n_views, -1).swapaxes(0, 1)[:n])
        return Solution(weights, gap, n_iterations, gap <= tolerance)

    def _distance_allowance(self, penalty: Penalty) -> float:
        """How far, over the root of the tolerance, a task's weights may be from their limit.

        This keeps held-out scores in place. They move more for the same distance where tasks are loosely
        tied or features far outnumber subjects; the constants were measured against the Newton solver.
        """
        problem = self._data.problem
        tied = min(0.2 + penalty.eta / penalty.gamma / 12, 1)
        determined = min(2.4 * len(problem.X) / problem.X.shape[1], 1) ** 0.45
        return float(1.45 * tied * determined * np.sqrt(np.mean(problem.y**2))) + 1e-15

    def _losses(self, theta: float) -> Losses:
        if theta not in self._packed:
            n_views = self._data.n_views
            sizes = n_views * self._ranks
            rotations = aligned_zeros((len(sizes), sizes.max() ** 2))
            singulars, targets = aligned_zeros((2, len(sizes), sizes.max()))
            for task, (size, loss) in enumerate(zip(sizes, self._data.losses(theta), strict=True)):
                used = len(loss.singular)
                rotation = rotations[task, : size**2].reshape(size, n_views, -1)
                rotation[:used, :, : used // n_views] = loss.rotation.reshape(used, n_views, -1)
                singulars[task, :used], targets[task, :used] = loss.singular, loss.target
            self._packed[theta] = Losses(n_views, self._bases, self._ranks, rotations, singulars, targets)
        return self._packed[theta]
