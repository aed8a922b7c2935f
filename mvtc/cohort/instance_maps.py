"""Instances from NIfTI maps: one folder an instance, with a map a subject or one for each tissue."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.cohort.instances import Instance, InstanceCohort, Space, assemble, digest_of, labelled
from mvtc.cohort.phenotypes import Phenotypes
from mvtc.cohort.subject_files import assign_files
from mvtc.errors import InputError
from mvtc.formats.folders import list_files
from mvtc.formats.nifti import is_image, read_volume


def _channel(path: Path, subject: str) -> str:
    """What a file's name says beside the subject, such as the tissue."""
    stem = path.name[: path.name.lower().rindex(".nii")]
    before, _, after = re.sub(rf"(sub-)?0*{re.escape(subject)}", "\0", stem, count=1, flags=re.I).rpartition("\0")
    return after.strip("_-. ") or before.strip("_-. ")


def _masked(paths: list[Path], mask: Array) -> Floats:
    return np.concatenate([read_volume(path)[0][inside] for path, inside in zip(paths, mask, strict=True)])


def _files_by_channel(files: list[Path], subject: str) -> list[tuple[str, Path]]:
    return [("map", files[0])] if len(files) == 1 else sorted((_channel(path, subject), path) for path in files)


def map_instances(folders: Mapping[str, Path], phenotypes: Phenotypes) -> InstanceCohort:
    """Check every map once, keeping only the mask of voxels in use. Features are read when they are needed."""
    reasons: dict[str, str] = {}
    found: dict[tuple[str, str], list[tuple[str, Path]]] = {}
    for name, folder in folders.items():
        paths_of, unmatched = assign_files(folder, list(filter(is_image, list_files(folder))), phenotypes)
        reasons |= unmatched
        found |= {(name, subject): _files_by_channel(paths, subject) for subject, paths in paths_of.items()}
    if not found:
        raise InputError(f"No map belongs to a subject of {phenotypes.path.name}. Put the ids in the files' names.")
    n_channels = Counter(map(len, found.values())).most_common(1)[0][0]
    usual = {
        name: Counter(tuple(c for c, _ in files) for (own, _), files in found.items() if own == name).most_common(1)
        for name in folders
    }

    masks: dict[tuple[tuple[int, ...], bytes], Array] = {}
    checked = {}
    for (name, subject), files in found.items():
        channels, paths = tuple(channel for channel, _ in files), [path for _, path in files]
        try:
            if channels != usual[name][0][0] or len(channels) != n_channels:
                raise InputError(f"In {name}, its maps ({', '.join(channels)}) are not those of most subjects.")
            volumes = [read_volume(path) for path in paths]
            grids = {(voxels.shape, (affine.round(2) + 0.0).tobytes()) for voxels, affine in volumes}
            if len(grids) > 1 or not all(voxels.any() for voxels, _ in volumes):
                raise InputError(f"In {name}, {paths[0].name} or a map beside it is empty or on another grid.")
        except InputError as fault:
            reasons[subject] = str(fault)
            continue
        grid, stacked = grids.pop(), np.array([voxels for voxels, _ in volumes])
        masks[grid] = masks.get(grid, False) | (stacked != 0)
        checked[name, subject] = grid, digest_of(stacked), channels, paths
    if not checked:
        raise InputError(f"No map can be used. For example: {list(reasons.values())[-1]}")

    common = Counter(grid for grid, *_ in checked.values()).most_common(1)[0][0]
    by_name: dict[str, dict[str, Instance]] = {name: {} for name in folders}
    for (name, subject), (grid, digest, _, paths) in checked.items():
        if grid == common:
            by_name[name][subject] = Instance(partial(_masked, paths, masks[common]), digest)
        else:
            reasons[subject] = f"In {name}, {paths[0].name} is on another grid than most maps. Resample it to theirs."
    _, _, channels, _ = list(checked.values())[-1]
    space = Space("maps", labelled(channels), masks[common], np.frombuffer(common[1]).reshape(4, 4))
    return assemble(phenotypes.subjects, by_name, space, reasons)
