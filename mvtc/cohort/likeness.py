"""How alike scans are: copies of one another, one person's, or unlike all the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mvtc.arrays import Floats, Ints
from mvtc.cohort.scans import correlations_of, flat_regions, is_matrix, reordered, standardise

_N_PAIRS_OF_REGIONS, _N_TIMED_REGIONS = 32, 32
_SHRINKAGE, _ROUNDING = 0.5, 2e-3
# Distances, as shares of that to a scan's fourth nearest: docs/checks.md has what real scans reach.
_COPY, _SAME_PERSON, _STRANGERS, _N_NEAR = 0.33, 0.8, 0.92, 4
# Correlations of two series' signals. ABIDE has scans that were processed under two ids, which reach 0.93 to 0.98.
_SAME_SCAN, _SAME_NUMBERS, _IN_ORDER = 0.85, 0.998, 0.95


class Likeness(NamedTuple):
    """Pairs of places among the scans."""

    copies: list[tuple[int, int]]
    same_person: list[tuple[int, int]]


def sampled_connectomes(scans: Sequence[Floats]) -> Floats:
    """The correlations of up to 64 regions, with NaN for flat ones: (n_scans, n_regions, n_regions).

    The regions are neighbours in pairs, which in many atlases are left and right, from all over the atlas.
    """
    n_regions = scans[0].shape[1]
    firsts = 2 * np.linspace(0, n_regions // 2 - 1, _N_PAIRS_OF_REGIONS).round().astype(int)
    regions = np.union1d(firsts, firsts + 1).tolist() if n_regions > 2 * _N_PAIRS_OF_REGIONS else None
    matrices = []
    for scan in scans:
        part = reordered(scan, regions)
        flat = flat_regions(part)
        matrices.append(np.where(flat | flat[:, None], np.nan, correlations_of(part)))
    return np.array(matrices, dtype=np.float32)


def _fingerprints(matrices: Floats) -> Floats:
    """Shrunk partial correlations, which tell people apart far better than plain ones. NaN stays NaN."""
    first, second = np.triu_indices(matrices.shape[1], 1)
    is_missing, prints = np.isnan(matrices), []
    for shrunk in np.where(is_missing, 0, (1 - _SHRINKAGE) * matrices):
        np.fill_diagonal(shrunk, 1)
        factor, failure = lapack.spotrf(shrunk)
        prints.append((-shrunk if failure else lapack.spotri(factor)[0])[first, second])
    return np.where(is_missing[:, first, second], np.nan, prints)


def _neighbours(prints: Floats) -> Ints:
    """The few scans that each correlates with most, (n_scans, n_few)."""
    mean = np.nansum(prints, axis=0) / np.maximum(np.isfinite(prints).sum(axis=0), 1)
    centred = np.nan_to_num(prints - mean).astype(np.float32)
    directions = _directions(centred)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, -2)
    n_few = min(2 * _N_NEAR, len(prints) - 1)
    return np.array([np.argpartition(row, -n_few)[-n_few:] for row in cosines])


def _distances(own: Floats, others: Floats) -> Floats:
    """Root mean square differences, over the edges that both scans have."""
    differences = others - own
    is_missing = np.isnan(differences)
    differences[is_missing] = 0
    n_shared = len(own) - np.count_nonzero(is_missing, axis=1)
    distances = np.sqrt(np.einsum("ij,ij->i", differences, differences) / np.maximum(n_shared, 1))
    return np.where(n_shared >= min(10, len(own)), distances, np.inf)


def _agreement_in_time(first: Floats, second: Floats) -> float:
    """How well two series' signals correlate over the volumes that they share, in any units. 0 if they share none.

    Each volume of the shorter is matched with its nearest in the longer. The better half must follow in order.
    """
    regions = np.flatnonzero(~(flat_regions(first) | flat_regions(second)))
    if is_matrix(first) or is_matrix(second) or not len(regions):
        return 0
    regions = regions[:: max(len(regions) // _N_TIMED_REGIONS, 1)]
    shorter, longer = (standardise(series[:, regions]) for series in sorted((first, second), key=len))
    # A concatenation may hold each run on a scale of its own, so volumes are compared by direction.
    cosines = _directions(shorter) @ _directions(longer).T
    own = np.sort(np.argsort(-cosines.max(axis=1))[: len(shorter) // 2])
    matched = cosines.argmax(axis=1)[own]
    if (np.diff(matched) > 0).mean() < _IN_ORDER:
        return 0
    return float(np.median((standardise(shorter[own]) * standardise(longer[matched])).mean(axis=0)))


def _directions(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))


def share_volumes(first: Floats, second: Floats) -> bool:
    """Whether two series come from one scan, though they may be trimmed, joined to others or processed apart."""
    return _agreement_in_time(first, second) > _SAME_SCAN


def are_equal(first: Floats, second: Floats) -> bool:
    """Whether two sampled connectomes are the same but for rounding, as in another file format, unit or precision."""
    differences = np.abs(first - second)[np.triu_indices(len(first), 1)]
    differences = differences[np.isfinite(differences)]
    return len(differences) > 2 and bool(differences.max() < _ROUNDING)


def likeness(scans: Sequence[Floats]) -> Likeness:
    """Each scan is compared with its nearest few, by how far its fourth nearest is."""
    found = Likeness([], [])
    if len(scans) < 2:
        return found
    matrices = sampled_connectomes(scans)
    prints = _fingerprints(matrices)
    nearest = _neighbours(prints)
    distances = np.array([_distances(own, prints[rows]) for own, rows in zip(prints, nearest, strict=True)])
    has_yardstick = len(scans) > 2 * _N_NEAR
    yardsticks = np.sort(distances, axis=1)[:, _N_NEAR - 1] if has_yardstick else np.zeros(len(scans))
    # With few regions, strangers come close by chance.
    closest_by_chance = (1e-4 / len(scans)) ** (1 / prints.shape[1])
    pairs = {
        (min(row, int(other)), max(row, int(other))): distances[row, place]
        for (row, place), other in np.ndenumerate(nearest)
    }
    for (first, second), distance in pairs.items():
        yardstick = min(yardsticks[first], yardsticks[second])
        share = distance / yardstick if 0 < yardstick < np.inf else np.nan
        if share > _STRANGERS:
            continue
        agreement = _agreement_in_time(scans[first], scans[second])
        has_matrix = is_matrix(scans[first]) or is_matrix(scans[second])
        is_near_copy = share < _COPY * closest_by_chance if has_matrix else agreement > _SAME_NUMBERS
        if is_near_copy or are_equal(matrices[first], matrices[second]):
            found.copies.append((first, second))
        elif agreement > _SAME_SCAN or share < _SAME_PERSON * closest_by_chance:
            found.same_person.append((first, second))
    return found


def linked_sets(n_items: int, pairs: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The sets of two or more places that the pairs connect."""
    if not pairs:
        return []
    links = coo_array((np.ones(len(pairs)), tuple(np.transpose(pairs))), shape=(n_items, n_items))
    labels = connected_components(links, directed=False)[1]
    return [np.flatnonzero(labels == label).tolist() for label in np.flatnonzero(np.bincount(labels) > 1)]
