"""Extracting cleaned region series from fMRI scans."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mvtc.atlases.choice import chosen_regions, has_voxels
from mvtc.callbacks import OnProgress
from mvtc.cohort.scan_files import is_scan_file
from mvtc.cohort.scans import MIN_VOLUMES
from mvtc.errors import InputError
from mvtc.formats.file_names import SCAN_COUNTERS
from mvtc.formats.folders import PREPARED, PREPARED_REGIONS
from mvtc.formats.nifti import is_image
from mvtc.images.functional import extract
from mvtc.images.motion import is_motion_file, read_motion
from mvtc.runs.csv_tables import to_csv
from mvtc.runs.jobs.images import ImagesJob
from mvtc.runs.progress import Progress
from mvtc.runs.settings import FunctionalSettings
from mvtc.runs.storage import write_atomically

_NOT_BOLD = re.compile(r"mask|boldref|_T[12]w\.|seg\.|func_mean|space-(?!MNI)|xfm|fieldmap", re.IGNORECASE)


def _counters(path: Path) -> set[str]:
    return {match[0].lower() for match in re.finditer(SCAN_COUNTERS, path.name, re.IGNORECASE)}


def _extract_subject(
    name: str, paths: list[Path], settings: FunctionalSettings, on_progress: OnProgress
) -> dict[str, Any]:
    options, scans = settings.functional, [path for path in paths if not is_motion_file(path)]
    if len({frozenset(_counters(path)) for path in scans}) < len(scans):
        raise InputError(
            f"Has scans that are not marked as runs: {', '.join(p.name for p in scans)}. Set 'only' to choose."
        )
    done = []
    for path in scans:
        own = [
            other
            for other in paths
            if is_motion_file(other) and (len(scans) == 1 or _counters(other) == _counters(path))
        ]
        # Of DPARSF's two files, the parameters also give the displacement.
        motion = read_motion(min(own, key=lambda other: other.name.lower().startswith("fd_"))) if own else None
        done.append(extract(path, motion, settings.source.reading.atlas, options))
        on_progress(len(done) / (len(scans) + 1))
    minutes = sum(len(scan.series) * scan.repetition_time for scan in done) / 60
    arrays = {
        "steps": "; ".join(", ".join(scan.steps) for scan in done),
        "minutes": minutes,
        "displacement": np.concatenate([scan.displacement for scan in done]),
        "kept": np.concatenate([scan.kept for scan in done]),
        **done[0].pictures,
    }
    if minutes < options.min_minutes:
        return arrays | {"reason": f"Only {minutes:.1f} minutes are left; {options.min_minutes:g} are needed."}
    for number, scan in enumerate((scan for scan in done if len(scan.series) >= MIN_VOLUMES), 1):
        header = [f"#{region}" for region in scan.ids or ()]
        text = pd.DataFrame(scan.series).to_csv(sep="\t", index=False, header=header or False, float_format="%.7g")
        arrays[f"files/{name}/run-{number}.1D"] = np.frombuffer(text.encode(), np.uint8)
    return arrays


class FunctionalJob(ImagesJob[FunctionalSettings]):
    stage = "Extracting series"
    prepare = _extract_subject

    def finish(self, progress: Progress) -> None:
        """The series keep their atlas, so that the folder opens with it."""
        super().finish(progress)
        regions = chosen_regions(self.settings.source.reading.atlas)
        if regions is not None:
            write_atomically(self.folder / PREPARED / PREPARED_REGIONS, to_csv(regions))

    def _scans_among(self, paths: list[Path]) -> list[Path]:
        """The images or, without any, ready series."""
        images = [path for path in paths if is_image(path) and not _NOT_BOLD.search(path.name)]
        atlas = self.settings.source.reading.atlas
        if images and not has_voxels(atlas):
            raise InputError("Images need an atlas: name a built-in one, or give a label image in MNI space.")
        return images or [path for path in paths if is_scan_file(path) and not is_motion_file(path)]
