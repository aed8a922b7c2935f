"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk. The code runs without the GIL, so threads scale."""
    return cast(Function, njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))
