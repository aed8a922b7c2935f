"""A worker's progress reports, and its look-out for a request to stop."""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from threading import Event, Lock

from mvtc.runs.folder import RunFolder, State, Status

_REPORT_SECONDS = 0.4


class CancelledError(Exception):
    """The run was asked to stop."""


class Progress:
    """Adds up the work done in each stage of a run."""

    def __init__(self, run: RunFolder, listener: Callable[[Status], None]) -> None:
        self._run, self._listener = run, listener
        self._lock, self.stopping = Lock(), Event()
        self.status = Status()

    def begin(self, message: str, size: float = 1, done_before: float = 0) -> None:
        self._size, self._done_before, self._message = size, done_before, message
        self._done: dict[Hashable, float] = {}
        self._started, self._reported = time.monotonic(), 0.0
        self.stopping.clear()
        self.publish(Status(state="running", progress=done_before / size, message=message))

    def check(self) -> None:
        if self.stopping.is_set() or self._run.cancel_flag.exists():
            raise CancelledError

    def advance(self, unit: Hashable, size: float, share: float) -> None:
        """This share of one unit of this size is done."""
        self.check()
        with self._lock:
            self._done[unit] = size * share
            now, done = time.monotonic(), sum(self._done.values())
            if done and now - self._reported >= _REPORT_SECONDS:
                self._reported = now
                progress = (self._done_before + done) / self._size
                left = (now - self._started) / done * self._size * (1 - progress)
                self.publish(Status(state="running", progress=progress, seconds_left=left, message=self._message))

    def publish(self, status: Status) -> None:
        self.status = status
        try:
            self._run.set_status(status)
        except PermissionError:
            # A page that reads the file can block it on Windows. The next report makes up for this one.
            if not status.is_active:
                raise
        self._listener(status)

    def end(self, state: State, message: str) -> None:
        # On a full disk even this fails, and the released lock then shows that the worker has gone.
        with suppress(OSError):
            self.publish(Status(state=state, progress=self.status.progress, message=message))
