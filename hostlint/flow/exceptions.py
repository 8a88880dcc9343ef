"""Exception classes, by their real hierarchy: from the project's source, the catalogue and the libraries."""

import sys
from enum import Enum
from typing import NamedTuple

import libcst as cst

from hostlint.flow.backward import definitions
from hostlint.flow.variables import stores_of
from hostlint.resolve.classes import UNKNOWN_BASE, mro
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.libraries import declaration
from hostlint.resolve.names import names_of, spelled_names
from hostlint.resolve.scopes import Class
from hostlint.resolve.values import External, Instance
from hostlint.source.syntax import SEQUENCES
from hostlint.source.tree import parent


class Verdict(Enum):
    """The answer to a question that cannot always be decided."""

    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


class ErrorClass(NamedTuple):
    """An exception class, with its ancestors."""

    name: str
    """As a message names it."""
    aliases: frozenset[str]
    """The qualified names of the class itself."""
    ancestry: frozenset[str]
    """Those, and the names of all its bases that are known."""
    is_known: bool = True
    """False if it may have further bases."""

    def derives_from(self, name: str) -> bool:
        return name in self.ancestry

    @property
    def is_error(self) -> bool:
        """False for `SystemExit`, a cancellation and the like."""
        return self.derives_from("Exception")

    @property
    def is_standard(self) -> bool:
        """Whether it is built in, or of the standard library."""
        return any(
            "." not in name or name.partition(".")[0] in sys.stdlib_module_names for name in self.aliases
        )


_ROOTS = frozenset(("Exception", "BaseException"))
ANY_ERROR = ErrorClass("Exception", frozenset(("Exception",)), _ROOTS)
"""What code that cannot be read may raise. Only a handler for `Exception` is sure to catch it."""
EVERYTHING = ErrorClass("BaseException", frozenset(("BaseException",)), frozenset(("BaseException",)))
UNRESOLVED = ErrorClass("?", frozenset(), _ROOTS, False)


def _canonical(cls: Class) -> str:
    return cls.qualname.removeprefix("builtins.")


@memoised(UNRESOLVED)
def _of_class(cls: Class) -> ErrorClass:
    ancestry, is_known = set[str](), True
    for base in mro(cls):
        if isinstance(base, Class):
            ancestry.add(_canonical(base))
        else:
            inherited = UNRESOLVED if base == UNKNOWN_BASE else error_class(base.name)
            ancestry |= inherited.ancestry
            is_known = is_known and inherited.is_known
    return ErrorClass(cls.name, frozenset((_canonical(cls),)), frozenset(ancestry), is_known)


def _short_name(name: str) -> str:
    """Returns `requests.Timeout` for `requests.exceptions.Timeout`, which is how the catalogue has it."""
    return f"{name.partition('.')[0]}.{name.rpartition('.')[2]}" if "." in name else name


@memoised(UNRESOLVED)
def error_class(name: str) -> ErrorClass:
    """Returns the class of a qualified name, such as `OSError` or `requests.Timeout`."""
    if name in _ROOTS:
        return ANY_ERROR if name == "Exception" else EVERYTHING
    declared = declaration(External(name))
    read = _of_class(declared) if isinstance(declared, Class) else None
    table, short = project().catalogue.exceptions, _short_name(name)
    listed = [error_class(base) for base in table.get(name) or table.get(short, [])]
    aliases = frozenset((name, *([short] if short in table else ()), *(read.aliases if read else ())))
    if read is None and not listed:
        return ErrorClass(name, aliases, aliases | _ROOTS, False)
    ancestry = aliases.union(read.ancestry if read else (), *(base.ancestry for base in listed))
    return ErrorClass(name, aliases, ancestry, read.is_known if read and not listed else True)


@memoised((UNRESOLVED,))
def error_classes(node: cst.BaseExpression) -> list[ErrorClass]:
    """Returns the classes that an `except` names or a `raise` makes, through tuples and constants."""
    if isinstance(node, SEQUENCES):
        return [found for element in node.elements for found in error_classes(element.value)]
    if type(node) is cst.BinaryOperation:
        return [*error_classes(node.left), *error_classes(node.right)]
    if any(type(parent(store)) is cst.AugAssign for store in stores_of(node)):
        return [UNRESOLVED]  # a tuple that is added to
    value = value_of(node)
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, Class):
        found, spelt = _of_class(cls), names_of(node)[:1] if cls is value and not cls.module.is_own else []
        return [found._replace(aliases=found.aliases.union(spelt), ancestry=found.ancestry.union(spelt))]
    sources = definitions(node) if isinstance(node, cst.Name | cst.Attribute) else []
    constants = [source for source in sources if not isinstance(source, cst.Param)]
    if constants and len(constants) == len(sources):
        return [found for source in constants for found in error_classes(source)]
    name = value.name.removesuffix("()") if isinstance(value, External) else ""
    if name and len(imported := spelled_names(node)) > 1:  # `try: import a as b`, else another module
        return list(map(error_class, imported))
    return [error_class(name) if name and "(" not in name else UNRESOLVED]


def covers(caught: ErrorClass, error: ErrorClass) -> Verdict:
    """Returns whether a handler for one class catches every error of another."""
    if not caught.aliases.isdisjoint(error.ancestry):
        return Verdict.YES
    if caught is UNRESOLVED or not error.is_known:
        return Verdict.UNKNOWN
    is_same_library = not caught.is_known and _package(caught) == _package(error)
    return Verdict.UNKNOWN if is_same_library else Verdict.NO


def overlaps(caught: ErrorClass, error: ErrorClass) -> bool:
    """Returns whether a handler for one class may catch some errors of another, as a subclass's does."""
    return covers(caught, error) is not Verdict.NO or covers(error, caught) is not Verdict.NO


def _package(error: ErrorClass) -> str:
    return error.name.partition(".")[0]
