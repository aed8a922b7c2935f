"""Extracting cleaned region series from fMRI scans."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.callbacks import OnProgress
from mvtc.cohort.likeness import share_volumes
from mvtc.cohort.phenotypes import Phenotypes
from mvtc.cohort.scans import MIN_VOLUMES
from mvtc.errors import InputError
from mvtc.images.functional import Extracted, Scan, extract
from mvtc.images.functional_plan import plan_functional
from mvtc.images.plan import Plan
from mvtc.runs.jobs.images import ImagesJob
from mvtc.runs.settings import FunctionalSettings


def _objections(done: dict[Scan, Extracted]) -> dict[Scan, str]:
    """Why each scan is not used, or "". Of two that share volumes, the longer stays."""
    reasons = dict.fromkeys(done, "")
    used: dict[Scan, Floats] = {}
    for scan in sorted(done, key=lambda scan: -len(done[scan].series)):
        series = np.nan_to_num(done[scan].series)
        if any(own.shape[1] != series.shape[1] for own in used.values()):
            raise InputError(f"{scan.path.name} has other regions than the subject's other runs. Use one atlas.")
        if len(series) < MIN_VOLUMES:
            reasons[scan] = "Too few of its volumes are left to be used."
        elif twins := [other for other, own in used.items() if share_volumes(series, own)]:
            reasons[scan] = f"Its volumes are in {twins[0].path.name} too."
        else:
            used[scan] = series
    return reasons


def _as_text(scan: Extracted) -> bytes:
    header = [f"#{region}" for region in scan.ids or ()]
    table = pd.DataFrame(scan.series)
    return table.to_csv(sep="\t", index=False, header=header or False, float_format="%.7g", na_rep="nan").encode()


def _extract_subject(
    name: str, scans: Sequence[Scan], settings: FunctionalSettings, on_progress: OnProgress
) -> dict[str, Any]:
    options, done = settings.functional, {}
    for scan in scans:
        done[scan] = extract(scan, settings.source.reading.atlas, options)
        on_progress(len(done) / (len(scans) + 1))
    objections = _objections(done)
    used = {scan: own for scan, own in done.items() if not objections[scan]}
    shown = list((used or done).values())
    minutes = sum(len(own.series) * scan.repetition_time.seconds for scan, own in used.items()) / 60
    arrays = {
        "steps": "; ".join(", ".join(own.steps) for own in shown),
        "repetition_time": next(iter(used or done)).repetition_time.seconds,
        "minutes": minutes,
        "displacement": np.concatenate([own.displacement for own in shown]),
        "kept": np.concatenate([own.kept for own in shown]),
        "unused": list(objections.values()),
        **shown[0].pictures,
    }
    if not used:
        return arrays | {"reason": f"{scans[0].path.name}: {objections[scans[0]]}"}
    if minutes < options.min_minutes:
        return arrays | {"reason": f"Only {minutes:.1f} minutes are left; {options.min_minutes:g} are needed."}
    arrays["doubts"] = [f"A run is not used ({scan.path.name}: {why})" for scan, why in objections.items() if why]
    for number, own in enumerate(used.values(), 1):
        arrays[f"files/{name}/run-{number}.1D"] = np.frombuffer(_as_text(own), np.uint8)
    return arrays


class FunctionalJob(ImagesJob[FunctionalSettings]):
    stage = "Extracting series"
    prepare = _extract_subject

    def _plan(self, folder: Path, files: list[Path], table: Phenotypes) -> Plan[Scan]:
        return plan_functional(folder, files, table, self.settings.source.reading, self.settings.functional)
