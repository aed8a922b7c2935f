"""However a cohort's files lie, they give the true connectomes under the true names, or a question."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import mvtc
from mvtc.atlases import aal116
from mvtc.cohort.reading import OpenQuestionError
from tests.builders import assert_connectomes, brain_like, write_people

LABELS = aal116()["label"].tolist()


def save_all(folder, scans, name="{}.npy"):
    for subject, scan in zip(write_people(folder, len(scans)), scans, strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        np.save(folder / name.format(subject), scan)
    return folder


def with_diagonal(matrix, value):
    return np.where(np.eye(len(matrix)), value, matrix)


def fisher(scan, diagonal):
    return with_diagonal(np.arctanh(with_diagonal(np.corrcoef(scan.T), 0)), diagonal)


MATRICES = {
    "r": lambda x: np.corrcoef(x.T),
    "r without a diagonal": lambda x: with_diagonal(np.corrcoef(x.T), 0),
    "z": lambda x: fisher(x, 0),
    "z with NaN": lambda x: fisher(x, np.nan),
    "z with inf": lambda x: fisher(x, np.inf),
    "z with ones": lambda x: fisher(x, 1),
    "z of a clipped one": lambda x: fisher(x, np.arctanh(0.9999)),
    "covariance": lambda x: np.cov((x * np.linspace(1, 9, x.shape[1])).T),
    "covariance of z-scores": lambda x: np.cov(((x - x.mean(axis=0)) / x.std(axis=0)).T),
}
HALVES = {
    "both": lambda m: m,
    "upper": np.triu,
    "lower": np.tril,
    "upper among NaN": lambda m: np.where(np.tri(len(m), k=-1), np.nan, m),
}


@pytest.mark.parametrize("half", HALVES)
@pytest.mark.parametrize("kind", MATRICES)
def test_each_kind_of_matrix_gives_the_correlations(tmp_path, kind, half):
    scans = brain_like(12, 30)
    assert_connectomes(mvtc.load_cohort(save_all(tmp_path, [HALVES[half](MATRICES[kind](x)) for x in scans])), scans)


def test_a_slightly_asymmetric_matrix_is_one_and_a_directed_one_is_named(tmp_path):
    scans, random = brain_like(6, 30), np.random.default_rng(0)
    noise = [with_diagonal(random.normal(0, 0.004, (30, 30)), 0) for _ in scans]
    matrices = [np.corrcoef(x.T) + own - own.T for x, own in zip(scans, noise, strict=True)]
    matrices[5] = with_diagonal(random.uniform(-1, 1, (30, 30)), 0)
    cohort = mvtc.load_cohort(save_all(tmp_path, matrices))
    assert_connectomes(cohort, scans[:5])
    assert "not symmetric" in cohort.excluded["reason"][0]


def test_counts_of_fibres_are_no_fisher_z(tmp_path):
    save_all(tmp_path, [with_diagonal(900 * np.corrcoef(x.T) ** 2, 0) for x in brain_like(4, 30)])
    with pytest.raises(mvtc.InputError, match="neither correlations"):
        mvtc.load_cohort(tmp_path)


@pytest.mark.parametrize("smoothing", [0, 1.5])
@pytest.mark.parametrize("flip", [False, True])
def test_one_file_that_lacks_a_region_is_excluded_alone(tmp_path, flip, smoothing):
    scans = brain_like(12, 30, smoothing=smoothing)
    files = [*scans[:11], scans[11][:, 1:]]
    cohort = mvtc.load_cohort(save_all(tmp_path, [x.T if flip else x for x in files]))
    assert_connectomes(cohort, scans[:11])
    assert "29 regions where most files have 30" in cohort.excluded["reason"][0]


@pytest.mark.parametrize("lengths", [[40] * 8, [40, 40, 40, 55, 70, 55, 80, 40]])
@pytest.mark.parametrize("smoothing", [0, 1.5])
def test_square_series_lie_as_their_cohort_does(tmp_path, lengths, smoothing):
    scans = brain_like(8, 40, lengths, smoothing)
    assert_connectomes(mvtc.load_cohort(save_all(tmp_path, [x.T for x in scans])), scans)


@pytest.mark.parametrize("flip", [False, True])
def test_a_drift_is_not_taken_for_the_regions_pattern(tmp_path, flip):
    random = np.random.default_rng(0)
    scans = [x + np.linspace(0, 9, 60)[:, None] * random.normal(size=30) for x in brain_like(12, 30)]
    assert_connectomes(mvtc.load_cohort(save_all(tmp_path, [x.T if flip else x for x in scans])), scans)


def test_noise_whose_shape_tells_nothing_is_asked_about(tmp_path):
    scans = np.random.default_rng(0).normal(size=(6, 80, 30))
    with pytest.raises(OpenQuestionError, match="either could be the regions"):
        mvtc.load_cohort(save_all(tmp_path, scans.mT))
    assert_connectomes(mvtc.load_cohort(tmp_path, orientation="regions-by-volumes"), scans)


def test_one_file_with_sorted_headers_relabels_no_other(tmp_path):
    scans = brain_like(12, 116)
    save_all(tmp_path, scans)
    (tmp_path / "7001.npy").unlink()
    pd.DataFrame(scans[0], columns=LABELS).sort_index(axis=1).to_csv(tmp_path / "7001.csv", index=False)
    cohort = mvtc.load_cohort(tmp_path)
    assert cohort.regions["label"].tolist() == LABELS
    assert_connectomes(cohort, scans)


def test_names_of_no_known_atlas_in_an_order_that_the_rest_lack_are_asked_about(tmp_path):
    scans, names = brain_like(12, 30), [f"place {letter}{n}" for n in range(10) for letter in "xyz"]
    save_all(tmp_path, scans)
    (tmp_path / "7001.npy").unlink()
    pd.DataFrame(scans[0], columns=names).sort_index(axis=1).to_csv(tmp_path / "7001.csv", index=False)
    with pytest.raises(OpenQuestionError, match="nothing shows that their order is the same"):
        mvtc.load_cohort(tmp_path)


def test_afnis_plain_volume_counter_is_no_region(tmp_path):
    scans, ids = brain_like(4, 116), aal116()["id"]
    for subject, scan in zip(write_people(tmp_path, 4), scans, strict=True):
        rows = pd.MultiIndex.from_product([["rest.nii"], range(len(scan))], names=["File", "Sub-brick"])
        pd.DataFrame(scan, rows, "Mean_" + ids).to_csv(tmp_path / f"{subject}.1D", sep="\t", header=subject != "7002")
    cohort = mvtc.load_cohort(tmp_path)
    assert cohort.regions["label"].tolist() == LABELS
    assert_connectomes(cohort, scans)


def test_a_range_of_columns_is_asked_for_and_read(tmp_path):
    scans = brain_like(6, 700, [40, 50] * 3)
    for subject, scan in zip(write_people(tmp_path, 6), scans, strict=True):
        savemat(tmp_path / f"ROISignals_{subject}.mat", {"ROISignals": scan})
    with pytest.raises(OpenQuestionError, match="set 'region_columns'"):
        mvtc.load_cohort(tmp_path)
    cohort = mvtc.load_cohort(tmp_path, region_columns="11-126", atlas="aal")
    assert_connectomes(cohort, [scan[:, 10:126] for scan in scans])
    for ranges, message in [("600-701", "no columns 600-701"), ("0-5", "no range of columns")]:
        with pytest.raises(mvtc.InputError, match=message):
            mvtc.load_cohort(tmp_path, region_columns=ranges)


def write_one(path, scan, names, way, random):
    """A table with names is written in any order of regions; one without, in the true order."""
    kind, half, header, is_turned, suffix = way
    order = random.permutation(len(names)) if header == "shuffled" else np.arange(len(names))
    order = np.argsort(names) if header == "sorted" else order
    scan, names = scan[:, order], np.array(names)[order]
    values = scan if kind == "series" else HALVES[half](MATRICES[kind](scan))
    table = pd.DataFrame(values, None if kind == "series" else names, names)
    table = table.T if is_turned else table
    if header == "none" and suffix == ".npy":
        np.save(path.with_suffix(suffix), table.to_numpy())
    elif header == "none" and suffix == ".mat":
        savemat(path.with_suffix(suffix), {"x": table.to_numpy()})
    elif header == "none":
        np.savetxt(path.with_suffix(".txt"), table, "%.8g")
    elif header == "counted":
        pd.DataFrame(table.to_numpy()).to_csv(path.with_suffix(".csv"), na_rep="NaN")
    else:
        separator = ";" if suffix == ".mat" else "\t"
        table.to_csv(path.with_suffix(".csv"), sep=separator, index=bool(is_turned), na_rep="n/a", float_format="%.8g")


def read_a_random_mix(folder, seed):
    """Whether it was read. If so, every subject is in, with their true connectome under the true names."""
    random = np.random.default_rng(seed)
    n_regions = random.choice([12, 30, 60])
    lengths = random.choice([[60], [n_regions + 20], [max(n_regions, 30)], [45, 60, 90]][random.integers(4)], 10)
    scans = brain_like(10, n_regions, lengths, random.choice([0, 1.5]), seed)
    names = [LABELS[:n_regions], aal116()["id"][:n_regions].tolist(), [f"ROI_{n + 1}" for n in range(n_regions)]]
    names = names[random.integers(3)]
    choices = [
        ["series"] * 9 + list(MATRICES),
        list(HALVES),
        ["none", "none", "counted", "true", "sorted", "shuffled"],
        [False, True],
        [".npy", ".mat", ".txt"],
    ]
    ways = [[options[random.integers(len(options))] for options in choices] for _ in range(random.integers(1, 5))]
    for subject, scan in zip(write_people(folder, 10), scans, strict=True):
        write_one(folder / subject, scan, names, ways[random.integers(len(ways))], random)
    try:
        cohort = mvtc.load_cohort(folder)
    except OpenQuestionError:
        return False
    found = cohort.regions["label" if names[0] == LABELS[0] else "id"].tolist()
    order = [names.index(name) for name in found] if set(found) == set(names) else list(range(n_regions))
    assert set(found) == set(names) or cohort.regions["label"].tolist() == [f"Region {n + 1}" for n in range(n_regions)]
    assert_connectomes(cohort, [scan[:, order] for scan in scans], f"seed {seed}: {ways}")
    return True


def test_any_mix_gives_the_true_connectomes_or_a_question(tmp_path_factory):
    were_read = [read_a_random_mix(tmp_path_factory.mktemp("mix"), seed) for seed in range(250)]
    assert np.mean(were_read) > 0.9


def test_any_word_may_count_the_volumes_above_named_rows(tmp_path):
    scans = brain_like(4, 30, [45] * 4)
    for subject, scan in zip(write_people(tmp_path, 4), scans, strict=True):
        pd.DataFrame(scan.T, LABELS[:30]).add_prefix("timepoint_").to_csv(tmp_path / f"{subject}.csv")
    assert_connectomes(mvtc.load_cohort(tmp_path), scans)


def test_labels_beside_a_square_series_do_not_say_how_it_lies(tmp_path):
    scans = brain_like(6, 30, [30, 50, 60, 70, 50, 60])
    for subject, scan in zip(write_people(tmp_path, 6), scans, strict=True):
        np.savez(tmp_path / f"{subject}.npz", ts=scan.T, labels=LABELS[:30])
    assert_connectomes(mvtc.load_cohort(tmp_path), scans)


def test_a_region_whose_cells_have_units_is_not_dropped_as_labels(tmp_path):
    scans = brain_like(4, 12)
    for subject, scan in zip(write_people(tmp_path, 4), scans, strict=True):
        table = pd.DataFrame(scan, columns=LABELS[:12])
        table.assign(Precentral_L=table["Precentral_L"].map("{:.3f} au".format)).to_csv(
            tmp_path / f"{subject}.csv", index=False
        )
    with pytest.raises(mvtc.InputError, match="which is not a number"):
        mvtc.load_cohort(tmp_path)


def test_zeroed_volumes_nuisance_columns_a_last_counter_and_notes_are_no_signal(tmp_path):
    scans, is_kept = brain_like(4, 12), np.arange(60) % 7 > 0
    for subject, scan in zip(write_people(tmp_path, 4), scans, strict=True):
        table = pd.DataFrame((1000 + scan) * is_kept[:, None], columns=aal116()["id"][:12])
        table.assign(global_signal=scan.mean(axis=1), n=range(60)).rename(columns={"n": "volume"}).to_csv(
            tmp_path / f"{subject}.csv", index=False
        )
        (tmp_path / f"{subject}_notes.txt").write_text("Fell asleep.")
    assert_connectomes(mvtc.load_cohort(tmp_path), [scan[is_kept] for scan in scans])


def test_some_columns_keep_their_names_in_the_whole_files_atlas(tmp_path):
    save_all(tmp_path, brain_like(4, 116), "{}_aal.npy")
    for atlas in (None, "aal"):
        assert mvtc.load_cohort(tmp_path, region_columns="27-116", atlas=atlas).regions["label"].tolist() == LABELS[26:]


def test_distances_are_named(tmp_path):
    with pytest.raises(mvtc.InputError, match="holds distances"):
        mvtc.load_cohort(save_all(tmp_path, [with_diagonal(1 - np.corrcoef(x.T), 0) for x in brain_like(4, 30)]))
