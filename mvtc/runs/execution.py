"""Carrying out a run, in this process, on all cores."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import Timeout

from mvtc.cohort import Cohort
from mvtc.cohort.instances import InstanceCohort
from mvtc.errors import InputError
from mvtc.features import Instances
from mvtc.features.sources import InstanceSource, SeriesSource
from mvtc.results.atoms import store_atoms
from mvtc.results.base import Results
from mvtc.runs.enrolment import Enrolment, enrol
from mvtc.runs.folder import RunFolder, State, Status
from mvtc.runs.jobs.images import find_images, finish, preparation_units, write_files
from mvtc.runs.parallel import started
from mvtc.runs.progress import CancelledError, Progress
from mvtc.runs.settings import Settings
from mvtc.runs.storage import is_whole, write_arrays
from mvtc.runs.stored_study import write_study
from mvtc.runs.units import Unit, units_of
from mvtc.study.folds import draw_folds
from mvtc.study.methods.bs_sdl import BS_SDL
from mvtc.threads import one_blas_thread

Listener = Callable[[Status], None]
# A page that looks whether the worker lives holds its lock for a moment.
_LOCK_SECONDS = 2
_CANCEL_SECONDS = 0.3
_STAGES = {"timing": "Timing the solvers", "functional": "Extracting series", "anatomical": "Registering"}


def run_study(settings: Settings, out: str | Path, listener: Listener = lambda status: None) -> Results:
    """Run `settings` to the end in the folder `out`. An unfinished run there with the same settings is resumed."""
    run = RunFolder(out)
    if run.exists and run.status.state != "finished" and run.settings.changed(scheduler=settings.scheduler) == settings:
        run.move_to(settings.scheduler)
        run.cancel_flag.unlink(missing_ok=True)
        return execute(run, listener)
    # Checked first, so that bad input leaves no folder behind.
    if settings.prepares_images:
        find_images(settings)
    enrolment = None if settings.prepares_images else enrol(settings.load(), settings)
    return execute(RunFolder.create(out, settings), listener, enrolment)


def execute(run: RunFolder, listener: Listener = lambda status: None, enrolment: Enrolment | None = None) -> Results:
    """Do what is left of a run. However it ends, its status says so."""
    try:
        run.lock.acquire(timeout=_LOCK_SECONDS, blocking=True)
    except Timeout:
        raise InputError(f"{run.path} is being run by another process. Wait for it, or cancel it.") from None
    progress = Progress(run, listener)

    def end(state: State, message: str) -> None:
        # On a full disk even this fails, and the released lock then shows that the worker has gone.
        with suppress(OSError):
            progress.publish(Status(state=state, progress=progress.status.progress, message=message))

    try:
        progress.begin("Reading the cohort")
        # The units already fill the cores.
        with one_blas_thread():
            if run.settings.prepares_images:
                _do_units(run, units := preparation_units(run), progress)
                finish(run, units)
            else:
                _validate(run, enrolment or enrol(run.settings.load(), run.settings), progress)
        progress.publish(Status(state="finished", progress=1))
        return Results(run.path)
    except (CancelledError, KeyboardInterrupt):
        end("cancelled", "Cancelled. The finished folds are kept.")
        raise
    except OSError as error:
        end("failed", message := f"{run.path} cannot be written ({error.strerror}). Mend that, then resume the run.")
        raise InputError(message) from error
    except Exception as error:
        end("failed", str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}")
        raise
    finally:
        run.lock.release()


def _validate(run: RunFolder, enrolment: Enrolment, progress: Progress) -> None:
    _store_study(run, enrolment, progress)
    _do_units(run, units_of(run), progress)
    if isinstance(enrolment.cohort, InstanceCohort) and BS_SDL.name in run.settings.methods:
        progress.begin("Mapping the atoms back")
        store_atoms(run, enrolment.cohort)
    Results(run.path).write_tables()


def _do_units(run: RunFolder, units: list[Unit], progress: Progress) -> None:
    pending, size = [unit for unit in units if not is_whole(unit.path)], sum(unit.size for unit in units)
    stage = _STAGES.get(run.settings.analysis, "Training and testing")
    progress.begin(stage, size, size - sum(unit.size for unit in pending))
    with started(run, pending, progress) as futures:
        while futures:
            for future in wait(futures, _CANCEL_SECONDS, FIRST_COMPLETED).done:
                unit = futures.pop(future)
                write_arrays(unit.path, write_files(run, future.result()))
                progress.advance(unit.path, unit.size, 1)
            progress.check()


def _store_study(run: RunFolder, enrolment: Enrolment, progress: Progress) -> None:
    if not run.has_study:
        cohort, folds = enrolment.cohort, draw_folds(enrolment.subjects, run.settings)
        if isinstance(cohort, Cohort):
            write_study(run.path, enrolment, [SeriesSource.of(cohort)], folds)
        elif isinstance(cohort, InstanceCohort):
            progress.begin("Comparing the instances")
            write_study(
                run.path,
                enrolment,
                [InstanceSource(cohort.space, Instances.of(cohort, run.path, partial(progress.advance, 0, 1)))],
                folds,
            )
    elif changed := set(enrolment.cohort.fingerprints().items()) ^ set(run.stored.subjects["sha256"].items()):
        raise InputError(
            f"The input has changed since this run began (subject {min(changed)[0]}, for one). "
            "Start a new run, or put the files back."
        )
