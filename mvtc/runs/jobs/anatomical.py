"""Registering T1 scans to tissue density maps."""

import gzip
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from mvtc.atlases.templates import TISSUES, tissue_templates
from mvtc.callbacks import OnProgress
from mvtc.cohort.phenotypes import Phenotypes
from mvtc.errors import InputError
from mvtc.images.alignment import as_image
from mvtc.images.anatomical_plan import Anatomy, plan_anatomical
from mvtc.images.brain import read_brain
from mvtc.images.density import density_levels, doubts_about
from mvtc.images.outlines import middle_slices
from mvtc.images.plan import Plan
from mvtc.runs.jobs.images import ImagesJob
from mvtc.runs.settings import AnatomicalSettings
from mvtc.words import counted


def _register_subject(
    name: str, images: Sequence[Anatomy], settings: AnatomicalSettings, on_progress: OnProgress
) -> dict[str, Any]:
    import nibabel

    options = settings.anatomical
    brain = read_brain([image.path for image in images], options.voxel_mm)
    template, template_affine = tissue_templates(options.voxel_mm)
    arrays: dict[str, Any] = {
        "steps": f"{'tissue maps read' if images[0].tissue else 'segmented'}, {counted(options.levels, 'level')}",
        "outline": middle_slices(as_image(template) > 0.35),
        "native": middle_slices(brain.image),
        "tissues": [middle_slices(shares) for shares in brain.tissues],
        "volumes": [],
        "roughness": [],
        **{f"{tissue}_litres": litres for tissue, litres in brain.litres.items()},
    }
    for number, level in enumerate(density_levels(brain, options), 1):
        if number == 1:
            arrays["image"] = middle_slices(level.warped)
            arrays["doubts"] = brain.doubts + doubts_about(level, options.voxel_mm)
        arrays["volumes"].append(level.densities.sum(axis=(1, 2, 3)) / brain.tissues.sum(axis=(1, 2, 3)))
        arrays["roughness"].append(level.roughness)
        for tissue, density in zip(TISSUES, level.densities, strict=True):
            content = gzip.compress(nibabel.Nifti1Image(density, template_affine).to_bytes(), 1, mtime=0)
            arrays[f"files/level{number:02d}/{name}/{tissue}.nii.gz"] = np.frombuffer(content, np.uint8)
        on_progress(number / (options.levels + 1))
    return arrays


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

    def _plan(self, folder: Path, files: list[Path], table: Phenotypes) -> Plan[Anatomy]:
        return plan_anatomical(folder, files, table, self.settings.source.reading.only)
