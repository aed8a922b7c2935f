"""Synthetic folders shaped like the output of fMRIPrep, XCP-D, C-PAC, DPARSF and SPM."""

import json
import zlib
from itertools import product

import nibabel
import numpy as np
import pandas as pd
import pytest
from nilearn import signal
from scipy.ndimage import gaussian_filter1d

import mvtc
from mvtc.cohort.scans import standardise
from mvtc.cohort.summary import cohort_cautions
from mvtc.images.motion import read_motion
from tests.test_images import AFFINE, IDS, LABELS, PARAMETERS, scans  # noqa: F401
from tests.test_runs import command

N = 120
MNI = "space-MNI152NLin6Asym_res-2"
UNCLEANED = {"drop_volumes": 0, "regress": False, "band_hz": None}


@pytest.fixture
def folder(scans):  # noqa: F811
    return scans


def planted(name, n_volumes=N):
    return np.random.default_rng(zlib.crc32(str(name).encode())).normal(size=(n_volumes, 6))


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_image(path, series, seconds=2, affine=AFFINE):
    data = np.zeros((*LABELS.shape, len(series)), np.float32)
    for column, label in enumerate(IDS):
        data[label == LABELS] = 100 + series[:, column]
    image = nibabel.Nifti1Image(data, affine)
    image.header.set_zooms((6, 6, 6, seconds))
    image.header.set_xyzt_units("mm", "sec")
    nibabel.save(image, made(path))
    return series


def write_map(path):
    nibabel.save(nibabel.Nifti1Image((LABELS > 0).astype(np.float32), AFFINE), made(path))


def write_json(path, **keys):
    made(path).write_text(json.dumps(keys))


def parameters(spikes=(), n_volumes=N):
    values = np.random.default_rng(1).normal(0, 1e-4, (n_volumes, 6))
    for spike in spikes:
        values[spike:, 0] += 0.6
    return values


def write_confounds(path, spikes=(), n_volumes=N, **columns):
    table = pd.DataFrame(parameters(spikes, n_volumes), columns=PARAMETERS).assign(**columns)
    table.to_csv(made(path), sep="\t", index=False)


def around(*spikes):
    return [volume for spike in spikes for volume in range(spike - 2, spike + 2)]


def settings(folder, only="", atlas="atlas.nii.gz", **options):
    source = {"folder": folder, "reading": {"atlas": atlas and folder.parent / atlas, "only": only}}
    return mvtc.Settings(analysis="functional", source=source, functional={"min_minutes": 0} | options)


def plan(folder, *arguments, **options):
    return mvtc.plan_images(settings(folder, *arguments, **options))


def used(planned):
    return planned.files[planned.files["reason"] == ""]


def run(folder, *arguments, **options):
    results = mvtc.run_study(settings(folder, *arguments, **options), folder.parent / "out")
    written = sorted(results.cohort_folder.glob("101/*.1D"))
    return results, [np.loadtxt(path) for path in written]


def steps(results):
    return results.quality.set_index("subject")["steps"]["101"]


def write_fmriprep(folder):
    """Returns each scan's series without its scrubbed volumes, by session, task and direction."""
    write_json(folder / "dataset_description.json", GeneratedBy=[{"Name": "fMRIPrep"}])
    write_json(folder / "task-rest_bold.json", RepetitionTime=2.5)
    expected = {}
    for number, key in enumerate(product("12", ["faces", "rest"], ["AP", "PA"])):
        stem = "sub-101/ses-{0}/func/sub-101_ses-{0}_task-{1}_dir-{2}".format(*key)
        write_confounds(folder / f"{stem}_desc-confounds_timeseries.tsv", [20 + 10 * number])
        for space in ("space-T1w", "space-MNI152NLin2009cAsym", MNI):
            series = write_image(folder / f"{stem}_{space}_desc-preproc_bold.nii.gz", planted((key, space)), 1)
            write_map(folder / f"{stem}_{space}_boldref.nii.gz")
            write_map(folder / f"{stem}_{space}_desc-brain_mask.nii.gz")
        write_image(folder / f"{stem}_{MNI}_desc-smoothAROMAnonaggr_bold.nii.gz", planted(0))
        expected[key] = 100 + np.delete(series, around(20 + 10 * number), 0)
    return expected


@pytest.mark.parametrize(
    ("only", "sessions", "directions"),
    [("task-rest", "12", ["AP", "PA"]), ("task-rest_dir-PA", "12", ["PA"]), ("task-rest, ses-2", "2", ["AP", "PA"])],
)
def test_fmripreps_folder_gives_exactly_the_chosen_scans(folder, only, sessions, directions):
    expected = write_fmriprep(folder)
    results, found = run(folder, only, **UNCLEANED)
    for key, series in zip(product(sessions, ["rest"], directions), found, strict=True):
        np.testing.assert_allclose(series, expected[key], atol=1e-4)
    assert results.quality["repetition_time"][0] == 2.5
    files = pd.read_csv(results.path / "files.csv")
    assert sorted(files["file"]) == sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.nii.gz"))
    assert files["reason"].isna().sum() == len(found)


def test_tasks_are_never_joined_within_or_across_subjects(folder):
    write_image(folder / "sub-101_task-rest_bold.nii", planted(1))
    write_image(folder / "sub-102_task-faces_bold.nii", planted(2))
    with pytest.raises(mvtc.InputError, match="task-faces and task-rest"):
        plan(folder)
    (folder / "sub-102_task-faces_bold.nii").unlink()
    (folder / "sub-101_task-rest_bold.nii").rename(folder / "101_rest_run1.nii")
    write_image(folder / "101_faces_run2.nii", planted(2))
    with pytest.raises(mvtc.InputError, match="different scans"):
        plan(folder)


@pytest.mark.parametrize(
    ("scan", "other", "own", "others"),
    [
        ("sub-101_task-rest_run-1_bold.nii", "sub-101_task-rest_run-2_bold.nii", "sub-101_task-rest_run-01_motion.tsv",
         "sub-101_task-rest_run-02_motion.tsv"),
        ("101/rest/swf.nii", "101/faces/swf.nii", "101/rest/rp_f.txt", "101/faces/rp_f.txt"),
        ("sw_101_rest.nii", "sw_101_faces.nii", "rp_101_rest.txt", "rp_101_faces.txt"),
        ("FunImgARCW/101/w.nii", "S2_FunImgARCW/101/w.nii", "RealignParameter/101/rp_a.txt",
         "RealignParameter/101/S2_rp_a.txt"),
        ("sub-101_task-rest_bold_space-MNI152_preproc.nii", "sub-101_task-faces_bold_space-MNI152_preproc.nii",
         "sub-101_task-rest_bold_confounds.tsv", "sub-101_task-faces_bold_confounds.tsv"),
    ],
)  # fmt: skip
def test_a_scan_gets_its_own_motion_file_or_none(folder, scan, other, own, others):
    for path in (scan, other):
        write_image(folder / path, planted(path, 30))
    for path in (own, others):
        made(folder / path).touch()

    def paired():
        scans_of = plan(folder, scan).inputs_of
        return next(found.motion for found in scans_of["101"] if found.path == folder / scan)

    assert paired() == folder / own
    (folder / own).unlink()
    assert paired() is None
    assert "No motion file" in plan(folder, scan).summary()


@pytest.mark.parametrize(
    ("scan", "motion_files", "expected"),
    [
        ("101/rest/wrest.nii", ["101/faces/rp_faces_001.txt"], ""),
        ("sub-101/func/sub-101_task-rest_bold.nii", ["sub-101/spm_faces/rp_faces.txt"], ""),
        ("101/rest_mni.nii", ["101/rest_mcf.par", "101/faces_mcf.par"], "rest_mcf.par"),
        ("sub-101_task-rest_bold.nii", ["sub-101_task-rest_acq-mb_motion.tsv"], ""),
        ("101_rest.nii", ["motion/rp_101.txt"], "rp_101.txt"),
    ],
)
def test_a_motion_file_that_names_another_task_is_not_taken(folder, scan, motion_files, expected):
    write_image(folder / scan, planted(1, 30))
    for path in motion_files:
        made(folder / path).touch()
    assert used(plan(folder))["motion_file"].tolist() == [expected]


@pytest.mark.parametrize(
    ("wanted", "others", "only"),
    [
        ("sub-101_ses-1_bold.nii", ["sub-101_ses-10_bold.nii"], "ses-1"),
        ("sub-101_bold.nii", ["sub-101_echo-1_bold.nii", "sub-101_echo-2_bold.nii"], ""),
        ("101/wrarest.nii", ["101/rest.nii", "101/arest.nii", "101/rarest.nii", "101/swrarest.nii"], ""),
        ("FunImgARW/101/w.nii", ["FunRaw/101/f.nii", "FunImgAR/101/r.nii"], ""),
        ("sub-101_space-MNI152NLin2009cAsym_desc-preproc_bold.nii", [f"sub-101_{MNI}_desc-smoothAROMA_bold.nii"], ""),
        ("sub-101_space-template_reg-a_desc-preproc_bold.nii", ["sub-101_space-template_desc-head_bold.nii"], ""),
    ],
)
def test_other_copies_of_a_scan_are_passed_over(folder, wanted, others, only):
    for path in (wanted, *others):
        write_image(folder / path, planted(path, 30))
    assert used(plan(folder, only))["file"].tolist() == [wanted]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["sub-101_echo-1_bold.nii", "sub-101_echo-2_bold.nii"], "which are no runs"),
        (["101.rest.nii.gz", "101.faces.nii.gz"], "different scans"),
        (["sub-101_bold.nii", "derivatives/sub-101_space-T1w_bold.nii"], "not in MNI space"),
        (["sub-101_task-rest_bold.nii", "sub-102_task-forrest_bold.nii"], "different tasks"),
    ],
)
def test_echoes_raw_scans_and_like_named_tasks_are_not_taken(folder, names, message):
    for path in names:
        write_image(folder / path, planted(path, 30))
    with pytest.raises(mvtc.InputError, match=message):
        plan(folder)


def test_subjects_in_one_folder_get_their_own_outliers(folder):
    for subject in ("101", "102"):
        write_image(folder / f"{subject}_rest.nii", planted(subject, 30))
        (folder / f"{subject}_rest_outliers.tsv").touch()
    assert used(plan(folder))["outliers_file"].tolist() == ["101_rest_outliers.tsv", "102_rest_outliers.tsv"]


def test_a_damaged_run_is_a_caution(folder):
    write_image(folder / "sub-101_run-1_bold.nii", planted(1))
    (folder / "sub-101_run-2_bold.nii").touch()
    assert "Caution: A run is not used: 101" in plan(folder).summary()


@pytest.mark.parametrize(
    ("scan", "sidecar"),
    [
        ("sub-101/swrsub-101_task-rest_bold.nii", "task-rest_bold.json"),
        ("derivatives/sub-101_task-rest_bold_space-MNI152_preproc.nii", "task-rest_bold.json"),
        ("101/wrarest.nii", "101/rest.json"),
    ],
)
def test_the_source_scans_sidecar_gives_the_repetition_time(folder, scan, sidecar):
    write_image(folder / scan, planted(1, 30))
    write_json(folder / "derivatives/dataset_description.json")
    write_json(folder / sidecar, RepetitionTime=2.5)
    assert used(plan(folder))["repetition_time"].tolist() == [2.5]


def test_a_drift_does_not_pass_for_a_filter(folder):
    write_image(folder / "101_func_preproc.nii", planted(1) + 80 * np.sin(np.arange(N) / 30)[:, None])
    assert steps(run(folder)[0]).endswith("band-passed")


def test_one_motion_file_does_not_serve_two_runs(folder):
    for name in ("101_run1.nii", "101_run2.nii", "102.nii"):
        write_image(folder / name, planted(name))
    np.savetxt(folder / "rp_101.txt", parameters())
    assert "rp_101.txt fits both" in plan(folder).reasons["101"]


def write_xcpd(folder, is_censored, outliers=(30, 31, 70)):
    """Returns each run's series without its outliers and scrubbed volumes."""
    write_json(folder / "dataset_description.json", GeneratedBy=[{"Name": "xcp_d"}, {"Name": "fMRIPrep"}])
    is_outlier = np.isin(np.arange(N), outliers)
    # Breathing inflates the unfiltered displacement.
    displacement = {"framewise_displacement": 0.7, "framewise_displacement_filtered": 0.6 * (np.arange(N) == 70)}
    runs = {"_run-1": [1], "_run-2": [2], "": [1, 2]}
    for mark, numbers in runs.items():
        stem = folder / f"sub-101/func/sub-101_task-rest{mark}"
        series = np.vstack([planted(number)[~is_outlier] if is_censored else planted(number) for number in numbers])
        for description in ("denoised", "denoisedSmoothed"):
            write_image(folder / f"{stem}_{MNI}_desc-{description}_bold.nii.gz", series, 1)
        filters = {"Bandpass filter": {"Filter order": 2}}
        write_json(folder / f"{stem}_{MNI}_desc-denoised_bold.json", RepetitionTime=2, SoftwareFilters=filters)
        write_map(folder / f"{stem}_{MNI}_stat-alff_boldmap.nii.gz")
        tables = {
            "motion": pd.concat([pd.DataFrame(displacement)] * len(numbers)),
            "outliers": pd.DataFrame({"framewise_displacement": np.tile(is_outlier, len(numbers)).astype(int)}),
            "seg-Six_stat-mean_timeseries": pd.DataFrame(100 + series, columns=list("ABCDEF")),
            "seg-Six_stat-pearsoncorrelation_relmat": pd.DataFrame(np.corrcoef(series.T), columns=list("ABCDEF")),
        }
        for name, table in tables.items():
            table.to_csv(f"{stem}_{name}.tsv", sep="\t", index=False)
    return [100 + np.delete(planted(number), [*outliers, *around(70)], 0) for number in (1, 2)]


@pytest.mark.parametrize("is_censored", [True, False])
@pytest.mark.parametrize(("atlas", "n_dropped"), [("atlas.nii.gz", 10), (None, 0)])
def test_both_of_xcpds_modes_give_the_runs_without_outliers(folder, is_censored, atlas, n_dropped):
    expected = write_xcpd(folder, is_censored)
    results, found = run(folder, atlas=atlas)
    for series, own in zip(found, expected, strict=True):
        np.testing.assert_allclose(series, own[n_dropped:], atol=1e-4)
    assert results.quality["repetition_time"][0] == 2


def test_a_concatenation_under_any_name_is_not_joined_with_its_run(folder):
    write_image(folder / "sub-101_run-1_bold.nii", planted(1))
    write_image(folder / "sub-101_bold.nii", np.vstack([planted(1), planted(2)]))
    results, found = run(folder, **UNCLEANED)
    assert list(map(len, found)) == [2 * N]
    assert "Its volumes are in sub-101_bold.nii too" in results.cautions["101"]


@pytest.mark.parametrize("spikes", [(60, 130, 200), (60, 155, 249)], ids=["anywhere", "mirrored in time"])
def test_scrubbed_spikes_do_not_leak_and_cleaning_is_nilearns(folder, spikes):
    series, n_volumes = gaussian_filter1d(planted(1, 300), 1, axis=0), 300
    spiked = series + 60 * np.isin(np.arange(n_volumes), spikes)[:, None]
    write_image(folder / "sub-101_bold.nii", spiked)
    write_confounds(folder / "sub-101_desc-confounds_timeseries.tsv", spikes, n_volumes)
    _, (found,) = run(folder)
    kept = np.delete(np.arange(n_volumes), around(*spikes))[10:] - 10
    cleaning = {"confounds": parameters(spikes, n_volumes)[10:], "high_pass": 0.005, "low_pass": 0.1, "t_r": 2}
    edges = np.triu_indices(6, 1)
    spike_free = signal.clean(series[10:], **cleaning)
    assert np.corrcoef(found.T)[edges].mean() == pytest.approx(np.corrcoef(spike_free.T)[edges].mean(), abs=0.01)
    if spikes[1] == 130:
        np.testing.assert_allclose(found, signal.clean(spiked[10:], None, True, None, kept, **cleaning), atol=1e-3)


@pytest.mark.parametrize(
    ("sidecar", "typed", "expected"),
    [
        (2.5, 3, "2.5 s from the sidecar, not 3 s from your setting or 1 s from the header"),
        (None, 3, "3 s from your setting, not 1 s from the header"),
        (2500, 3, "3 s from your setting, not 2500 s from the sidecar or 1 s from the header"),
        (None, None, "its 1 s is often false"),
    ],
)
def test_the_repetition_time_is_the_sidecars_then_the_typed_then_the_headers(folder, sidecar, typed, expected):
    write_image(folder / "sub-101/sub-101_task-rest_bold.nii", planted(1), seconds=1)
    write_json(folder / "task-faces_bold.json", RepetitionTime=9)
    write_json(folder / "bold.json", RepetitionTime=sidecar and 7)
    write_json(folder / "sub-101/sub-101_task-rest_bold.json", **({"RepetitionTime": sidecar} if sidecar else {}))
    assert expected in plan(folder, repetition_time=typed).summary()


@pytest.mark.parametrize("motion", ["rp_101.txt", "101.par", None])
def test_the_global_signal_comes_from_the_image(folder, motion):
    write_image(folder / "101.nii", planted(1) + 3 * planted(2)[:, :1])
    if motion:
        np.savetxt(folder / motion, parameters())
    results, (found,) = run(folder, regress_global_signal=True)
    assert np.corrcoef(found.T)[np.triu_indices(6, 1)].mean() == pytest.approx(-1 / 5, abs=0.03)
    assert "regressed the global signal" in steps(results)


@pytest.mark.parametrize(
    ("name", "sidecar", "expected"),
    [
        ("sub-101_space-template_desc-preproc_bold.nii", {"CpacProvenance": [["a:nuisance_regressors_generation"]]},
         "dropped 10 volumes, scrubbed 0 volumes, regressed 6 signals, band-passed"),
        ("sub-101_space-template_desc-preproc_bold.nii", {"CpacProvenance": [["a:nuisance_regression_native"]]},
         "dropped 10 volumes, scrubbed 0 volumes, band-passed"),
        ("sub-101_desc-denoised_bold.nii", {"NuisanceParameters": "none"},
         "dropped 10 volumes, scrubbed 0 volumes, regressed 6 signals, band-passed"),
        ("sub-101_bold.nii", {"nuisance parameters": "36P", "dummy vols": 4, "Freq Band": [0.01, 0.08]},
         "dropped 6 volumes, scrubbed 0 volumes, band-passed already"),
        ("sub-101_bold.nii", {"nuisance parameters": "36P", "Freq Band": [0.01, 0.2]},
         "dropped 10 volumes, scrubbed 0 volumes, band-passed"),
        ("101/Filtered_4DVolume.nii", {}, "scrubbed 0 volumes, band-passed already"),
        ("FunImgARWSDF/101/Filtered_4DVolume.nii", {}, "scrubbed 0 volumes, regressed 6 signals, band-passed already"),
    ],
)  # fmt: skip
def test_a_scans_record_decides_its_steps(folder, name, sidecar, expected):
    write_image(folder / name, planted(1))
    write_json((folder / name).with_suffix(".json"), **sidecar)
    np.savetxt(folder / "rp_101.txt", parameters())
    assert steps(run(folder)[0]) == expected


def test_old_fmripreps_columns_and_its_unsteady_volumes(folder):
    write_image(folder / "sub-101_task-rest_bold_space-MNI152NLin2009cAsym_preproc.nii", series := planted(1))
    table = pd.DataFrame(parameters([50]), columns=["X", "Y", "Z", "RotX", "RotY", "RotZ"])
    table[[f"NonSteadyStateOutlier0{number}" for number in range(3)]] = np.eye(N, 3, dtype=int)
    table.to_csv(path := folder / "sub-101_task-rest_bold_confounds.tsv", sep="\t", index=False)
    assert len(read_motion(path).signals) == 6
    _, (found,) = run(folder, **UNCLEANED)
    np.testing.assert_allclose(found, 100 + np.delete(series, [0, 1, 2, *around(50)], 0), atol=1e-4)


def test_cpacs_rotations_come_first_and_in_degrees(tmp_path):
    np.savetxt(
        path := tmp_path / "sub-1_desc-movementParameters_motion.1D", [[0] * 6, [np.degrees(0.01), 0, 0, 0.2, 0, 0]]
    )
    assert read_motion(path).displacement[1] == pytest.approx(0.7)


def test_halfpipes_real_series_are_scrubbed_with_their_confounds(real_data, tmp_path):
    (tmp_path / "table.csv").write_text("subject,age,sex,dx\n10159,30,F,control\n")
    source = {"folder": real_data / "formats/halfpipe", "phenotypes": tmp_path / "table.csv"}
    results = mvtc.run_study(mvtc.Settings(analysis="functional", source=source), tmp_path / "out")
    before, after = (
        mvtc.load_cohort(**source, orientation="volumes-by-regions").scans[0],
        mvtc.load_cohort(results.path).scans[0],
    )
    kept = results.details("10159")["kept"]
    assert 0 < (~kept).sum() < 10
    np.testing.assert_allclose(standardise(after), standardise(before[kept]), atol=1e-3)


def test_five_dimensions_and_maps_beside_the_scan(folder):
    write_image(path := folder / "101_rest_masked.nii.gz", series := planted(1))
    nibabel.save(nibabel.Nifti1Image(nibabel.load(path).get_fdata()[:, :, :, None], AFFINE), path)
    write_map(folder / "101_alff.nii.gz")
    _, (found,) = run(folder, repetition_time=2, **UNCLEANED)
    np.testing.assert_allclose(found, 100 + series, atol=1e-4)


def without_orientation(path):
    image = nibabel.load(path, mmap=False)
    nibabel.save(nibabel.Nifti1Image(image.get_fdata(), None), path)


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda atlas, scan: nibabel.save(nibabel.Nifti1Image(LABELS / 7, AFFINE), atlas), {}, "scaled"),
        (lambda atlas, scan: nibabel.save(nibabel.Nifti1Image(LABELS, np.diag([9, 9, 9, 1]) @ AFFINE), atlas), {},
         "voxel size"),
        (lambda atlas, scan: without_orientation(atlas), {}, "atlas.nii.gz states no orientation"),
        (lambda atlas, scan: without_orientation(scan), {}, "101.nii: States no orientation"),
        (lambda atlas, scan: atlas.unlink(), {}, "Check the path"),
        (lambda atlas, scan: None, {"band_hz": (0.1, 0.01)}, "lower one first"),
        (lambda atlas, scan: None, {"only": "rset"}, "'rset' in its path"),
    ],
)  # fmt: skip
def test_what_would_fail_every_subject_is_refused_before_the_run(folder, spoil, options, message):
    write_image(folder / "101.nii", planted(1))
    spoil(folder.parent / "atlas.nii.gz", folder / "101.nii")
    with pytest.raises(mvtc.InputError, match=message):
        run(folder, **options)
    assert not (folder.parent / "out").exists()


def test_the_account_of_every_subject_and_the_atlas_carry_over_to_the_cohort(folder):
    write_image(folder / "101.nii", planted(1))
    write_image(folder / "102.nii", planted(2), affine=nibabel.affines.from_matvec(np.eye(3), [200, 0, 0]) @ AFFINE)
    write_image(folder / "999.nii", planted(3))
    results, _ = run(folder)
    assert results.details("102")["image"].any()
    assert results.details("102")["outline"].any()
    (folder.parent / "atlas.nii.gz").unlink()
    cohort = mvtc.load_cohort(results.path)
    reasons = cohort.excluded.set_index("subject")["reason"]
    assert reasons.to_dict() == results.quality.set_index("subject")["reason"].drop("101").to_dict()
    for subject, words in {"102": "does not line up", "103": "has no file", "999": "no row"}.items():
        assert words in reasons[subject]
    assert "Atlas: atlas.nii.gz, 6 regions (your choice)" in map(str, cohort.reading)
    assert cohort_cautions(cohort) == ["No motion file, so motion is neither scrubbed nor regressed: 101."]


def test_ready_series_keep_the_atlas_that_their_path_named(folder):
    np.savetxt(made(folder / "rois_cc200/101.txt"), np.random.default_rng(0).normal(size=(230, 200)))
    cohort = mvtc.load_cohort(run(folder, atlas=None, repetition_time=2)[0].path)
    assert cohort.regions["x"].notna().all()


def test_ready_series_with_a_region_a_row_are_scrubbed_in_time(folder):
    for subject in ("101", "102"):
        np.savetxt(folder / f"{subject}.txt", planted(subject).T)
    np.savetxt(folder / "rp_101.txt", parameters([50]))
    cohort = mvtc.load_cohort(run(folder, atlas=None, repetition_time=2)[0].path)
    assert [scan.shape for scan in cohort.scans] == [(N - 4, 6), (N, 6)]


def test_the_command_shows_what_each_subject_gets_and_can_stop_there(folder):
    write_fmriprep(folder)
    done = command("extract", folder, "--atlas", folder.parent / "atlas.nii.gz", "--only", "task-rest", "--check")
    assert (
        "motion file: sub-101_ses-2_task-rest_dir-PA_desc-confounds_timeseries.tsv; repetition time: 2.5" in done.stdout
    )
    assert "Not used: Is not in MNI space" in done.stdout
