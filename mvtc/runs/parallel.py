"""Doing a run's units on all cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from mvtc.arrays import Array
from mvtc.runs.folder import RunFolder
from mvtc.runs.progress import Progress
from mvtc.runs.units import Unit
from mvtc.study.methods import all_methods
from mvtc.study.samples import Study

Futures = dict[Future[dict[str, Array]], Unit]


@lru_cache(maxsize=1)
def _stored_study(path: Path) -> Study:
    # Loads the numerical libraries, whose threads can only be limited afterwards.
    all_methods()
    return RunFolder(path).study


def _in_process(path: Path, unit: Unit) -> dict[str, Array]:
    study = _stored_study(path)
    with threadpool_limits(1):
        return unit.work(study, lambda share: None)


@contextmanager
def started(run: RunFolder, units: Sequence[Unit], progress: Progress) -> Iterator[Futures]:
    """Start the units. Leaving the context stops those that are not done."""
    settings = run.settings
    # Timings are taken alone, so that they do not slow each other.
    n_workers = 1 if settings.analysis == "timing" else max(min(cpu_count(), len(units)), 1)
    pool: Executor
    if n_workers > 1 and settings.n_inner_folds and any(all_methods()[name].holds_gil for name in settings.methods):
        pool = ProcessPoolExecutor(n_workers, timeout=30)
        try:
            yield {pool.submit(_in_process, run.path, unit): unit for unit in units}
        finally:
            pool.shutdown(kill_workers=True)  # type: ignore[call-arg]
    else:
        pool, study = ThreadPoolExecutor(n_workers), run.study
        try:
            yield {
                pool.submit(unit.work, study, partial(progress.report, unit.path, unit.size)): unit for unit in units
            }
        finally:
            progress.stopping.set()
            pool.shutdown(cancel_futures=True)
