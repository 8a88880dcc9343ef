"""Searches of the project and of a host's package, for what is added to a class from outside its body."""

import os
import re
from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.hosts.membership import class_behind, is_hosts
from hostlint.analysis.hosts.shapes import class_bodies
from hostlint.resolve.context import current
from hostlint.resolve.hostwords import searcher
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.searches import files_spelling
from hostlint.semantic import (
    Class,
    External,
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
_COMPUTED = r"\bsetattr\(\s*[\w.]+\s*,\s*[^\"'\s]"


def _files_of(home: Module) -> list[str]:
    """The files of the installed or locked package around a module."""
    top = project().locate(home.qualname.partition(".")[0], home)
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


def modules_spelling(word: str, home: Module | None = None, pattern: str = "") -> Iterator[Module]:
    """The modules of the project, and of the package around `home`, that spell a word and match a pattern.

    Tests count only for other tests.
    """
    context, workspace = current(), project().workspace
    wanted = searcher(pattern or re.escape(word))
    paths = [context.path, *files_spelling(word, wanted)]
    if home and not home.is_own and not home.is_synthetic:
        paths += (outside := _files_of(home))
        context.files.update(outside)
    for path in dict.fromkeys(path for path in paths if path and workspace.mentions(path, word)):
        if wanted.search(workspace.data(path)) and (is_test_code(context.path) or not is_test_code(path)):
            yield project().module(path)


@memoised(True)
def is_added(owner: Class | Module, name: str) -> bool:
    """Whether the project or the host sets the member from outside, or a subclass defines it."""
    chain = [one for one in mro(owner) if isinstance(one, Class)] if isinstance(owner, Class) else []
    home = next((one.module for one in chain if is_hosts(one)), owner if isinstance(owner, Module) else None)
    quoted = rf"""["']{name}["']"""
    by_text = (
        rf"setattr(?:__)?\(\s*(?:[^,\n]*,\s*)?{quoted}|(?:__dict__|vars\(\w+\))(?:\[|\.setdefault\(){quoted}"
    )
    by_table = rf"{quoted}(?s:.*){_COMPUTED}|{_COMPUTED}(?s:.*){quoted}"
    if any(modules_spelling(name, home, f"{by_text}|{by_table}")):
        return True
    stored = rf"\.{name}\s*(?:,[\w., ]*|:[^=\n]*)?=[^=]|(?:def|class)\s+{name}\W|\n[ \t]+{name}(?:\s*:| =)"
    for module in modules_spelling(name, home, stored):
        if _may_add(module, owner, name) and any(
            _adds(node, owner) for node in module.names(name, r"(?=\s*[:,=(])")
        ):
            return True
    return False


def _may_add(module: Module, owner: Class | Module, name: str) -> bool:
    """False where the name is set only in classes, and none of those has a base."""
    masked = module.source.masked
    if re.search(rf"\.{name}(?<!self\.{name})\s*(?:,[\w., ]*|:[^=\n]*)?=(?!=)", masked):
        return True
    in_class = re.compile(rf"self\.{name}\b|def {name}\b|class {name}\b|\n[ \t]+{name}\s*[:=]")
    bodies = class_bodies(masked) if isinstance(owner, Class) else ()
    return any(in_class.search(masked, start, end) for _, start, end in bodies)


def _adds(node: cst.Name, owner: Class | Module) -> bool:
    above = parent(node)
    if type(above) is cst.Attribute and above.attr is node:
        if not is_target(above):
            return False
        holder = self_class(above.value) or value_of(above.value)
        is_unknown = holder is None or (isinstance(holder, External) and "." in holder.name)
        return is_unknown or holder is owner or _are_related(class_behind(holder), owner)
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
    for module in modules_spelling(cls.name, None, header.pattern):
        names = (node for piece in module.pieces_matching(header) for node in piece.names.get(cls.name, ()))
        classes = (class_of(above) for node in names if (above := enclosing(node, cst.ClassDef)))
        found += [one for one in classes if cls in mro(one)[1:]]
    return list(dict.fromkeys([*found, *(below for one in found for below in subclasses(one))]))
