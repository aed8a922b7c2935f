"""Which built-in atlas a cohort's files prove. A number of regions alone proves none."""

import re
from collections.abc import Sequence

from mvtc.atlases.built_in import BUILT_IN, Atlas
from mvtc.atlases.regions import rows_named
from mvtc.formats.region_ids import only_count, region_keys

# Any atlas may have the ids below this, so only the whole set of them tells.
_TELLING_ID = 1000
_OTHER_ATLASES = re.compile(
    r"schaefer|aal[23]|glasser|gordon|power2|brainnetome|desikan|destrieux|difumo|shen2|basc\d", re.IGNORECASE
)


def atlas_by_ids(ids: Sequence[str]) -> Atlas | None:
    """The one atlas that has these ids or labels."""
    if only_count(ids):
        return None
    holders = [atlas for atlas in BUILT_IN.values() if rows_named(ids, atlas.regions())]
    whole = [atlas for atlas in holders if len(atlas.regions()) == len(ids)]
    are_telling = any(not key.isdecimal() or int(key) > _TELLING_ID for key in region_keys(ids))
    found = whole or (holders if are_telling else [])
    # Schaefer's sizes share many labels, for different parcels. Tian's regions change no parcel.
    return found[0] if len({atlas.files for atlas in found}) == 1 else None


def atlas_in_path(path: str, n_regions: int) -> Atlas | None:
    """The one atlas of this size that the path names. A file's own name counts before its folders'."""
    for part in path.split("/")[::-1]:
        named = [
            atlas
            for atlas in BUILT_IN.values()
            if atlas.named and re.search(rf"(?<![a-z])(?:{atlas.named})(?![a-z\d])", part, re.IGNORECASE)
        ]
        if named or _OTHER_ATLASES.search(part):
            fitting = [atlas for atlas in named if atlas.has_size(n_regions)]
            return fitting[0] if len(fitting) == 1 else None
    return None
