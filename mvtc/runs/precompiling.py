"""Compiling Sparse-MVTC's loops in another process while the dashboard starts, so that the first run need not."""

import os
import subprocess
import sys
from contextlib import suppress
from threading import Thread

from filelock import FileLock

from mvtc.paths import home

# Past this, a run compiles for itself.
_PATIENCE_SECONDS = 15


def _lock() -> FileLock:
    return FileLock(home() / "compiling.lock", timeout=_PATIENCE_SECONDS)


def start_compiling() -> None:
    command = [sys.executable, "-P", "-m", __name__]
    Thread(target=subprocess.run, args=(command,), kwargs={"stdin": subprocess.DEVNULL}, daemon=True).start()


def await_compiling() -> None:
    with suppress(OSError), _lock():
        pass


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    with suppress(OSError, KeyboardInterrupt), _lock():
        from mvtc.solvers.sparse import solve_mvtc

        solve_mvtc([[1.0], [2.0]], [1, -1], [0, 1], [1], [(0.1, 0.1, 0)])
