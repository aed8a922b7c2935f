"""One fMRI scan in MNI space, or its ready series, to cleaned and scrubbed region series."""

import json
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from nibabel.affines import apply_affine
from scipy.ndimage import center_of_mass

from mvtc.arrays import Array, Floats
from mvtc.atlases.choice import chosen_voxels, has_voxels
from mvtc.cohort.orientation import is_transposed_by_names
from mvtc.cohort.scans import is_matrix
from mvtc.errors import InputError
from mvtc.formats.nifti import is_image, open_image
from mvtc.formats.series import read_series
from mvtc.formats.text import read_text
from mvtc.images.motion import Motion, scrubbed
from mvtc.images.options import FunctionalOptions
from mvtc.images.outlines import middle_slices

# PCP and XCP-D have dropped the first volumes and regressed nuisance signals.
_ALREADY_CLEANED = re.compile(r"func_preproc|desc-denoised", re.IGNORECASE)
_LEAST_COVERAGE, _FURTHEST_CENTRE_MM = 0.75, 15
_FEWEST_VOLUMES = 40


@dataclass(frozen=True, eq=False)
class Extracted:
    """`series` is (n_kept, n_regions). `kept` and `displacement` have one entry for each volume of the input."""

    series: Floats
    ids: tuple[str, ...] | None
    repetition_time: float
    kept: Array
    displacement: Floats
    steps: list[str]
    pictures: dict[str, Floats] = field(default_factory=dict)


def extract(path: Path, motion: Motion | None, atlas: str | Path | None, options: FunctionalOptions) -> Extracted:
    image = open_image(path, n_dimensions=4) if is_image(path) else None
    seconds = _repetition_time(path, image, options)
    pictures: dict[str, Floats] = {}
    if image is None:
        file = read_series(path)
        if is_matrix(file.values):
            raise InputError(f"{path.name} is a ready matrix, which cannot be scrubbed. Give the series.")
        n_volumes = len(motion.displacement) if motion else None
        has_volumes_across = file.values.shape[1] == n_volumes and len(file.values) != n_volumes
        if is_transposed_by_names(file) or has_volumes_across:
            file = file.transposed()
        series, ids = file.values, file.ids
    elif atlas and has_voxels(atlas):
        series, ids, pictures = _region_means(path, image, atlas)
    else:
        raise InputError(f"{path.name} is an image, so it needs a built-in atlas or a label image. Give one.")
    if motion and len(motion.displacement) != len(series):
        raise InputError(
            f"{path.name} has {len(series)} volumes but its motion file {len(motion.displacement)}. Make them match."
        )

    steps: list[str] = []
    kept = np.ones(len(series), dtype=bool)
    if image is not None:
        n_dropped, steps = _clean_in_place(path, series, motion, seconds, options)
        kept[:n_dropped] = False
    if options.scrub_mm and motion:
        # Motion among the dropped volumes does not reach into the rest.
        spoilt = scrubbed(motion.displacement * kept, options.scrub_mm) & kept
        kept &= ~spoilt
        steps.append(f"scrubbed {spoilt.sum()} volumes")
    elif options.scrub_mm:
        steps.append("not scrubbed: no motion file")
    displacement = motion.displacement if motion else np.full(len(kept), np.nan)
    return Extracted(series[kept], ids, seconds, kept, displacement, steps, pictures)


def _clean_in_place(
    path: Path, series: Floats, motion: Motion | None, seconds: float, options: FunctionalOptions
) -> tuple[int, list[str]]:
    """Take the steps that an image has not had. Returns how many first volumes to drop, and the steps in words."""
    is_raw = not _ALREADY_CLEANED.search(path.name)
    first = options.drop_volumes if is_raw else 0
    if len(series) - first < _FEWEST_VOLUMES:
        raise InputError(f"{path.name} has only {len(series)} volumes, too few to filter.")
    is_regressed = is_raw and options.regress
    signals = dict(motion.signals) if motion and is_regressed else {}
    if not options.regress_global_signal:
        signals.pop("globalsignal", None)
    band = options.band_hz
    if band and _is_filtered(series[first:], seconds, band):
        band = None
    series[first:] = _clean(series[first:], [signal[first:] for signal in signals.values()], band, seconds)
    steps = {
        f"dropped {first} volumes": first > 0,
        f"regressed {len(signals)} signals": bool(signals),
        "band-passed": band is not None,
        "no nuisance signals to regress": is_regressed and not signals,
    }
    return first, [step for step, was_taken in steps.items() if was_taken]


def _repetition_time(path: Path, image: Any, options: FunctionalOptions) -> float:
    sidecar = path.with_name(re.sub(r"(\.nii)?\.\w+$", ".json", path.name))
    try:
        stated = json.loads(read_text(sidecar)).get("RepetitionTime") if sidecar.exists() else None
    except (ValueError, AttributeError) as error:
        raise InputError(f"{sidecar.name} is not valid JSON. Correct it.") from error
    if stated is None and image is not None:
        step, unit = float(image.header.get_zooms()[3]), image.header.get_xyzt_units()[1]
        # A step of 1 without a unit is what a header holds when nobody has set it.
        stated = None if unit == "unknown" and step == 1 else step / {"msec": 1e3, "usec": 1e6}.get(unit, 1)
    seconds = stated if isinstance(stated, int | float) and 0.05 <= stated <= 20 else options.repetition_time
    if seconds is None:
        raise InputError(f"{path.name} does not state a plausible repetition time. Set it, in seconds.")
    return float(seconds)


def _region_means(path: Path, image: Any, atlas: str | Path) -> tuple[Floats, tuple[str, ...], dict[str, Floats]]:
    import nibabel
    from nilearn.image import resample_to_img
    from nilearn.regions import img_to_signals_labels

    data, (labels, affine) = image.get_fdata(dtype=np.float32), chosen_voxels(atlas)
    np.nan_to_num(data, copy=False, posinf=0, neginf=0)
    strength = np.sqrt(np.einsum("xyzt,xyzt->xyz", data, data))
    # An image is either masked already, or dark outside the head.
    is_brain = strength > (0 if (strength == 0).mean() > 0.3 else 0.25 * np.quantile(strength, 0.98))
    label_image = nibabel.Nifti1Image(labels.astype(np.int32), affine)
    coverage, distance = 0.0, np.inf
    if _overlaps(image, label_image):
        covered = resample_to_img(nibabel.Nifti1Image(is_brain.astype(np.int32), image.affine), label_image, "nearest")
        coverage = covered.get_fdata()[labels > 0].mean()
    if is_brain.any():
        distance = float(np.linalg.norm(_centre(is_brain, image.affine) - _centre(labels > 0, affine)))
    if coverage < _LEAST_COVERAGE or distance > _FURTHEST_CENTRE_MM:
        raise InputError(
            f"{path.name} does not line up with the atlas: it covers {coverage:.0%} of it, and their centres are "
            f"{distance:.0f} mm apart. Normalise it to MNI space first, with fMRIPrep or DPARSF."
        )
    on_grid = resample_to_img(label_image, image.slicer[..., 0], "nearest")
    with warnings.catch_warnings(action="ignore"):
        means, found = img_to_signals_labels(nibabel.Nifti1Image(data, image.affine), on_grid)[:2]
    ids = np.unique(labels[labels > 0]).astype(int)
    # A region that the scan's grid misses is flat.
    series = np.zeros((len(means), len(ids)))
    series[:, np.searchsorted(ids, np.array(found, dtype=int))] = means
    pictures = {"image": middle_slices(strength), "outline": middle_slices(on_grid.get_fdata() > 0)}
    return series, tuple(map(str, ids)), pictures


def _centre(mask: Array, affine: Floats) -> Floats:
    return np.asarray(apply_affine(affine, center_of_mass(mask)))


def _overlaps(image: Any, other: Any) -> bool:
    """Whether the middle of `other` lies within the image's grid."""
    middle = apply_affine(np.linalg.inv(image.affine) @ other.affine, np.array(other.shape) / 2)
    return bool(((middle > 0) & (middle < image.shape[:3])).all())


def _is_filtered(series: Floats, seconds: float, band: tuple[float, float]) -> bool:
    """Whether almost no power is left above the band."""
    from scipy.signal import periodogram

    frequencies, power = periodogram(series, 1 / seconds, "hann", detrend="linear", axis=0)
    above = frequencies > 1.4 * band[1]
    return bool(above.any() and np.median(power[above].sum(axis=0) / (power.sum(axis=0) + 1e-30)) < 0.002)


def _clean(series: Floats, nuisance: list[Floats], band: tuple[float, float] | None, seconds: float) -> Floats:
    from nilearn.signal import clean

    low, high = band or (None, None)
    options = {"confounds": np.transpose(nuisance) if nuisance else None, "detrend": bool(nuisance or band)}
    high = high if high and high < 0.5 / seconds else None
    cleaned = clean(
        series,
        standardize=None,
        filter="butterworth" if band else False,
        high_pass=low,
        low_pass=high,
        t_r=seconds,
        **options,
    )
    return np.asarray(cleaned * (np.ptp(series, axis=0) > 0))
