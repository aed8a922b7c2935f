"""Carrying out a run, in this process, on all cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import Timeout
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from mvtc.cohort import Cohort
from mvtc.cohort.instances import InstanceCohort, Space
from mvtc.errors import InputError
from mvtc.features import Connectomes, Instances
from mvtc.runs.atoms import store_atoms
from mvtc.runs.enrolment import Enrolment, enrol
from mvtc.runs.folder import RunFolder, State, Status
from mvtc.runs.progress import CancelledError, Progress
from mvtc.runs.results import Results
from mvtc.runs.settings import Settings
from mvtc.runs.storage import is_whole
from mvtc.study.evaluation import evaluate_split
from mvtc.study.folds import Split, draw_folds
from mvtc.study.methods import DICTIONARY_METHOD, all_methods

Listener = Callable[[Status], None]
# A page that looks whether the worker lives holds its lock for a moment.
_LOCK_SECONDS = 2


def run_study(settings: Settings, out: str | Path, listener: Listener = lambda status: None) -> Results:
    """Run `settings` to the end in the folder `out`. An unfinished run there with the same settings is resumed."""
    run = RunFolder(out)
    if run.exists and run.settings == settings and run.status.state != "finished":
        run.cancel_flag.unlink(missing_ok=True)
        return execute(run, listener)
    # Checked first, so that bad input leaves no folder behind.
    enrolment = enrol(settings.load(), settings)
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
        methods = [all_methods()[name] for name in run.settings.methods]
        # One BLAS thread for each fold: the folds already fill the cores.
        with threadpool_limits(1):
            enrolment = enrolment or enrol(run.settings.load(), run.settings)
            _store_study(run, enrolment, progress)
            study = run.study

            def evaluate(split: Split) -> None:
                run.save_fold(split, evaluate_split(study, split, methods, partial(progress.report, split)))
                progress.report(split, 1)

            pending = [split for split in run.splits if not is_whole(run.fold_path(split))]
            progress.begin("Training and testing", len(run.splits), len(run.splits) - len(pending))
            with ThreadPoolExecutor(cpu_count()) as pool:
                try:
                    for future in as_completed([pool.submit(evaluate, split) for split in pending]):
                        future.result()
                finally:
                    progress.stopping.set()
                    pool.shutdown(cancel_futures=True)
        results = Results(run.path)
        if isinstance(enrolment.cohort, InstanceCohort) and DICTIONARY_METHOD in run.settings.methods:
            progress.begin("Mapping the atoms back", 1, 0)
            store_atoms(run, enrolment.cohort)
        results.write_tables()
        progress.publish(Status(state="finished", progress=1))
        return results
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


def _store_study(run: RunFolder, enrolment: Enrolment, progress: Progress) -> None:
    if not run.has_study:
        cohort, folds = enrolment.cohort, draw_folds(enrolment.subjects, run.settings)
        if isinstance(cohort, Cohort):
            run.save_study(enrolment, Connectomes.of(cohort.scans), Space("edges", cohort.regions), folds)
        elif isinstance(cohort, InstanceCohort):
            progress.begin("Comparing the instances", 1, 0)
            run.save_study(enrolment, Instances.of(cohort, run.path, partial(progress.report, 0)), cohort.space, folds)
    elif changed := set(enrolment.cohort.fingerprints().items()) ^ set(run.subjects["sha256"].items()):
        raise InputError(
            f"The input has changed since this run began (subject {min(changed)[0]}, for one). "
            "Start a new run, or put the files back."
        )
