"""Which of a subject's anatomical files are used, by the names that the usual tools give them."""

import nibabel
import numpy as np
import pytest

import mvtc
from tests.test_derivatives import folder, made, used, write_map  # noqa: F401
from tests.test_images import AFFINE, LABELS, scans  # noqa: F401


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["sub-101_T1w.nii", "sub-101_T1w_masked.nii", "sub-101_brain_mask.nii"], ["sub-101_T1w_masked.nii"]),
        (["101/orig.mgz", "101/brainmask.mgz", "101/brainmask.auto.mgz", "101/brain.mgz", "101/wm.mgz"],
         ["101/brainmask.mgz"]),
        (["101_T1.nii", "101_FLAIR_brain.nii", "101_T1_brain_bin.nii"], ["101_T1.nii"]),
        (["101_brainmask.nii.gz"], ["101_brainmask.nii.gz"]),
        (["101.nii", "c3101.nii", "c2101.nii", "c1101.nii", "c4101.nii", "mwc1101.nii"],
         ["c1101.nii", "c2101.nii", "c3101.nii"]),
        ([f"c{n}sub-101_T1w.nii" for n in "123"], [f"c{n}sub-101_T1w.nii" for n in "123"]),
        (["101_brain.nii", "101_brain_seg.nii", *(f"101_brain_pve_{n}.nii" for n in "012")],
         [f"101_brain_pve_{n}.nii" for n in "120"]),
    ],
)  # fmt: skip
def test_ordinary_names_of_t1_scans_and_tissue_maps(folder, names, expected):  # noqa: F811
    for name in names:
        nibabel.save(nibabel.Nifti1Image(LABELS.astype(np.float32), AFFINE), made(folder / name))
    write_map(folder / "sub-102_T1w_brainmask.nii.gz")
    planned = mvtc.plan_images(mvtc.Settings(analysis="anatomical", source={"folder": folder}))
    assert used(planned)["file"].tolist() == expected
    assert len(planned.files) == len(names) + 1
    assert planned.reasons["102"] == "sub-102_T1w_brainmask.nii.gz: Is a mask."
