"""The text that gives away a method whose receiver may be replaced."""

import re

from hostlint.analysis.detached.spelling import is_called, stored_as
from hostlint.engine.triggers import Trigger
from hostlint.resolve.context import memoised
from hostlint.resolve.scopes import Module, word_pattern
from hostlint.source.outline import bracket_end

_END = r"[ \t]*(?:[,)\]}#;]|$)"
_OF_SELF = re.compile(rf"self\.(\w+)(?:\.\w+)*\.[a-z_]\w*{_END}", re.MULTILINE)
_ALIASED = re.compile(r" = (\w+)(\.\w+)*\.[a-z_]\w*[ \t]*(?:#|$)", re.MULTILINE)
_ALIAS = re.compile(r"(\w+)(?::[^=]*)? = \Z")
_HELPER = re.compile(r"[^()]*\((\w+)\.fles")
_STORE = re.compile(r"(?:, [\w.]+)*(?::[^=\n]+)? = (?!None\b)")
_RETRIES = re.compile(r"retr|attempt|reconnect|reauth|relogin")


@memoised(())
def spots(module: Module) -> list[int]:
    """Where a method may be held, and called, whose receiver is assigned after construction."""
    source, found = module.source, []
    for match in _OF_SELF.finditer(source.text):
        at = match.start()
        if _ALIASED.match(source.text, at - len(" = ")):
            continue
        if _is_assigned_later(module, match[1]) and source.is_code(at):
            names = stored_as(source.masked, at)
            if any(is_called(module, name) for name in names) if names else _is_handed_on(module, at):
                found.append(at)
    for match in _ALIASED.finditer(source.text):
        name, at = match[1], match.start(1)
        line = source.text[source.line_start(at) : at]
        if line[0] not in " \t":
            is_kept = f"global {name}" in source.text
        else:
            is_kept = bool(match[2]) or f" = {name}\n" in source.text
            is_kept = is_kept and (name == "self" or line.lstrip().startswith("self."))
        alias = _ALIAS.search(line) if is_kept else None
        if alias and is_called(module, alias[1]) and source.is_code(at):
            found.append(at)
    return found


@memoised(False)
def _is_assigned_later(module: Module, name: str) -> bool:
    text, start = module.source.text, -1
    while (start := text.find(f"self.{name}", start + 1)) >= 0:
        is_store = _STORE.match(text, start + len(name) + len("self."))
        if is_store and not text.startswith("def __init__(", text.rfind(" def ", 0, start) + 1):
            return True
    return False


def _is_handed_on(module: Module, offset: int) -> bool:
    """Whether it is an argument of `self.helper(...)`, and that helper calls one of its parameters."""
    call = _HELPER.match(module.source.masked[max(0, offset - 300) : offset][::-1])
    if call is None:
        return False
    text, helper = module.source.masked, call[1][::-1]
    start = text.find(f"def {helper}(")
    if start < 0:
        return bool(_RETRIES.search(helper))
    header_end = bracket_end(text, text.find("(", start))
    parameters = re.findall(r"[(,]\s*(\w+)", text[start:header_end])[1:]
    body = text[header_end : text.find(" def ", header_end)]
    return any(f"{name}(" in body and word_pattern(name, r"\(").search(body) for name in parameters)


_LAST = r"\.[a-z_]\w*[ \t]*(?:#|$)"
_GAP = r"(?:[\s(]|#.*\n)*"
_BEFORE_HELD = rf"""(?:\w = |: |partial\(|self\.\w+\((?:{_GAP}[\w"' ]+,)?){_GAP}(?:\w+=)?"""
TRIGGERS = [
    Trigger(rf"(?:{_BEFORE_HELD})self\.\w+(?:\.\w+)+{_END}", r"self\.\w+(?:, [\w.]+)* = ", spots),
    Trigger(rf"(?:\w = self|self\.\w+ = \w+)(?:\.\w+)+{_LAST}", spots=spots),
    Trigger(rf"self\.\w+ = \w+{_LAST}", r"self\.\w+(?: = \w+)? = \w+$", spots),
    Trigger(rf"^\w+ = \w+(?:\.\w+)*{_LAST}", r"\bglobal\b", spots),
]
