"""Algorithm 1 of BS-SDL, and its prediction rule, on centred instances."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.solvers.dictionary.coding import Dictionary, encode
from mvtc.solvers.dictionary.start import first_blocks
from mvtc.solvers.dictionary.updates import hinge, update_atoms, weighted_svm

# Neither step need be finished before the other has its turn: each only ever lowers the objective.
_CODING_SWEEPS, _ATOM_SWEEPS = 2, 3


class Hyperparameters(NamedTuple):
    """The penalties apply to data scaled so that an instance's part in its best block has a length of about 1."""

    n_blocks: int = 3
    n_atoms: int = 20
    lambda_g: float = 0.12
    lambda_d: float = 0.5
    lambda_m: float = 0.05
    tolerance: float = 1e-3
    max_iterations: int = 100


@dataclass(frozen=True, eq=False)
class Learned:
    """A dictionary for X / scale. `objectives` has a value after every coding step and every update."""

    dictionary: Dictionary
    scale: float
    loadings: Floats
    objectives: Floats
    converged: bool


def objective(X: Floats, y: Array, loadings: Floats, dictionary: Dictionary, hyperparameters: Hyperparameters) -> float:
    """Equation (2)."""
    atoms, weights, intercepts = dictionary
    residual = X - loadings.reshape(len(X), -1) @ atoms.reshape(-1, X.shape[1])
    violations = np.maximum(1 - y[:, None] * (np.einsum("nba,ba->nb", loadings, weights) + intercepts), 0)
    penalties = np.linalg.norm(loadings, axis=2) * (hyperparameters.lambda_g + hyperparameters.lambda_d * violations)
    return float(np.vdot(residual, residual) + penalties.sum() + hyperparameters.lambda_m * (weights**2).sum())


def update(
    X: Floats, y: Array, loadings: Floats, dictionary: Dictionary, hyperparameters: Hyperparameters, n_sweeps: int
) -> Dictionary:
    """Step (4)."""
    weights, intercepts = dictionary.weights.copy(), dictionary.intercepts.copy()
    for block, codes in enumerate(loadings.swapaxes(0, 1)):
        costs = hyperparameters.lambda_d * np.linalg.norm(codes, axis=1)
        # The present classifier stays if it is already nearer the optimum than the solver's tolerance.
        candidates = [weighted_svm(codes, y, costs, hyperparameters.lambda_m), (weights[block], intercepts[block])]
        losses = [hyperparameters.lambda_m * w @ w + costs @ hinge(codes, y, w, b) for w, b in candidates]
        weights[block], intercepts[block] = candidates[int(np.argmin(losses))]
    return Dictionary(update_atoms(X, loadings, dictionary.atoms, n_sweeps), weights, intercepts)


def learn(
    X: Floats, present: Array, labels: Array, hyperparameters: Hyperparameters, random: np.random.Generator
) -> Learned:
    """Fit the rows of X, which `present`, (n_subjects, n_instances), marks, to subjects' labels."""
    owners = np.nonzero(present)[0]
    y = labels[owners]
    shape = (hyperparameters.n_blocks, hyperparameters.n_atoms)
    atoms, clusters = first_blocks(X, y, owners, shape, random)
    loadings: Floats = (X @ atoms.mT).swapaxes(0, 1) * np.eye(hyperparameters.n_blocks)[clusters][:, :, None]
    scale = float(np.sqrt((loadings**2).sum() / len(X))) or 1.0
    X, loadings = X / scale, loadings / scale
    dictionary = Dictionary(atoms, np.zeros(shape), np.zeros(hyperparameters.n_blocks))

    objectives: list[float] = []
    converged = False
    while not converged and len(objectives) < 2 * hyperparameters.max_iterations:
        dictionary = update(X, y, loadings, dictionary, hyperparameters, _ATOM_SWEEPS)
        objectives.append(objective(X, y, loadings, dictionary, hyperparameters))
        loadings, energies = encode(
            X, y, dictionary, hyperparameters.lambda_g, hyperparameters.lambda_d, loadings, _CODING_SWEEPS
        )
        objectives.append(float(energies.sum() + hyperparameters.lambda_m * (dictionary.weights**2).sum()))
        converged = len(objectives) > 2 and objectives[-3] - objectives[-1] <= hyperparameters.tolerance * len(X)
    return Learned(dictionary, scale, loadings, np.array(objectives), converged)


def energy_differences(X: Floats, dictionary: Dictionary, lambda_g: float, lambda_d: float) -> Floats:
    """Each scaled instance's least energy under y = -1, less that under y = +1: equation (5)."""
    labels = [np.full(len(X), sign) for sign in (-1.0, 1.0)]
    own = [encode(X, y, dictionary, lambda_g, lambda_d) for y in labels]
    # Each label also starts from the other's loadings, so a minimum that only one has found is no evidence.
    crossed = [
        encode(X, y, dictionary, lambda_g, lambda_d, start) for y, (start, _) in zip(labels, own[::-1], strict=True)
    ]
    negative, positive = (np.minimum(first[1], second[1]) for first, second in zip(own, crossed, strict=True))
    return np.asarray(negative - positive)


def subject_scores(
    X: Floats, present: Array, dictionary: Dictionary, scale: float, lambda_g: float, lambda_d: float
) -> Floats:
    """Equation (6), for the instances X that `present`, (n_subjects, n_instances), marks.

    A missing instance counts as the mean of its subject's others, so that all scores have one scale.
    """
    differences = energy_differences(X / scale, dictionary, lambda_g, lambda_d)
    sums = np.bincount(np.nonzero(present)[0], differences, len(present))
    return np.asarray(sums * present.shape[1] / present.sum(axis=1))
