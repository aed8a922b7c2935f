"""The base of all settings."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """Immutable, checked, and without unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")
