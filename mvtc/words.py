"""Small helpers for sentences."""

from collections.abc import Iterable


def listed(items: Iterable[object]) -> str:
    """The items as "a, b and c"."""
    *others, last = (f"{item:g}" if isinstance(item, float) else str(item) for item in items)
    return f"{', '.join(others)} and {last}" if others else last
