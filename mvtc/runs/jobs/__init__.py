"""The kinds of job, one a module."""

from pathlib import Path
from typing import Any

from mvtc.runs.jobs.anatomical import AnatomicalJob
from mvtc.runs.jobs.connectivity import ConnectivityJob
from mvtc.runs.jobs.dictionary import DictionaryJob
from mvtc.runs.jobs.functional import FunctionalJob
from mvtc.runs.jobs.job import Job
from mvtc.runs.jobs.timing import TimingJob
from mvtc.runs.settings import (
    AnatomicalSettings,
    ConnectivitySettings,
    DictionarySettings,
    FunctionalSettings,
    Settings,
    TimingSettings,
)

__all__ = ["Job", "job_for"]

_JOBS: dict[type[Settings], type[Job[Any]]] = {
    ConnectivitySettings: ConnectivityJob,
    DictionarySettings: DictionaryJob,
    TimingSettings: TimingJob,
    FunctionalSettings: FunctionalJob,
    AnatomicalSettings: AnatomicalJob,
}


def job_for(settings: Settings, folder: Path) -> Job[Settings]:
    return _JOBS[type(settings)](settings, folder)
