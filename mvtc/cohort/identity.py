"""Subject ids: one spelling for each, and finding them in file names."""

import re
from collections.abc import Collection
from pathlib import PurePath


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

    def find(self, relative_path: PurePath) -> str | None:
        """The subject's id, which may be absent from the table; None if the path holds no id."""
        for part in (relative_path.stem, *reversed(relative_path.parent.parts)):
            if found := self._named(part):
                return found
        return None

    def _named(self, part: str) -> str | None:
        if bids := re.search(r"(?:^|_)sub-([^\W_]+)", part, flags=re.IGNORECASE):
            label = normalise_id(bids[1])
            return self._subjects.get(self._key(label), label)
        words = self._key(part).split("_")
        phrases = ["_".join(words[start:end]) for start in range(len(words)) for end in range(start, len(words) + 1)]
        if named := [phrase for phrase in phrases if phrase in self._subjects and not phrase.isdecimal()]:
            return self._subjects[max(named, key=len)]
        # The longest number is the id, so the 1 of UM_1_0050272 is never taken for a subject.
        numbers = [word for word in words if word.isdecimal()]
        numbers = numbers or re.findall(r"(?:^|_)(?:s|sub|subj|subject)(\d+)", "_".join(words))
        return normalise_id(max(numbers, key=len)) if numbers else None
