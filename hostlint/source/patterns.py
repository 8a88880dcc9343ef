"""Patterns in .gitignore syntax, matched as git matches them: on bytes, and one path at a time."""

import os
import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_TOKEN = re.compile(rb"\*+|\[[!^]?+\]?+(?:\[:[^\]]*:\]|\\.|[^\]\\])*+\]|\\.|.", re.DOTALL)
_SET_ITEM = re.compile(rb"\[:([^\]]*):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_WITHOUT_TRAILING_SPACES = re.compile(rb"(?: *+(?:\\.|[^ ]))*+", re.DOTALL)
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CHARACTER_CLASSES = {
    b"alnum": string.ascii_letters + string.digits,
    b"alpha": string.ascii_letters,
    b"blank": " \t",
    b"cntrl": "".join(map(chr, (*range(32), 127))),
    b"digit": string.digits,
    b"graph": _GRAPHIC,
    b"lower": string.ascii_lowercase,
    b"print": _GRAPHIC + " ",
    b"punct": string.punctuation,
    b"space": " \t\n\r",
    b"upper": string.ascii_uppercase,
    b"xdigit": string.hexdigits,
}
_NOTHING = rb"(?!)"
_ANY_FOLDERS = rb"(?:[^/]*/)*"


class Pattern(NamedTuple):
    base: str
    """The folder that it is relative to, with its separator."""
    regex: re.Pattern[bytes]
    is_negated: bool
    folders_only: bool
    takes_all_below: bool
    """It ends in `/**`."""

    def matches(self, path: str, is_folder: bool) -> bool:
        if (self.folders_only and not is_folder) or not path.startswith(self.base):
            return False
        relative = path[len(self.base) :].replace(os.sep, "/")
        return self.regex.fullmatch(os.fsencode(relative)) is not None


def parse_patterns(folder: str, lines: Iterable[str]) -> list[Pattern]:
    """Returns the patterns on these lines. A malformed one matches nothing."""
    found = []
    for line in map(os.fsencode, lines):
        trimmed = _WITHOUT_TRAILING_SPACES.match(line)
        if trimmed and trimmed[0] and not line.startswith(b"#"):
            found.append(_pattern(folder, trimmed[0]))
    return found


def verdict(patterns: Sequence[Pattern], path: str, is_folder: bool) -> bool | None:
    """Returns whether the last pattern that matches this very path excludes it; None if none matches."""
    for pattern in reversed(patterns):
        if pattern.matches(path, is_folder):
            return not pattern.is_negated
    return None


def _pattern(folder: str, line: bytes) -> Pattern:
    glob = line.removeprefix(b"!").removesuffix(b"/")
    anchored = glob.removeprefix(b"/") if b"/" in glob else b"**/" + glob
    return Pattern(
        base=os.path.join(folder, ""),
        regex=re.compile(_path_regex(anchored), re.DOTALL),
        is_negated=line.startswith(b"!"),
        folders_only=line.endswith(b"/"),
        takes_all_below=line.endswith(b"/**"),
    )


def _path_regex(glob: bytes) -> bytes:
    segments: list[list[bytes]] = [[]]
    for token in _TOKEN.findall(glob):
        if token in (b"/", b"\\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    *folders, name = segments
    regex = b""
    for tokens in folders:
        if not _is_double_star(tokens):
            regex += _name_regex(tokens) + b"/"
        elif not regex.endswith(_ANY_FOLDERS):
            regex += _ANY_FOLDERS
    return regex + (b".+" if _is_double_star(name) else _name_regex(name))


def _is_double_star(tokens: list[bytes]) -> bool:
    return len(tokens) == 1 and tokens[0].startswith(b"**")


def _name_regex(tokens: list[bytes]) -> bytes:
    """Returns a regex for one name. Only its last star backtracks, so that many stars stay cheap."""
    runs = [b""]
    for token in tokens:
        if token.startswith(b"*"):
            runs.append(b"")
        else:
            runs[-1] += _character_regex(token)
    if len(runs) == 1:
        return runs[0]
    return runs[0] + b"".join(b"(?>[^/]*?%s)" % run for run in runs[1:-1]) + b"[^/]*" + runs[-1]


def _character_regex(token: bytes) -> bytes:
    if token in (b"[", b"\\"):  # a set that is not closed, or an escape of nothing
        return _NOTHING
    if token.startswith(b"["):
        return _set_regex(token[1:-1])
    return b"[^/]" if token == b"?" else re.escape(token[-1:])


def _set_regex(content: bytes) -> bytes:
    is_negated = content.startswith((b"!", b"^"))
    members: set[int] = set()
    for item in _SET_ITEM.finditer(content, is_negated):
        class_name, first, last = item.groups()
        if class_name is None:
            members.update([first[-1]], range(first[-1], (last or first)[-1] + 1))
        elif class_name in _CHARACTER_CLASSES:
            members.update(_CHARACTER_CLASSES[class_name].encode())
        else:
            return _NOTHING
    if is_negated:
        members = set(range(256)) - members
    members.discard(ord("/"))
    return b"[%s]" % re.escape(bytes(sorted(members))) if members else _NOTHING
