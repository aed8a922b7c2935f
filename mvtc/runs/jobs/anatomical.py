"""Registering T1 scans to tissue density maps."""

import gzip
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from mvtc.atlases.templates import TISSUES, tissue_templates
from mvtc.callbacks import OnProgress
from mvtc.errors import InputError
from mvtc.formats.nifti import is_image
from mvtc.images.alignment import as_image
from mvtc.images.brain import read_brain
from mvtc.images.density import density_levels
from mvtc.images.outlines import middle_slices
from mvtc.runs.jobs.images import ImagesJob
from mvtc.runs.settings import AnatomicalSettings

_TISSUE_NAMES = (
    r"(^|[-_])(gm|gr[ae]y)([-_.])|^c1|pve_1",
    r"(^|[-_])(wm|white)([-_.])|^c2|pve_2",
    r"(^|[-_])csf([-_.])|^c3|pve_0",
)
_NOT_T1 = re.compile(r"mask|bold|_dseg|_T2w|space-MNI|xfm|dwi", re.IGNORECASE)


def _register_subject(
    name: str, paths: list[Path], settings: AnatomicalSettings, on_progress: OnProgress
) -> dict[str, Any]:
    import nibabel

    options, images = settings.anatomical, list(filter(is_image, paths))
    maps = [path for tissue in _TISSUE_NAMES for path in images if re.search(tissue, path.name, re.IGNORECASE)]
    if len(maps or images) != (len(TISSUES) if maps else 1):
        raise InputError("Expected one T1 scan or one map of each tissue.")
    brain = read_brain(maps or images, options.voxel_mm)
    tissues = brain.tissues
    template, template_affine = tissue_templates(options.voxel_mm)
    arrays: dict[str, Any] = {"outline": middle_slices(as_image(template) > 0.35), "volumes": [], "roughness": []}
    for number, level in enumerate(density_levels(brain, options), 1):
        arrays.setdefault("image", middle_slices(level.warped))
        arrays["volumes"].append(level.densities.sum(axis=(1, 2, 3)) / tissues.sum(axis=(1, 2, 3)))
        arrays["roughness"].append(level.roughness)
        for tissue, density in zip(TISSUES, level.densities, strict=True):
            content = gzip.compress(nibabel.Nifti1Image(density, template_affine).to_bytes(), 1, mtime=0)
            arrays[f"files/level{number:02d}/{name}/{tissue}.nii.gz"] = np.frombuffer(content, np.uint8)
        on_progress(number / (options.levels + 1))
    return arrays | {"steps": f"{options.levels} levels; {tissues.sum() * options.voxel_mm**3 / 1e6:.2f} litres"}


class AnatomicalJob(ImagesJob[AnatomicalSettings]):
    stage = "Registering"
    prepare = _register_subject

    @property
    def holds_gil(self) -> bool:
        return True

    def check_input(self) -> None:
        if not find_spec("dipy"):
            raise InputError("Registration needs DIPY. Install mvtc with its extra: pip install '.[anatomy]'.")
        super().check_input()

    def _scans_among(self, paths: list[Path]) -> list[Path]:
        return [path for path in paths if is_image(path) and not _NOT_T1.search(path.name)]
