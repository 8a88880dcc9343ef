"""Writing a file so that a reader sees the old content or the new, never a mixture."""

import os
from contextlib import suppress


def write_atomically(path: str, data: bytes) -> None:
    """Replaces the file that `path` names or links to, and keeps its mode and owner."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                old = os.stat(target)
                with suppress(PermissionError, AttributeError):
                    os.chown(draft, old.st_uid, old.st_gid)
                os.chmod(draft, old.st_mode)
            file.write(data)
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
