"""Text for Streamlit's Markdown."""

import re


def plain(text: str) -> str:
    """Escape users' text, so that no link, image, formula or icon comes of it."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    # Links and icon codes are found after unescaping; a word joiner breaks them up unseen.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def file_size(n_bytes: int) -> str:
    return f"{n_bytes / 1e9:.1f} GB" if n_bytes >= 1e9 else f"{max(n_bytes / 1e6, 0.1):.1f} MB"


def file_name(name: str, is_synthetic: bool) -> str:
    return f"synthetic-{name}" if is_synthetic else name


def unquoted(text: str) -> str:
    """A path as people paste it is often in quotes."""
    return text.strip().strip("\"'")
