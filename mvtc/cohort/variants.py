"""Words by which a folder's variants, such as its atlases, pipelines or tasks, can be chosen."""

import re
from collections.abc import Sequence
from pathlib import PurePath


def _words(path: PurePath) -> list[str]:
    """Each with the mark that ends it, so that corr1 does not choose corr10 too."""
    return re.findall(r"[^_/\\.]+[_/\\.]?", str(path))


def is_wanted(relative: PurePath, only: str) -> bool:
    """Whether the path holds each of the comma-separated parts of `only`."""
    return all(re.search(_as_pattern(part.strip()), str(relative)) for part in only.split(","))


def _as_pattern(part: str) -> str:
    """ses-1 is not ses-10, nor task-rest task-restpost."""
    ends_in_an_entity = re.search(r"(^|_)(ses|task|acq|dir|run|echo)-[^\W_]+$", part)
    return re.escape(part) + (r"(?![^\W_])" if ends_in_an_entity else "")


def telling_words(variants: Sequence[Sequence[PurePath]]) -> list[str]:
    """For each variant that has one, a part of all its paths that is in no other variant's."""
    found = []
    for own in variants:
        others = [str(path) for variant in variants if variant is not own for path in variant]
        endings = {word.rstrip("_/\\."): None for word in _words(own[0])} | dict.fromkeys(_words(own[0]))
        shared = (word for word in endings if all(word in str(path) for path in own))
        if word := next((word for word in shared if not any(word in other for other in others)), None):
            found.append(word)
    return found
