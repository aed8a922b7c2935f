"""A worker's progress reports, and its look-out for a request to stop."""

import time
from collections.abc import Callable, Hashable
from threading import Event, Lock

from mvtc.runs.folder import RunFolder, Status

_REPORT_SECONDS = 0.4


class CancelledError(Exception):
    """The run was asked to stop."""


class Progress:
    """Adds up the shares done of `n_units` units of work, of which `n_done` were done before."""

    def __init__(self, run: RunFolder, listener: Callable[[Status], None]) -> None:
        self._run, self._listener = run, listener
        self._lock, self.stopping = Lock(), Event()
        self.status = Status()
        self.begin("Reading the cohort", 1, 0)

    def begin(self, message: str, n_units: int, n_done: int) -> None:
        self._n_units, self._n_done, self._message = n_units, n_done, message
        self._shares: dict[Hashable, float] = {}
        self._started, self._reported = time.monotonic(), 0.0
        self.publish(Status(state="running", progress=n_done / n_units, message=message))

    def report(self, unit: Hashable, share: float) -> None:
        if self.stopping.is_set() or self._run.cancel_flag.exists():
            raise CancelledError
        with self._lock:
            self._shares[unit] = share
            now, done = time.monotonic(), sum(self._shares.values())
            if done and now - self._reported >= _REPORT_SECONDS:
                self._reported = now
                progress = (self._n_done + done) / self._n_units
                seconds_left = (now - self._started) / done * self._n_units * (1 - progress)
                self.publish(
                    Status(state="running", progress=progress, seconds_left=seconds_left, message=self._message)
                )

    def publish(self, status: Status) -> None:
        self.status = status
        self._run.set_status(status)
        self._listener(status)
