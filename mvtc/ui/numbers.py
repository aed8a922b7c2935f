"""Numbers as people type them. A browser's own number field would turn 0,2 into 2, so the pages use text."""

import math
import re
from collections.abc import Iterable

from mvtc.errors import InputError
from mvtc.formats.tables import parse_number

_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


def as_text(value: float | Iterable[float] | None) -> str:
    if isinstance(value, Iterable):
        return ", ".join(map(as_text, value))
    return "" if value is None else f"{value:.12g}"


def typed_number(text: str, label: str) -> float:
    """With a decimal point or comma."""
    text = text.strip()
    if not text:
        raise InputError(f"“{label}” is empty. Give a number.")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise InputError(f"In “{label}”, {text} could be thousands or decimals. Write it without a comma.")
    number = parse_number(text)
    if math.isnan(number) or "_" in text:
        raise InputError(f"In “{label}”, '{text}' is not a number.")
    return number


def optional_number(text: str, label: str) -> float | None:
    return typed_number(text, label) if text.strip() else None


def typed_numbers(text: str, label: str) -> list[float]:
    """Separated by semicolons, spaces or commas. A comma within a number is a decimal one."""
    words = [word for word in re.split(r"[;\s]+|,(?=\s|$)", text) if word]
    if len(words) == 1 and "," in text:
        words = _split_at_commas(words[0], label)
    elif any(_is_unclear(word, text) for word in words):
        raise InputError(f"“{label}” can be read in several ways. Separate the values by semicolons.")
    return [typed_number(word, label) for word in words or [""]]


def _is_unclear(word: str, text: str) -> bool:
    """As in 0.1, 0,2; in 1,10, 100; and in 1 000."""
    has_other_commas = re.search(r",\s", text) and not word.startswith("0,")
    return bool(("," in word and ("." in text or has_other_commas)) or re.match(r"0\d", word))


def _split_at_commas(word: str, label: str) -> list[str]:
    parts = word.split(",")
    if len(parts) == 1 or (len(parts) == 2 and parts[0] == "0" and "." not in word):
        return [word]
    if "." in word or (len(parts) > 2 and not any(part.startswith("0") for part in parts)):
        return parts
    raise InputError(f"In “{label}”, {word} can be read in several ways. Separate the values by semicolons.")
