"""Compiling Sparse-MVTC's loops in another process while the dashboard starts, so that the first run need not."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread

from filelock import FileLock

from mvtc.paths import home

# Past this, a run compiles for itself.
_PATIENCE_SECONDS = 15


def _lock() -> FileLock:
    return FileLock(home() / "compiling.lock", timeout=_PATIENCE_SECONDS)


@contextmanager
def compiling_meanwhile() -> Iterator[None]:
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        # Waiting for it keeps the finished process from lingering in the process table.
        Thread(target=process.wait, daemon=True).start()
        try:
            yield
        finally:
            process.kill()


def _end_with_parent(parent: int) -> None:
    """For a parent that is killed. Waiting for a pipe from it to close would hang NumPy's import on Windows."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


def await_compiling() -> None:
    with suppress(OSError), _lock():
        pass


if __name__ == "__main__":
    Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    with suppress(OSError, KeyboardInterrupt), _lock():
        from mvtc.solvers.sparse import solve_mvtc

        solve_mvtc([[1.0], [2.0]], [1, -1], [0, 1], [1], [(0.1, 0.1, 0)])
