"""Doing a run's units on all cores, or on a cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from loky import ProcessPoolExecutor, cpu_count

from mvtc.arrays import NamedArrays
from mvtc.callbacks import unwatched
from mvtc.runs.cluster import on_cluster
from mvtc.runs.folder import RunFolder
from mvtc.runs.jobs import job_for
from mvtc.runs.jobs.job import Job
from mvtc.runs.progress import Progress
from mvtc.runs.settings import Settings
from mvtc.runs.units import Unit
from mvtc.study.samples import Study

Futures = dict[Future[NamedArrays], Unit]


_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@lru_cache(maxsize=1)
def _stored_study(path: Path) -> Study | None:
    return job_for(RunFolder(path).settings, path).study


def _in_process(path: Path, unit: Unit) -> NamedArrays:
    return unit.work(_stored_study(path), unwatched)


@contextmanager
def started(job: Job[Settings], units: Sequence[Unit], progress: Progress) -> Iterator[Futures]:
    """Start the units. Leaving the context stops those that are not done."""
    n_workers = 1 if job.runs_alone else max(min(cpu_count(), len(units)), 1)
    if job.settings.scheduler:
        with on_cluster(job.settings.scheduler, job.study, units) as futures:
            yield futures
    elif job.holds_gil:
        processes = ProcessPoolExecutor(n_workers, timeout=30, env=_ONE_THREAD)
        try:
            yield {processes.submit(_in_process, job.folder, unit): unit for unit in units}
        finally:
            processes.shutdown(kill_workers=True)
    else:
        # Threads start at once and share memory.
        threads, study = ThreadPoolExecutor(n_workers), job.study
        try:
            yield {
                threads.submit(unit.work, study, partial(progress.advance, unit.path, unit.size)): unit
                for unit in units
            }
        finally:
            progress.stopping.set()
            threads.shutdown(cancel_futures=True)
