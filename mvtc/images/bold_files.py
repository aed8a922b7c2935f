"""Which of a folder's images, or of its ready series, are each subject's fMRI scans."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mvtc.cohort.reading import OpenQuestionError
from mvtc.cohort.runs_and_sessions import is_a_run_of, require_one_kind
from mvtc.cohort.scans import MIN_VOLUMES, is_matrix
from mvtc.errors import InputError
from mvtc.formats.bids import Sidecars, entities, suffix, without_entities, without_spm_letters
from mvtc.formats.nifti import Header, read_header, require_orientation
from mvtc.formats.series import read_series
from mvtc.formats.series_file import SeriesFile
from mvtc.images.ledger import Ledger
from mvtc.images.records import is_normalised_by_dparsf
from mvtc.words import listed

# Known by their BIDS suffix, so that their headers need not be read, or because they have volumes too.
_NOT_BOLD = re.compile(
    r"(brain)?mask|boldref|sbref|boldmap|T[12]w|[dp]seg|probseg|xfm|fieldmap|epi|dwi|asl|components|statmap"
)
_NOT_BOLD_NAMES = re.compile(r"melodic_(o?IC|pca)|^dr_stage|^res4d", re.IGNORECASE)
# Further copies of a scan: XCP-D's, fMRIPrep's and C-PAC's smoothed or interpolated ones, and C-PAC's earlier stages.
_DERIVED = re.compile(r"(desc|variant)-(\w*?smooth|interpolated|(sm|head|brain|motion)[-_\d])", re.IGNORECASE)
_GRID = ("space", "cohort", "res", "den")
_MNI = re.compile(r"MNI|template|IXI549", re.IGNORECASE)
# FSL's MNI152, in which the built-in atlases lie.
_USUAL_SPACE = "MNI152NLin6Asym"


def not_bold_by_name(path: Path) -> str | None:
    is_other = ("sub" in entities(path) and _NOT_BOLD.fullmatch(suffix(path))) or _NOT_BOLD_NAMES.search(path.name)
    return "Is not an fMRI scan, by its name." if is_other else None


class Contents:
    """Images' headers and ready series, each read once. Reading a file that is no scan raises the reason."""

    def __init__(self) -> None:
        self.headers: dict[Path, Header] = {}
        self.series: dict[Path, SeriesFile] = {}

    def read_header(self, path: Path) -> None:
        header = read_header(path)
        if header.n_volumes < MIN_VOLUMES:
            raise InputError(f"{path.name} is a map or has under {MIN_VOLUMES} volumes, so it is no fMRI scan.")
        require_orientation(path, header)
        self.headers[path] = header

    def read_series(self, path: Path) -> None:
        file = read_series(path)
        if is_matrix(file.values):
            raise InputError(f"{path.name} is a ready matrix, which cannot be scrubbed. Give the series.")
        self.series[path], self.headers[path] = file, Header(len(file.values), None, is_oriented=True)


def keep_normalised(ledger: Ledger, sidecars: Sidecars) -> None:
    """Where some scans are marked with a space, their unmarked fellows are the native ones."""
    marks = {path: _is_normalised(path) for path in ledger.left}
    are_any_marked = any(marks.values()) or any("space" in entities(path) for path in marks)

    def objection(path: Path) -> str | None:
        is_raw = path.name.startswith("sub-") and sidecars.description(path).get("DatasetType") == "raw"
        is_native = marks[path] is False and (are_any_marked or is_raw)
        return "Is not in MNI space, by its path." if is_native else None

    ledger.pass_over(objection)


def _is_normalised(path: Path) -> bool | None:
    """None if the path follows no convention that would say so."""
    own = entities(path)
    if "space" in own or (path.name.startswith("sub-") and suffix(path) == "bold"):
        return bool(_MNI.match(own.get("space", "")))
    return is_normalised_by_dparsf(path)


def keep_one_variant(ledger: Ledger, atlas: str | Path | None) -> None:
    """Of a scan's copies, the plain one, in the atlas's space."""
    named = entities(atlas) if isinstance(atlas, Path) else {}
    wanted = (named.get("space") or named.get("tpl") or _USUAL_SPACE).casefold()

    def is_in_another_space(path: Path) -> bool:
        return entities(path).get("space", "").casefold() != wanted

    for paths in _copies(ledger, "desc", "variant", "reg", *_GRID):
        if not all(_DERIVED.search(path.name) for path in paths):
            derived = [path for path in paths if _DERIVED.search(path.name)]
            ledger.passed_over |= dict.fromkeys(derived, "Is a smoothed, interpolated or earlier copy of a scan.")
    for paths in _copies(ledger, *_GRID):
        others = sorted(paths, key=is_in_another_space)[1:]
        ledger.passed_over |= dict.fromkeys(others, "Is a copy of a scan in another space, resolution or format.")
    for paths in _copies(ledger, "echo"):
        echoes = [path for path in paths if "echo" in entities(path)]
        if len(echoes) < len(paths):
            ledger.passed_over |= dict.fromkeys(echoes, "Is one echo of a scan whose combined image is used.")
    for paths in ledger.by_subject().values():
        ledger.passed_over |= dict.fromkeys(_other_spm_stages(paths), "Is an earlier or smoothed stage of a scan.")


def _other_spm_stages(paths: list[Path]) -> list[Path]:
    """Of rest, rarest, wrarest and swrarest, all but the first that is warped."""
    others = []
    for warped in (path for path in paths if path.name.startswith("w")):
        source = without_spm_letters(warped.name)
        for path in paths:
            is_earlier = warped.name.endswith(path.name) and not path.name.startswith("w")
            is_namesake = without_spm_letters(path.name) == source and path.parent == warped.parent
            if is_namesake and (is_earlier or path.name == f"s{warped.name}"):
                others.append(path)
    return others


def _copies(ledger: Ledger, *keys: str) -> list[list[Path]]:
    """The sets of files whose names differ only in these entities, or in their endings."""
    sets = defaultdict(list)
    for path in ledger.left:
        sets[without_entities(path, *keys)].append(path)
    return list(sets.values())


def keep_runs(ledger: Ledger, headers: Mapping[Path, Header]) -> None:
    """Leave each subject with runs and sessions of one kind, without their concatenation."""
    for paths in ledger.by_subject().values():
        for whole in paths:
            runs = [path for path in paths if is_a_run_of(ledger.relative(path), ledger.relative(whole))]
            if len(runs) > 1 and headers[whole].n_volumes >= sum(headers[run].n_volumes for run in runs):
                ledger.passed_over[whole] = "Is a concatenation of runs that are used singly."
    for paths in ledger.by_subject().values():
        with ledger.refusing(paths):
            require_one_kind([ledger.relative(path) for path in paths])
            echoes = sorted({f"echo-{entities(path)['echo']}" for path in paths if "echo" in entities(path)})
            if len(echoes) > 1:
                message = f"Has the echoes {listed(echoes)}, which are no runs. Combine them, or set 'only' to one."
                raise OpenQuestionError(message, "only", echoes)


def task_of(path: Path) -> str | None:
    """Sites call the resting state by different names."""
    task = entities(path).get("task")
    return "rest" if task and re.fullmatch("rest(ing)?(state)?", task, re.IGNORECASE) else task


def require_one_task(paths: Sequence[Path], only: str) -> None:
    """Among all subjects, unless the user has said which tasks to take."""
    tasks = {task: f"task-{entities(path)['task']}" for path in paths if (task := task_of(path))}
    if len(tasks) > 1 and "task-" not in only:
        options = sorted(tasks.values())
        raise OpenQuestionError(
            f"The scans are of different tasks, which are never joined: {listed(options)}. "
            "Set 'only' to one of them, or to task- if they are one task.",
            "only",
            options,
        )
