"""One order of regions for files that name them in several orders, or not at all."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.atlases.evidence import atlas_by_ids
from mvtc.atlases.regions import in_order_of_ids, rows_named
from mvtc.cohort.reading import OpenQuestionError
from mvtc.cohort.scans import correlations_of, reordered
from mvtc.errors import InputError
from mvtc.formats.region_ids import only_count, positions, region_keys
from mvtc.formats.series_file import SeriesFile

Ids = tuple[str, ...]
_N_SAMPLED = 20
# Connectomes that agree this well have a pattern by which an order can be checked.
_PATTERN, _CLEARLY_BETTER = 0.3, 0.05


def _is_named(file: SeriesFile) -> bool:
    return file.ids is not None and not only_count(file.ids)


def places_in(file: SeriesFile, ids: Ids | None, atlas: pd.DataFrame | None = None) -> list[int] | None:
    """The file's column for each of the cohort's regions. None if they are in that order already."""
    if file.ids == ids or (file.ids is None and not ids):
        return None
    own = region_keys(file.ids) if file.ids else positions(file.values.shape[1])
    wanted = region_keys(ids) if ids else positions(len(own))
    if set(own) != set(wanted):
        if not _is_named(file):
            wanted = positions(len(own))
        elif rows := _rows_in_one_atlas(file.ids or (), ids or (), atlas):
            own, wanted = rows
        else:
            raise InputError(f"{file.path.name} names other regions than most files. Extract it with the same atlas.")
    places = {key: place for place, key in enumerate(own)}
    return [places[key] for key in wanted]


def _rows_in_one_atlas(own: Ids, wanted: Ids, atlas: pd.DataFrame | None) -> tuple[list[str], list[str]] | None:
    """For one file that gives an atlas's ids where others give its labels."""
    if atlas is None:
        known = atlas_by_ids(wanted) if wanted else None
        if known is None:
            return None
        atlas = known.regions()
    own_rows, wanted_rows = rows_named(own, atlas), rows_named(wanted, atlas)
    if not own_rows or not wanted_rows or set(own_rows) != set(wanted_rows):
        return None
    return list(map(str, own_rows)), list(map(str, wanted_rows))


def common_ids(files: list[SeriesFile], atlas: pd.DataFrame | None) -> Ids | None:
    """The cohort's regions, in the order of its files that only count theirs, or else of most files."""
    named = [file for file in files if _is_named(file)]
    counted = [file for file in files if not _is_named(file)]
    if not named:
        headers = Counter(file.ids for file in counted).most_common()
        return headers[0][0] if all(file.ids for file in counted) else None
    orders = Counter(file.ids for file in named if file.ids)
    sets = Counter(frozenset(region_keys(file.ids or ())) for file in named)
    candidates = [ids for ids, _ in orders.most_common() if set(region_keys(ids)) == sets.most_common(1)[0][0]]
    if not counted:
        return candidates[0]
    natural = natural_order(candidates[0], atlas)
    if natural and candidates == [natural]:
        return natural
    is_customary = natural is not None or (len(candidates) == 1 and len(named) >= len(counted))
    candidates = [natural, *candidates] if natural else candidates
    return _order_of_counted(counted, named, candidates[:_N_SAMPLED], is_customary, atlas)


def natural_order(ids: Ids, atlas: pd.DataFrame | None) -> Ids | None:
    """The ids as their atlas orders them, or upwards if they are numbers."""
    known = atlas_by_ids(ids)
    atlas = known.regions() if atlas is None and known else atlas
    ranks = rows_named(ids, in_order_of_ids(atlas)) if atlas is not None else None
    keys = region_keys(ids)
    if not ranks and all(map(str.isdecimal, keys)):
        ranks = list(map(int, keys))
    return tuple(ids[place] for place in np.argsort(ranks)) if ranks else None


def _connectomes(files: Sequence[SeriesFile], ids: Ids | None, atlas: pd.DataFrame | None) -> list[Floats]:
    matrices = []
    for file in files[:: max(len(files) // _N_SAMPLED, 1)]:
        try:
            matrices.append(correlations_of(reordered(np.nan_to_num(file.values), places_in(file, ids, atlas))))
        except InputError:
            continue
    return matrices


def _agreement(first: Floats, second: Floats) -> float:
    above = np.triu_indices(len(first), 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(np.nan_to_num(np.corrcoef(first[above], second[above])[0, 1]))


def _order_of_counted(
    counted: list[SeriesFile],
    named: list[SeriesFile],
    candidates: list[Ids],
    is_customary: bool,
    atlas: pd.DataFrame | None,
) -> Ids:
    """The order under which the files without ids have the others' connectome. The first, if that cannot be told."""
    theirs = _connectomes(counted, None, atlas)
    fits = [_agreement(np.mean(theirs, axis=0), np.mean(_connectomes(named, ids, atlas), axis=0)) for ids in candidates]
    larger = max(theirs, _connectomes(named, candidates[0], atlas), key=len)
    usual = _agreement(larger[0], np.mean(larger[1:], axis=0)) if len(larger) > 1 else 0
    best = int(np.argmax(fits)) if max(fits) > fits[0] + _CLEARLY_BETTER else 0
    if usual > _PATTERN and fits[best] > 0.7 * usual:
        return candidates[best]
    # One odd file among many is flagged later, as unlike the cohort.
    if is_customary and (usual <= _PATTERN or len(counted) == 1 < len(named)):
        return candidates[0]
    raise OpenQuestionError(
        f"{named[0].path.name} names its regions and {counted[0].path.name} does not, and nothing shows that their "
        "order is the same. Give every file its header, or the atlas of those without.",
        "atlas",
    )
