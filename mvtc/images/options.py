"""What can be set about preparing images. The defaults are the two papers' steps."""

from typing import Annotated

from pydantic import Field

from mvtc.frozen import Frozen

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class FunctionalOptions(Frozen):
    drop_volumes: int = Field(default=10, ge=0)
    regress: bool = True
    regress_global_signal: bool = False
    band_hz: tuple[Positive, Positive] | None = (0.005, 0.1)
    scrub_mm: Positive | None = 0.5
    min_minutes: float = Field(default=3, ge=0)
    # It overrides a header's, but not a sidecar's.
    repetition_time: Positive | None = None


class AnatomicalOptions(Frozen):
    levels: int = Field(default=11, ge=1, le=50)
    voxel_mm: int = Field(default=2, ge=1, le=8)
    keep_cerebellum: bool = True
