"""The separate process that carries out a run for the dashboard: python -m mvtc.runs.worker FOLDER."""

import subprocess
import sys
from contextlib import suppress
from threading import Thread

from mvtc.errors import InputError
from mvtc.runs.execution import execute
from mvtc.runs.folder import RunFolder, Status
from mvtc.runs.jobs import job_for
from mvtc.runs.precompiling import await_compiling
from mvtc.runs.progress import CancelledError
from mvtc.runs.storage import writing_to


def _own_console() -> int:
    """Windows ignores `start_new_session`. A hidden console keeps Ctrl+C and a closed terminal from the worker."""
    return getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) | getattr(subprocess, "CREATE_NO_WINDOW", 0)


def start_worker(run: RunFolder, scheduler: str | None = None) -> subprocess.Popen[bytes]:
    """Start or resume a run in a process that outlives the caller."""
    run.reopen(scheduler)
    with writing_to(run.path), (run.path / "worker.log").open("ab") as log:
        run.set_status(Status(progress=run.status.progress, message="Starting"))
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "mvtc.runs.worker", str(run.path)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=_own_console(),
        )
    # Waiting for it keeps a finished worker from lingering in the process table.
    Thread(target=process.wait, daemon=True).start()
    return process


if __name__ == "__main__":
    # Both are already in the run's status.
    with suppress(CancelledError, InputError):
        run = RunFolder(sys.argv[1])
        if job_for(run.settings, run.path).uses_sparse_solver:
            await_compiling()
        execute(run)
