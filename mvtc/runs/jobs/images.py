"""Runs that turn images into a cohort: one unit a subject, each writing its files under the run's cohort folder."""

import gzip
import hashlib
import re
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from mvtc.arrays import NamedArrays
from mvtc.atlases.templates import TISSUES, tissue_templates
from mvtc.callbacks import OnProgress
from mvtc.cohort import DIAGNOSIS_NAMES
from mvtc.cohort.layout import MIN_VOLUMES
from mvtc.cohort.loading import is_scan_file
from mvtc.cohort.phenotypes import Phenotypes, find_phenotypes, read_phenotypes
from mvtc.cohort.subject_files import assign_files
from mvtc.errors import InputError
from mvtc.formats.file_names import SCAN_COUNTERS
from mvtc.formats.folders import PREPARED, list_files
from mvtc.formats.nifti import is_image
from mvtc.images.density import as_image, density_levels
from mvtc.images.functional import extract
from mvtc.images.motion import is_motion_file, read_motion
from mvtc.images.outlines import middle_slices
from mvtc.images.segmentation import native_tissues, tissue_of
from mvtc.runs.folder import RunFolder
from mvtc.runs.settings import Settings
from mvtc.runs.storage import read_arrays, to_csv, write_atomically
from mvtc.runs.units import Unit

_NOT_BOLD = re.compile(r"mask|boldref|_T[12]w\.|seg\.|func_mean|space-(?!MNI)|xfm|fieldmap", re.IGNORECASE)
_NOT_T1 = re.compile(r"mask|bold|_dseg|_T2w|space-MNI|xfm|dwi", re.IGNORECASE)


def find_images(settings: Settings) -> tuple[Phenotypes, dict[str, list[Path]], dict[str, str]]:
    """The phenotype table, each subject's files, and why other files are passed over."""
    source, folder = settings.source, settings.source.folder
    if folder is None:
        raise InputError("Give the folder that holds the images.")
    if settings.analysis == "anatomical" and not find_spec("dipy"):
        raise InputError("Registration needs DIPY. Install mvtc with its extra: pip install '.[anatomy]'.")
    files = list_files(folder)
    table = (
        read_phenotypes(source.phenotypes, source.reading)
        if source.phenotypes
        else find_phenotypes(folder, files, source.reading)
    )
    files = [path for path in files if path not in (table.path, source.reading.atlas)]
    wanted = [path for path in files if source.reading.only in str(path.relative_to(folder))]
    pattern = _NOT_T1 if settings.analysis == "anatomical" else _NOT_BOLD
    scans = [path for path in wanted if is_image(path) and not pattern.search(path.name)]
    if settings.analysis == "functional":
        if scans and not (source.reading.atlas and is_image(source.reading.atlas)):
            raise InputError("Images need an atlas: give a label image in MNI space.")
        scans = scans or [path for path in wanted if is_scan_file(path) and not is_motion_file(path)]
    paths_of, reasons = assign_files(folder, scans, table)
    if not paths_of:
        raise InputError(f"{folder} holds no scan of a subject in {table.path.name}. Put the ids in the files' names.")
    motion_of, _ = assign_files(folder, list(filter(is_motion_file, files)), table)
    return table, {subject: paths + motion_of.get(subject, []) for subject, paths in paths_of.items()}, reasons


def preparation_units(run: RunFolder) -> list[Unit]:
    """A unit's file is named after its input's sizes and times, so changed input is prepared again."""
    work = _functional if run.settings.analysis == "functional" else _anatomical
    units = []
    for subject, paths in find_images(run.settings)[1].items():
        stamp = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        name = hashlib.sha256(repr((subject, stamp)).encode()).hexdigest()[:20]
        units.append(Unit(run.path / "folds" / f"{name}.npz", partial(_prepare, work, subject, paths, run.settings)))
    return units


def _folder_name(subject: str) -> str:
    return re.sub(r"[\W_]+", "_", subject).strip("_")


def _prepare(
    work: Any, subject: str, paths: list[Path], settings: Settings, _: None, on_progress: OnProgress
) -> NamedArrays:
    """Returns the subject's files under `files/`, so that whoever owns the run writes them."""
    start = perf_counter()
    try:
        arrays: dict[str, Any] = work(_folder_name(subject), paths, settings, on_progress)
    except InputError as fault:
        arrays = {"reason": str(fault)}
    return {
        name: np.asarray(value)
        for name, value in ({"subject": subject, "reason": "", "seconds": perf_counter() - start} | arrays).items()
    }


def _counters(path: Path) -> set[str]:
    return {match[0].lower() for match in re.finditer(SCAN_COUNTERS, path.name, re.IGNORECASE)}


def _functional(name: str, paths: list[Path], settings: Settings, on_progress: OnProgress) -> dict[str, Any]:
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
        header = scan.ids and [f"#{region}" for region in scan.ids]
        text = pd.DataFrame(scan.series).to_csv(sep="\t", index=False, header=header or False, float_format="%.7g")
        arrays[f"files/{name}/run-{number}.1D"] = np.frombuffer(text.encode(), np.uint8)
    return arrays


def _anatomical(name: str, paths: list[Path], settings: Settings, on_progress: OnProgress) -> dict[str, Any]:
    import nibabel

    options, images = settings.anatomical, list(filter(is_image, paths))
    tissues, affine = native_tissues(
        [path for path in images if tissue_of(path) is not None] or images, options.voxel_mm
    )
    template, template_affine = tissue_templates(options.voxel_mm)
    arrays: dict[str, Any] = {"outline": middle_slices(as_image(template) > 0.35), "volumes": [], "roughness": []}
    for number, level in enumerate(density_levels(tissues, affine, options), 1):
        arrays.setdefault("image", middle_slices(level.warped))
        arrays["volumes"].append(level.densities.sum(axis=(1, 2, 3)) / tissues.sum(axis=(1, 2, 3)))
        arrays["roughness"].append(level.roughness)
        for tissue, density in zip(TISSUES, level.densities, strict=True):
            content = gzip.compress(nibabel.Nifti1Image(density, template_affine).to_bytes(), 1, mtime=0)
            arrays[f"files/level{number:02d}/{name}/{tissue}.nii.gz"] = np.frombuffer(content, np.uint8)
        on_progress(number / (options.levels + 1))
    return arrays | {"steps": f"{options.levels} levels; {tissues.sum() * options.voxel_mm**3 / 1e6:.2f} litres"}


def write_files(run: RunFolder, arrays: NamedArrays) -> NamedArrays:
    """Write a unit's files under the cohort folder, in place of the subject's earlier ones. Returns the rest."""
    if "subject" in arrays:
        name = _folder_name(str(arrays["subject"]))
        for stale in [*(run.path / PREPARED).glob(f"{name}/*"), *(run.path / PREPARED).glob(f"level*/{name}/*")]:
            stale.unlink()
    for key in [key for key in arrays if key.startswith("files/")]:
        (path := run.path / PREPARED / key.removeprefix("files/")).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, arrays.pop(key).tobytes())
    return arrays


def finish(run: RunFolder, units: list[Unit]) -> None:
    """Write the quality table, and the phenotypes of the subjects who came through."""
    table, _, reasons = find_images(run.settings)
    rows: list[dict[str, Any]] = [{"subject": subject, "reason": reason} for subject, reason in reasons.items()]
    for unit in units:
        stored = read_arrays(unit.path)
        row = {key: stored[key].item() for key in ("subject", "reason", "steps", "minutes", "seconds") if key in stored}
        moved = stored.get("displacement", np.empty(0))
        rows.append(
            row | {"file": unit.path.name} | ({"motion": np.nanmean(moved)} if np.isfinite(moved).any() else {})
        )
    quality = pd.DataFrame(rows)
    write_atomically(run.path / "quality.csv", to_csv(quality))
    write_atomically(run.path / "quality.json", quality.to_json(orient="records"))
    included = quality[quality["reason"] == ""].set_index("subject")
    if included.empty:
        raise InputError(f"No subject came through. For example: {quality['reason'].iloc[-1]}")
    people = table.subjects.loc[included.index]
    people = people.assign(diagnosis=people["diagnosis"].map(DIAGNOSIS_NAMES))
    if "motion" in included:
        people["motion"] = included["motion"].fillna(people["motion"])
    write_atomically(run.path / PREPARED / "phenotypes.csv", to_csv(people.reset_index()))


def quality_of(run: RunFolder) -> pd.DataFrame:
    return pd.read_json(run.path / "quality.json", dtype={"subject": str})


def maps_of(run: RunFolder, subject: str, tissue: str) -> list[Path]:
    """One subject's maps of one tissue, by level."""
    return sorted((run.path / PREPARED).glob(f"level*/{_folder_name(subject)}/{tissue}.nii.gz"))
