import cvxpy as cp
import numpy as np
import pytest

import mvtc
from mvtc.solvers.sparse.ensemble import ensemble_shares, simplex_weights
from tests.test_sparse_solver import random_problem


def test_simplex_weights_solve_equation_25():
    errors = np.random.default_rng(0).standard_normal((8, 30)) + np.linspace(0, 2, 8)[:, None]
    alpha = cp.Variable(8, nonneg=True)
    best = cp.Problem(cp.Minimize(cp.sum_squares(alpha @ errors)), [cp.sum(alpha) == 1]).solve()
    assert ((simplex_weights(errors @ errors.T) @ errors) ** 2).sum() == pytest.approx(best, rel=1e-3)


def test_each_task_keeps_its_own_best_classifiers():
    tasks = np.repeat([0, 1], 3)
    errors = np.ones((5, 6))
    errors[1, :3] = errors[4, 3:] = 0.01
    shares = ensemble_shares(errors, np.ones(6), tasks, n_selected=2)
    assert shares.argmax(axis=1).tolist() == [1, 4]
    assert ((shares > 0).sum(axis=1) <= 2).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_z_and_k_limit_the_members():
    X, y, tasks, views = random_problem(sizes=(8, 12, 5, 20))
    model = mvtc.SparseMVTCEnsemble(view_sizes=views, n_central=2, n_selected=1).fit(X, y, tasks)
    assert model.fit_.central_tasks.tolist() == [1, 3]
    assert ((model.shares_ > 0).sum(axis=1) == 1).all()
    np.testing.assert_allclose(model.decision_function(X, tasks), (X * model.coef_[tasks]).sum(axis=1))
