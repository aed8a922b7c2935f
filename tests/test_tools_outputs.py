"""What other tools write is read as they mean it, or named as what it is."""

import nibabel
import numpy as np
import pandas as pd
import pytest
from nibabel import cifti2
from scipy.io import savemat

import mvtc
from mvtc.cohort.reading import OpenQuestionError
from tests.builders import assert_connectomes, brain_like, people, write_people

SCANS = brain_like(6, 20)
NAMES = [f"atlas.place {letter}" for letter in "abcdefghijklmnopqrst"]


def cells(items):
    return np.fromiter(items, dtype=object, count=len(items))[None]


def write_tsv(path, scan):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(scan, columns=NAMES).to_csv(path, sep="\t", index=False)


def conn_z(scan):
    with_grey = np.c_[scan, scan.mean(axis=1)]
    return np.arctanh(np.where(np.eye(21), np.nan, np.corrcoef(with_grey.T)))[:20]


@pytest.mark.parametrize("kind", ["results", "series", "stack"])
def test_conns_files(tmp_path, kind):
    people(6).set_axis(pd.RangeIndex(1, 7, name="subject")).to_csv(tmp_path / "participants.csv")
    names = {"names": cells(NAMES), "names2": cells([*NAMES, "Grey Matter"])}
    for number, scan in enumerate(SCANS, 1):
        if kind == "results":
            savemat(tmp_path / f"resultsROI_Subject{number:03d}_Condition001.mat", {"Z": conn_z(scan)} | names)
        if kind == "series":
            data = [scan[:, :1], scan[:, :5], *scan.T[:, :, None], scan[:, :6]]
            arrays = {"data": cells(data), "names": cells(["Grey Matter", "CSF", *NAMES, "realignment"])}
            savemat(tmp_path / f"ROI_Subject{number:03d}_Condition001.mat", arrays)
    if kind != "series":
        savemat(tmp_path / "resultsROI_Condition001.mat", {"Z": np.dstack(list(map(conn_z, SCANS)))} | names)
    cohort = mvtc.load_cohort(tmp_path)
    assert_connectomes(cohort, SCANS)
    assert cohort.regions["label"].tolist() == NAMES


def test_cifti_parcels_are_read_and_a_surface_atlas_is_named(tmp_path):
    vertices = cifti2.BrainModelAxis.from_surface(np.arange(20), 20, "CortexLeft")
    parcels = cifti2.ParcelsAxis.from_brain_models([(name, vertices[n : n + 1]) for n, name in enumerate(NAMES)])
    for subject, scan in zip(write_people(tmp_path, 6), SCANS, strict=True):
        image = cifti2.Cifti2Image(scan, (cifti2.SeriesAxis(0, 2, 60), parcels))
        image.to_filename(path := tmp_path / f"sub-{subject}_task-rest_timeseries.ptseries.nii")
    path.write_bytes(path.read_bytes()[:900])
    cohort = mvtc.load_cohort(tmp_path)
    assert_connectomes(cohort, SCANS[:5])
    assert cohort.regions["label"].tolist() == NAMES
    assert "not a whole CIFTI file" in cohort.excluded["reason"][0]
    with pytest.raises(mvtc.InputError, match="surface atlas"):
        mvtc.load_cohort(tmp_path, atlas=tmp_path / "parcels.dlabel.nii")


@pytest.mark.parametrize(
    "save",
    [
        lambda path, ids: np.savez(
            path / "cohort.npz", corr=[np.corrcoef(x.T) for x in SCANS[::-1]], subject=ids[::-1]
        ),
        lambda path, ids: np.savez(path / "all_2024.npz", **dict(zip(ids, SCANS, strict=True))),
        lambda path, ids: savemat(path / "cohort.mat", {"ts": np.dstack(SCANS), "IDs": np.array(ids, dtype=float)}),
        lambda path, ids: savemat(
            path / "cohort.mat", {"ts": cells(SCANS), "subjects": cells([f"sub-{i}" for i in ids])}
        ),
    ],
)
def test_one_stacked_file_is_matched_by_its_ids(tmp_path, save):
    save(tmp_path, write_people(tmp_path, 6))
    assert_connectomes(cohort := mvtc.load_cohort(tmp_path), SCANS)
    assert cohort.excluded.empty


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sub-{}_bold.nii.gz", "is an image.*mvtc extract"),
        ("sub-{}.dtseries.nii", "dense CIFTI.*cifti-parcellate"),
        ("{}.pkl", "is a pickle"),
        ("{}.dat", "unknown kind.*set 'only'"),
    ],
)
def test_an_unsupported_file_is_named_as_what_it_is(tmp_path, name, message):
    for subject, scan in zip(write_people(tmp_path, 6), SCANS, strict=True):
        (tmp_path / name.format(subject)).write_text(pd.DataFrame(scan).to_csv(index=False, header=False))
    with pytest.raises(mvtc.InputError, match=message):
        mvtc.load_cohort(tmp_path)
    if "only" in message:
        assert_connectomes(mvtc.load_cohort(tmp_path, only=".dat"), SCANS)


def test_a_stack_without_ids_is_never_matched_by_position(tmp_path):
    write_people(tmp_path, 6)
    np.save(tmp_path / "cohort.npy", SCANS)
    with pytest.raises(mvtc.InputError, match="does not say whose each is"):
        mvtc.load_cohort(tmp_path)


@pytest.mark.parametrize("name", ["motions/{}/motions.txt", "{}_params.1D", "realignment/{}.txt"])
def test_motion_parameters_are_no_brain_regions(tmp_path, name):
    random = np.random.default_rng(0)
    for subject in write_people(tmp_path, 6):
        (path := tmp_path / name.format(subject)).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, random.normal(0, 0.05, (60, 6)).cumsum(axis=0))
    with pytest.raises(mvtc.InputError, match="motion"):
        mvtc.load_cohort(tmp_path)
    assert len(mvtc.load_cohort(tmp_path, only=path.suffix).regions) == 6
    for subject, scan in zip(people(6).index, SCANS, strict=True):
        np.savetxt(tmp_path / f"{subject}_task-Rest_confounds.csv", scan, delimiter=",")
    assert_connectomes(mvtc.load_cohort(tmp_path), SCANS)


def test_xcpds_interpolated_volumes_are_dropped_once(tmp_path):
    is_outlier = np.arange(60) % 6 == 0
    for subject, scan in zip(write_people(tmp_path, 6), SCANS, strict=True):
        stem = tmp_path / f"sub-{subject}/func/sub-{subject}_task-rest"
        written = scan[~is_outlier] if subject == "7001" else scan
        write_tsv(stem.with_name(f"{stem.name}_space-MNI_seg-Own_stat-mean_timeseries.tsv"), written)
        pd.DataFrame({"framewise_displacement": is_outlier.astype(int)}).to_csv(f"{stem}_outliers.tsv", index=False)
    cohort = mvtc.load_cohort(tmp_path)
    assert_connectomes(cohort, [scan[~is_outlier] for scan in SCANS])
    assert "50 volumes that XCP-D marks as outliers" in " ".join(map(str, cohort.reading))


@pytest.mark.parametrize(
    "names",
    [
        ["_run-1", "_run-2", ""],
        ["_run-1", "_run-2", "_run-3"],
        ["_dir-AP", "_dir-PA"],
        ["_dir-AP_run-1", "_dir-PA_run-1", "_desc-joined"],
        ["_ses-pre", "_ses-post"],
        ["_REST1_LR", "_REST1_RL"],
    ],
)
def test_runs_are_joined_and_their_concatenation_is_not_added(tmp_path, names):
    seconds = brain_like(6, 20, [90] * 6, seed=1)
    for subject, first, second in zip(write_people(tmp_path, 6), SCANS, seconds, strict=True):
        for name, scan in zip(names, [first, second, np.r_[first, second]], strict=False):
            write_tsv(tmp_path / f"sub-{subject}_task-rest{name}_timeseries.tsv", scan)
    joined = [
        np.vstack([(x - x.mean(axis=0)) / x.std(axis=0) for x in pair]) for pair in zip(SCANS, seconds, strict=True)
    ]
    assert_connectomes(mvtc.load_cohort(tmp_path), joined)


def test_a_folder_of_several_features_offers_each_and_finds_its_atlas(tmp_path):
    labels = np.arange(1, 21, dtype=np.int16).reshape(20, 1, 1)
    nibabel.save(nibabel.Nifti1Image(labels, np.diag([2.0, 2, 2, 1])), tmp_path / "atlas-Own_space-MNI_dseg.nii.gz")
    (tmp_path / "atlas-Own_dseg.tsv").write_text("".join(f"{n}\tPlace_{n}x\n" for n in range(1, 21)))
    for subject, scan, other in zip(write_people(tmp_path, 6), SCANS, brain_like(6, 20, seed=1), strict=True):
        for feature, values in [("corr1", scan), ("corr10", other)]:
            stem = tmp_path / f"sub-{subject}_task-rest_feature-{feature}_atlas-Own"
            np.savetxt(f"{stem}_timeseries.tsv", values, delimiter="\t")
            np.savetxt(f"{stem}_desc-covariance_matrix.tsv", np.cov(values.T), delimiter="\t")
    with pytest.raises(OpenQuestionError) as question:
        mvtc.load_cohort(tmp_path)
    assert set(question.value.options) == {"feature-corr1_", "feature-corr10"}
    assert_connectomes(cohort := mvtc.load_cohort(tmp_path, only="feature-corr1_"), SCANS)
    assert cohort.regions.loc[4, ["label", "x"]].tolist() == ["Place_5x", 8]


def test_halfpipes_real_folder(real_data, tmp_path):
    people(1).rename({"7001": "10159"}).to_csv(table := tmp_path / "participants.csv")
    folder = real_data / "formats/halfpipe"
    cohort = mvtc.load_cohort(folder, table, atlas=folder / "atlas-Schaefer2018Combined_dseg.nii.gz")
    assert cohort.scans[0].shape == (152, 434)
    first = ["Schaefer2018_17Networks_LH_VisCent_ExStr_1", "Left", "Occipital", "Visual"]
    assert cohort.regions.loc[0, ["label", "hemisphere", "lobe", "network"]].tolist() == first
