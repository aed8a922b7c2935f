"""Doing a run's units on a Dask cluster."""

import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.util import find_spec

from mvtc.arrays import NamedArrays
from mvtc.callbacks import unwatched
from mvtc.errors import InputError
from mvtc.runs.units import Unit
from mvtc.study.samples import Study
from mvtc.threads import one_blas_thread

_CONNECT_SECONDS = 10


def _on_worker(unit: Unit, study: Study | None) -> NamedArrays:
    with one_blas_thread():
        return unit.work(study, unwatched)


def _as_it_is(study: Study | None) -> Study | None:
    return study


@contextmanager
def on_cluster(address: str, study: Study | None, units: Sequence[Unit]) -> Iterator[dict[Future[NamedArrays], Unit]]:
    if not find_spec("distributed"):
        raise InputError("A cluster needs Dask. Install mvtc with its extra: pip install '.[cluster]'.")
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start it, or correct the address.") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task's result the study goes to each worker once, and unlike scattered data it outlives any of them.
        shared = client.submit(_as_it_is, study, pure=False)
        executor = client.get_executor(pure=False)
        yield {executor.submit(_on_worker, unit, shared): unit for unit in units}
