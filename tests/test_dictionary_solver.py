import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import mvtc
from mvtc.features.projection import reduce_features, reduce_products
from mvtc.solvers.dictionary import Dictionary, Hyperparameters, encode
from mvtc.solvers.dictionary.learning import objective, update


def planted_subspaces(n_subjects=90, n_instances=4, rank=8, n_features=120, noise=0.2, seed=1):
    random = np.random.default_rng(seed)
    bases = np.linalg.qr(random.standard_normal((3, n_features, rank))).Q
    subspace, y = random.integers(0, 3, (n_subjects, n_instances)), np.resize([1, -1], n_subjects)
    codes = random.standard_normal((n_subjects, n_instances, rank))
    codes[..., 0] += y[:, None]
    X = np.einsum("nmk,nmdk->nmd", codes, bases[subspace])
    return X + noise * np.sqrt(rank / n_features) * random.standard_normal(X.shape), y, subspace


def small_model(seed=0, n=30, n_atoms=3):
    random = np.random.default_rng(seed)
    atoms = random.standard_normal((2, n_atoms, 10))
    atoms /= np.linalg.norm(atoms, axis=2, keepdims=True)
    dictionary = Dictionary(atoms, random.standard_normal((2, n_atoms)), np.array([0.2, -0.4]))
    return 0.5 * random.standard_normal((n, 10)), random.choice([-1, 1], n), dictionary


def test_coding_without_supervision_matches_cvxpy():
    X, y, dictionary = small_model()
    loadings, energies = encode(X, y, dictionary, 1.2, 0)
    codes = cp.Variable((len(X), 6))
    norms = cp.sum(cp.norm(codes[:, :3], axis=1) + cp.norm(codes[:, 3:], axis=1))
    best = cp.Problem(cp.Minimize(cp.sum_squares(X - codes @ dictionary.atoms.reshape(6, 10)) + 1.2 * norms)).solve()
    assert energies.sum() == pytest.approx(best, rel=1e-6)
    np.testing.assert_allclose(loadings.reshape(-1, 6), codes.value, atol=2e-3)
    assert 0.1 < (~loadings.any(axis=2)).mean() < 0.9


def test_coding_with_the_hinge_is_as_good_as_a_general_search_from_many_starts():
    X, y, dictionary = small_model(n=12, n_atoms=2)
    settings = Hyperparameters(lambda_g=0.2, lambda_d=0.6, lambda_m=0)
    loadings, energies = encode(X, y, dictionary, 0.2, 0.6)
    assert energies.sum() == pytest.approx(objective(X, y, loadings, dictionary, settings))
    for row, energy in enumerate(energies):

        def value(code, row=row):
            return objective(X[[row]], y[[row]], code.reshape(1, 2, 2), dictionary, settings)

        starts = np.random.default_rng(0).standard_normal((6, 4))
        assert energy <= min(minimize(value, start, method="Nelder-Mead").fun for start in starts) + 1e-5


def test_step_4_matches_cvxpy():
    X, y, dictionary = small_model()
    settings = Hyperparameters(lambda_g=0.3, lambda_d=0.7, lambda_m=0.2)
    loadings, _ = encode(X, y, dictionary, 0.3, 0.3)
    atoms, weights, intercepts = cp.Variable((6, 10)), cp.Variable((2, 3)), cp.Variable(2)
    total = cp.sum_squares(X - loadings.reshape(-1, 6) @ atoms) + 0.2 * cp.sum_squares(weights)
    for block, codes in enumerate(loadings.swapaxes(0, 1)):
        hinge = cp.pos(1 - cp.multiply(y, codes @ weights[block] + intercepts[block]))
        total += np.linalg.norm(codes, axis=1) @ (0.3 + 0.7 * hinge)
    best = cp.Problem(cp.Minimize(total), [cp.norm(atoms, axis=1) <= 1]).solve()
    updated = update(X, y, loadings, dictionary, settings, n_sweeps=200)
    assert objective(X, y, loadings, updated, settings) == pytest.approx(best, rel=1e-6)
    np.testing.assert_allclose(updated.weights, weights.value, atol=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"lambda_g": 0},
        {"lambda_d": 0},
        {"lambda_g": 0, "lambda_d": 0},
        {"lambda_g": 50},
        {"n_blocks": 12, "n_atoms": 60},
    ],
    ids=str,
)
def test_the_objective_never_rises(settings):
    X, y, _ = planted_subspaces(n_subjects=16, n_instances=2, n_features=30)
    model = mvtc.BlockSparseSDL(**settings).fit(X, y)
    assert (np.diff(model.objective_) <= 1e-9).all()
    assert np.isfinite(model.decision_function(X)).all()
    assert np.linalg.norm(model.components_, axis=2).max() <= 1 + 1e-6


def test_blocks_that_each_hold_one_class_classify():
    X, _, subspace = planted_subspaces(n_instances=1)
    y = np.where(subspace[:, 0] == 0, "ASD", "control")
    assert (mvtc.BlockSparseSDL().fit(X[:60], y[:60]).predict(X[60:]) == y[60:]).mean() > 0.9


@pytest.mark.parametrize(
    "shape", [{}, {"rank": 20, "n_features": 500, "seed": 2}, {"n_instances": 1, "n_subjects": 200}], ids=str
)
def test_defaults_recover_planted_subspaces_with_exact_zeros(shape):
    X, y, subspace = planted_subspaces(**shape)
    model = mvtc.BlockSparseSDL().fit(X, y)
    norms = np.linalg.norm(model.loadings_, axis=3)
    assert model.loadings_.shape == (*subspace.shape, 3, 20)
    assert adjusted_rand_score(subspace.ravel(), norms.argmax(axis=2).ravel()) >= 0.9
    assert (norms == 0).mean() >= 0.5
    rebuilt = np.einsum("nmba,baf->nmf", model.loadings_, model.components_) + X.mean(axis=(0, 1))
    assert ((X - rebuilt) ** 2).sum() < 0.15 * (X**2).sum()


@pytest.mark.parametrize("n_features", [120, 400])
def test_units_change_no_prediction(n_features):
    X, y, _ = planted_subspaces(n_features=n_features)
    model = mvtc.BlockSparseSDL()
    plain, scaled = (clone(model).fit(f * X[:60], y[:60]).decision_function(f * X[60:]) for f in (1, 1000))
    assert roc_auc_score(y[60:], plain) > 0.85
    np.testing.assert_allclose(scaled, plain, atol=1e-3)


def test_a_missing_instance_is_left_out():
    X, y, _ = planted_subspaces()
    X[0, 1:] = np.nan
    model = mvtc.BlockSparseSDL().fit(X, y)
    assert np.isnan(model.loadings_[0, 1:]).all()
    assert model.decision_function(X)[0] == pytest.approx(4 * model.decision_function(X[:1, 0])[0])
    X[1, 0, 0] = np.nan
    with pytest.raises(mvtc.InputError, match="finite or all NaN"):
        model.decision_function(X)


@pytest.mark.parametrize("n_dimensions", [5, 1000])
def test_both_reductions_are_the_truncated_svd(n_dimensions):
    X, new = np.split(np.random.default_rng(0).standard_normal((25, 40)) + 3, [20])
    _, values, right = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    kept = min(n_dimensions, 19)
    expected = (new - X.mean(axis=0)) @ right[:kept].T @ right[:kept]
    direct, dual = reduce_features(X, n_dimensions), reduce_products(X @ X.T, n_dimensions)
    np.testing.assert_allclose(direct.transform(new) @ direct.projection.T, expected, atol=1e-8)
    np.testing.assert_allclose(dual.transform(new @ X.T) @ dual.projection.T @ X, expected, atol=1e-8)
    assert [direct.energy, dual.energy] == pytest.approx([(values[:kept] ** 2).sum() / (values**2).sum()] * 2)
