"""Regions' ids as headers give them."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mvtc.arrays import Floats

_REGION_WORD = r"rois?|region|parcel|node|label|area"
_NUMBERED = re.compile(rf"(?:{_REGION_WORD}|column|col|var|[rvx])?[\W_]*0*(\d+)", re.IGNORECASE)
_COUNTED = re.compile(rf"(?!{_REGION_WORD})(\D*?)(-?\d+(?:\.\d*)?)s?", re.IGNORECASE)
_LATEST_START = 1000


def positions(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def region_keys(ids: Sequence[str]) -> list[str]:
    """One spelling for each id: ROI_010, V10 and 10 are all 10. Ids that count from 0 count from 1."""
    return list(_keys(tuple(ids)))


# A cohort's files mostly have one header.
@lru_cache(maxsize=64)
def _keys(ids: tuple[str, ...]) -> list[str]:
    matches = [_NUMBERED.fullmatch(region) for region in ids]
    numbers = [int(match[1]) for match in matches if match]
    if len(set(numbers)) < len(ids):
        plain = [re.sub(r"[\W_]+", "", region.casefold()) for region in ids]
        return plain if len(set(plain)) == len(set(ids)) else list(ids)
    shift = 1 if len(ids) > 1 and sorted(numbers) == list(range(len(ids))) else 0
    return [str(number + shift) for number in numbers]


def are_positions(ids: Sequence[str]) -> bool:
    """Whether the ids are 1 to n, in that order."""
    return region_keys(ids) == positions(len(ids))


def only_count(ids: Sequence[str]) -> bool:
    """Whether the ids are 1 to n in some order, which any atlas's may be."""
    return set(region_keys(ids)) == set(positions(len(ids)))


@lru_cache(maxsize=64)
def _numbers(ids: tuple[str, ...]) -> Floats:
    """Empty unless all are numbers, bare or under one word that is none for regions."""
    matches = list(filter(None, map(_COUNTED.fullmatch, ids)))
    are_alike = len(matches) == len(ids) and len({match[1] for match in matches}) == 1
    return np.array([float(match[2]) for match in matches] if are_alike else [])


def could_be_volumes(ids: Sequence[str]) -> bool:
    """Whether the ids rise, in equal steps or with the gaps of censoring, which start near 0."""
    numbers = _numbers(tuple(ids))
    is_censored = len(numbers) > 1 and (np.diff(numbers) > 0).all() and numbers[0] < _LATEST_START
    return bool(is_censored) or could_count_volumes(ids)


def could_count_volumes(ids: Sequence[str]) -> bool:
    """Whether the ids rise in equal steps, as volumes and seconds do."""
    steps = np.diff(_numbers(tuple(ids)))
    return len(steps) > 0 and bool(steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.02))


def name_regions(ids: Sequence[str]) -> bool:
    """Whether the ids are words, or numbers under a word for regions."""
    return not len(_numbers(tuple(ids)))
