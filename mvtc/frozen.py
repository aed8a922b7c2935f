"""The base of all settings."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, ConfigDict, ValidationError

from mvtc.errors import InputError


class Frozen(BaseModel):
    """Immutable, checked, and without unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")


@contextmanager
def checking_settings() -> Iterator[None]:
    """Turn pydantic's list of faults into a sentence on one of them."""
    try:
        yield
    except ValidationError as error:
        # Of a union's branches, each has its own fault and name. The deepest fault is in the branch that was meant.
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
        name = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
        if fault["type"] == "extra_forbidden":
            raise InputError(f"There is no setting named {name}. Check its spelling.") from None
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
        given = f", not {fault['input']!r}" if fault["type"].endswith(("parsing", "literal_error")) else ""
        raise InputError(f"The setting {name} cannot be used: {cause}{given}.") from None
