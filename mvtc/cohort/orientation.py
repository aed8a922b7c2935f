"""Which way series lie: whether their columns or their rows are the regions."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mvtc.arrays import Floats
from mvtc.cohort.reading import YOUR_CHOICE, Decision, OpenQuestionError, Reading
from mvtc.cohort.scans import MAX_REGIONS, MIN_REGIONS, MIN_VOLUMES, standardise
from mvtc.formats.region_ids import could_be_volumes, could_count_volumes, name_regions
from mvtc.formats.series_file import SeriesFile

_UPRIGHT, _TRANSPOSED = "volumes-by-regions", "regions-by-volumes"
# The sizes of atlases in use, and those among them that are no usual number of volumes.
_TELLING_SIZES = {97, 111, 116, 161, 216, 246, 264, 333, 392, 416}
_ATLAS_SIZES = {*_TELLING_SIZES, 90, 100, 110, 160, 200, 300, 360, 400}
# Neighbouring volumes are more alike than neighbouring regions by the first, and by the second in filtered scans.
_SMOOTHER, _FAR_SMOOTHER = 0.15, 0.4
_MORE_SHARED, _SHARED_STEPS, _CLEARLY_NEARER = 0.1, 0.02, 0.15
_SMOOTH = 0.3
_N_SAMPLED, _N_LINES = 12, 60


def _smoothness(series: Floats) -> float:
    """The correlation of successive rows, less what all columns share."""
    scores = standardise(_finite(series))
    scores = scores - scores.mean(axis=1, keepdims=True)
    return float((scores[1:] * scores[:-1]).sum() / ((scores**2).sum() or 1))


def _smoother_downwards(series: Sequence[Floats]) -> float:
    return float(np.median([_smoothness(values) - _smoothness(values.T) for values in series[:_N_SAMPLED]]))


def _pattern(values: Floats, n_lines: int) -> Floats:
    """Which of the first columns go together, as a unit vector.

    Regions have the same partners in everyone. Volumes share only how alike they are at each lag, which is taken out.
    """
    first, second = np.triu_indices(n_lines, 1)
    lags = second - first - 1
    scores = standardise((values - values.mean(axis=1, keepdims=True))[:, :n_lines])
    pairs = (scores.T @ scores)[first, second]
    pairs -= (np.bincount(lags, pairs) / np.bincount(lags))[lags]
    return np.asarray(pairs / (np.linalg.norm(pairs) or 1))


def _agreement(series: Sequence[Floats]) -> float:
    """How well the files' patterns agree, beyond what chance could give."""
    n_lines = min(_N_LINES, *(values.shape[1] for values in series))
    if len(series) < 2 or n_lines < 4:
        return 0
    patterns = np.array([_pattern(values, n_lines) for values in series])
    agreements = (patterns @ patterns.T)[np.triu_indices(len(series), 1)]
    return max(float(np.median(agreements) - 4 / np.sqrt(patterns.shape[1] * len(agreements))), 0)


def _shared_pattern(series: Sequence[Floats]) -> float:
    """A drift gives volumes a pattern too, but none that is left in the steps between them."""
    return _agreement(series) if _agreement([np.diff(values) for values in series]) > _SHARED_STEPS else 0


def _finite(values: Floats) -> Floats:
    return np.nan_to_num(values, posinf=0, neginf=0)


def _columns_are_regions(series: list[Floats], expected: int | None) -> tuple[bool, str] | None:
    """By what is in these series, which all have the same number of columns."""
    sample = list(map(_finite, series[:: max(len(series) // _N_SAMPLED, 1)][:_N_SAMPLED]))
    across, down = _shared_pattern(sample), _shared_pattern([values.T for values in sample])
    if abs(across - down) > _MORE_SHARED:
        return across > down, "subjects share the regions' pattern"
    n_rows, n_alike = Counter(map(len, series)).most_common(1)[0]
    n_columns, smoother = series[0].shape[1], _smoother_downwards(sample)
    if expected == n_columns != n_rows and smoother > -_FAR_SMOOTHER:
        return True, f"{expected} regions are expected"
    if n_alike <= len(series) / 2 and smoother > -_SMOOTHER:
        return True, f"all have {n_columns} of them, while their lengths differ"
    along_the_smoother = np.median([_smoothness(values if smoother > 0 else values.T) for values in sample])
    if abs(smoother) > _SMOOTHER and along_the_smoother > _SMOOTH:
        return smoother > 0, "signals are smooth in time"
    return None


def _regions_by_custom(file: SeriesFile) -> int | None:
    """Where nothing in the series tells: their number by the shape alone, unless both ways are usual."""
    n_rows, n_columns = file.values.shape
    if file.ids and not file.row_ids:
        return int(n_columns)
    if min(n_rows, n_columns) < MIN_VOLUMES and n_columns not in _ATLAS_SIZES:
        return int(min(n_rows, n_columns))
    if n_columns > MAX_REGIONS > n_rows and n_rows not in _ATLAS_SIZES:
        return int(n_columns)
    if n_rows > n_columns:
        return int(n_columns) if n_rows not in _TELLING_SIZES or n_columns in _TELLING_SIZES else None
    if n_rows in _TELLING_SIZES:
        return None if n_columns in _ATLAS_SIZES else int(n_rows)
    return int(n_columns) if n_columns in _ATLAS_SIZES and n_rows not in _ATLAS_SIZES else None


def _question(file: SeriesFile) -> OpenQuestionError:
    n_rows, n_columns = file.values.shape
    return OpenQuestionError(
        f"{file.path.name} has {n_rows} rows and {n_columns} columns, and either could be the regions. "
        f"Set 'orientation' to {_UPRIGHT} or {_TRANSPOSED}.",
        "orientation",
        [_UPRIGHT, _TRANSPOSED],
    )


def _regions_among(files: list[SeriesFile], expected: int | None) -> tuple[int, str]:
    """The number of regions of series that are not square, and its ground."""
    votes = Counter(size for file in files for size in file.values.shape)
    size, most = votes.most_common(1)[0]
    if expected and votes[expected] >= 0.8 * most:
        size = expected
    having = [file for file in files if size in file.values.shape]
    aligned = [file.values if file.values.shape[1] == size else file.values.T for file in having]
    if found := _columns_are_regions(aligned, expected):
        other = Counter(map(len, aligned)).most_common(1)[0][0]
        return size if found[0] else other, found[1]
    shape = Counter(file.values.shape for file in having).most_common(1)[0][0]
    typical = next(file for file in having if file.values.shape == shape)
    if (customary := _regions_by_custom(typical)) is None:
        raise _question(typical)
    return customary, "the usual way for their shape"


def is_transposed_by_names(file: SeriesFile) -> bool | None:
    """None if what the file calls its rows and columns does not tell."""
    if file.holds == "series":
        return False
    if file.ids == file.row_ids:
        return None
    if file.ids and name_regions(file.ids):
        return False
    if file.row_ids and not could_be_volumes(file.row_ids):
        return True
    return False if file.ids and not could_count_volumes(file.ids) else None


def _nearer_by_pattern(squares: list[SeriesFile], oblongs: list[Floats]) -> list[float]:
    """For each square: by how much its columns have the other files' pattern better than its rows."""
    n_lines = min(_N_LINES, *(len(file.values) for file in squares)) - 1

    def pattern(values: Floats) -> Floats:
        return _pattern(np.diff(_finite(values)), n_lines)

    both = np.array([[pattern(file.values), pattern(file.values.T)] for file in squares])
    known = [pattern(values) for values in oblongs[:_N_SAMPLED] if values.shape[1] > n_lines]
    # Of each other square's two patterns, that of time averages out.
    others = both.sum(axis=(0, 1)) + np.sum(known, axis=0) - both.sum(axis=1)
    others /= np.maximum(np.linalg.norm(others, axis=1, keepdims=True), 1e-12)
    margins = ((both[:, 0] - both[:, 1]) * others).sum(axis=1)
    return list(np.where(np.abs(margins) > _CLEARLY_NEARER + 4 / np.sqrt(both.shape[2]), margins, 0))


def _squares(squares: list[SeriesFile], oblongs: dict[SeriesFile, bool], earlier: Reading) -> dict[SeriesFile, bool]:
    """Whether each is transposed: by its pattern, by its smoothness, or as the other files without names all are."""
    known = [file.values.T if turned else file.values for file, turned in oblongs.items()]
    is_time_smoother = not known or _smoother_downwards(known) > _SMOOTHER
    turned = {}
    for file, nearer in zip(squares, _nearer_by_pattern(squares, known), strict=True):
        smoother = _smoother_downwards([file.values])
        if nearer:
            turned[file] = nearer < 0
        elif is_time_smoother and abs(smoother) > (_SMOOTHER if known else _FAR_SMOOTHER):
            turned[file] = smoother < 0
    ways = {*oblongs.values(), *turned.values()}
    if not ways and earlier.orientation:
        ways = {earlier.orientation == _TRANSPOSED}
    for file in squares:
        if file not in turned and len(ways) != 1:
            raise _question(file)
    return dict.fromkeys(squares, next(iter(ways))) | turned


def upright(
    files: list[SeriesFile], reading: Reading, earlier: Reading, expected: int | None
) -> tuple[list[SeriesFile], Decision]:
    """The series with a column a region. `expected` is the number of regions that other evidence gives."""
    named = {file: way for file in files if (way := is_transposed_by_names(file)) is not None}
    grounds = ["their headers"] if named else []
    rest = [file for file in files if file not in named]
    oblongs = [file for file in rest if file.values.shape[0] != file.values.shape[1]]
    turned: dict[SeriesFile, bool] = {}
    if rest and reading.orientation:
        turned = dict.fromkeys(rest, reading.orientation == _TRANSPOSED)
        grounds.append(YOUR_CHOICE)
    elif oblongs:
        sizes = Counter(file.values.shape[0 if way else 1] for file, way in named.items())
        n_named = max(sizes, key=sizes.__getitem__, default=None)
        if n_named and len(named) >= len(oblongs):
            n_regions = n_named
        else:
            n_regions, ground = _regions_among(oblongs, n_named or expected)
            grounds.append(ground)
        turned = {file: file.values.shape[0] == n_regions for file in oblongs if n_regions in file.values.shape}
        # Files with another number of regions lie as most do.
        is_usually_turned = sum(turned.values()) > len(turned) / 2
        turned = dict.fromkeys(oblongs, is_usually_turned) | turned
    turned |= {file: False for file in rest if file not in turned and len(file.values) < MIN_REGIONS}
    if squares := [file for file in rest if file not in turned]:
        grounds = grounds or ["their pattern or smoothness"]
        turned |= _squares(squares, turned, earlier)
    turned |= named
    return [file.transposed() if turned[file] else file for file in files], _decision(list(turned.values()), grounds)


def _decision(turned: list[bool], grounds: list[str]) -> Decision:
    n_turned = sum(turned)
    if 0 < n_turned < len(turned):
        choice, answers = f"a region is a column in {len(turned) - n_turned} files, and a row in {n_turned}", {}
    else:
        choice = "a region is a row" if n_turned else "a region is a column"
        answers = {"orientation": _TRANSPOSED if n_turned else _UPRIGHT}
    return Decision(part="Series", choice=choice, ground="; ".join(grounds), answers=answers)
