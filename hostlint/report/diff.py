"""`--diff`: changes as a patch."""

import difflib
import io
import os

from hostlint.report.escapes import printable, relative
from hostlint.report.view import Paint

_STYLES = (("--- ", "strong"), ("+++ ", "strong"), ("@", "code"), ("-", "removed"), ("+", "added"))


def _label(side: str, path: str) -> bytes:
    """Unusual names are quoted as git quotes them."""
    name = os.fsencode(f"{side}/{relative(path)}")
    plain = (bytes([one]) if 32 <= one < 127 and one not in b'"\\' else b"\\%03o" % one for one in name)
    quoted = b"".join(plain)
    return name + b"\t" * (b" " in name) if quoted == name else b'"%s"' % quoted


def patch(path: str, old: bytes, new: bytes) -> bytes:
    """A unified diff of the very bytes, which `git apply` and `patch -p1` take."""
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, _label("a", path), _label("b", path))
    return b"".join(line + b"\n\\ No newline at end of file\n" * (line[-1:] != b"\n") for line in lines)


def for_terminal(diff: bytes, paint: Paint) -> str:
    lines = (line.decode(errors="backslashreplace").expandtabs(4) for line in diff.splitlines())
    return "".join(
        paint(printable(line), next((style for start, style in _STYLES if line.startswith(start)), "")) + "\n"
        for line in lines
    )
