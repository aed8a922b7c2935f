"""The mean signal of each region of an atlas, in a scan that lines up with it."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from nibabel.affines import apply_affine
from scipy.ndimage import affine_transform, center_of_mass

from mvtc.arrays import Array, Floats
from mvtc.atlases.choice import chosen_voxels
from mvtc.atlases.templates import tissue_templates
from mvtc.formats.nifti import open_image
from mvtc.images.outlines import RefusedScanError, middle_slices, on_picture_grid

_LEAST_COVERAGE, _FURTHEST_CENTRE_MM = 0.75, 15


class RegionMeans(NamedTuple):
    """`series` is (n_volumes, n_regions). `global_signal` is the whole brain's mean, if it was asked for."""

    series: Floats
    ids: tuple[str, ...] | None
    global_signal: Floats | None
    pictures: dict[str, Floats]


def region_means(path: Path, atlas: str | Path, with_global_signal: bool) -> RegionMeans:
    import nibabel
    from nilearn.image import resample_to_img
    from nilearn.regions import img_to_signals_labels

    image, (labels, affine) = open_image(path, n_dimensions=4), chosen_voxels(atlas)
    data = np.nan_to_num(image.get_fdata(dtype=np.float32), copy=False, posinf=0, neginf=0)
    strength = np.sqrt(np.einsum("xyzt,xyzt->xyz", data, data))
    # An image is either masked already, or dark outside the head.
    is_lit = strength > (0 if (strength == 0).mean() > 0.3 else 0.25 * np.quantile(strength, 0.98))
    if fault := _misalignment(is_lit, image.affine, labels > 0, affine):
        picture, outline = on_picture_grid([(strength, image.affine), (labels > 0, affine)])
        raise RefusedScanError(f"{path.name} {fault}", {"image": picture, "outline": outline})

    on_grid = resample_to_img(nibabel.Nifti1Image(labels.astype(np.int32), affine), image.slicer[..., 0], "nearest")
    with warnings.catch_warnings(action="ignore"):
        means, found = img_to_signals_labels(nibabel.Nifti1Image(data, image.affine), on_grid)[:2]
    ids = np.unique(labels[labels > 0]).astype(int)
    # A region that the scan's grid misses is flat.
    series = np.zeros((len(means), len(ids)))
    series[:, np.searchsorted(ids, np.array(found, dtype=int))] = means
    is_labelled = on_grid.get_fdata() > 0
    global_signal = _brain_mean(data, image.affine, is_lit, is_labelled) if with_global_signal else None
    pictures = {"image": middle_slices(strength), "outline": middle_slices(is_labelled)}
    return RegionMeans(series, tuple(map(str, ids)), global_signal, pictures)


def _moved(mask: Array, affine: Floats, shape: tuple[int, ...], target: Floats) -> Array:
    matrix = np.linalg.inv(affine) @ target
    return np.asarray(affine_transform(mask, matrix, output_shape=shape, order=0, mode="grid-constant"))


def _brain_mean(data: Floats, affine: Floats, is_lit: Array, is_labelled: Array) -> Floats:
    """The template's brain keeps the scalp and the eyes out."""
    template, template_affine = tissue_templates(4)
    is_brain = is_labelled | _moved(template.sum(axis=0) > 0.5, template_affine, is_lit.shape, affine)
    return np.asarray(data[is_lit & is_brain].mean(axis=0, dtype=float))


def _misalignment(is_lit: Array, affine: Floats, is_labelled: Array, atlas_affine: Floats) -> str | None:
    if not is_lit.any():
        return "holds no signal. Export it again."
    coverage = _moved(is_lit, affine, is_labelled.shape, atlas_affine)[is_labelled].mean()
    offset = apply_affine(affine, center_of_mass(is_lit)) - apply_affine(atlas_affine, center_of_mass(is_labelled))
    if coverage >= _LEAST_COVERAGE and np.linalg.norm(offset) <= _FURTHEST_CENTRE_MM:
        return None
    return (
        f"does not line up with the atlas: it covers {coverage:.0%} of it, and their centres are "
        f"{np.linalg.norm(offset):.0f} mm apart. Normalise it to MNI space first, with fMRIPrep or DPARSF."
    )
