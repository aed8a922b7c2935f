"""Which scans, motion files and repetition times each subject of a folder will get."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from nibabel.affines import apply_affine

from mvtc.atlases.choice import chosen_regions, chosen_voxels, has_voxels
from mvtc.cohort.atlas_of_cohort import settle_atlas
from mvtc.cohort.phenotypes import Phenotypes
from mvtc.cohort.reading import Decision, OpenQuestionError, Reading
from mvtc.cohort.scan_files import is_scan_file
from mvtc.cohort.variants import is_wanted
from mvtc.errors import InputError
from mvtc.formats.bids import Sidecars, entities
from mvtc.formats.file_names import unmarked_words
from mvtc.formats.nifti import Header, is_image
from mvtc.formats.outliers import outliers_beside
from mvtc.images import bold_files
from mvtc.images.functional import Scan
from mvtc.images.ledger import Ledger, other_format
from mvtc.images.motion import motion_rank
from mvtc.images.options import FunctionalOptions
from mvtc.images.pairing import motion_file_of
from mvtc.images.plan import Plan, about_scans
from mvtc.images.ready_series import series_layout
from mvtc.images.records import HEADER, history_of, repetition_time
from mvtc.words import counted, listed

# Scans that differ in these were not made or cleaned alike.
_KIND_ENTITIES = ("desc", "variant", "reg", "space")
_MNI_BOX_MM = np.array([[-100, -135, -85], [100, 100, 110]])


def plan_functional(
    folder: Path, files: list[Path], table: Phenotypes, reading: Reading, options: FunctionalOptions
) -> Plan[Scan]:
    _require_a_rising_band(options)
    regions = _checked_atlas(reading.atlas)
    contents, sidecars = bold_files.Contents(), Sidecars(folder, files)
    ledger = _ledger_of_scans(folder, files, table, reading, contents)
    all_scans = ledger.by_subject()
    ledger.keep_wanted(reading.only)
    ledger.pass_over(lambda path: None if is_image(path) else contents.read_series(path))
    unreadable = [path for path in ledger.passed_over if is_wanted(ledger.relative(path), reading.only)]
    ledger.keep_subjects()
    if any(map(is_image, ledger.left)):
        bold_files.keep_normalised(ledger, sidecars)
    bold_files.keep_one_variant(ledger, reading.atlas)
    bold_files.require_one_task(ledger.left, reading.only)
    bold_files.keep_runs(ledger, contents.headers)
    scans_of = _with_companions(ledger, files, sidecars, all_scans, contents.headers, options.repetition_time)
    reasons = ledger.close()

    scans = [scan for own in scans_of.values() for scan in own]
    if regions is not None and is_image(scans[0].path):
        about_regions = [settle_atlas(regions["id"].tolist(), len(regions), reading.atlas, ())[1]]
    else:
        series, motion_files = [contents.series[scan.path] for scan in scans], [scan.motion for scan in scans]
        transposed, regions, about_regions = series_layout(series, motion_files, reading, folder, files)
        for own in scans_of.values():
            own[:] = [replace(scan, is_transposed=scan.path in transposed) for scan in own]
    decisions = [about_scans(ledger, "scan", reading.only), *_about_companions(scans), *about_regions]
    doubts = _doubts(scans_of)
    for path in unreadable:
        subject = ledger.subject_of[path]
        if any(unmarked_words(path) == unmarked_words(scan.path) for scan in scans_of.get(subject, ())):
            doubts[subject].append(f"A run is not used ({path.name}: {ledger.passed_over[path]})")
    return Plan(ledger, scans_of, reasons, doubts, decisions, regions)


def _require_a_rising_band(options: FunctionalOptions) -> None:
    if options.band_hz and options.band_hz[0] >= options.band_hz[1]:
        low, high = options.band_hz
        raise InputError(f"The setting functional.band_hz runs from {low:g} to {high:g} Hz. Give the lower one first.")


def _checked_atlas(atlas: str | Path | None) -> pd.DataFrame | None:
    regions = chosen_regions(atlas)
    if isinstance(atlas, Path) and has_voxels(atlas):
        labels, affine = chosen_voxels(atlas)
        places = apply_affine(affine, np.argwhere(labels))
        is_inside = ((places > _MNI_BOX_MM[0]) & (places < _MNI_BOX_MM[1])).all(axis=1)
        if is_inside.mean() < 0.95:
            raise InputError(
                f"{atlas.name} is not in MNI space: {1 - is_inside.mean():.0%} of it lies outside any head there. "
                "Check its voxel size and origin."
            )
    return regions


def _ledger_of_scans(
    folder: Path, files: list[Path], table: Phenotypes, reading: Reading, contents: bold_files.Contents
) -> Ledger:
    """With the images left that are scans; or, without any or without an atlas for them, the ready series."""
    series = {path for path in files if is_scan_file(path) and motion_rank(path) is None}
    ledger = Ledger(folder, table, [path for path in files if path in series or is_image(path) or other_format(path)])
    ledger.pass_over(lambda path: None if path in series else other_format(path) or bold_files.not_bold_by_name(path))
    ledger.pass_over(lambda path: contents.read_header(path) if is_image(path) else None)
    wanted = [
        path for path in ledger.left if ledger.subject_of[path] and is_wanted(ledger.relative(path), reading.only)
    ]
    are_images = any(map(is_image, wanted or ledger.left))
    if are_images and has_voxels(reading.atlas):
        ledger.pass_over(lambda path: None if is_image(path) else "Is no image, and the images are used.")
        return ledger
    if are_images and series.isdisjoint(wanted):
        raise InputError("Images need an atlas: name a built-in one, or give a label image in MNI space.")
    ledger.pass_over(lambda path: "Is an image, and the ready series are used." if is_image(path) else None)
    return ledger


def _with_companions(
    ledger: Ledger,
    files: list[Path],
    sidecars: Sidecars,
    all_scans: Mapping[str, list[Path]],
    headers: Mapping[Path, Header],
    typed: float | None,
) -> dict[str, list[Scan]]:
    """Each subject's scans. One whose companions are in doubt is refused."""
    folder = ledger.folder
    motion_of = Ledger(folder, ledger.table, [path for path in files if motion_rank(path) is not None]).by_subject()
    outliers_of = outliers_beside(ledger.left, files)

    def scan_of(path: Path, subject: str) -> Scan:
        metadata = sidecars.metadata(path)
        seconds = repetition_time(sidecars.of_source(path) | metadata, typed, headers[path].seconds)
        if seconds is None:
            raise OpenQuestionError(
                f"{path.name} does not state a plausible repetition time. Set it, in seconds.", "repetition_time"
            )
        candidates = list(map(ledger.relative, motion_of.get(subject, [])))
        fellows = list(map(ledger.relative, all_scans[subject]))
        motion = motion_file_of(ledger.relative(path), candidates, fellows)
        history = history_of(path, metadata, sidecars.generator(path))
        return Scan(path, motion and folder / motion, outliers_of.get(path), seconds, history)

    scans_of = {}
    for subject, paths in ledger.by_subject().items():
        with ledger.refusing(paths):
            scans_of[subject] = [scan_of(path, subject) for path in paths]
    return scans_of


def _about_companions(scans: Sequence[Scan]) -> list[Decision]:
    motion = [scan.motion for scan in scans if scan.motion]
    about_motion = f"for {len(motion)} of {counted(len(scans), 'scan')}, like {motion[0].name}" if motion else "none"
    decisions = [Decision(part="Motion files", choice=about_motion, ground="their names and places")]
    for part, facts in {
        "Repetition time": [str(scan.repetition_time) for scan in scans],
        "Done before": [str(scan.history) for scan in scans],
    }.items():
        counts = Counter(filter(None, facts)).most_common()
        decisions += [Decision(part=part, choice=fact, ground=counted(count, "scan")) for fact, count in counts]
    return decisions


def _doubts(scans_of: Mapping[str, Sequence[Scan]]) -> dict[str, list[str]]:
    def kind(scan: Scan) -> tuple[object, ...]:
        task = bold_files.task_of(scan.path) or "rest" in str(scan.path).casefold()
        return task, *(entities(scan.path).get(key) for key in _KIND_ENTITIES)

    usual = Counter(kind(scans[0]) for scans in scans_of.values()).most_common(1)[0][0]
    doubts = defaultdict(list)
    for subject, scans in scans_of.items():
        times = [scan.repetition_time for scan in scans]
        if any(scan.motion is None for scan in scans):
            doubts[subject].append("No motion file, so motion is neither scrubbed nor regressed")
        if any((time.seconds, time.source) == (1, HEADER) for time in times):
            doubts[subject].append("Only the header states the repetition time, and its 1 s is often false")
        if len(seconds := sorted({time.seconds for time in times})) > 1:
            doubts[subject].append(f"The runs differ in repetition time ({listed(seconds)} s)")
        if kind(scans[0]) != usual:
            doubts[subject].append(f"The scan is of another task, space or pipeline than most ({scans[0].path.name})")
    return doubts
