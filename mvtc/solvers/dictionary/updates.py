"""Step (4) of BS-SDL, which splits into the atoms and one weighted SVM a block."""

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.compiling import compiled


@compiled
def _sweep_atoms(atoms: Array, gram: Array, moments: Array, n_sweeps: int) -> None:
    for _ in range(n_sweeps):
        for k in range(len(atoms)):
            if gram[k, k] < 1e-12:
                continue
            explained, squares = np.dot(gram[k], atoms), 0.0
            for j in range(atoms.shape[1]):
                atoms[k, j] += (moments[k, j] - explained[j]) / gram[k, k]
                squares += atoms[k, j] ** 2
            for j in range(atoms.shape[1]):
                atoms[k, j] /= np.sqrt(max(squares, 1.0))


def update_atoms(X: Floats, loadings: Floats, atoms: Floats, n_sweeps: int) -> Floats:
    """Descend on |X - CD|² over atoms in the unit ball, one atom at a time. An unused atom stays as it is."""
    codes, updated = loadings.reshape(len(X), -1), np.array(atoms, order="C")
    _sweep_atoms(updated.reshape(codes.shape[1], -1), codes.T @ codes, codes.T @ X, n_sweeps)
    return updated


def hinge(codes: Floats, y: Array, weights: Floats, intercept: float) -> Floats:
    return np.asarray(np.maximum(1 - y * (codes @ weights + intercept), 0))


def weighted_svm(codes: Floats, y: Array, costs: Floats, lambda_m: float) -> tuple[Floats, float]:
    """Minimise λ_M|w|² + Σ cost·hinge over the weights and a free intercept."""
    used = costs > 0
    classes = np.unique(y[used])
    if len(classes) < 2:
        return np.zeros(codes.shape[1]), float(classes.sum())
    rows = y[used, None] * np.column_stack([codes[used], np.ones(used.sum())])
    solution = _interior_point(np.ascontiguousarray(rows), costs[used], float(lambda_m))
    return solution[:-1], float(solution[-1])


@compiled
def _interior_point(rows: Array, costs: Array, lambda_m: float) -> Array:
    """Primal-dual path following. With a few dozen weights, a step is far cheaper than a pass of a kernel solver."""
    n, size = rows.shape
    solution, alpha, slack, excess = np.zeros(size), costs / 2, np.ones(n), np.full(n, 2.0)
    scaled, stiffness, drive, force = np.empty((n, size)), np.empty(n), np.empty(n), np.empty(n)
    length = 0.0
    for _ in range(60):
        gap = 0.0
        for i in range(n):
            gap += alpha[i] * slack[i] + (costs[i] - alpha[i]) * excess[i]
        if gap < 1e-9 * costs.sum():
            break
        target = gap / (2 * costs.sum()) * max(0.03, (1 - length) ** 2 / 2)
        for i in range(n):
            room = costs[i] - alpha[i]
            stiffness[i] = 1 / (slack[i] / alpha[i] + excess[i] / room)
            drive[i] = target * costs[i] * (1 / alpha[i] - 1 / room) - slack[i] + excess[i]
            force[i] = alpha[i] + stiffness[i] * drive[i]
            for k in range(size):
                scaled[i, k] = stiffness[i] * rows[i, k]
        system, right = np.dot(rows.T, scaled), np.dot(force, rows)
        for k in range(size):
            ridge = 2 * lambda_m * (k < size - 1)
            system[k, k] = system[k, k] * (1 + 1e-13) + ridge + 1e-14
            right[k] -= ridge * solution[k]
        step = np.linalg.solve(system, right)
        margins, steepest = np.dot(rows, step), 0.99
        for i in range(n):
            room = costs[i] - alpha[i]
            force[i] = stiffness[i] * (drive[i] - margins[i])
            drive[i] = (target * costs[i] + excess[i] * force[i]) / room - excess[i]
            falls = (-force[i] / alpha[i], force[i] / room, -drive[i] / excess[i], -(margins[i] + drive[i]) / slack[i])
            steepest = max(steepest, max(falls))
        length = 0.99 / steepest
        for i in range(n):
            alpha[i] += length * force[i]
            excess[i] += length * drive[i]
            slack[i] += length * (margins[i] + drive[i])
        for k in range(size):
            solution[k] += length * step[k]
    return solution
