"""Subject ids: one spelling for each, and finding them in file names."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePath

# Numbers that count a subject's scans. DPARSF puts S2_ before the folders and motion files of a second session.
SCAN_COUNTERS = r"(?<![a-z])(?:(?:run|ses|session|visit|rest|echo)[-_]?\d{1,2}(?!\d)|S\d(?=_(?:FunImg|rp_|FD_)))"
# All that tells one scan of a subject from another of the same kind: also named sessions and phase-encoding directions.
_SCAN_MARKS = re.compile(
    rf"(?i:(?<![a-z\d])(?:ses|dir|run)-[a-z\d]+|{SCAN_COUNTERS}|(?<![a-z])session\d+)|(?<![^\W_])(?:AP|PA|LR|RL)(?![^\W_])"
)
_BIDS_SUBJECT = re.compile(r"(?:^|_)sub-([^\W_]+)", re.IGNORECASE)
_BEFORE_AN_ID = re.compile(r"(?<![a-z])(s|(sub|subj|subject|id)[-_ ]?)$", re.IGNORECASE)
_SHORTEST_SURE_ID = 3


def normalise_id(text: str) -> str:
    """`sub-0050952`, `0050952` and `50952.0` are all `50952`."""
    text = re.sub(r"^sub-", "", text.strip(), flags=re.IGNORECASE)
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", text)
    return number[1] if number else text


def without_endings(path: PurePath) -> str:
    return re.sub(r"(\.\w+)?\.nii(\.gz)?$|\.\w+$", "", path.as_posix(), count=1, flags=re.IGNORECASE)


def scan_marks(path: PurePath) -> frozenset[str]:
    """What marks the file as one run, session or direction, such as run-1 and ses-pre."""
    return frozenset(match[0].casefold() for match in _SCAN_MARKS.finditer(without_endings(path)))


def unmarked_words(path: PurePath) -> tuple[str, ...]:
    """The rest of its path, which a subject's runs and sessions share."""
    return tuple(filter(None, re.split(r"[_/\s]+", _SCAN_MARKS.sub("_", without_endings(path)))))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _squashed(words: list[str]) -> str:
    """Without punctuation, and without zeros between letters and a number."""
    return re.sub(r"(?<=[^\W\d])0+(?=\d)", "", "".join(words))


class SubjectFinder:
    """Finds whose file a path is, by its name or else its folders."""

    def __init__(self, subjects: Collection[str]) -> None:
        self._subjects = {"_".join(_words(subject)): subject for subject in subjects}
        # BIDS allows no punctuation, so NDAR_INV12 becomes sub-NDARINV12.
        spellings = defaultdict(list)
        for subject in subjects:
            spellings[_squashed(_words(subject))].append(subject)
        self._squashed = {key: same[0] for key, same in spellings.items() if len(same) == 1}
        self._listed = set(subjects)
        self._are_numbers = all(map(str.isdecimal, subjects))

    def _lookup(self, text: str) -> str | None:
        words = _words(normalise_id(text))
        return self._subjects.get("_".join(words)) or self._squashed.get(_squashed(words))

    def known(self, text: str) -> str | None:
        """The subject of the table that a cell names, such as 0050952 or NYU_0050952."""
        if not re.search(r"[^\d\s.,eE+-]", text):
            return self._subjects.get("_".join(_words(normalise_id(text))))
        found = self._lookup(text) or self.find(PurePath(text + ".cell"))
        return found if found in self._listed else None

    def find_all(self, relative_paths: Sequence[PurePath]) -> list[str | None]:
        """As `find`, but paths of one pattern show which number is the id: the one that names most subjects."""
        found = list(map(self.find, relative_paths))
        patterns: defaultdict[str, dict[int, list[str]]] = defaultdict(dict)
        for place, path in enumerate(relative_paths):
            is_worded = found[place] in self._listed and not str(found[place]).isdecimal()
            if is_worded or any(map(_BIDS_SUBJECT.search, path.parts)):
                continue
            text = re.sub(SCAN_COUNTERS, "_", without_endings(path), flags=re.IGNORECASE)
            # Without another number, the 1 of rest_1 is the subject.
            text = text if re.search(r"\d", text) else without_endings(path)
            patterns[re.sub(r"\d+", "#", text)][place] = list(map(normalise_id, re.findall(r"\d+", text)))
        for pattern, numbers in patterns.items():
            for place, subject in zip(numbers, self._ids_among(pattern, list(numbers.values())), strict=False):
                found[place] = subject
        return found

    def _ids_among(self, pattern: str, numbers: list[list[str]]) -> Sequence[str | None]:
        """Each path's id, or None if two numbers name as many subjects. Empty if the paths show nothing."""
        slots = list(zip(*numbers, strict=True))
        # A number that many files share, as in UM_1 and UM_2, counts something else.
        fewest = max(2, max((len(set(slot)) for slot in slots), default=0) / 10)
        counts = {slot: count for slot in slots if (count := len(self._listed.intersection(slot))) > fewest}
        marked = [slot for slot, before in zip(slots, pattern.split("#"), strict=False) if _BEFORE_AN_ID.search(before)]
        eligible = [slot for slot in marked if slot in counts] or list(counts)
        best = {slot for slot in eligible if counts[slot] == max(counts[other] for other in eligible)}
        if len(best) > 1:
            return [None] * len(numbers)
        return best.pop() if best else []

    def find(self, relative_path: PurePath) -> str | None:
        """The subject's id, which may be absent from the table; None if the path holds no id or several."""
        parts = without_endings(relative_path).split("/")[::-1]
        for part in parts:
            if bids := _BIDS_SUBJECT.search(part):
                return self._lookup(bids[1]) or self._worded(_words(part)) or normalise_id(bids[1])
        named = list(filter(None, map(self._named, parts)))
        listed = self._listed.intersection(named)
        # A short number in a folder's name, as in UM_1, never overrules a longer one in the file's.
        listed = {found for found in listed if len(found) >= min(len(named[0]), _SHORTEST_SURE_ID)}
        if len(listed) > 1:
            return None
        return listed.pop() if listed else next(iter(named), None)

    def _worded(self, words: list[str]) -> str | None:
        """The longest id with letters in it that some of the words spell."""
        if self._are_numbers:
            return None
        phrases = [words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
        named = [self._subjects.get("_".join(phrase)) or self._squashed.get(_squashed(phrase)) for phrase in phrases]
        return max((subject for subject in named if subject and not subject.isdecimal()), key=len, default=None)

    def _named(self, part: str) -> str | None:
        words = _words(re.sub(SCAN_COUNTERS, "_", part, flags=re.IGNORECASE))
        # An id may be glued to letters, as in A12rest.
        if worded := self._worded(words) or self._worded(re.findall(r"\d+|[^\W\d_]+", "_".join(words))):
            return worded
        numbers = [word for word in words if word.isdecimal()]
        numbers = numbers or re.findall(r"(?:^|_)(?:s|sub|subj|subject)(\d+)", "_".join(words))
        numbers = numbers or re.findall(r"\d{4,}", "_".join(words))
        # The longest number is the id, so the 1 of UM_1_0050272 is never taken for a subject. A date gives way.
        listed = [n for n in numbers if len(n) >= _SHORTEST_SURE_ID and normalise_id(n) in self._listed]
        if len(set(map(normalise_id, listed))) > 1:
            return None
        return normalise_id(max(listed or numbers, key=len)) if numbers else None
