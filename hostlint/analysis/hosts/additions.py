"""Searches of the project and of a host's package, for what is added to a class from outside its body."""

import os
import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.membership import class_behind, is_hosts
from hostlint.resolve.context import current
from hostlint.resolve.hostwords import is_test_code
from hostlint.semantic import (
    Class,
    Module,
    class_of,
    memoised,
    mro,
    project,
    scope_of,
    self_class,
    value_of,
)
from hostlint.source.syntax import is_target
from hostlint.source.tree import enclosing, parent

_DEEPEST = 30
_COMPUTED = re.compile(r"""(?<![\w.])setattr\((?!self\b)[^,\n]*,(?!\s*"+\s*,)""")


def _files_of(package: str) -> list[str]:
    """The files of an installed or locked package."""
    top = project().locate(package)
    if not top.endswith(("__init__.py", "__init__.pyi", os.sep)):
        return [top] * bool(top)
    listing, files, folders = project().workspace.listing, [], [os.path.dirname(top)]
    for folder in folders:
        for entry in sorted(listing(folder)):
            if entry.endswith((".py", ".pyi")):
                files.append(os.path.join(folder, entry))
            elif entry.isidentifier() and entry != "__pycache__" and folder.count(os.sep) < _DEEPEST:
                folders.append(os.path.join(folder, entry))
    return files


def modules_spelling(word: str, home: Module | None = None) -> Iterator[Module]:
    """The modules of the project, and of the package around `home`, that may spell a word."""
    context, workspace = current(), project().workspace
    context.searches.add(word)
    paths = [path for path in workspace.files if is_test_code(context.path) or not is_test_code(path)]
    if home and not home.is_own and not home.is_synthetic:
        paths += (outside := _files_of(home.qualname.partition(".")[0]))
        context.files.update(outside)
    for path in dict.fromkeys([context.path, *paths]):
        if path and workspace.mentions(path, word):
            yield project().module(path)


@memoised(True)
def is_added(owner: Class | Module, name: str) -> bool:
    """Whether the project or the host sets the member from outside, or a subclass defines it."""
    chain = [one for one in mro(owner) if isinstance(one, Class)] if isinstance(owner, Class) else []
    home = next((one.module for one in chain if is_hosts(one)), owner if isinstance(owner, Module) else None)
    quoted = rf"""["']{name}["']"""
    by_text = re.compile(
        rf"setattr(?:__)?\(\s*(?:[^,\n]*,\s*)?{quoted}|(?:__dict__|\))(?:\[|\.setdefault\(){quoted}"
    )
    for module in modules_spelling(name, home):
        text = module.source.text
        if by_text.search(text) or (re.search(quoted, text) and _COMPUTED.search(module.source.masked)):
            return True
        if any(_adds(node, owner) for node in module.names(name, r"(?=\s*[:,=(\[)])")):
            return True
    return False


def _adds(node: cst.Name, owner: Class | Module) -> bool:
    above = parent(node)
    if type(above) is cst.Attribute and above.attr is node:
        if not is_target(above):
            return False
        holder = self_class(above.value) or value_of(above.value)
        return holder is None or holder is owner or _are_related(class_behind(holder), owner)
    is_definition = isinstance(above, cst.FunctionDef | cst.ClassDef) and above.name is node
    scope = scope_of(above if above and is_definition else node)
    return (is_definition or is_target(node)) and isinstance(scope, Class) and owner in mro(scope)[1:]


def _are_related(cls: Class | None, owner: Class | Module) -> bool:
    return cls is not None and isinstance(owner, Class) and (owner in mro(cls) or cls in mro(owner))


@memoised(())
def subclasses(cls: Class) -> list[Class]:
    """The project's classes that derive from one."""
    found = []
    header = re.compile(rf"class\s+\w+[^:]*?\b{re.escape(cls.name)}\b")
    for module in modules_spelling(cls.name):
        names = (node for piece in module.pieces_matching(header) for node in piece.names.get(cls.name, ()))
        classes = (class_of(above) for node in names if (above := enclosing(node, cst.ClassDef)))
        found += [one for one in classes if cls in mro(one)[1:]]
    return list(dict.fromkeys([*found, *(below for one in found for below in subclasses(one))]))
