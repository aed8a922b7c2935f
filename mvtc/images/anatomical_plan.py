"""Which T1 scan, or which tissue maps, each subject of a folder will get."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mvtc.atlases.templates import TISSUES
from mvtc.cohort.phenotypes import Phenotypes
from mvtc.cohort.reading import OpenQuestionError
from mvtc.cohort.variants import telling_words
from mvtc.errors import InputError
from mvtc.formats.bids import entities
from mvtc.formats.file_names import scan_marks
from mvtc.formats.nifti import is_image, read_header, read_volume, require_orientation
from mvtc.images.brain import is_binary
from mvtc.images.ledger import Ledger, other_format
from mvtc.images.plan import Plan, about_scans
from mvtc.words import listed

# fMRIPrep's, SPM's and FSL's names for the three TISSUES.
_TISSUE_NAMES = (
    r"(^|[-_])(gm|gr[ae]y)[-_.]|pve_1",
    r"(^|[-_])(wm|white)[-_.]|pve_2",
    r"(^|[-_])csf[-_.]|pve_0",
)
# SPM writes c1 to c6 before a scan's name, and before that r for aligned, w for warped, m for modulated or s.
_SPM_PREFIX = re.compile(r"(s?m?w|r)?c([1-6])")
_NOT_T1 = re.compile(
    r"(^|_)(mask|skull|bold|boldref|sbref|epi|dwi|fieldmap|xfm|T2w|T2starmap|FLAIR|roi|dtissue|mixeltype|bias|prob_\d"
    r"|[adp]?seg(_\d)?|pveseg|aparc[^_]*|bin)\.|(^|_)(T2w?|FLAIR)_|\.auto\.",
    re.IGNORECASE,
)
# By preference: FreeSurfer's name for a brain-extracted scan, FSL's corrected one, the usual ones, and C-PAC's.
_EXTRACTED = (
    "brainmask",
    "brain_restore",
    r"(?<![a-z])(brain|masked|bet|ss|(skull)?strip(ped)?)(?![a-z])",
    "desc-preproc",
)
_NATIVE_SPACES = ("T1w", "orig", "anat", "native", "fsnative")
_NOT_NATIVE = "Is not in the subject's own space, by its name."


@dataclass(frozen=True)
class Anatomy:
    """A T1 scan, or the map of one `tissue`."""

    path: Path
    tissue: str | None

    @property
    def files(self) -> list[Path]:
        return [self.path]

    @property
    def facts(self) -> dict[str, str | float]:
        return {"read_as": f"tissue map: {self.tissue}" if self.tissue else "T1 scan"}


def plan_anatomical(folder: Path, files: list[Path], table: Phenotypes, only: str) -> Plan[Anatomy]:
    paths = [path for path in files if is_image(path) or other_format(path)]
    prefixes = _spm_prefixes(paths, table)
    names = [path.with_name(path.name[prefixes[path].end() :]) if path in prefixes else path for path in paths]
    ledger = Ledger(folder, table, paths, names)
    ledger.pass_over(lambda path: _objection_to_name(path, prefixes.get(path)))
    ledger.keep_wanted(only)
    ledger.pass_over(_objection_to_content)
    ledger.keep_subjects()
    inputs_of = {}
    for subject, own in ledger.by_subject().items():
        with ledger.refusing(own):
            inputs_of[subject] = _chosen([Anatomy(path, _tissue_of(path, prefixes.get(path))) for path in own], folder)
            used = [image.path for image in inputs_of[subject]]
            better = "The tissue maps are" if len(used) > 1 else f"{used[0].name} is"
            ledger.passed_over |= {path: f"{better} used instead." for path in own if path not in used}
    reasons = ledger.close()
    return Plan(ledger, inputs_of, reasons, {}, [about_scans(ledger, "image", only)])


def _spm_prefixes(paths: Sequence[Path], table: Phenotypes) -> dict[Path, re.Match[str]]:
    """Not where the name starts with a subject's id, such as c101."""
    ids = {subject.casefold() for subject in table.ids}
    unnamed = (path for path in paths if re.split(r"[\W_]", path.name)[0].casefold() not in ids)
    return {path: prefix for path in unnamed if (prefix := _SPM_PREFIX.match(path.name))}


def _objection_to_name(path: Path, spm_prefix: re.Match[str] | None) -> str | None:
    if path.suffix.lower() != ".mgz" and (objection := other_format(path)):
        return objection
    if _NOT_T1.search(path.name) or (spm_prefix and int(spm_prefix[2]) > len(TISSUES)):
        return "Is neither a T1 scan nor a map of brain tissue, by its name."
    is_native = entities(path).get("space", "T1w") in _NATIVE_SPACES and not (spm_prefix and spm_prefix[1])
    return None if is_native else _NOT_NATIVE


def _objection_to_content(path: Path) -> str | None:
    header = read_header(path)
    if header.n_volumes > 1:
        return "Is a series of volumes, not a T1 scan."
    require_orientation(path, header)
    # FreeSurfer's brainmask is a brain, and old fMRIPrep's a mask.
    return "Is a mask." if "mask" in path.name.casefold() and is_binary(read_volume(path)[0]) else None


def _tissue_of(path: Path, spm_prefix: re.Match[str] | None) -> str | None:
    if spm_prefix:
        return TISSUES[int(spm_prefix[2]) - 1]
    named = zip(TISSUES, _TISSUE_NAMES, strict=True)
    return next((tissue for tissue, name in named if re.search(name, path.name, re.IGNORECASE)), None)


def _chosen(images: list[Anatomy], folder: Path) -> list[Anatomy]:
    """A whole set of tissue maps, else the scan that is named as brain-extracted, else the one scan."""
    maps = {tissue: [image for image in images if image.tissue == tissue] for tissue in TISSUES}
    scans = [image for image in images if not image.tissue]
    if all(maps.values()):
        chosen = [_the_one(own, folder) for own in maps.values()]
        if len({scan_marks(image.path.relative_to(folder)) for image in chosen}) > 1:
            raise InputError(f"{chosen[0].path.name} and the other tissue maps are of different scans. Give one's.")
        return chosen
    if not scans:
        lacking = listed(tissue for tissue, own in maps.items() if not own)
        raise InputError(f"Has tissue maps such as {images[0].path.name}, but none of {lacking}. Give all three.")
    preferred = ([scan for scan in scans if re.search(name, scan.path.name, re.IGNORECASE)] for name in _EXTRACTED)
    return [_the_one(next(filter(None, preferred), scans), folder)]


def _the_one(images: list[Anatomy], folder: Path) -> Anatomy:
    if len(images) == 1:
        return images[0]
    paths = [image.path.relative_to(folder) for image in images]
    raise OpenQuestionError(
        f"Has several images where one is needed: {', '.join(map(str, paths[:4]))}. "
        "Keep one, or set 'only' to a part of the wanted files' names.",
        "only",
        telling_words([[path] for path in paths]),
    )
