"""Who imports whom, read from bytes. It may name too many importers; the resolver has the last word."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

_IMPORT = re.compile(
    rb"\n[ \t]*+(?:from[ \t]*([\w.\x80-\xff]+)[ \t]*(?:import[ \t]*(\([^)]*|[^\n]*))?|import[ \t]+([^\n#;]+))"
)
Imports = list[tuple[bytes, bytes]]
"""The modules that a file imports, each with the text of the names that it takes from it."""


def module_stem(path: str) -> str:
    """The path without its suffix; for a package, its folder."""
    return os.path.splitext(path)[0].removesuffix(f"{os.sep}__init__")


def _dotted(path: str) -> bytes:
    return path.replace(os.sep, ".").encode(errors="replace")


def imports_of(path: str, data: bytes) -> Imports:
    """A relative import goes by the whole path that it leads to."""
    if b"\r" in data:
        data = data.replace(b"\r", b"\n")
    found: Imports = []
    for source, names, modules in _IMPORT.findall(b"\n" + data.removeprefix(b"\xef\xbb\xbf")):
        if modules:
            found += [(words[0], b"") for words in map(bytes.split, modules.split(b",")) if words]
        elif source[:1] != b".":
            found.append((source, names))
        else:
            name = source.lstrip(b".")
            folder = _dotted(path.rsplit(os.sep, len(source) - len(name))[0])
            found.append((folder + b"." + name if name else folder, names))
    return found


class ImportIndex:
    def __init__(self, files: Iterable[tuple[str, Imports]]) -> None:
        self._files: defaultdict[bytes, dict[str, bytes]] = defaultdict(dict)
        for path, imports in files:
            self.add(path, imports)

    def add(self, path: str, imports: Imports) -> None:
        for module, names in imports:
            files = self._files[module]
            if path not in files:
                files[path] = names
            elif names not in files[path]:
                files[path] += b" " + names

    def importers(self, path: str, taken: bytes = b"") -> set[str]:
        """With `taken`, those that may take this name from the module."""
        parts = _dotted(module_stem(path)).split(b".")
        found, name = set[str](), parts[-1]
        for start in range(len(parts)):
            files = self._files.get(b".".join(parts[start:]), {})
            found.update(
                [file for file, names in files.items() if taken in names or b"*" in names] if taken else files
            )
            if not taken and (package := self._files.get(b".".join(parts[start:-1]))):
                found.update([file for file, names in package.items() if name in names])
        return found - {path}
