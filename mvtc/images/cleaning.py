"""Regressing and band-passing series so that censored volumes do not leak into the rest."""

from collections.abc import Sequence

import numpy as np

from mvtc.arrays import Array, Floats

Band = tuple[float, float]


def is_filtered(series: Floats, seconds: float, band: Band) -> bool:
    """Whether almost no power is left above the band."""
    from scipy.signal import periodogram

    varying = series[:, np.ptp(series, axis=0) > 0]
    frequencies, power = periodogram(varying, 1 / seconds, "hann", detrend="linear", axis=0)
    above = frequencies > 1.4 * band[1]
    within = (frequencies > band[0]) & (frequencies < band[1])
    if not varying.size or above.mean() < 0.1 or not within.any():
        return False
    # Medians, so that a slow drift does not dwarf the rest.
    return bool(np.median(power[above]) < 0.005 * np.median(power[within]))


def bridged(series: Floats, kept: Array) -> Floats:
    """From the first kept volume to the last, with a spline across the censored ones.

    nilearn 0.14 does this too, but misses a censored volume whose mirror image in time is censored as well.
    """
    from scipy.interpolate import CubicSpline

    volumes = np.flatnonzero(kept)
    return np.asarray(CubicSpline(volumes, series[volumes])(np.arange(volumes[0], volumes[-1] + 1)))


def clean(series: Floats, kept: Array, nuisance: Sequence[Floats], band: Band | None, seconds: float) -> Floats:
    """The kept volumes, (n_kept, n_regions), as nilearn cleans them under a sample mask. A flat region stays flat."""
    from nilearn import signal

    if not nuisance and not band:
        return series[kept]
    low, high = band or (None, None)
    cleaned = signal.clean(
        bridged(series, kept),
        sample_mask=np.flatnonzero(kept) - kept.argmax(),
        confounds=bridged(np.transpose(nuisance), kept) if nuisance else None,
        standardize=None,
        filter="butterworth" if band else False,
        high_pass=low,
        low_pass=high if high and high < 0.5 / seconds else None,
        t_r=seconds,
    )
    return np.asarray(cleaned * (np.ptp(series[kept], axis=0) > 0))
