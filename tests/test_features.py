from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import expm, logm
from scipy.stats import ttest_ind, zscore
from sklearn.covariance import ledoit_wolf

import mvtc
from mvtc.features import ConnectivityCohort, Connectomes, fit_screen, to_edges, to_matrix
from mvtc.features.screening import t_statistics
from mvtc.features.sources import SeriesSource
from mvtc.features.tangent import tangent_vectors
from mvtc.features.views import view_named
from mvtc.study.evaluation import evaluate_split
from mvtc.study.folds import Split
from mvtc.study.methods import all_methods, methods_for
from mvtc.study.metrics import auc
from tests.builders import small_cohort, small_settings, study_of


def test_fc_is_plain_pearson_in_upper_triangle_order():
    cohort = ConnectivityCohort.of(small_cohort(4))
    expected = np.corrcoef(cohort.scans[2].T)
    np.testing.assert_allclose(cohort.view("fc")[2], expected[np.triu_indices(12, 1)], atol=1e-12)
    np.testing.assert_allclose(to_matrix(cohort.view("fc")[2], 1), expected, atol=1e-12)


def test_hofc_equals_its_pair_by_pair_definition():
    cohort = ConnectivityCohort.of(small_cohort(4))
    z = np.arctanh(np.corrcoef(cohort.scans[0].T) - np.eye(12))
    expected = [np.corrcoef(np.delete(z[[i, j]], [i, j], axis=1))[0, 1] for i, j in combinations(range(12), 2)]
    np.testing.assert_allclose(cohort.view("hofc")[0], expected, atol=1e-10)


def test_flat_and_identical_regions_give_finite_views():
    scan = small_cohort(1).scans[0].copy()
    scan[:, 3], scan[:, 5] = 9300.1, scan[:, 4]
    imaging = Connectomes.of([scan])
    for edges in (imaging.fc[0], view_named("hofc").of_everyone(imaging)[0]):
        assert np.isfinite(edges).all()
        assert not to_matrix(edges)[3].any()
    assert np.isfinite(view_named("tangent").values(imaging, [0], np.eye(12))).all()


def test_tangent_view_is_the_log_of_whitened_ledoit_wolf_covariances():
    mixing = np.eye(12) + 0.3 * np.random.default_rng(0).standard_normal((12, 12))
    scans = [scan @ mixing for scan in small_cohort(5).scans]
    covariances = [ledoit_wolf(zscore(scan))[0] for scan in scans]
    whitener = expm(-np.mean([logm(c) for c in covariances[:4]], axis=0) / 2)
    imaging = Connectomes.of(scans)
    tangent = view_named("tangent")
    found = tangent.values(imaging, [4], **tangent.learn(imaging, np.arange(4)))
    np.testing.assert_allclose(found[0], to_edges(logm(whitener @ covariances[4] @ whitener)), atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("is_shrunk", [False, True])
def test_the_logarithm_is_right_within_and_beyond_the_polynomials_reach(is_shrunk):
    random = np.random.default_rng(0)
    rotation, root = np.linalg.qr(random.standard_normal((30, 30))).Q, np.eye(30) + 0.1
    ends = [(1, 1), (0.2, 9), (0.12, 14), (0.035, 50), (0.02, 2), (0.5, 70), (1e-3, 300), (-0.5, 3), (-9, 3)]
    spectra = np.array([np.linspace(*pair, 30) for pair in ends])[:, None]
    found = tangent_vectors(root @ (rotation * spectra) @ rotation.T @ root, root, is_shrunk)
    np.testing.assert_allclose(found, (rotation * np.log(np.maximum(spectra, 1e-4))) @ rotation.T, atol=1e-4)


def test_screen_keeps_each_views_largest_t_and_z_scores_them():
    random = np.random.default_rng(0)
    views, y = random.standard_normal((2, 40, 30)), np.repeat([1, -1], [15, 25])
    t = ttest_ind(views[1][y > 0], views[1][y < 0]).statistic
    np.testing.assert_allclose(t_statistics(views[1], y), t)
    screen = fit_screen(views, y, 5)
    assert set(screen.edge[screen.view == 1]) == set(np.argsort(-np.abs(t))[:5])
    np.testing.assert_allclose(screen.transform(views)[:, 5:], zscore(views[1][:, screen.edge[5:]]))


def test_an_unknown_view_is_an_error_and_a_learned_one_needs_a_fold():
    cohort = ConnectivityCohort.of(small_cohort(4))
    study = study_of(small_cohort(), small_settings())
    for ask in (
        cohort.view,
        lambda name: study.sample([0]).views([name]),
        lambda name: small_settings(sparse={"views": [name]}),
    ):
        with pytest.raises(mvtc.InputError, match=r"no view 'tangnet'.* Choose from fc, hofc, tangent"):
            ask("tangnet")
    with pytest.raises(mvtc.InputError, match="only inside a fold"):
        cohort.view("tangent")


def test_every_method_draws_on_a_second_source_with_its_own_regions():
    noise, signal = small_cohort(effect=0), small_cohort(n_regions=9, effect=2, seed=1)
    study = study_of(noise, small_settings(preset="quick"))
    study = replace(study, sources=(*study.sources, SeriesSource.of(signal)))
    split = Split(1, 1, np.arange(40), np.arange(40, 60))
    methods = [all_methods()[name] for name in methods_for(SeriesSource) if all_methods()[name].uses_imaging]
    outcomes = evaluate_split(study, split, methods).outcomes
    y = study.subjects["diagnosis"].to_numpy()[split.test]
    assert [name for name, outcome in outcomes.items() if auc(y, outcome.scores) < 0.75] == []
