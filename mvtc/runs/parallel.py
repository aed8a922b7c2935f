"""Doing a run's units on all cores, or on a cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from mvtc.arrays import NamedArrays
from mvtc.callbacks import unwatched
from mvtc.runs.cluster import on_cluster
from mvtc.runs.folder import RunFolder
from mvtc.runs.progress import Progress
from mvtc.runs.settings import Settings
from mvtc.runs.units import Unit
from mvtc.study.methods import all_methods
from mvtc.study.samples import Study

Futures = dict[Future[NamedArrays], Unit]


_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def _study(run: RunFolder) -> Study | None:
    return run.stored.study if run.has_study else None


@lru_cache(maxsize=1)
def _stored_study(path: Path) -> Study | None:
    return _study(RunFolder(path))


def _in_process(path: Path, unit: Unit) -> NamedArrays:
    return unit.work(_stored_study(path), unwatched)


def _needs_processes(settings: Settings) -> bool:
    """Threads start at once and share memory, but work that stays in Python can use only one core."""
    holds_gil = settings.n_inner_folds > 0 and any(all_methods()[name].holds_gil for name in settings.methods)
    return settings.analysis == "anatomical" or (holds_gil and settings.analysis in ("connectivity", "dictionary"))


@contextmanager
def started(run: RunFolder, units: Sequence[Unit], progress: Progress) -> Iterator[Futures]:
    """Start the units. Leaving the context stops those that are not done."""
    # Timings are taken alone, so that they do not slow each other.
    n_workers = 1 if run.settings.analysis == "timing" else max(min(cpu_count(), len(units)), 1)
    if run.settings.scheduler and run.settings.analysis != "timing":
        with on_cluster(run.settings.scheduler, _study(run), units) as futures:
            yield futures
    elif _needs_processes(run.settings):
        processes = ProcessPoolExecutor(n_workers, timeout=30, env=_ONE_THREAD)
        try:
            yield {processes.submit(_in_process, run.path, unit): unit for unit in units}
        finally:
            processes.shutdown(kill_workers=True)
    else:
        threads, study = ThreadPoolExecutor(n_workers), _study(run)
        try:
            yield {
                threads.submit(unit.work, study, partial(progress.advance, unit.path, unit.size)): unit
                for unit in units
            }
        finally:
            progress.stopping.set()
            threads.shutdown(cancel_futures=True)
