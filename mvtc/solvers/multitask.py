"""MTMFJL, regMVMT and IteM², each solved in the dual: one system with a row for each subject, or subject and view."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve

from mvtc.arrays import Floats, Ints
from mvtc.solvers.ridge import ridge_solution

# Added to WW' before its square root is taken, so that the learned structure stays invertible.
EPSILON = 1e-6
_MAX_ALTERNATIONS = 200


def _has_settled(new: Floats, old: Floats, tolerance: float) -> bool:
    return bool(np.linalg.norm(new - old) <= tolerance * np.linalg.norm(new))


def mtmfjl(
    X: Floats, y: Ints, tasks: Ints, gamma: float, beta: float, tolerance: float = 0.01, epsilon: float = EPSILON
) -> Floats:
    """Weights w_t + w₀, (n_tasks, n_features), minimising Σ|y_t - X_t(w_t + w₀)|² + (γ/T) Σ w_t'D⁻¹w_t + β|w₀|²."""
    members = (tasks == np.arange(tasks.max() + 1)[:, None]).astype(float)
    n_tasks, n_features = len(members), X.shape[1]
    gram, same_task = X @ X.T, members.T @ members * n_tasks / gamma
    # D = floor·I + directions·diag(extras)·directions'
    floor, extras, directions = 1 / n_features, np.zeros(1), np.zeros((n_features, 1))
    own: Floats = np.zeros((n_tasks, n_features))
    for _ in range(_MAX_ALTERNATIONS):
        along = X @ directions
        duals = ridge_solution(gram / beta + same_task * (floor * gram + (along * extras) @ along.T), y, 1)
        pulls = (members * duals) @ X
        earlier, own = own, n_tasks / gamma * (floor * pulls + (pulls @ directions * extras) @ directions.T)
        if _has_settled(own, earlier, tolerance):
            break
        directions, singular, _ = np.linalg.svd(own.T, full_matrices=False)
        extras = np.sqrt(singular**2 + epsilon) - np.sqrt(epsilon)
        trace = extras.sum() + n_features * np.sqrt(epsilon)
        floor, extras = np.sqrt(epsilon) / trace, extras / trace
    return np.asarray(own + pulls.sum(axis=0) / beta)


def regmvmt(
    views: Sequence[Floats],
    y: Ints,
    tasks: Ints,
    ridge: float,
    agreement: float,
    gamma: float,
    learn_relations: bool = False,
    tolerance: float = 0.01,
) -> Floats:
    """Weights (n_tasks, n_features) whose score is the views' mean prediction.

    Minimises |y - mean_v X^v w^v|² + ridge·|w|² + agreement·Σ_{v≠v'}|X^v w^v - X^v' w^v'|², over tasks, plus
    γ Σ_{t<s}|w_t - w_s|² or, with `learn_relations` (regMVMT+), γ Σ_v tr(W_v Ω_v⁻¹ W_v').
    """
    members = (tasks == np.arange(tasks.max() + 1)[:, None]).astype(float)
    n_tasks, n_views, identity = len(members), len(views), np.eye(len(members))
    mixing = 1 / n_views**2 + 2 * agreement * (n_views * np.eye(n_views) - 1)
    noise, grams = np.kron(np.linalg.inv(mixing), np.eye(len(y))), [X @ X.T for X in views]
    # Learned relations start unrelated; fixed ones tie every pair of tasks.
    precision = n_tasks * identity if learn_relations else n_tasks * identity - 1
    precisions = [precision] * n_views
    weights: Floats = np.zeros(1)
    for _ in range(_MAX_ALTERNATIONS):
        priors = [np.linalg.inv(ridge * identity + gamma * precision) for precision in precisions]
        system = noise + block_diag(
            *(members.T @ prior @ members * gram for prior, gram in zip(priors, grams, strict=True))
        )
        duals = cho_solve(cho_factor(system, overwrite_a=True, check_finite=False), np.tile(y, n_views)).reshape(
            n_views, -1
        )
        by_view = [prior @ (members * dual) @ X for prior, dual, X in zip(priors, duals, views, strict=True)]
        earlier, weights = weights, np.hstack(by_view)
        if not learn_relations or _has_settled(weights, earlier, tolerance):
            break
        spectra = [np.linalg.eigh(W @ W.T + EPSILON * identity) for W in by_view]
        precisions = [np.sqrt(values).sum() * (vectors / np.sqrt(values)) @ vectors.T for values, vectors in spectra]
    return np.asarray(weights / n_views)


def item2(views: Sequence[Floats], y: Floats, tasks: Ints, fidelity: float, coupling: float) -> Floats:
    """IteM²'s g for non-negative views, with y = 0 on unlabelled rows: the limit of its block updates.

    Minimises Σ_tv (|g_t|² + |f_tv|² - 2g_t'S_tv f_tv) + fidelity·|g - y|² + coupling·Σ_v Σ_{t<s}|f_tv - f_sv|².
    """
    members = (tasks == np.arange(tasks.max() + 1)[:, None]).astype(float)
    n_tasks = len(members)
    relations = members.T @ np.linalg.inv((1 + coupling * n_tasks) * np.eye(n_tasks) - coupling) @ members
    graphs = [X / np.sqrt(X.sum(axis=1, keepdims=True) * (members @ X)[tasks] + 1e-300) for X in views]
    diffusion = relations * sum(S @ S.T for S in graphs)
    return ridge_solution(-diffusion, fidelity * y, len(views) + fidelity)
