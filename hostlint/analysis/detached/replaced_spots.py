"""The text that gives away a method whose receiver may be replaced."""

import re
from collections.abc import Iterator

from hostlint.analysis.detached.spelling import is_called, is_named_like_a_method, stored_as
from hostlint.engine.triggers import Trigger
from hostlint.resolve.context import memoised
from hostlint.resolve.scopes import Module, word_pattern
from hostlint.source.outline import bracket_end

_GAP = r"(?:[\s(]|#.*\n)*"
_LAST = r"\.[a-z_]\w*[ \t]*(?:#|$|\))"
_OF_SELF = r"self\.(\w+)(?:\.\w+)*\.[a-z_]\w*[ \t]*(?:[,)\]}#]|$)"
_ALIASED = re.compile(rf"=(?<= =) {_GAP}(\w++)(\.\w++)*{_LAST}", re.MULTILINE)
# What stands before a held method, and what else the file must have.
_PLACES = [
    (rf": {_GAP}", r"\]\(|= self\.\w+(?:\[\w+\]|\.get\(\w+\))$"),
    (rf"partial\({_GAP}", r"partial\("),
    (r"\n[ \t]*(?:[\w.]+=|[\w.]+, [\w., ]+ = (?:[\w.]+, )*)", r"self\.\w+=|, self\.\w+ ="),
    (rf"""self\.\w+\((?:{_GAP}[\w"' ]+,)?{_GAP}(?:\w+=)?""", r"except\b|retr|reconnect"),
    (rf"""self\.\w+ = [A-Z]\w*\((?:{_GAP}[\w"'.=]+,)*{_GAP}(?:\w+=)?""", r"self\."),
]
_HELD = [(re.compile(rf"{before}\Z"), re.compile(needs, re.MULTILINE)) for before, needs in _PLACES]
_MEMBER = re.compile(_OF_SELF, re.MULTILINE)
_HELPER = re.compile(r"[^()]*\((\w+)\.fles")
_KEEPER = re.compile(r"[^()]*\(\w*[A-Z] = ")
_STORE = re.compile(r"(?:, [\w.]+)*(?::[^=\n]+)?(?: = |=(?!=))(?!None\b)")
_DELEGATED = r"setattr\(self, \w+, (getattr)\((?:self\.)?\w+, \w+\)"
_RETRIES = re.compile(r"retr|attempt|reconnect|reauth|relogin")


def _aliases(module: Module) -> Iterator[int]:
    """`name = a.b.method`, where `name` is called, or offers `self.a`'s member under the same name."""
    source = module.source
    for match in _ALIASED.finditer(source.text):
        root, at = match[1], match.start(1)
        line = source.text[source.line_start(match.start()) : match.start() - 1]
        if not line.startswith((" ", "\t")):
            is_kept = source.spells(f"global {root}")
        elif root == "self":
            attribute = match[0].partition("self.")[2].partition(".")[0]
            is_kept = bool(match[2]) and ("self." in line or _is_assigned_later(module, attribute))
        else:
            is_kept = line.lstrip().startswith("self.") and (bool(match[2]) or source.spells(f" = {root}\n"))
        alias = line.partition(":")[0].rpartition(".")[2].strip()
        is_offered = (
            root == "self" and match[0].count(".") == 2 and match[0].rstrip(" #)").endswith(f".{alias}")
        )
        is_offered = is_offered and "self." in line and _is_assigned_later(module, match[0].split(".")[1])
        if is_kept and (is_offered or is_named_like_a_method(module, at) or is_called(module, alias)):
            yield at


def _held(module: Module) -> Iterator[int]:
    """`self.a.method` in a table, a `partial` or a helper's call, where `self.a` is assigned again."""
    text = module.source.text
    for match in _MEMBER.finditer(text):
        if not _is_assigned_later(module, match[1]):
            continue
        at = match.start()
        if any(before.search(text, max(0, at - 300), at) and needs.search(text) for before, needs in _HELD):
            names = stored_as(module.source.masked, at)
            if any(is_called(module, name) for name in names) if names else _is_handed_on(module, at):
                yield at


@memoised(())
def spots(module: Module) -> list[int]:
    """Where a method may be held, and called, whose receiver is assigned after construction."""
    delegated = (match.start(1) for match in re.finditer(_DELEGATED, module.source.text))
    return [at for at in (*_aliases(module), *_held(module), *delegated) if module.source.is_code(at)]


@memoised(False)
def _is_assigned_later(module: Module, name: str) -> bool:
    text, start = module.source.text, -1
    while (start := text.find(f"self.{name}", start + 1)) >= 0:
        is_store = _STORE.match(text, start + len(name) + len("self."))
        if is_store and not text.startswith("def __init__(", text.rfind(" def ", 0, start) + 1):
            return True
    return False


def _is_handed_on(module: Module, offset: int) -> bool:
    """Whether it goes to a constructor, or to a `self.helper(...)` that calls one of its parameters."""
    before = module.source.masked[max(0, offset - 300) : offset][::-1]
    if (call := _HELPER.match(before)) is None:
        return bool(_KEEPER.match(before)) and is_named_like_a_method(module, offset)
    text, helper = module.source.masked, call[1][::-1]
    start = text.find(f"def {helper}(")
    if start < 0:
        return bool(_RETRIES.search(helper))
    header_end = bracket_end(text, text.find("(", start))
    parameters = re.findall(r"[(,]\s*(\w+)", text[start:header_end])[1:]
    body = text[header_end : text.find(" def ", header_end)]
    return any(f"{name}(" in body and word_pattern(name, r"\(").search(body) for name in parameters)


TRIGGERS = [
    Trigger(_DELEGATED, spots=spots),
    Trigger(rf"(?:\w = {_GAP}self|self\.\w+ = {_GAP}\w+)(?:\.\w+)+{_LAST}", spots=spots),
    Trigger(rf"self\.\w+ = \w+{_LAST}", r"self\.\w+(?: = \w+)? = \w+$", spots),
    Trigger(rf"^\w+ = \w+(?:\.\w+)*{_LAST}", r"\bglobal\b", spots),
    *(Trigger(before + _OF_SELF, needs, spots) for before, needs in _PLACES),
]
