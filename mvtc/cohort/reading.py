"""The user's answers to what files leave open."""

from typing import Literal

from mvtc.frozen import Frozen
from mvtc.paths import FullPath

Field = Literal["subject", "site", "age", "sex", "diagnosis", "motion"]
Orientation = Literal["volumes-by-regions", "regions-by-volumes"]


class Reading(Frozen):
    """
    Attributes
    ----------
    atlas : a label image, or a table of regions with x, y and z.
    only : read only the files whose path holds this text, such as one atlas's or pipeline's name.
    orientation, matrices : how series lie, and whether ready matrices hold r or Fisher z, where they do not show it.
    columns : the phenotype table's header for each field.
    diagnoses, sexes : what the values in its columns mean.
    """

    atlas: FullPath | None = None
    only: str = ""
    orientation: Orientation | None = None
    matrices: Literal["r", "z"] | None = None
    columns: dict[Field, str] = {}  # noqa: RUF012
    diagnoses: dict[str, Literal["ASD", "control"]] = {}  # noqa: RUF012
    sexes: dict[str, Literal["F", "M"]] = {}  # noqa: RUF012


DEFAULT_READING = Reading()
