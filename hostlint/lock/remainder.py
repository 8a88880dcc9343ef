"""What a lock says about the modules that it leaves out, so that their absence causes no finding."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from keyword import iskeyword

from hostlint.lock.closure import Stub, locate_anywhere
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.context import project
from hostlint.resolve.projects import Project

CROWD = 1000
"""A subpackage with more modules than this, such as `homeassistant.components`, is locked only where used."""
_MODULE_FILE = re.compile(r"(\w+)(?:\.pyi?|(?:\.[\w-]+)?\.(?:so|pyd))")
_STORE = re.compile(rb"""\.(\w+)[ \t]*(?::[^=\n]+)?=(?!=)|setattr\([^,\n]*,\s*["'](\w+)""")
_CLASS = re.compile(rb"^class [^:]*\([^:]*:.*\n+([ \t]+).*\n(?:[ \t].*\n|\n)*", re.MULTILINE)


def modules_of(package: str) -> dict[str, str]:
    """The readable modules in and under a top-level package: their files by their names."""
    tops = project().copies(package, project().synthetic("lock", ""))
    roots = [os.path.dirname(top) for top in tops if top.endswith((os.sep, "__init__.py", "__init__.pyi"))]
    names = {package}
    for root in roots:
        for at, folders, files in os.walk(root):
            folders[:] = filter(str.isidentifier, folders)
            prefix = package + at.removeprefix(root).replace(os.sep, ".")
            stems = (file[1] for file in map(_MODULE_FILE.fullmatch, files) if file)
            names.update(f"{prefix}.{stem}".removesuffix(".__init__") for stem in stems)
    paths = {name: locate_anywhere(name) for name in sorted(names)}
    return {name: path for name, path in paths.items() if path.endswith((".py", ".pyi"))}


def without_crowds(modules: Mapping[str, str]) -> list[str]:
    branches = {name: name.partition(".")[2].partition(".")[0] for name in modules}
    sizes = Counter(branches.values())
    return [path for name, path in modules.items() if sizes[branches[name]] <= CROWD or name.count(".") < 2]


def unlocked_submodules(package: Stub, locked: Container[str]) -> list[str]:
    """Compiled modules are among them."""
    folder, listing = os.path.dirname(package.source), project().workspace.listing
    names = set()
    for entry in listing(folder):
        if file := _MODULE_FILE.fullmatch(entry):
            names.add(file[1])
        elif any(map(_MODULE_FILE.fullmatch, listing(os.path.join(folder, entry)))):
            names.add(entry)
    module = project().module(package.source)
    return [
        name
        for name in sorted(filter(_is_name, names - {"__init__", "__main__"}))
        if f"{package.name}.{name}" not in locked and not bindings_in(module, name)
    ]


def _is_name(word: str) -> bool:
    return word.isidentifier() and not iskeyword(word)


def added_members(here: Project, paths: Iterable[str]) -> list[str]:
    """The attributes that these files may set, and the members of their subclasses. There may be too many."""
    found: set[bytes] = set()
    for path in paths:
        data = here.workspace.data(path).replace(b"\r\n", b"\n") + b"\n"
        found.update(map(b"".join, _STORE.findall(data)))
        for cls in _CLASS.finditer(data):
            member = rb"^%s(?:(?:async +)?(?:def|class) +(\w+)|(\w+) *[:=])" % cls[1]
            found.update(map(b"".join, re.findall(member, cls[0], re.MULTILINE)))
    return sorted(name for name in map(bytes.decode, found) if _is_name(name) and not name.startswith("__"))
