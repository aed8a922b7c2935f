from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import expm, logm
from scipy.stats import ttest_ind, zscore
from sklearn.covariance import ledoit_wolf

from mvtc.features import ConnectivityCohort, Connectomes, fit_screen, to_edges, to_matrix
from mvtc.features.screening import t_statistics
from mvtc.features.tangent import tangent_vectors
from tests.builders import small_cohort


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
    for edges in (imaging.fc[0], imaging.hofc[0]):
        assert np.isfinite(edges).all()
        assert not to_matrix(edges)[3].any()
    assert np.isfinite(imaging.tangent("tangent", [0], np.eye(12))).all()


def test_tangent_view_is_the_log_of_whitened_ledoit_wolf_covariances():
    mixing = np.eye(12) + 0.3 * np.random.default_rng(0).standard_normal((12, 12))
    scans = [scan @ mixing for scan in small_cohort(5).scans]
    covariances = [ledoit_wolf(zscore(scan))[0] for scan in scans]
    whitener = expm(-np.mean([logm(c) for c in covariances[:4]], axis=0) / 2)
    imaging = Connectomes.of(scans)
    found = imaging.tangent("tangent", [4], imaging.reference("tangent", np.arange(4)))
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
