"""Head motion and nuisance signals, and which volumes to scrub."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.errors import InputError
from mvtc.formats.tables import parse_number, read_rows
from mvtc.formats.text import read_text

_MOTION_FILE = re.compile(r"confounds.*\.tsv$|_motion\.tsv$|^rp_.*\.txt$|^fd_power.*\.txt$|\.par$", re.IGNORECASE)
_PARAMETERS = ("transx", "transy", "transz", "rotx", "roty", "rotz")
_HEAD_RADIUS_MM = 50
_BEFORE, _AFTER = 2, 1


@dataclass(frozen=True, eq=False)
class Motion:
    """Framewise displacement in mm, (n_volumes,), and whatever nuisance signals came with it, by name."""

    displacement: Floats
    signals: dict[str, Floats]


def is_motion_file(path: Path) -> bool:
    return bool(_MOTION_FILE.search(path.name))


def read_motion(path: Path) -> Motion:
    """fMRIPrep's or XCP-D's table, SPM's rp_*.txt, FSL's .par, or DPARSF's FD_Power file."""
    if path.suffix.lower() == ".tsv":
        rows = read_rows(path, lambda keys: "framewisedisplacement" in keys or set(_PARAMETERS) <= set(keys)) or [{}]
        wanted = [
            key
            for key in (*_PARAMETERS, "whitematter", "csf", "globalsignal", "framewisedisplacement")
            if key in rows[0]
        ]
        signals = {key: np.array([parse_number(row[key]) for row in rows]) for key in wanted}
    else:
        lines = [[parse_number(cell) for cell in line.split()] for line in read_text(path).splitlines() if line.strip()]
        # FSL puts the rotations first.
        order = _PARAMETERS[3:] + _PARAMETERS[:3] if path.suffix.lower() == ".par" else _PARAMETERS
        widths, signals = set(map(len, lines)), {}
        if widths == {6}:
            signals = dict(zip(order, np.array(lines).T, strict=True))
        elif widths == {1}:
            signals = {"framewisedisplacement": np.ravel(lines)}
    displacement = signals.pop("framewisedisplacement", None)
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
    return Motion(np.nan_to_num(displacement), signals)


def scrubbed(displacement: Floats, threshold: float) -> Array:
    """Mask of the volumes that move this much or more, with the two before and the one after each."""
    spikes = np.flatnonzero(displacement >= threshold)
    return np.isin(np.arange(len(displacement)), spikes[:, None] + np.arange(-_BEFORE, _AFTER + 1))
