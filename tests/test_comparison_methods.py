"""Each dual solution against its objective, solved directly."""

from itertools import combinations, permutations

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import mvtc
from mvtc.solvers.forest import grow_forest
from mvtc.solvers.multitask import EPSILON, item2, mtmfjl, regmvmt
from mvtc.study.fold_features import screened
from mvtc.study.folds import draw_folds, splits_of
from mvtc.study.methods import all_methods
from tests.builders import small_cohort, small_settings, study_of
from tests.test_sparse_solver import random_problem

X, Y, TASKS, _ = random_problem(sizes=(6, 9, 7), view_sizes=(5, 5))
VIEWS = np.hsplit(X, 2)


def smoothed_trace_norm(W, epsilon=EPSILON):
    """The least of tr(W'D⁻¹W) + ε tr(D⁻¹) over D of unit trace, squared already."""
    return np.sqrt(np.linalg.eigvalsh(W @ W.T + epsilon * np.eye(len(W)))).sum() ** 2


def coregularised_loss(W, ridge, agreement, square):
    total = ridge * square(W)
    for task in range(3):
        outputs = [view[task == TASKS] @ W[task, 5 * n : 5 * n + 5] for n, view in enumerate(VIEWS)]
        total += square(Y[task == TASKS] - sum(outputs) / 2) + agreement * sum(
            square(a - b) for a, b in permutations(outputs, 2)
        )
    return total


def test_regmvmt_minimises_its_objective():
    W = cp.Variable((3, 10))
    pairs = sum(cp.sum_squares(W[s] - W[t]) for s, t in combinations(range(3), 2))
    cp.Problem(cp.Minimize(coregularised_loss(W, 0.7, 0.2, cp.sum_squares) + 1.5 * pairs)).solve()
    np.testing.assert_allclose(2 * regmvmt(VIEWS, Y, TASKS, 0.7, 0.2, 1.5), W.value, atol=1e-5)


def test_regmvmt_plus_minimises_its_objective():
    def value(flat):
        W = flat.reshape(3, 10)
        return coregularised_loss(W, 0.7, 0.2, lambda a: (a**2).sum()) + 0.3 * sum(
            map(smoothed_trace_norm, np.hsplit(W, 2))
        )

    found = 2 * regmvmt(VIEWS, Y, TASKS, 0.7, 0.2, 0.3, learn_relations=True, tolerance=1e-7)
    assert value(found) == pytest.approx(minimize(value, np.full(30, 0.1) + np.arange(30) % 7 / 50).fun, rel=1e-5)


def test_mtmfjl_minimises_its_objective():
    def value(flat):
        shared, own = flat[:10], flat[10:].reshape(3, 10)
        return (
            ((Y - (X * (own + shared)[TASKS]).sum(axis=1)) ** 2).sum()
            + 2 / 3 * smoothed_trace_norm(own.T, 1e-3)
            + 4 * shared @ shared
        )

    best = minimize(value, np.random.default_rng(0).normal(0, 0.1, 40)).x
    np.testing.assert_allclose(
        mtmfjl(X, Y, TASKS, 2, 4, tolerance=1e-7, epsilon=1e-3), best[:10] + best[10:].reshape(3, 10), atol=2e-3
    )


def test_item2_is_the_limit_of_its_block_updates():
    views, y = [np.abs(view) for view in VIEWS], Y * (np.arange(len(Y)) % 4 > 0)
    graphs = [[(A := v[t == TASKS]) / np.sqrt(np.outer(A.sum(axis=1), A.sum(axis=0))) for t in range(3)] for v in views]
    g, f = np.zeros(len(y)), np.zeros((2, 3, 5))
    for _ in range(1500):
        for t in range(3):
            for v in range(2):
                f[v, t] = (g[t == TASKS] @ graphs[v][t] + 0.5 * (f[v].sum(axis=0) - f[v, t])) / (1 + 0.5 * 2)
            g[t == TASKS] = (sum(graphs[v][t] @ f[v, t] for v in range(2)) + 0.1 * y[t == TASKS]) / 2.1
    np.testing.assert_allclose(item2(views, y, TASKS, 0.1, 0.5), g, atol=1e-8)


def test_the_forest_agrees_with_scikit_learns():
    new = random_problem(view_sizes=(5, 5), seed=1)[0]
    expected = RandomForestClassifier(1000, random_state=0).fit(X, Y).predict_proba(new) @ [-1, 1]
    forest = grow_forest(X, Y, 1000, "sqrt", np.random.default_rng(0))
    np.testing.assert_allclose(forest.votes(new).mean(axis=0), expected, atol=0.15)


def test_svms_by_group_jointly_and_by_vote_agree_with_scikit_learn():
    study = study_of(small_cohort(), small_settings())
    split = splits_of(draw_folds(study.subjects, study.options))[0]
    training, test = study.training(split.train, ()), study.sample(split.test)
    known, new = screened(training, training.sample), screened(training, test)

    def svm(rows):
        return SVC(kernel="linear", C=0.6 / 20).fit(known[rows], training.y[rows]).decision_function(new)

    by_group = np.array([svm(training.tasks == task) for task in range(len(study.groups))])
    expected = {
        "j": svm(slice(None)),
        "s": by_group[test.subjects["group"], range(len(new))],
        "e": np.sign(by_group).mean(axis=0),
    }
    for scheme, scores in expected.items():
        method = all_methods()[f"csvc-{scheme}"]
        model = method.train(training, {"cost": 0.6, "mix": [0.5, 0.5]})
        np.testing.assert_allclose(method.score(training, model, test), scores, atol=0.01)


def test_kernel_mvmt_is_ridge_on_shared_and_site_specific_copies_of_the_features():
    subjects = pd.DataFrame({"site": TASKS, "sex": "M", "age": 10.0})
    model = mvtc.KernelMVMT((5, 5), (0.7, 0.3), site_weight=1, age_sex_weight=0).fit(X[:16], Y[:16], subjects[:16])
    scaled = (X - X[:16].mean(axis=0)) / X[:16].std(axis=0) * np.sqrt(np.repeat([0.7, 0.3], 5) / 5)
    scaled = np.column_stack([scaled, np.full(len(X), 0.05**0.5)]) / np.sqrt(2)
    features = np.column_stack(
        [scaled, *(scaled * (task == TASKS)[:, None] for task in range(3)), np.full(len(X), 0.1**0.5)]
    )
    expected = Ridge(0.3, fit_intercept=False).fit(features[:16], Y[:16]).predict(features[16:])
    np.testing.assert_allclose(model.decision_function(X[16:], subjects[16:]), expected, atol=1e-8)
