"""γ = 0: the problem is least squares, and its least-norm solution is found directly."""

import numpy as np

from mvtc.arrays import Floats, Ints
from mvtc.solvers.sparse.problem import Compressed, Penalty, Solution
from mvtc.threads import one_blas_thread


@one_blas_thread()
def solve_quadratic(data: Compressed, centrals: Ints, penalty: Penalty) -> Solution:
    systems = data.least_squares(penalty.theta)
    if penalty.eta == 0:
        separate = np.array([A.T @ (b / (A**2).sum(axis=1)) for A, b in systems])
        weights = np.repeat(separate[None], len(centrals), axis=0)
    else:
        weights = _coupled(systems, [penalty.eta * data.problem.couplings(central) for central in centrals])
    n = len(centrals)
    weights = data.original(weights.reshape(n, -1, data.n_views, data.width))
    return Solution(weights, np.zeros(n), np.zeros(n, dtype=np.intp), np.ones(n, dtype=bool))


def _coupled(systems: list[tuple[Floats, Floats]], stiffnesses: list[Floats]) -> Floats:
    """Eliminating each auxiliary task leaves weighted least squares in the central one, within the rows' span."""
    A, b = np.vstack([A for A, _ in systems]), np.concatenate([b for _, b in systems])
    row_task = np.repeat(np.arange(len(systems)), [len(b) for _, b in systems])
    membership = row_task == np.arange(len(systems))[:, None]
    energy = (A**2).sum(axis=1)
    left, singular, right = np.linalg.svd(A, full_matrices=False)
    rank = int((singular > 1e-10 * singular.max(initial=0)).sum())
    left, singular, right = left[:, :rank], singular[:rank], right[:rank]
    fits = []
    for stiffness in (stiffness[row_task] for stiffness in stiffnesses):
        root_weight = np.sqrt(np.where(stiffness > 0, stiffness / (stiffness + energy), 1))
        is_exact = rank == len(b)
        fitted = b @ left if is_exact else np.linalg.lstsq(root_weight[:, None] * left, root_weight * b)[0]
        centre = (fitted / singular) @ right
        pull = np.where(stiffness > 0, (b - A @ centre) / (stiffness + energy), 0)
        fits.append(centre + (membership * pull) @ A)
    return np.array(fits)
