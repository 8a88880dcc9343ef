"""Import statements, read as text: they are too many and too simple to be worth a tree."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_FROM = re.compile(r"\s*from([\s.]*)(.*?)(?<!\w)import\b(.*)", re.DOTALL)
_PUNCTUATION = str.maketrans("()\\", "   ")


class Import(NamedTuple):
    """One imported name. `import a.b` has no `member`; `from a import *` has the member `*`."""

    alias: str
    module: str
    level: int = 0
    member: str = ""
    full: str = ""
    """`a.b` for `import a.b`, which binds only `a`."""


@lru_cache(maxsize=8192)
def parse_imports(masked: str) -> Sequence[Import]:
    """The names that one import statement binds."""
    text = masked.translate(_PUNCTUATION)
    if match := _FROM.match(text):
        module, level = "".join(match[2].split()), match[1].count(".")
        names = filter(None, map(str.split, match[3].split(",")))
        return [Import(words[-1], module, level, words[0]) for words in names]
    imports = []
    for words in filter(None, map(str.split, text.strip().removeprefix("import").split(","))):
        if "as" in words:
            imports.append(Import(words[-1], "".join(words[:-2])))
        else:
            package = words[0].partition(".")[0]
            imports.append(Import(package, package, full=words[0]))
    return imports
