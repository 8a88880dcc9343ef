"""What text alone shows about stored methods. These answers choose the code that is worth parsing."""

import re
from collections.abc import Callable, Sequence

import libcst as cst

from hostlint.analysis.detached.flow import ADDERS
from hostlint.analysis.detached.storage import PASSING_CALLS
from hostlint.resolve.context import memoised
from hostlint.resolve.pieces import module_of, span_of
from hostlint.resolve.scopes import Module, word_pattern

_STRUCTURE = re.compile(r"[()\[\]{}\n]")
_ADDER = re.compile(rf"(\w+)\.(?:{'|'.join(ADDERS)})\Z")
_CALLED = re.compile(r"(def )?(\w*)\Z")
_DEFAULT = re.compile(r"(\w+)[ \t]*(?::[^=\n]+)?=[ \t]*\Z")
_TARGETS = re.compile(r".*(?<![=!<>+\-*/|&%])=(?!=)", re.DOTALL)
_TARGET_NAME = re.compile(r"(\w+)[ \t]*[=:,\[)]")
_TAKEN_OUT = re.compile(r"(\w+)(?::[^=\n]+)?(?: :?= | in )[\w.(]*\Z")
CHAIN = re.compile(r"[\w.]+\.(\w+)")
_LOOK_BACK = 3000


def is_near(module: Module, word: str, offsets: Sequence[int]) -> bool:
    """A first test for `is_among` that needs no positions: the word is on a line that was spotted."""
    source = module.source
    return any(source.text.find(word, at, source.line_end(at)) >= 0 for at in offsets)


def is_among(node: cst.CSTNode, spots: Callable[[Module], Sequence[int]]) -> bool:
    """Whether the text alone showed this place. Nothing else is reported, so laziness cannot be seen."""
    offsets = spots(module_of(node))
    start, end = span_of(node) if offsets else (0, 0)
    return any(start <= at < end for at in offsets)


def stored_as(masked: str, offset: int) -> list[str]:
    """The names under which the expression at an offset may be stored."""
    depth, end = 0, offset
    for match in _STRUCTURE.finditer(masked[max(0, offset - _LOOK_BACK) : offset][::-1]):
        at = offset - match.end()
        if match[0] == "\n":
            if not depth and not _continues(masked, at):
                return _targets(masked, at, end)
            continue
        depth += 1 if match[0] in ")]}" else -1
        if depth < 0:
            before = masked[masked.rfind("\n", 0, at) + 1 : at]
            called = _CALLED.search(before[-60:])
            if called and called[1]:
                return _DEFAULT.findall(masked[max(at, end - 200) : end])
            if adder := _ADDER.search(before[-60:]):
                return [adder[1]]
            if before.endswith((")", "]")) or (called and called[2] and not _passes_on(masked, called[2])):
                return []
            depth, end = 0, at
    return _targets(masked, 0, end) if offset <= _LOOK_BACK else []


def _passes_on(masked: str, function: str) -> bool:
    return function in PASSING_CALLS or function == "partial" or f"partial as {function}" in masked


def _targets(masked: str, start: int, end: int) -> list[str]:
    targets = _TARGETS.match(masked, start, end)
    return _TARGET_NAME.findall(targets[0]) if targets else []


def _continues(masked: str, newline: int) -> bool:
    """Whether the statement goes on after a line end, as far as the two lines show."""
    last = masked[max(0, newline - 200) : newline].rstrip()[-1:]
    following = masked[newline : newline + 200].lstrip()
    return last in tuple(",([{\\") or following.startswith(("else ", "or "))


def is_named_like_a_method(module: Module, offset: int) -> bool:
    """Whether the dotted name at an offset ends in one of the catalogue's `method-names`."""
    chain = CHAIN.match(module.source.text, offset)
    return chain is not None and chain[1] in module.project.catalogue["method-names"]


@memoised(False)
def is_called(module: Module, name: str) -> bool:
    """Whether a name is called, or something that is taken out of it."""
    text = module.source.text
    for match in word_pattern(
        name, r"(?:(\(|(?:\[.*\]|\.get\(.*\))\()|\[|\.(?:get|pop|values|items)\(|:\n)"
    ).finditer(text):
        before = text[module.source.line_start(match.start()) : match.start()]
        if match[1] and not before.endswith("def "):
            return True
        if (item := _TAKEN_OUT.search(before)) and word_pattern(item[1], r"\(").search(text, match.end()):
            return True
    return False
