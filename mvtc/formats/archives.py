"""Files from the browser, and zip archives among them, laid out as a folder."""

import hashlib
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import IO

from mvtc.errors import InputError
from mvtc.formats.folders import MAX_FOLDER_ENTRIES
from mvtc.words import slug

MAX_UNPACKED_BYTES = 8_000_000_000
# Series compress about threefold; an archive that claims far more is a bomb.
_MOST_COMPRESSION = 200


def store_uploads(uploads: Sequence[tuple[str, IO[bytes]]], parent: Path) -> Path:
    """Write (name, content) pairs into a folder under `parent`, which is named by the files and their contents.

    The same files again give the same folder. If one is refused, nothing is left behind.
    """
    parent.mkdir(parents=True, exist_ok=True)
    named = parent / _folder_name(uploads)
    if named.is_dir():
        return named
    folder = Path(tempfile.mkdtemp(prefix=".", dir=parent))
    try:
        for name, content in uploads:
            content.seek(0)
            if name.lower().endswith(".zip"):
                _unpack(name, content, folder)
            else:
                _write(folder, name, content)
        return folder.rename(named)
    except (OSError, InputError) as error:
        shutil.rmtree(folder)
        # The other half of a double click has stored it meanwhile.
        if named.is_dir():
            return named
        if isinstance(error, OSError):
            raise InputError(
                f"The upload cannot be stored ({error.strerror}). Check the disk and the names."
            ) from error
        raise


def _folder_name(uploads: Sequence[tuple[str, IO[bytes]]]) -> str:
    """After the archive among them, or else the first file."""
    digest = hashlib.sha256()
    for name, content in sorted(uploads, key=lambda upload: upload[0]):
        content.seek(0)
        digest.update(name.encode() + hashlib.sha256(content.read()).digest())
    first = min((name for name, _ in uploads), key=lambda name: (not name.lower().endswith(".zip"), name))
    others = f"_and_{len(uploads) - 1}_more" if len(uploads) > 1 else ""
    return f"{slug(PurePosixPath(first).stem)}{others}-{digest.hexdigest()[:8]}"


def _write(folder: Path, name: str, content: IO[bytes]) -> None:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    if not parts or parts[0].startswith("/") or ".." in parts or any(":" in part or "\0" in part for part in parts):
        raise InputError(f"The name '{name}' would lead out of its folder. Pack the files again with relative names.")
    path = folder.joinpath(*parts)
    if path.exists():
        raise InputError(f"Two files are named '{name}'. Keep one, or upload a zip archive with their folders.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)


def _unpack(name: str, content: IO[bytes], folder: Path) -> None:
    try:
        with zipfile.ZipFile(content) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            # zipfile reads no member past its stated size, so the stated sizes can be trusted.
            size, packed = sum(member.file_size for member in members), content.seek(0, 2)
            if len(members) > MAX_FOLDER_ENTRIES or size > min(MAX_UNPACKED_BYTES, _MOST_COMPRESSION * packed + 10**7):
                raise InputError(
                    f"{name} unpacks to {size / 1e9:.1f} GB in {len(members):,} files. The limits are "
                    f"{MAX_UNPACKED_BYTES // 10**9} GB, {_MOST_COMPRESSION} times its size, "
                    f"and {MAX_FOLDER_ENTRIES:,} files."
                )
            for member in members:
                _write(folder, member.filename, archive.open(member))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is damaged or needs a password. Pack it again, without one.") from error
