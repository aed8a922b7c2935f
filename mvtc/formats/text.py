"""A file's bytes or text, within a limit of size."""

from pathlib import Path

from charset_normalizer import from_bytes

from mvtc.errors import InputError

MAX_FILE_BYTES = 200_000_000


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path.name} is larger than the limit of {limit // 10**6:,} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}). Check the path.") from error


def read_text(path: Path) -> str:
    text = from_bytes(read_bytes(path), cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path.name} is not a text file. Save it as CSV or plain text.")
    return str(text)
