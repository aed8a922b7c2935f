"""Which of a subject's motion files belongs to a scan."""

import re
from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from mvtc.errors import InputError
from mvtc.formats.bids import acquisition
from mvtc.images.motion import motion_rank
from mvtc.words import listed

_PREFIX = re.compile(r"^(S\d_)?(rp|fd_power)_", re.IGNORECASE)
# Words of a path that say nothing about which scan it is.
_COMMON = re.compile(
    r"func|fmri|bold|data|filtered|proc|clean|norm|smooth|denoise|motion|move|realign|param|power|confound|regress"
    r"|series|desc|task|space|subj|sess|deriv|image|nifti|volume|feat|standard|scan"
)


class _Fit(NamedTuple):
    """How well a motion file fits a scan, by the weightiest sign first."""

    n_shared_marks: int
    has_same_marks: bool
    n_shared_folders: int
    is_named_after: bool
    n_shared_words: int

    @property
    def by_marks(self) -> tuple[int, bool]:
        return self.n_shared_marks, self.has_same_marks

    def with_kind(self, motion: Path) -> tuple[int, ...]:
        """Among the files of one scan and folder, the kind that tells most goes before the name."""
        kind = -(motion_rank(motion) or 0)
        return *self.by_marks, self.n_shared_folders, kind, self.is_named_after, self.n_shared_words


def _fit(motion: Path, scan: Path) -> _Fit | None:
    """None if they name different tasks, sessions, directions or runs, or if only the scan is named as resting."""
    own, theirs = acquisition(motion), acquisition(scan)
    shared = own.keys() & theirs.keys()
    # A BIDS scan inherits from files with fewer entities, never from ones with more.
    has_more = scan.name.startswith("sub-") and "task" in theirs and bool(own.keys() - shared - {"filt"})
    if has_more or any(own[key] != theirs[key] for key in shared):
        return None
    n_folders = len(Path(commonpath([motion.parent, scan.parent])).parts)
    words, their_words = (_telling_words(path.parts[n_folders:]) for path in (motion, scan))
    # SPM puts letters before a name, so that rest becomes swrarest.
    n_words = sum(any(word in other or other in word for other in their_words) for word in words)
    is_of_another_task = words and not n_words and any("rest" in word for word in their_words)
    # DPARSF names its motion files after the scanner's, and its images after its steps.
    if is_of_another_task and "RealignParameter" not in motion.parts:
        return None
    return _Fit(len(shared), own == theirs, n_folders, _PREFIX.sub("", motion.stem) in scan.name, n_words)


def _telling_words(parts: Sequence[str]) -> set[str]:
    return {word for word in re.findall(r"[a-z]{4,}", "/".join(parts).casefold()) if not _COMMON.search(word)}


def _is_anothers(motion: Path, fit: _Fit, scans: Sequence[Path]) -> bool:
    """Whether another scan fits it better: by its marks, or by its name and place if the file lies with that scan."""
    for scan in scans:
        other = _fit(motion, scan)
        if other and (other.by_marks > fit.by_marks or (other > fit and motion.is_relative_to(scan.parent))):
            return True
    return False


def motion_file_of(scan: Path, motion_files: Sequence[Path], all_scans: Sequence[Path]) -> Path | None:
    """`all_scans` are the subject's, wanted or not. All paths are relative to the folder."""
    fits = {motion: fit for motion in motion_files if (fit := _fit(motion, scan))}
    ranks = {motion: fit.with_kind(motion) for motion, fit in fits.items() if not _is_anothers(motion, fit, all_scans)}
    best = [motion for motion, rank in ranks.items() if rank == max(ranks.values())]
    if not best:
        return None
    if len(best) > 1:
        names = listed(motion.name for motion in best)
        raise InputError(f"{scan.name} could have any of the motion files {names}. Name each after its scan.")
    for other in all_scans:
        if acquisition(other) != acquisition(scan) and _fit(best[0], other) == fits[best[0]]:
            raise InputError(f"{best[0].name} fits both {scan.name} and {other.name}. Name it after its scan.")
    return best[0]
