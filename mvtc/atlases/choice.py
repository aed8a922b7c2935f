"""An atlas as users name it: a built-in one by its name, or a file."""

from pathlib import Path
from typing import Annotated, Final

import pandas as pd
from pydantic import AfterValidator

from mvtc.arrays import Floats, Ints
from mvtc.atlases.atlas_files import read_atlas, read_label_image
from mvtc.atlases.built_in import BUILT_IN
from mvtc.errors import InputError
from mvtc.formats.nifti import is_image
from mvtc.paths import full_path

# Keeps the regions as the files call them, whatever atlas those suggest.
NO_ATLAS: Final = "none"


def _checked(choice: str | Path) -> str | Path:
    name = str(choice).casefold()
    if name in (*BUILT_IN, NO_ATLAS):
        return name
    if name.replace("-", "").replace("_", "").isalnum() and not full_path(choice).is_file():
        raise InputError(f"there is no atlas '{choice}'. Give a file, or one of {', '.join(BUILT_IN)}")
    return full_path(choice)


AtlasChoice = Annotated[str | Path, AfterValidator(_checked)]


def chosen_regions(choice: str | Path | None, n_regions: int | None = None) -> pd.DataFrame | None:
    if choice is None or choice == NO_ATLAS:
        return None
    return read_atlas(choice) if isinstance(choice, Path) else BUILT_IN[choice].regions(n_regions)


def title_of(choice: str | Path) -> str:
    return choice.name if isinstance(choice, Path) else BUILT_IN[choice].title


def has_voxels(choice: str | Path | None) -> bool:
    return is_image(choice) if isinstance(choice, Path) else choice in BUILT_IN


def chosen_voxels(choice: str | Path) -> tuple[Ints, Floats]:
    """Each voxel's id, or 0, and their affine."""
    return read_label_image(choice) if isinstance(choice, Path) else BUILT_IN[choice].grid()
