"""What a scan's own records say: its repetition time, and the steps that it has had."""

import re
from pathlib import Path
from typing import NamedTuple

from mvtc.formats.bids import Metadata
from mvtc.formats.tables import column_key, parse_number
from mvtc.images.cleaning import Band

SIDECAR, TYPED, HEADER = "the sidecar", "your setting", "the header"
_PLAUSIBLE_SECONDS = (0.05, 20)
# DPARSF adds a letter to the folder's name for each step: C regresses, F filters and W normalises.
_DPARSF_FOLDER = re.compile(r"(?:^|[/_])FunImg([A-Za-z]*)/")
_DPARSF_FILES = {"Filtered_4DVolume": "CF", "CovRegressed_4DVolume": "C"}
_DPARSF_DROPS = 10
# For a filter whose cutoffs are not on record.
_USUAL_BAND = (0.01, 0.1)
_NUISANCE_KEYS = ("nuisanceparameters", "confoundsremoval")
_DROPPED_KEYS = ("dummyscans", "dummyvols")


class RepetitionTime(NamedTuple):
    """`overridden` has the other values that were stated, in words."""

    seconds: float
    source: str
    overridden: tuple[str, ...] = ()

    def __str__(self) -> str:
        others = f", not {' or '.join(self.overridden)}" if self.overridden else ""
        return f"{self.seconds:g} s from {self.source}{others}"


class History(NamedTuple):
    """What was done before, and whose `record` says so."""

    record: str = ""
    n_dropped: int = 0
    is_regressed: bool = False
    band: Band | None = None

    def __str__(self) -> str:
        steps = {
            f"{self.n_dropped} volumes dropped": self.n_dropped > 0,
            "regressed": self.is_regressed,
            "band-passed": self.band is not None,
        }
        done = ", ".join(step for step, was_taken in steps.items() if was_taken)
        return f"{done}, by {self.record}" if done else ""


def repetition_time(metadata: Metadata, typed: float | None, header: float | None) -> RepetitionTime | None:
    """The first that is plausible. The header comes last, as tools often leave it at a false 1 s."""
    sidecar = parse_number(str(metadata.get("RepetitionTime")))
    stated = {source: value for source, value in {SIDECAR: sidecar, TYPED: typed, HEADER: header}.items() if value}
    least, most = _PLAUSIBLE_SECONDS
    for source, seconds in stated.items():
        if least <= seconds <= most:
            others = [f"{value:g} s from {other}" for other, value in stated.items() if abs(value - seconds) > 1e-3]
            return RepetitionTime(seconds, source, tuple(others))
    return None


def is_normalised_by_dparsf(path: Path) -> bool | None:
    """None outside DPARSF's folders."""
    folder = re.search(r"[/_]Fun(?:Img|Raw)([A-Za-z]*)/", path.as_posix())
    return bool(re.search("W|Normalized", folder[1])) if folder else None


def _recorded_band(stated: Metadata) -> Band | None:
    filters = str(stated.get("softwarefilters")).casefold()
    cutoffs = re.findall(r"[\d.]+", str(stated.get("freqband", "")))
    cutoffs = cutoffs or re.findall(r"pass cutoff \(hz\)': ([\d.]+)", filters)
    if len(cutoffs) == 2:
        return min(map(parse_number, cutoffs)), max(map(parse_number, cutoffs))
    return _USUAL_BAND if "bandpass" in column_key(filters) else None


def history_of(path: Path, metadata: Metadata, generator: str) -> History:
    """From the sidecars or the dataset's description. DPARSF and PCP keep no record but their paths."""
    # HALFpipe lists its steps under Setting.
    setting = metadata.get("Setting")
    stated = {
        column_key(key): value for key, value in (metadata | (setting if isinstance(setting, dict) else {})).items()
    }
    nuisance = next((stated[key] for key in _NUISANCE_KEYS if key in stated), None)
    dropped = next((stated[key] for key in _DROPPED_KEYS if isinstance(stated.get(key), int)), 0)
    band = _recorded_band(stated)
    if "cpacprovenance" in stated:
        return History("C-PAC's sidecar", dropped, "nuisance_regression" in str(stated["cpacprovenance"]), band)
    if nuisance is not None:
        return History("its sidecar", dropped, bool(nuisance) and str(nuisance).lower() != "none", band)
    if column_key(generator).startswith("xcp"):
        return History("XCP-D's records", dropped, True, band)
    folder = _DPARSF_FOLDER.search(path.as_posix())
    letters = folder[1] if folder else next((own for name, own in _DPARSF_FILES.items() if name in path.name), None)
    if letters is not None:
        return History("DPARSF's path", _DPARSF_DROPS, "C" in letters, _USUAL_BAND if "F" in letters else None)
    if not generator and re.search("func_preproc|desc-(denoised|interpolated)", path.name, re.IGNORECASE):
        return History("its name, for want of a record", dropped, True, band)
    return History("its sidecar", dropped, False, band)
