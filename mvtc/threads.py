"""Keeping BLAS to one thread. On small matrices NumPy's and SciPy's pools fight, and are several times slower."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  Only libraries that are loaded obey.
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _controller().limit(limits=1):
        yield
