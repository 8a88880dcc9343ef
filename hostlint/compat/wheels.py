"""Unpacks the source in wheels into the user's cache folder. Nothing is built, installed or run."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from hashlib import file_digest
from pathlib import Path, PurePosixPath

from packaging.utils import canonicalize_name, canonicalize_version
from packaging.version import Version

from hostlint.compat.index import Index
from hostlint.errors import HostlintError
from hostlint.resolve.workspace import digest
from hostlint.source.text import MAX_BYTES
from hostlint.user_cache import user_cache_folder

MOST_BYTES = 500_000_000
MOST_FILES = 100_000
_READ = (".py", ".pyi", "py.typed", "/METADATA", "/RECORD", "/entry_points.txt")
_ONLY_LISTED = (".so", ".pyd", ".pyc")
"""The resolver needs to know that these exist, and never opens them."""


class DamagedWheel(HostlintError):
    """A wheel that cannot be unpacked, or must not be."""


def _place(member: str, wheel: Path) -> PurePosixPath:
    """Returns where a member goes, relative to the folder on the import path."""
    path = PurePosixPath(member)
    if path.is_absolute() or ".." in path.parts or "\\" in member or ":" in member:
        raise DamagedWheel(f"{wheel.name} is damaged: its member {member!r} would lie outside the package")
    is_library = path.parts[0].endswith(".data") and path.parts[1:2] in (("purelib",), ("platlib",))
    return PurePosixPath(*path.parts[2:]) if is_library else path


def _unpack(wheel: Path, target: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        members = [entry for entry in archive.infolist() if entry.filename.endswith(_READ + _ONLY_LISTED)]
        sizes = [entry.file_size for entry in members if entry.filename.endswith(_READ)]
        if len(members) > MOST_FILES or sum(sizes) > MOST_BYTES or max(sizes, default=0) > MAX_BYTES:
            raise DamagedWheel(
                f"{wheel.name} is too large: the limits are {MOST_FILES:,} source files,"
                f" {MOST_BYTES:,} bytes of them in all and {MAX_BYTES:,} in one"
            )
        if not any(entry.filename.endswith(".dist-info/METADATA") for entry in members):
            raise DamagedWheel(f"{wheel.name} is damaged: it has no METADATA")
        for entry in members:
            path = target / _place(entry.filename, wheel)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            if entry.filename.endswith(_READ):
                with archive.open(entry) as source, path.open("wb") as copy:
                    shutil.copyfileobj(source, copy)


def _kept(key: str, get_wheel: Callable[[str], Path]) -> str:
    """Returns a folder of the cache. If it is missing, it is filled from a wheel and then put in place."""
    folder = Path(user_cache_folder(), "wheels", key)
    if folder.is_dir():
        return str(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        wheel = get_wheel(scratch)
        try:
            _unpack(wheel, Path(scratch, "files"))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, FileExistsError) as error:
            raise DamagedWheel(f"{wheel.name} is damaged: {error}") from None
        try:
            os.rename(Path(scratch, "files"), folder)
        except OSError:
            if not folder.is_dir():  # else another run was faster
                raise
    return str(folder)


def unpacked(wheel: str) -> str:
    """Returns the folder that holds a wheel file's source."""
    with open(wheel, "rb") as file:
        content = file_digest(file, "sha256").hexdigest()
    return _kept(f"{Path(wheel).name.partition('-')[0]}-{content[:20]}", lambda scratch: Path(wheel))


def fetched(index: Index, version: Version, announce: Callable[[str], None]) -> str:
    """Returns the folder that holds a release's source. Only the first time needs the index."""

    def download(scratch: str) -> Path:
        announce(f"Fetching {index.name} {version}")
        return index.download(version, scratch)

    # A project's own settings may name an index, whose wheels must not stand in for those of other projects.
    origin = f"-{digest(repr(index.variables).encode())[:8]}" if index.variables else ""
    spelling = canonicalize_version(version)
    return _kept(f"{canonicalize_name(index.name)}-{spelling}{origin}", download)
