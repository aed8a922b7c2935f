"""A subject's tissues in their own space, from a brain-extracted T1 scan or from ready tissue maps."""

import re
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine, from_matvec, voxel_sizes
from scipy.ndimage import gaussian_filter

from mvtc.arrays import Array, Floats
from mvtc.atlases.templates import TISSUES
from mvtc.errors import InputError
from mvtc.formats.nifti import read_volume

# fMRIPrep's, SPM's and FSL's names for the three TISSUES.
_TISSUE_NAMES = (
    r"(^|[-_])(gm|gr[ae]y)([-_.])|^c1|pve_1",
    r"(^|[-_])(wm|white)([-_.])|^c2|pve_2",
    r"(^|[-_])csf([-_.])|^c3|pve_0",
)
_BIAS_PASSES = 3
_BRAIN_LITRES = (0.3, 2.3)


def tissue_of(path: Path) -> int | None:
    return next((n for n, name in enumerate(_TISSUE_NAMES) if re.search(name, path.name, re.IGNORECASE)), None)


def native_tissues(paths: list[Path], voxel_mm: int) -> tuple[Floats, Floats]:
    """The shares of the TISSUES, (3, x, y, z), on a grid of cubes around the brain, and its affine."""
    maps = [[path for path in paths if tissue_of(path) == number] for number in range(len(TISSUES))]
    if all(len(found) == 1 for found in maps):
        volumes = [read_volume(found[0]) for found in maps]
        if len({(voxels.shape, affine.round(2).tobytes()) for voxels, affine in volumes}) > 1:
            raise InputError(f"{maps[0][0].name} and the other tissue maps are on different grids. Export them alike.")
        shares = np.array([voxels for voxels, _ in volumes])
        return _on_cubes(maps[0][0], shares / (shares.max() or 1), volumes[0][1], voxel_mm)
    if len(paths) > 1 or any(maps):
        raise InputError(
            f"Expected one T1 scan or one map of each tissue, but found {', '.join(p.name for p in paths)}."
        )
    voxels, affine = read_volume(paths[0])
    (image, inside), affine = _on_cubes(
        paths[0], np.array([voxels, voxels > 0], np.float32), affine, voxel_mm, n_masks=1
    )
    # Dividing by the brain's share of each voxel keeps the rim from looking dark.
    mask = inside > 0.5
    image = np.where(mask, image / np.maximum(inside, 0.5), 0)
    tissues, means = _segment(image, mask)
    for _ in range(_BIAS_PASSES):
        # What the tissues' own brightness does not explain is bias.
        unexplained = image / np.maximum(np.tensordot(means, tissues, 1), 1e-9)
        tissues, means = _segment(image / _bias_field(unexplained, mask & (tissues[2] < 0.5)), mask)
    return tissues, affine


def _on_cubes(path: Path, volumes: Floats, affine: Floats, voxel_mm: int, n_masks: int = 3) -> tuple[Floats, Floats]:
    """The last `n_masks` volumes add up to the brain."""
    import nibabel
    from nilearn.image import resample_img

    brain, sizes = volumes[-n_masks:].sum(axis=0), voxel_sizes(affine)
    litres = brain.sum() * abs(np.linalg.det(affine[:3, :3])) / 1e6
    if litres > _BRAIN_LITRES[1]:
        raise InputError(
            f"{path.name} still has its skull: it holds {litres:.1f} litres of tissue. Extract the brain first."
        )
    if litres < _BRAIN_LITRES[0]:
        raise InputError(f"{path.name} holds only {litres:.2f} litres of tissue. Check the scan and its voxel size.")
    places = apply_affine(affine, 2 * np.argwhere(brain[::2, ::2, ::2] > 0.01))
    low, high = places.min(axis=0) - 4 * voxel_mm, places.max(axis=0) + 4 * voxel_mm
    target = from_matvec(voxel_mm * np.eye(3), low)
    shape = tuple(np.ceil((high - low) / voxel_mm).astype(int))
    smoothed = np.stack(
        [gaussian_filter(volume, np.maximum(voxel_mm / sizes - 1, 0) / 2.5) for volume in volumes], axis=-1
    )
    resampled = resample_img(nibabel.Nifti1Image(smoothed, affine), target, shape, "linear")
    return np.moveaxis(resampled.get_fdata(dtype=np.float32), -1, 0), target


def _bias_field(image: Floats, mask: Array) -> Floats:
    from dipy.core.gradients import gradient_table
    from dipy.denoise.bias_correction import polynomial_bias_field_dwi

    # DIPY fits the field to a diffusion scan's unweighted volume; here that is the only one.
    unweighted = gradient_table(np.zeros(1), bvecs=np.zeros((1, 3)))
    return np.asarray(polynomial_bias_field_dwi(image[..., None], unweighted, mask=mask, order=2)[1])


def _segment(image: Floats, mask: Array) -> tuple[Floats, Floats]:
    """The TISSUES' shares and mean brightness, by a mixture of three Gaussians of one width."""
    from sklearn.mixture import GaussianMixture

    # Bright vessels would otherwise take a class to themselves.
    values = np.minimum(image[mask], np.quantile(image[mask], 0.99))[:, None]
    starts = np.quantile(values, [0.4, 0.85, 0.05])[:, None]
    mixture = GaussianMixture(3, covariance_type="tied", means_init=starts, random_state=0)
    mixture.fit(values[:: 1 + len(values) // 50_000])
    csf, grey, white = np.argsort(mixture.means_.ravel())
    tissues = np.zeros((3, *mask.shape), np.float32)
    tissues[:, mask] = mixture.predict_proba(values).T[[grey, white, csf]]
    return tissues, mixture.means_.ravel()[[grey, white, csf]]
