"""A finished preparation of images."""

from pathlib import Path

import pandas as pd

from mvtc.arrays import NamedArrays
from mvtc.errors import InputError
from mvtc.formats.folders import PREPARED
from mvtc.results.base import Results
from mvtc.runs.jobs.functional import FunctionalJob
from mvtc.runs.jobs.images import ImagesJob, folder_name
from mvtc.runs.settings import AnatomicalSettings, FunctionalSettings, Settings
from mvtc.runs.storage import read_arrays


class ImagesResults(Results):
    _job: ImagesJob[Settings]

    @property
    def cohort_folder(self) -> Path:
        return self.path / PREPARED

    @property
    def quality(self) -> pd.DataFrame:
        """One row a subject, with any reason against them and the steps that they had."""
        return self._job.quality().drop(columns="file")

    @property
    def attempted(self) -> list[str]:
        """The subjects whose files were opened, whether or not they came through."""
        return list(self._job.quality().dropna(subset="file")["subject"])

    def details(self, subject: str) -> NamedArrays:
        """The pictures and traces of a subject who was attempted."""
        files = self._job.quality().dropna(subset="file").set_index("subject")["file"]
        if subject not in files.index:
            raise InputError(f"The run opened no files of a subject {subject!r}. `attempted` lists those that it did.")
        return read_arrays(self.path / "folds" / files[subject])

    def summary(self) -> str:
        table = self.quality.to_string(index=False, na_rep="", float_format="{:.2f}".format)
        return f"{table}\n\n{self.path} opens as a cohort."


class FunctionalResults(ImagesResults, of=FunctionalSettings):
    _job: FunctionalJob

    @property
    def settings(self) -> FunctionalSettings:
        return self._job.settings


class AnatomicalResults(ImagesResults, of=AnatomicalSettings):
    def maps(self, subject: str, tissue: str) -> list[Path]:
        """One subject's maps of one tissue, by level."""
        return sorted(self.cohort_folder.glob(f"level*/{folder_name(subject)}/{tissue}.nii.gz"))
