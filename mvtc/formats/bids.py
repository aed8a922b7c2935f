"""BIDS names and sidecars. The libraries' parsers misread old fMRIPrep's and C-PAC's names, which predate the rules."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from mvtc.errors import InputError
from mvtc.formats.file_names import scan_marks, without_endings
from mvtc.formats.text import read_text

# SPM marks each step by a letter before the name: slice timing, realigned, unwarped, warped and smoothed.
_SPM_LETTERS = "[aruws]*"
_DESCRIPTION = "dataset_description.json"
# They tell one acquisition from another. Echoes share their motion, and filt is C-PAC's filter of it.
_ACQUISITION = ("ses", "task", "acq", "ce", "rec", "dir", "run", "part", "filt")
_MARK = re.compile(r"(run|session|ses|visit|rest|echo|dir|s(?=\d))?[-_]?(.*)")
_MARK_KEYS = {None: "dir", "session": "ses", "visit": "ses", "s": "ses"}

Metadata = dict[str, Any]


@lru_cache(maxsize=100_000)
def _words(path: PurePath) -> list[str]:
    """Without the letters that SPM has put before a BIDS name."""
    return re.sub(rf"^{_SPM_LETTERS}(?=sub-)", "", without_endings(PurePath(path.name))).split("_")


def without_spm_letters(name: str) -> str:
    return re.sub(f"^{_SPM_LETTERS}", "", name)


def entities(path: PurePath) -> dict[str, str]:
    """The key-value pairs in a file's name."""
    pairs = (word.partition("-") for word in _words(path))
    return {key: value for key, _, value in pairs if value}


def suffix(path: PurePath) -> str:
    return _words(path)[-1]


def without_entities(path: Path, *keys: str) -> Path:
    """What the variants of one file share."""
    words = path.with_name(path.name.removesuffix(".gz")).stem.split("_")
    return path.with_name("_".join(word for word in words if word.partition("-")[0] not in keys) or path.name)


def acquisition(relative: PurePath) -> dict[str, str]:
    """Which of a subject's scans a file belongs to, by its entities or by marks such as session_2 in its path."""
    found = {}
    for mark in sorted(scan_marks(relative)):
        key, value = _MARK.findall(mark)[0]
        found[_MARK_KEYS.get(key or None, key)] = value
    found |= {key: value.casefold() for key, value in entities(relative).items() if key in _ACQUISITION}
    found.pop("echo", None)
    return {key: value.lstrip("0") for key, value in found.items()}


class Sidecars:
    """The JSON files in a folder, each read once."""

    def __init__(self, folder: Path, files: Iterable[Path]) -> None:
        self._folder = folder
        self._paths = {path for path in files if path.suffix.lower() == ".json"}
        # By folder and owner, as one folder may hold thousands.
        self._owned: defaultdict[tuple[Path, str], list[Path]] = defaultdict(list)
        self._contents: dict[Path, Metadata] = {}
        for path in sorted(self._paths, key=lambda path: (len(path.name), path)):
            self._owned[path.parent, _owner(path)].append(path)

    def metadata(self, path: Path) -> Metadata:
        """By BIDS's inheritance: a nearer or more specific sidecar overrides the others, key by key."""
        merged: Metadata = {}
        for level in reversed(self._levels(path)):
            for sidecar in self._candidates(level, path):
                if _applies(sidecar, path):
                    merged |= self._read(sidecar)
        return merged

    def of_source(self, path: Path) -> Metadata:
        """What the sidecars of the acquisition say. XCP-D's series and old fMRIPrep's images have none of their own."""
        own = _subject_and_scan(path)
        merged: Metadata = {}
        for level in reversed(path.parents) if "sub" in own else []:
            for sidecar in self._candidates(level, path):
                if suffix(sidecar) == "bold" and _subject_and_scan(sidecar).items() <= own.items():
                    merged |= self._read(sidecar)
        return merged

    def description(self, path: Path) -> Metadata:
        """Of the file's dataset."""
        description = self._levels(path)[-1] / _DESCRIPTION
        return self._read(description) if description in self._paths else {}

    def generator(self, path: Path) -> str:
        """The program that the file's dataset names as its last."""
        stated = self.description(path)
        programs = stated.get("GeneratedBy") or stated.get("PipelineDescription")
        program = programs[0] if isinstance(programs, list) else programs
        return str(program.get("Name", "")) if isinstance(program, dict) else ""

    def _candidates(self, level: Path, path: Path) -> list[Path]:
        """From the least specific."""
        return self._owned[level, ""] + self._owned[level, _owner(path)]

    def _levels(self, path: Path) -> list[Path]:
        """The file's folder and those above it, up to its dataset's."""
        levels = []
        for level in path.parents:
            levels.append(level)
            if level == self._folder or level / _DESCRIPTION in self._paths:
                break
        return levels

    def _read(self, path: Path) -> Metadata:
        if path not in self._contents:
            try:
                self._contents[path] = dict(json.loads(read_text(path)))
            except (ValueError, TypeError) as error:
                raise InputError(f"{path.name} is not valid JSON. Correct it.") from error
        return self._contents[path]


def _owner(path: Path) -> str:
    """Its subject, or nobody for one that all inherit; for a name that is not BIDS's, that name."""
    own = entities(path)
    if "sub" in own or (path.suffix.lower() == ".json" and (own or path.stem == "bold")):
        return own.get("sub", "")
    return without_spm_letters("_".join(_words(path)))


def _subject_and_scan(path: Path) -> dict[str, str]:
    return {key: value for key, value in entities(path).items() if key in ("sub", *_ACQUISITION)}


def _applies(sidecar: Path, path: Path) -> bool:
    """A name that is not BIDS's has only the sidecar beside it."""
    if "sub" not in entities(path):
        is_namesake = re.fullmatch(_SPM_LETTERS + re.escape(sidecar.stem), "_".join(_words(path)))
        return sidecar.parent == path.parent and bool(is_namesake)
    return suffix(sidecar) == suffix(path) and set(_words(sidecar)) <= set(_words(path))
