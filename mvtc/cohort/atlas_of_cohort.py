"""The atlas of a cohort's regions. It takes evidence: the user's word, ids, labels, or its name in the paths."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from mvtc.atlases.atlas_files import read_atlas
from mvtc.atlases.built_in import BUILT_IN, Atlas, atlases_of_size
from mvtc.atlases.choice import NO_ATLAS, chosen_regions, title_of
from mvtc.atlases.evidence import atlas_by_ids, atlas_in_path
from mvtc.atlases.regions import has_coordinates, numbered_regions, regions_in, rows_named
from mvtc.cohort.layout import Layout
from mvtc.cohort.reading import YOUR_CHOICE, Decision, OpenQuestionError
from mvtc.cohort.region_order import natural_order
from mvtc.errors import InputError
from mvtc.formats.folders import PREPARED_REGIONS
from mvtc.formats.nifti import is_image
from mvtc.formats.region_ids import are_positions, only_count, positions
from mvtc.words import listed

Found = tuple[pd.DataFrame, Decision]
_ATLAS_ENTITY = re.compile(r"(?:^|_)(?:atlas|seg)-([^\W_]+)")


def settle_atlas(
    ids: Sequence[str] | None,
    n_regions: int,
    choice: str | Path | None,
    paths: Sequence[Path],
    atlas_files: Sequence[Path] = (),
) -> Found:
    """`paths` are the scans', from the cohort's folder on. `atlas_files` are those that lie with them."""
    if choice and choice != NO_ATLAS:
        atlas = chosen_regions(choice, n_regions)
        assert atlas is not None
        try:
            _refuse_contradiction(choice, ids)
            return _found(_in_chosen_atlas(atlas, ids, n_regions), choice, YOUR_CHOICE)
        except InputError as fault:
            raise OpenQuestionError(str(fault), "atlas", [atlas.name for atlas in atlases_of_size(n_regions)]) from None
    if not choice and (found := _by_evidence(ids, n_regions, paths, atlas_files)):
        return found
    own = list(ids) if ids and not are_positions(ids) else positions(n_regions)
    ground = "nothing in the files names one"
    if offers := [atlas.name for atlas in atlases_of_size(n_regions)]:
        ground += f"; if it is {listed(offers).replace(' and ', ' or ')}, which have that size, give it as the atlas"
    words = f"none, so the {n_regions} regions have no anatomy"
    return numbered_regions(own), Decision(part="Atlas", choice=words, ground=YOUR_CHOICE if choice else ground)


def atlas_of_layout(
    layout: Layout, choice: str | Path | None, paths: Sequence[Path], atlas_files: Sequence[Path] = ()
) -> Found:
    """A range of columns without ids is a part of the whole file's atlas, or else the atlas that the user gives."""
    if layout.ids or not layout.columns:
        return settle_atlas(layout.ids, layout.n_regions, choice, paths, atlas_files)
    with suppress(OpenQuestionError):
        regions, decision = settle_atlas(None, layout.width, choice, paths, atlas_files)
        if has_coordinates(regions):
            return regions.iloc[layout.columns].reset_index(drop=True), decision
    return settle_atlas(None, layout.n_regions, choice, paths=())


def _refuse_contradiction(choice: str | Path, ids: Sequence[str] | None) -> None:
    proven = atlas_by_ids(ids) if ids and isinstance(choice, str) else None
    if proven and proven.files != BUILT_IN[str(choice)].files:
        raise InputError(f"The files name the regions of {proven.title}, not {title_of(choice)}. Leave the atlas out.")


def _in_chosen_atlas(atlas: pd.DataFrame, ids: Sequence[str] | None, n_regions: int) -> pd.DataFrame:
    """A table that knows none of the columns' names, and has no ids of its own, lists them in their natural order."""
    is_a_list = len(atlas) == n_regions and are_positions(atlas["id"].tolist())
    if not ids or not is_a_list or only_count(ids) or any(rows_named([region], atlas) for region in ids):
        return regions_in(atlas, ids, n_regions)
    if any("17Networks" in region for region in ids) and atlas["label"].str.match("7Networks|Parcel ").any():
        raise InputError("The files have Schaefer's 17-network parcels, whose order is another. Give their atlas.")
    rows = {region: row for row, region in enumerate(natural_order(tuple(ids), None) or ids)}
    return atlas.iloc[[rows[region] for region in ids]].reset_index(drop=True).assign(id=list(ids))


def _found(regions: pd.DataFrame, choice: str | Path, ground: str) -> Found:
    answers = {"atlas": choice} if isinstance(choice, str) else {}
    words = f"{title_of(choice)}, {len(regions)} regions"
    return regions, Decision(part="Atlas", choice=words, ground=ground, answers=answers)


def _by_evidence(
    ids: Sequence[str] | None, n_regions: int, paths: Sequence[Path], atlas_files: Sequence[Path]
) -> Found | None:
    named = _named_in_paths(paths, n_regions)
    for path in atlas_files:
        with suppress(InputError):
            return _found(regions_in(read_atlas(path), ids, n_regions), path, "it lies with the series")
    if ids and (known := atlas_by_ids(ids)):
        return _found(regions_in(known.regions(), ids, n_regions), known.name, "the files' ids")
    if named:
        with suppress(InputError):
            regions = regions_in(named.regions(n_regions), ids, n_regions)
            return _found(regions, named.name, "its name in the files' paths, and its size")
    return None


def _named_in_paths(paths: Sequence[Path], n_regions: int) -> Atlas | None:
    patterns = Counter(re.sub(r"\d{5,}", "", path.as_posix()) for path in paths)
    votes: Counter[Atlas] = Counter()
    for pattern, count in patterns.items():
        if atlas := atlas_in_path(pattern, n_regions):
            votes[atlas] += count
    if len(votes) > 1:
        names = [atlas.name for atlas in votes]
        raise OpenQuestionError(
            f"The files' paths name the atlases {listed(names)}, so the folder mixes them. "
            "Choose a folder with one, or set 'only' to a part of the wanted files' names.",
            "only",
        )
    return next((atlas for atlas, count in votes.items() if count >= len(paths) / 2), None)


def atlas_files_of(scans: Sequence[Path], files: Sequence[Path]) -> list[Path]:
    """The regions that the scans' extraction wrote down, and the label image that BIDS names as it does the scans."""
    tables = [path for path in files if path.name == PREPARED_REGIONS]
    extracted = [table for table in tables if all(scan.is_relative_to(table.parent) for scan in scans)]
    own = {found[1] for path in scans if (found := _ATLAS_ENTITY.search(path.name))}
    images = [path for path in files if is_image(path) and "_dseg." in path.name and not path.name.startswith("sub-")]
    return extracted + [path for path in images if len(own) == 1 and own == set(_ATLAS_ENTITY.findall(path.name))]
