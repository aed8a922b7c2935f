"""Anatomical names are given on evidence only, and by what lies under a region."""

import numpy as np
import pandas as pd
import pytest

import mvtc
from mvtc.atlases import aal116, has_coordinates, read_atlas
from mvtc.atlases.built_in import BUILT_IN
from tests.builders import assert_connectomes, brain_like, write_people
from tests.test_layouts import save_all


def atlas_line(cohort):
    return str(cohort.reading[-1])


@pytest.mark.parametrize(
    ("name", "n_regions", "atlas"),
    [
        ("{}.npy", 116, None),
        ("{}.npy", 90, None),
        ("{}_rois_aal.npy", 116, "aal"),
        ("{}_AAL90.npy", 90, "aal"),
        ("{}_rois_aal.npy", 111, None),
        ("{}_aal3.npy", 116, None),
        ("aal_vs_others/{}_schaefer116.npy", 116, None),
        ("rois_ez/{}.npy", 116, "ez"),
        ("{}_rois_ez.npy", 116, "ez"),
        ("{}_rois_cc200.npy", 200, "cc200"),
        ("{}_schaefer200.npy", 200, None),
        ("{}_Schaefer2018_200Parcels_17Networks.npy", 200, None),
        ("{}_Schaefer2018_200Parcels_7Networks.npy", 200, "schaefer200"),
    ],
)
def test_a_name_and_a_size_are_evidence_only_together(tmp_path_factory, name, n_regions, atlas):
    cohort = mvtc.load_cohort(save_all(tmp_path_factory.mktemp("study"), brain_like(4, n_regions), name))
    if atlas:
        pd.testing.assert_frame_equal(cohort.regions, BUILT_IN[atlas].regions(n_regions))
    else:
        assert cohort.regions["label"][0] == "Region 1"
        assert not has_coordinates(cohort.regions)


def test_the_atlases_of_that_size_are_offered_and_the_users_word_counts(tmp_path):
    save_all(tmp_path, brain_like(4, 116))
    assert "aal, ez or schaefer100-tian" in atlas_line(mvtc.load_cohort(tmp_path))
    assert mvtc.load_cohort(tmp_path, atlas="AAL").regions["label"][0] == "Precentral_L"
    assert mvtc.load_cohort(tmp_path, atlas="schaefer100-tian").regions["name"][0] == "Right hippocampus"
    for atlas, message in [("schaefer100", "116 regions are not the atlas's 100"), ("all", "no atlas 'all'")]:
        with pytest.raises(mvtc.InputError, match=message):
            mvtc.load_cohort(tmp_path, atlas=atlas)


def write_named(folder, scans, names):
    for subject, scan in zip(write_people(folder, len(scans)), scans, strict=True):
        pd.DataFrame(scan, columns=names).sort_index(axis=1).to_csv(folder / f"{subject}.csv", index=False)
    return folder


@pytest.mark.parametrize(("atlas", "column"), [("ho", "id"), ("tt", "id"), ("cc400", "id"), ("schaefer100", "label")])
def test_ids_and_labels_prove_their_atlas(tmp_path, atlas, column):
    regions = BUILT_IN[atlas].regions()
    cohort = mvtc.load_cohort(write_named(tmp_path, brain_like(3, len(regions)), regions[column]))
    pd.testing.assert_frame_equal(cohort.regions, regions.sort_values(column, ignore_index=True))
    assert not has_coordinates(mvtc.load_cohort(tmp_path, atlas="none").regions)


def test_schaefers_other_version_is_not_taken_for_the_built_in_one(tmp_path):
    write_named(tmp_path, brain_like(3, 100), [f"17Networks_LH_VisCent_{n}" for n in range(100)])
    assert not has_coordinates(mvtc.load_cohort(tmp_path).regions)
    with pytest.raises(mvtc.InputError, match="17-network"):
        mvtc.load_cohort(tmp_path, atlas="schaefer100")


def test_an_atlas_that_the_headers_contradict_is_refused(tmp_path):
    write_named(tmp_path, brain_like(3, 116), aal116()["label"])
    with pytest.raises(mvtc.InputError, match="name the regions of AAL"):
        mvtc.load_cohort(tmp_path, atlas="schaefer100-tian")


def test_another_extractions_regions_name_nothing(tmp_path):
    save_all(tmp_path, brain_like(3, 116))
    (tmp_path / "other").mkdir()
    aal116().to_csv(tmp_path / "other/extracted_regions.csv", index=False)
    assert not has_coordinates(mvtc.load_cohort(tmp_path).regions)


def test_a_tables_ids_order_its_regions_and_roi_10_is_the_tenth(tmp_path):
    scans, regions = brain_like(4, 12), aal116().head(12).assign(id=range(1, 13))
    regions.sample(frac=1, random_state=0).to_csv(atlas := tmp_path / "atlas.csv", index=False)
    counted = mvtc.load_cohort(save_all(tmp_path / "counted", scans), atlas=atlas)
    assert counted.regions["label"].tolist() == regions["label"].tolist()
    named = mvtc.load_cohort(write_named(tmp_path / "named", scans, [f"ROI_{n}" for n in range(1, 13)]), atlas=atlas)
    order = [regions["label"].tolist().index(label) for label in named.regions["label"]]
    assert order[:3] == [0, 9, 10]
    assert_connectomes(named, [scan[:, order] for scan in scans])


def test_a_point_gets_what_lies_under_it(tmp_path):
    places = {
        (-38, -62, -16): ["Left fusiform gyrus (1)", "Occipital", "Left", "Visual"],
        (25, -52, -8): ["Right fusiform gyrus (2)", "Occipital", "Right", "Visual"],
        (0, -52, 30): ["Posterior cingulate (3)", "Limbic", "Midline", "Default mode"],
        (30, -70, -40): ["Right cerebellum VIII (4)", "Cerebellum", "Right", "Cerebellum"],
        (0, -28, -30): ["Brainstem (5)", "Subcortical", "Midline", "Subcortical"],
        (150, 0, 0): ["Region 6", "Unknown", "Right", "Unknown"],
    }
    (path := tmp_path / "atlas.node").write_text("".join(f"{x} {y} {z} 1 1 -\n" for x, y, z in places))
    assert read_atlas(path)[["name", "lobe", "hemisphere", "network"]].to_numpy().tolist() == list(places.values())


def test_schaefers_centroid_table_and_its_own_labels(tmp_path):
    text = "ROI Label,ROI Name,R,A,S\n1,7Networks_LH_Default_PCC_1,-38,-62,-16\n2,7Networks_RH_Vis_1,25,-52,-8\n"
    (path := tmp_path / "centroids.csv").write_text(text)
    first = read_atlas(path).loc[0, ["id", "label", "network", "x", "y", "z"]].tolist()
    assert first == ["1", "7Networks_LH_Default_PCC_1", "Default mode", -38, -62, -16]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_region_is_described_and_has_voxels(name):
    regions, (voxels, _) = BUILT_IN[name].regions(), BUILT_IN[name].grid()
    assert not (regions[["lobe", "hemisphere", "network"]] == "Unknown").any().any()
    assert regions["label"].is_unique
    assert np.unique(voxels)[1:].astype(str).tolist() == regions["id"].tolist()


@pytest.mark.parametrize("size", [100, 200, 400])
def test_no_cortical_parcel_of_a_real_image_is_called_cerebellum(real_data, size):
    regions = read_atlas(real_data / f"atlases/Schaefer{size}_TianS1.nii.gz")
    assert not regions["lobe"][16:].isin(["Cerebellum", "Subcortical", "Unknown"]).any()
    assert (regions["network"] == BUILT_IN[f"schaefer{size}-tian"].regions()["network"]).mean() > 0.9
    assert regions["label"][0] == ("Region 1" if size == 400 else "HIP-rh")
