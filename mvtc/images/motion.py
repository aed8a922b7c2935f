"""Head motion and nuisance signals, and which volumes to scrub."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.errors import InputError
from mvtc.formats.tables import parse_number, read_rows
from mvtc.formats.text import read_text

GLOBAL_SIGNAL = "globalsignal"
# From the one that tells most: XCP-D's filtered table, other tables, six parameters, the displacement alone.
_MOTION_FILES = (
    r"desc-filtered_motion\.tsv$",
    r"confounds.*\.tsv$|_motion\.tsv$",
    r"^(S\d_)?rp_.*\.txt$|\.par$|movement-?parameters(_motion)?\.1D$",
    r"^(S\d_)?fd_power.*\.txt$|(fdpower_motion|displacement-power)\.1D$",
)
_PARAMETERS = ("transx", "transy", "transz", "rotx", "roty", "rotz")
_DISPLACEMENT = "framewisedisplacement"
# Each signal's headers, by preference: XCP-D's filtered displacement, and the translations of fMRIPrep before 1.2.
_HEADERS = {
    **{name: (name, name.removeprefix("trans")) for name in _PARAMETERS},
    **{name: (name,) for name in ("whitematter", "csf", GLOBAL_SIGNAL)},
    _DISPLACEMENT: (f"{_DISPLACEMENT}filtered", _DISPLACEMENT),
}
_HEAD_RADIUS_MM = 50
_BEFORE, _AFTER = 2, 1


@dataclass(frozen=True, eq=False)
class Motion:
    """Framewise displacement in mm, (n_volumes,), and whatever nuisance signals came with it, by name.

    `n_unsteady` counts the first volumes that fMRIPrep found to be taken before the signal had settled.
    """

    displacement: Floats
    signals: dict[str, Floats]
    n_unsteady: int = 0


def motion_rank(path: Path) -> int | None:
    """0 for the kind of motion file that tells most, and None for any other file."""
    return next((rank for rank, name in enumerate(_MOTION_FILES) if re.search(name, path.name, re.IGNORECASE)), None)


def read_motion(path: Path) -> Motion:
    """fMRIPrep's or XCP-D's table; SPM's, FSL's or C-PAC's parameters; or DPARSF's or C-PAC's displacement."""
    signals, n_unsteady = _from_table(path) if path.suffix.lower() == ".tsv" else (_from_columns(path), 0)
    displacement = signals.pop(_DISPLACEMENT, None)
    if displacement is None and set(_PARAMETERS) <= set(signals):
        steps = np.abs(np.diff([signals[name] for name in _PARAMETERS]))
        displacement = np.r_[0, steps[:3].sum(axis=0) + _HEAD_RADIUS_MM * steps[3:].sum(axis=0)]
    if displacement is None:
        raise InputError(f"{path.name} holds neither six motion parameters nor a displacement. Export it again.")
    # The first volume has nothing to have moved from.
    for name, values in (signals | {"displacement": np.r_[0, displacement[1:]]}).items():
        gaps = np.flatnonzero(np.isnan(values))
        if len(gaps):
            raise InputError(f"{path.name} has no plain number for {name} at volume {gaps[0] + 1}. Export it again.")
    return Motion(np.nan_to_num(displacement), signals, n_unsteady)


def _headers_among(keys: list[str]) -> dict[str, str]:
    found = {name: [key for key in headers if key in keys] for name, headers in _HEADERS.items()}
    return {name: headers[0] for name, headers in found.items() if headers}


def _tells_motion(keys: list[str]) -> bool:
    names = _headers_among(keys).keys()
    return _DISPLACEMENT in names or set(_PARAMETERS) <= names


def _from_table(path: Path) -> tuple[dict[str, Floats], int]:
    rows = read_rows(path, _tells_motion) or [{}]

    def column(key: str) -> Floats:
        return np.array([parse_number(row[key]) for row in rows])

    unsteady = [column(key) == 1 for key in rows[0] if key.startswith("nonsteadystate")]
    n_unsteady = int(np.any(unsteady, axis=0).sum())
    return {name: column(key) for name, key in _headers_among(list(rows[0])).items()}, n_unsteady


def _from_columns(path: Path) -> dict[str, Floats]:
    lines = [line.split() for line in read_text(path).splitlines() if line.strip() and not line.startswith("#")]
    widths = set(map(len, lines))
    if widths not in ({1}, {6}):
        return {}
    values = np.array([list(map(parse_number, line)) for line in lines]).T
    if widths == {1}:
        return {_DISPLACEMENT: values[0]}
    if path.suffix.lower() == ".1d":
        values[:3] = np.radians(values[:3])
    # Only SPM puts the translations first.
    order = _PARAMETERS if path.suffix.lower() == ".txt" else _PARAMETERS[3:] + _PARAMETERS[:3]
    return dict(zip(order, values, strict=True))


def scrubbed(displacement: Floats, threshold: float) -> Array:
    """Mask of the volumes that move this much or more, with the two before and the one after each."""
    spikes = np.flatnonzero(displacement >= threshold)
    return np.isin(np.arange(len(displacement)), spikes[:, None] + np.arange(-_BEFORE, _AFTER + 1))
