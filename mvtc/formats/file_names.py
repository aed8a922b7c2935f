"""Subject ids: one spelling for each, and finding them in file names."""

import re
from collections.abc import Collection
from pathlib import PurePath

# Numbers that count a subject's scans.
SCAN_COUNTERS = r"(?<![a-z])(run|ses|session|visit|rest|echo)[-_]?\d{1,2}(?!\d)"


def normalise_id(text: str) -> str:
    """`sub-0050952`, `0050952` and `50952.0` are all `50952`."""
    text = re.sub(r"^sub-", "", text.strip(), flags=re.IGNORECASE)
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", text)
    return number[1] if number else text


class SubjectFinder:
    """Finds whose file a path is, by its name or else its folders."""

    def __init__(self, subjects: Collection[str]) -> None:
        self._subjects = {self._key(subject): subject for subject in subjects}

    @staticmethod
    def _key(text: str) -> str:
        return "_".join(re.findall(r"[^\W_]+", text.casefold()))

    def known(self, text: str) -> str | None:
        """The subject of the table that a cell names, such as 0050952 or NYU_0050952."""
        exact = self._subjects.get(self._key(normalise_id(text)))
        is_number = not re.search(r"[^\d\s.,eE+-]", text)
        if exact or is_number:
            return exact
        found = self.find(PurePath(text + ".cell"))
        return found if found and self._key(found) in self._subjects else None

    def find(self, relative_path: PurePath) -> str | None:
        """The subject's id, which may be absent from the table; None if the path holds no id or several."""
        stem = re.sub(r"(\.nii)?\.\w+$", "", relative_path.name, flags=re.IGNORECASE)
        parts = [stem, *reversed(relative_path.parent.parts)]
        for part in parts:
            if bids := re.search(r"(?:^|_)sub-([^\W_]+)", part, flags=re.IGNORECASE):
                label = normalise_id(bids[1])
                return self._subjects.get(self._key(label), label)
        named = list(filter(None, map(self._named, parts)))
        listed = {found for found in named if self._key(found) in self._subjects}
        # A short number in a folder's name, as in UM_1, never overrules a longer one in the file's.
        listed = {found for found in listed if len(found) >= min(len(named[0]), 3)}
        if len(listed) > 1:
            return None
        return listed.pop() if listed else next(iter(named), None)

    def _named(self, part: str) -> str | None:
        words = self._key(re.sub(SCAN_COUNTERS, "_", part, flags=re.IGNORECASE)).split("_")
        phrases = ["_".join(words[start:end]) for start in range(len(words)) for end in range(start, len(words) + 1)]
        if named := [phrase for phrase in phrases if phrase in self._subjects and not phrase.isdecimal()]:
            return self._subjects[max(named, key=len)]
        numbers = [word for word in words if word.isdecimal()]
        numbers = numbers or re.findall(r"(?:^|_)(?:s|sub|subj|subject)(\d+)", "_".join(words))
        # The longest number is the id, so the 1 of UM_1_0050272 is never taken for a subject. A date gives way.
        listed = [number for number in numbers if len(number) >= 3 and normalise_id(number) in self._subjects]
        if len(set(map(normalise_id, listed))) > 1:
            return None
        return normalise_id(max(listed or numbers, key=len)) if numbers else None
