"""One subject's files as one scan: series before matrices, each volume once, runs and sessions combined."""

from collections import defaultdict
from itertools import combinations
from pathlib import Path

from mvtc.arrays import Floats
from mvtc.cohort.layout import Layout
from mvtc.cohort.likeness import are_equal, sampled_connectomes, share_volumes
from mvtc.cohort.reading import OpenQuestionError
from mvtc.cohort.scans import is_matrix
from mvtc.cohort.variants import telling_words
from mvtc.errors import InputError
from mvtc.formats.file_names import scan_marks, unmarked_words
from mvtc.formats.series_file import SeriesFile

Scans = dict[SeriesFile, Floats]


def distinct_scans(folder: Path, files: list[SeriesFile], layout: Layout) -> Scans:
    """The runs and sessions that make the subject's scan."""
    fitting = [file for file in files if file not in layout.strangers] or files
    scans = {file: layout.scans[file] for file in fitting if file in layout.scans}
    series = {file: scan for file, scan in scans.items() if not is_matrix(scan)}
    for file in fitting:
        is_square = file.values.shape[0] == file.values.shape[1]
        if file in layout.faults and not (series and is_square):
            raise InputError(layout.faults[file])
    scans = series or scans
    if len(scans) > 1:
        paths = {file: file.path.relative_to(folder) for file in scans}
        scans = _without_concatenations(_without_copies(scans), paths)
        require_one_kind([paths[file] for file in scans])
    return scans


def _without_copies(scans: Scans) -> Scans:
    files, matrices = list(scans), sampled_connectomes(list(scans.values()))
    pairs = combinations(range(len(files)), 2)
    repeated = {files[second] for first, second in pairs if are_equal(matrices[first], matrices[second])}
    return {file: scan for file, scan in scans.items() if file not in repeated}


def _without_concatenations(scans: Scans, paths: dict[SeriesFile, Path]) -> Scans:
    kept = dict(scans)
    for file in sorted(scans, key=lambda file: (-len(scans[file]), len(scan_marks(paths[file])))):
        if file not in kept:
            continue
        scan, others = scans[file], {other: own for other, own in kept.items() if other is not file}
        runs = {other: own for other, own in others.items() if is_a_run_of(paths[other], paths[file])}
        is_as_long = is_matrix(scan) or len(scan) >= sum(map(len, runs.values()))
        if (len(runs) > 1 and is_as_long) or _is_made_of(scan, list(others.values())):
            del kept[file]
        elif any(share_volumes(scan, own) for own in runs.values()):
            # Its other runs are not there, so it stands for them all.
            kept = {other: own for other, own in kept.items() if other not in runs}
    return kept


def is_a_run_of(run: Path, whole: Path) -> bool:
    """Whether it has the other's name with a further mark."""
    return scan_marks(whole) < scan_marks(run) and set(unmarked_words(whole)) == set(unmarked_words(run))


def _is_made_of(scan: Floats, parts: list[Floats]) -> bool:
    is_their_length = len(parts) > 1 and len(scan) == sum(map(len, parts))
    return is_their_length and any(share_volumes(scan[: len(part)], part) for part in parts)


def require_one_kind(paths: list[Path]) -> None:
    kinds = defaultdict(list)
    for path in paths:
        kinds[frozenset(unmarked_words(path))].append(path)
    if len(kinds) == 1 and len(set(map(scan_marks, paths))) == len(paths):
        return
    options = telling_words(list(kinds.values()) if len(kinds) > 1 else [[path] for path in paths])
    example = f", such as '{options[0]}'" if options else ""
    raise OpenQuestionError(
        f"Has different scans that are not marked as runs or sessions: {', '.join(map(str, paths[:4]))}. "
        f"Keep one, or set 'only' to a part of the wanted files' names{example}.",
        "only",
        options,
    )
