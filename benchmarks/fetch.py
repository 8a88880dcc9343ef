"""Fetches pinned wheels with pip and keeps them unpacked. Nothing in them is run."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "hostlint-wheels")
_SOURCES = (".py", ".pyi", "py.typed", "METADATA", "entry_points.txt")


def unpacked(pin: str) -> Path:
    """The folder that holds the files of `name==version`. Copy it before changing anything."""
    folder = CACHE / pin.lower().replace("==", "-")
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            flags = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
            subprocess.run(
                [sys.executable, "-m", "pip", "download", *flags, "--dest", scratch, pin], check=True
            )
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(Path(scratch, "files"))
            if not folder.exists():  # another run may have fetched it meanwhile
                Path(scratch, "files").rename(folder)
    return folder


def copy_sources(wheel: Path, target: Path) -> None:
    """Copies the files of an unpacked wheel that hostlint reads, and leaves out its data."""

    def data_files(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if not name.endswith(_SOURCES) and Path(folder, name).is_file()]

    shutil.copytree(wheel, target, ignore=data_files)
