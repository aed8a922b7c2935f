"""The separate process that carries out a run for the dashboard: python -m mvtc.runs.worker FOLDER."""

import subprocess
import sys
from contextlib import suppress
from threading import Thread

from mvtc.errors import InputError
from mvtc.runs.execution import execute
from mvtc.runs.folder import RunFolder, Status
from mvtc.runs.precompiling import await_compiling
from mvtc.runs.progress import CancelledError


def start_worker(run: RunFolder) -> subprocess.Popen[bytes]:
    """Start or resume a run in a process that outlives the caller."""
    run.cancel_flag.unlink(missing_ok=True)
    run.set_status(Status(progress=run.status.progress, message="Starting"))
    with (run.path / "worker.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "mvtc.runs.worker", str(run.path)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    # Waiting for it keeps a finished worker from lingering in the process table.
    Thread(target=process.wait, daemon=True).start()
    return process


if __name__ == "__main__":
    # Both are already in the run's status.
    with suppress(CancelledError, InputError):
        run = RunFolder(sys.argv[1])
        if run.settings.uses_sparse_solver:
            await_compiling()
        execute(run)
