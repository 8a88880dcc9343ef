"""Searches by name in the project and in an installed package, whose imports have no index."""

import os
import re
from collections.abc import Iterator

import libcst as cst

from hostlint.resolve.classes import mro
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.modules import all_imports, is_test_code
from hostlint.resolve.references import Where, subclasses
from hostlint.resolve.scopes import Class, Module, class_of, word_pattern
from hostlint.resolve.search import search
from hostlint.resolve.searches import files_spelling
from hostlint.source.syntax import ImportStatement, is_target, statement_of, string
from hostlint.source.tree import enclosing, parent

_DEEPEST = 30
"""Folders below the root, which only a link to a parent folder exceeds."""
_STORED = r"[\s)\]]*(?:[:,]|=(?!=)|in\b)"
_ENTRY_POINT = re.compile(rb"^\[(.*)\]|^[^=\n]+=\s*(\w+)", re.MULTILINE)


@memoised(())
def _files_at(top: str) -> list[str]:
    if not top.endswith(("__init__.py", "__init__.pyi", os.sep)):
        return [top] if top else []
    files, folders = [], [os.path.dirname(top)]
    for folder in folders:
        for entry in sorted(project().workspace.listing(folder)):
            if entry.endswith((".py", ".pyi")):
                files.append(os.path.join(folder, entry))
            elif entry.isidentifier() and entry != "tests" and folder.count(os.sep) < _DEEPEST:
                folders.append(os.path.join(folder, entry))
    return files


def _package_files(home: Module) -> list[str]:
    """Returns the files of the package around a module. Of a namespace or the standard library, its part."""
    if project().is_in_typeshed(home.path):
        return [home.path]
    folder = home.import_root
    for part in home.qualname.split("."):
        top = project().descend(folder, [part], home.is_stub) or project().locate(part, home)
        folder = os.path.join(folder, part)
        if not top.endswith(os.sep):
            break
    return _files_at(top)


def package_modules(word: str, home: Module) -> Iterator[Module]:
    """Yields the modules that spell a word, in the package around `home` and with that one first."""
    if home.is_synthetic:
        return
    paths = dict.fromkeys([home.path, *_package_files(home)])
    current().files.update(paths)
    with_tests = is_test_code(current().path) or is_test_code(home.path)
    for path in paths:
        if project().workspace.mentions(path, word) and (with_tests or not is_test_code(path)):
            yield project().module(path)


def modules_spelling(word: str, *homes: Module) -> Iterator[Module]:
    """Yields the modules that spell a word, in the packages around `homes` and in the project.

    Tests count only for other tests.
    """
    installed = {home.qualname.partition(".")[0]: home for home in reversed(homes) if not home.is_own}
    for home in reversed(installed.values()):
        yield from package_modules(word, home)
    checked = current().path
    for path in filter(None, dict.fromkeys([checked, *files_spelling(word)])):
        if project().workspace.mentions(path, word) and (is_test_code(checked) or not is_test_code(path)):
            yield project().module(path)


def attribute_targets(module: Module, name: str) -> list[cst.Attribute]:
    """Returns every `x.name` that a module assigns to."""
    offsets = set(module.attribute_offsets(name)).intersection(module.word_offsets(name, _STORED))
    holders = (parent(node) for node in module.names_at(name, sorted(offsets)))
    found = (node for node in holders if type(node) is cst.Attribute and node.attr.value == name)
    return [
        node for node in found if is_target(node) and not isinstance(parent(node), cst.AugAssign | cst.Del)
    ]


def strings_equal_to(module: Module, text: str) -> list[cst.CSTNode]:
    """Returns the string literals in a module that have this value."""
    quoted = re.finditer(rf"""["']{re.escape(text)}["']""", module.source.text)
    pieces = filter(None, dict.fromkeys(module.piece_at(match.start()) for match in quoted))
    return [node for piece in pieces for node in piece.tree.nodes if string(node) == text]


def import_statements(module: Module, word: str) -> list[cst.CSTNode]:
    """Returns the import statements, in any scope, that spell a word."""
    pieces = module.pieces_matching(word_pattern(word))
    found = (statement_of(name) for piece in pieces for name in piece.names.get(word, ()))
    return [statement for statement in found if isinstance(statement, ImportStatement)]


def is_in_broken_code(scope: Module | Class, word: str) -> bool:
    """Returns whether a statement that does not parse, and so binds nothing that is known, spells a word."""
    return any(word in piece.text and piece.tree and piece.error for piece in scope.pieces)


@search
def all_subclasses(cls: Class) -> Iterator[Class]:
    """Finds the classes that derive from a class, in its own package and in the project."""
    if cls.module.is_own:
        yield from (derived for derived in subclasses(cls, _where()) if derived is not cls)
        return
    found = {cls: None}
    pending = [cls]
    for base in pending:
        for module in modules_spelling(base.name, cls.module):
            for derived in _classes_naming(module, base.name):
                if derived not in found and cls in mro(derived):
                    found[derived] = None
                    pending.append(derived)
                    yield derived


def _where() -> Where:
    return Where.TESTS if is_test_code(current().path) else Where.PROJECT


def spellings(module: Module, name: str) -> list[str]:
    """Returns a name, and the aliases under which a module imports it."""
    return sorted({name, *(imported.alias for imported in all_imports(module) if imported.member == name)})


def _classes_naming(module: Module, name: str) -> Iterator[Class]:
    """Yields the classes whose header spells a name, or an alias under which it is imported."""
    source = module.source
    for word in spellings(module, name):
        lines = {at: source.joined[slice(*source.logical_line(at))] for at in module.word_offsets(word)}
        offsets = [at for at, line in lines.items() if line.lstrip().startswith("class")]
        for node in module.names_at(word, offsets):
            if header := enclosing(node, cst.ClassDef):
                yield class_of(header)


@memoised(())
def installed_plugins(host: str) -> list[Module]:
    """Returns the installed packages that have an entry point in a group named after a host."""
    checked, packages = project(), set()
    folders = (*checked.search_folders, *checked.host_folders)
    for folder in folders:
        for entry in checked.workspace.listing(folder):
            if entry.endswith((".dist-info", ".egg-info")):
                current().files.add(path := os.path.join(folder, entry, "entry_points.txt"))
                group = b""
                for heading, package in _ENTRY_POINT.findall(checked.workspace.data(path)):
                    group = heading or group
                    if package and group.startswith(host.encode()):
                        packages.add(package.decode())
    paths = (checked.descend(folder, [name], False) for name in sorted(packages) for folder in folders)
    return [checked.module(path) for path in paths if path.endswith((".py", ".pyi"))]
