"""How a package calls its own methods, which is what an override of one has to take."""

import re
from collections.abc import Iterable

from hostlint.lock.call_shapes import call_shape
from hostlint.lock.closure import Stub
from hostlint.resolve.context import project
from hostlint.resolve.modules import is_test_code
from hostlint.source.text import Source, Unreadable, decode

_METHOD = re.compile(r"^ +(?:async )?def (?!__(?!call__))(\w+)")
_CALL = re.compile(r"\.(?<!super\(\)\.)(\w+)\((?!\))")


def method_calls(stubs: Iterable[Stub], paths: Iterable[str]) -> list[str]:
    """One line for each shape in which the files call a method that the stubs declare."""
    methods = {found[1] for stub in stubs for found in map(_METHOD.match, stub.lines) if found}
    lines = set()
    for path in (path for path in paths if not is_test_code(path)):
        try:
            masked = Source(path, decode(project().workspace.read(path))).masked
        except Unreadable:
            continue
        for call in (call for call in _CALL.finditer(masked) if call[1] in methods):
            given = call_shape(masked, call.end() - 1)
            parts = ["_"] * given.positional + ["*_"] * given.more
            parts += [f"{name}=_" for name in sorted(given.keywords)] + ["**_"] * given.more_keywords
            lines.add(f"_.{call[1]}({', '.join(parts)})")
    return sorted(lines)
