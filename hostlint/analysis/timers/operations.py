"""Whether one operation can raise, judged without reading any function that it calls."""

import builtins
import sys
from enum import IntEnum
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.handlers import ancestry, caught_by
from hostlint.resolve.annotations import defining_bindings
from hostlint.resolve.classes import attribute_stores, find_member, self_class
from hostlint.resolve.context import project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class
from hostlint.resolve.values import External
from hostlint.source.syntax import STRINGS, argument, assigned, conditions, is_target, last_name, subscripts
from hostlint.source.tree import enclosing, find, parent

_NUMBERS = ("int", "float", "bool", "len", "round", "abs", "time", "random", "math", "datetime")
_DIVISIONS = (cst.Divide, cst.FloorDivide)
_OPAQUE = ("Callable", "typing", "getattr", "next", "copy", "weakref")


class Rank(IntEnum):
    """How much is known to go wrong. A doubtful risk never makes a default finding."""

    DOUBTFUL = 0
    UNKNOWN = 1
    KNOWN = 2


class Hazard(NamedTuple):
    rank: Rank
    raises: tuple[str, ...] = ("Exception",)
    """A handler for any one of these catches it."""


DOUBTFUL = Hazard(Rank.DOUBTFUL)
UNKNOWN = Hazard(Rank.UNKNOWN)


def spellings(callee: cst.BaseExpression) -> list[str]:
    """Its qualified names and, for a method, `receiver.method` in lower case without leading underscores."""
    if type(callee) is not cst.Attribute:
        return names_of(callee)
    base = callee.value
    receiver = last_name(base.func if type(base) is cst.Call else base).lstrip("_").lower()
    return [*names_of(callee), f"{receiver}.{callee.attr.value}"]


def library_hazard(callee: cst.BaseExpression, call: cst.Call | None) -> Hazard | None:
    """For a call of something whose source is not read. `call` is None if a timer makes the call."""
    catalogue, value = project().catalogue, value_of(callee)
    path = value.name if isinstance(value, External) else ""
    package = path.partition(".")[0].partition("(")[0]
    is_standard = package in sys.stdlib_module_names or hasattr(builtins, package)
    # What comes out of a container or a lookup could be anything.
    if path.endswith("()") or (is_standard and (path.count("()") > 1 or package in _OPAQUE) and "()" in path):
        is_standard, names, package = False, spellings(callee)[-1:] * (type(callee) is cst.Attribute), ""
    else:
        names = spellings(callee)
    if path in ("int", "float"):
        return _conversion(call and argument(call, 0))
    errors = tuple(name for name in catalogue["library-errors"].patterns if name.startswith(f"{package}."))
    for key, raised in ("io-calls", "OSError"), ("parsing-calls", "ValueError"), ("risky-calls", "Exception"):
        if catalogue[key].has_any(names) and not (package in ("dict", "list", "set", "queue")):
            return Hazard(Rank.KNOWN, (raised, *errors, *_PARSE_ERRORS * (key == "parsing-calls")))
    is_method = type(callee) is cst.Attribute
    if (package and catalogue["safe-calls"].has_any(names[: len(names) - is_method])) or (
        is_method and is_safe_method(callee, call)
    ):
        return None
    return DOUBTFUL if is_standard else Hazard(Rank.UNKNOWN, ("Exception", *errors))


_PARSE_ERRORS = ("json.JSONDecodeError", "json.decoder.JSONDecodeError")
_WAITS = ("sleep", "wait", "wait_for", "get", "put", "acquire", "join")


def is_safe_method(callee: cst.BaseExpression, call: cst.Call | None) -> bool:
    """An awaited `add` or `start` is I/O, whatever the plain one is."""
    name = last_name(callee)
    if call and type(parent(call)) is cst.Await:
        is_lookup = name == "get" and bool(call.args)
        return (name in _WAITS or name in project().catalogue["sleeps"]) and not is_lookup
    return project().catalogue["safe-methods"].has_any((name, spellings(callee)[-1]))


def _conversion(given: cst.BaseExpression | None) -> Hazard | None:
    """`int(x)` and `float(x)` parse, unless they are given a number."""
    value = given and value_of(given)
    if given is None or isinstance(given, cst.BinaryOperation | cst.UnaryOperation):
        return None
    if isinstance(value, External) and value.name.replace("(", ".").partition(".")[0] in _NUMBERS:
        return None
    is_setting = type(given) is cst.Attribute
    return Hazard(Rank.DOUBTFUL if is_setting else Rank.UNKNOWN, ("ValueError",))


def raise_hazard(node: cst.Raise) -> Hazard | None:
    """None for what is no error: `SystemExit`, a cancellation."""
    raised = node.exc.func if type(node.exc) is cst.Call else node.exc
    handler = enclosing(node, cst.ExceptHandler)
    if raised and isinstance(value_of(raised), Class | External):
        names = names_of(raised)
    else:
        names = caught_by(handler) if handler and not raised else ["Exception"]
    if any(
        name.endswith(("CancelledError", "Cancelled")) or "Exception" not in ancestry(name) for name in names
    ):
        return Hazard(Rank.KNOWN) if names == ["BaseException"] else None
    return Hazard(Rank.KNOWN, tuple(names))


def expression_hazard(node: cst.CSTNode) -> Hazard | None:
    """For what is neither a call nor a `raise`."""
    if type(node) is cst.Subscript and not is_target(node) and (keys := subscripts(node)):
        if type(parent(node)) is cst.Annotation:
            return None
        return Hazard(Rank.KNOWN, ("KeyError",)) if _misses_table(node, keys[0]) else DOUBTFUL
    if type(node) is cst.BinaryOperation and isinstance(node.operator, _DIVISIONS):
        return None if isinstance(node.right, (cst.BaseNumber, *STRINGS)) else DOUBTFUL
    is_future = type(node) is cst.Await and type(node.expression) is not cst.Call
    return DOUBTFUL if is_future or type(node) is cst.Assert else None


def _misses_table(node: cst.Subscript, key: cst.BaseExpression) -> bool:
    """Whether a computed key goes, untested, into a dict that is written out in full."""
    if not isinstance(key, cst.Name | cst.Attribute | cst.Call | cst.Subscript):
        return False
    table, stores = node.value, list[object](defining_bindings(node.value))
    if type(table) is cst.Attribute and (cls := self_class(table.value)):
        declared = find_member(cls, table.attr.value)
        stores = [*attribute_stores(cls, table.attr.value), *(declared[1] if declared else ())]
    literal = assigned(stores[0]) if len(stores) == 1 and isinstance(stores[0], cst.CSTNode) else None
    if type(literal) is not cst.Dict or not literal.elements:
        return False
    tests = (target for test, _ in conditions(node) for target in find(test, cst.ComparisonTarget))
    loop = enclosing(node, cst.For)
    return not any(isinstance(one.operator, cst.In | cst.NotIn) for one in tests) and not (
        loop and last_name(table) in map(last_name, find(loop.iter, cst.Name))
    )
