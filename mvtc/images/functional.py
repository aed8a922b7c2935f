"""One fMRI scan in MNI space, or its ready series, to cleaned and scrubbed region series."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.errors import InputError
from mvtc.formats.nifti import is_image
from mvtc.formats.outliers import read_outliers
from mvtc.formats.series import read_series
from mvtc.images.cleaning import Band, bridged, clean, is_filtered
from mvtc.images.motion import GLOBAL_SIGNAL, Motion, read_motion, scrubbed
from mvtc.images.options import FunctionalOptions
from mvtc.images.records import History, RepetitionTime
from mvtc.images.region_means import RegionMeans, region_means

# nilearn's band-pass needs this many.
_FEWEST_VOLUMES = 40


@dataclass(frozen=True)
class Scan:
    """An image or a ready series, with all that belongs to it."""

    path: Path
    motion: Path | None
    outliers: Path | None
    repetition_time: RepetitionTime
    history: History
    is_transposed: bool = False

    @property
    def files(self) -> list[Path]:
        return list(filter(None, (self.path, self.motion, self.outliers)))

    @property
    def facts(self) -> dict[str, str | float]:
        return {
            "motion_file": self.motion.name if self.motion else "",
            "outliers_file": self.outliers.name if self.outliers else "",
            "repetition_time": self.repetition_time.seconds,
            "time_from": self.repetition_time.source,
            "overrides": " and ".join(self.repetition_time.overridden),
            "done_before": str(self.history),
        }


@dataclass(frozen=True, eq=False)
class Extracted:
    """`series` is (n_kept, n_regions). `kept` and `displacement` have one entry for each volume that was recorded."""

    series: Floats
    ids: tuple[str, ...] | None
    kept: Array
    displacement: Floats
    steps: list[str]
    pictures: dict[str, Floats]


def extract(scan: Scan, atlas: str | Path | None, options: FunctionalOptions) -> Extracted:
    """With too few volumes left to be cleaned, none is kept."""
    motion = read_motion(scan.motion) if scan.motion else None
    is_outlier = read_outliers(scan.outliers) if scan.outliers else None
    if is_image(scan.path):
        assert atlas is not None
        if options.band_hz and options.band_hz[0] >= 0.5 / scan.repetition_time.seconds:
            raise InputError(f"{scan.path.name} is sampled too slowly for the band. Lower functional.band_hz.")
        signals = region_means(scan.path, atlas, options.regress_global_signal)
    else:
        signals = _ready_series(scan)
        # They come from a pipeline that has cleaned them.
        options = options.model_copy(update={"drop_volumes": 0, "band_hz": None})
        scan = replace(scan, history=scan.history._replace(is_regressed=True))
    if is_outlier is not None:
        signals = _uncensored(signals, is_outlier, scan)
    n_volumes = len(signals.series)
    if scan.motion and motion and len(motion.displacement) != n_volumes:
        raise InputError(
            f"{scan.path.name} has {n_volumes} volumes but {scan.motion.name} {len(motion.displacement)}. "
            "Make them match."
        )

    kept, steps = _volumes_to_keep(n_volumes, motion, is_outlier, scan.history, options)
    if kept.sum() < (_FEWEST_VOLUMES if options.band_hz else 2):
        kept[:], series = False, signals.series[:0]
    else:
        series, further_steps = _cleaned(signals, kept, motion, scan, options)
        steps += further_steps
    displacement = motion.displacement if motion else np.full(n_volumes, np.nan)
    return Extracted(series, signals.ids, kept, displacement, steps, signals.pictures)


def _ready_series(scan: Scan) -> RegionMeans:
    """Without an image, the regions' mean stands for the global signal."""
    file = read_series(scan.path)
    file = file.transposed() if scan.is_transposed else file
    return RegionMeans(file.values, file.ids, np.nan_to_num(file.values).mean(axis=1), {})


def _uncensored(signals: RegionMeans, is_outlier: Array, scan: Scan) -> RegionMeans:
    """Where XCP-D has cut its outliers out, stand-ins take their places, so that both its modes keep their timing."""
    n_volumes = len(signals.series)
    if n_volumes == len(is_outlier):
        return signals
    if n_volumes != (~is_outlier).sum():
        raise InputError(
            f"{scan.path.name} has {n_volumes} volumes but its outliers file {len(is_outlier)}, "
            f"of which {is_outlier.sum()} are outliers. Make them match."
        )
    rows = np.maximum(np.cumsum(~is_outlier) - 1, 0)
    global_signal = None if signals.global_signal is None else signals.global_signal[rows]
    return signals._replace(series=signals.series[rows], global_signal=global_signal)


def _volumes_to_keep(
    n_volumes: int, motion: Motion | None, is_outlier: Array | None, history: History, options: FunctionalOptions
) -> tuple[Array, list[str]]:
    first = max(options.drop_volumes - history.n_dropped, motion.n_unsteady if motion else 0)
    is_settled = np.arange(n_volumes) >= first
    kept, steps = is_settled.copy(), [f"dropped {first} volumes"] if first else []
    if is_outlier is not None:
        steps.append(f"left out {(is_outlier & kept).sum()} of XCP-D's outliers")
        kept &= ~is_outlier
    if options.scrub_mm and motion:
        # Motion among the dropped volumes does not reach into the rest.
        spoilt = scrubbed(motion.displacement * is_settled, options.scrub_mm) & kept
        steps.append(f"scrubbed {spoilt.sum()} volumes")
        kept &= ~spoilt
    elif options.scrub_mm:
        steps.append("not scrubbed: no motion file")
    return kept, steps


def _has_had(band: Band, scan: Scan, series: Floats) -> bool:
    """By its record. One that was cleaned, but has no word of a filter, shows it in its spectrum."""
    if recorded := scan.history.band:
        return band[0] <= recorded[0] and recorded[1] <= band[1]
    return scan.history.is_regressed and is_filtered(series, scan.repetition_time.seconds, band)


def _cleaned(
    signals: RegionMeans, kept: Array, motion: Motion | None, scan: Scan, options: FunctionalOptions
) -> tuple[Floats, list[str]]:
    """Take the steps that the scan has not had."""
    seconds, band = scan.repetition_time.seconds, options.band_hz
    regressors, steps = _regressors(signals, motion, scan.history, options)
    series = np.nan_to_num(signals.series)
    if band and _has_had(band, scan, bridged(series, kept)):
        if regressors:
            # Unfiltered, they would bring the removed frequencies back.
            filtered = np.zeros((len(kept), len(regressors)))
            filtered[kept] = clean(np.transpose(regressors), kept, [], band, seconds)
            regressors = list(filtered.T)
        band = None
    if options.band_hz:
        steps.append("band-passed" if band else "band-passed already")
    cleaned = clean(series, kept, regressors, band, seconds)
    cleaned[np.isnan(signals.series[kept])] = np.nan
    return cleaned, steps


def _regressors(
    signals: RegionMeans, motion: Motion | None, history: History, options: FunctionalOptions
) -> tuple[list[Floats], list[str]]:
    recorded = dict(motion.signals) if motion else {}
    # fMRIPrep's own comes from the subject's brain mask, but holds only for a scan that is as fMRIPrep left it.
    own_global = recorded.pop(GLOBAL_SIGNAL, None)
    global_signal = signals.global_signal if own_global is None or history.is_regressed else own_global
    regressors, steps = [], []
    if options.regress and not history.is_regressed:
        regressors = list(recorded.values())
        steps.append(f"regressed {len(regressors)} signals" if regressors else "no nuisance signals to regress")
    if options.regress_global_signal and global_signal is not None:
        regressors.append(global_signal)
        steps.append("regressed the global signal")
    return regressors, steps
