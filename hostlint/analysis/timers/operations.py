"""Whether one operation can raise, judged without reading any function that it calls."""

import builtins
import sys
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.handlers import ancestry, caught_by
from hostlint.analysis.timers.spelling import Rank, is_worked_out, rank_by_spelling, root_of, words_of
from hostlint.resolve.annotations import defining_bindings
from hostlint.resolve.classes import attribute_stores, find_member, self_class
from hostlint.resolve.context import project
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class, Module
from hostlint.resolve.values import External
from hostlint.source.syntax import (
    STRINGS,
    argument,
    assigned,
    conditions,
    dotted,
    is_target,
    last_name,
    subscripts,
)
from hostlint.source.tree import enclosing, executed, find, parent

_NUMBERS = ("int", "float", "bool", "len", "round", "abs", "time", "random", "math", "datetime")
_DIVISIONS = (cst.Divide, cst.FloorDivide)
_CONTAINERS = ("dict", "list", "set", "queue", "collections")
_SETTLERS = ("set_result", "set_exception")
_REMOVERS = ("pop", "popleft", "remove")
_INVALID_STATE = ("asyncio.InvalidStateError", "concurrent.futures.InvalidStateError")
_RAISES = {
    "io-calls": ("OSError",),
    "parsing-calls": ("ValueError", "json.JSONDecodeError", "json.decoder.JSONDecodeError"),
    "risky-calls": ("Exception",),
}
_OPAQUE = ("Callable", "typing", "getattr", "next", "copy", "weakref")


class Hazard(NamedTuple):
    rank: Rank
    raises: tuple[str, ...] = ("Exception",)
    """A handler for any one of these catches it."""


DOUBTFUL = Hazard(Rank.DOUBTFUL)


def listed_hazard(names: list[str], package: str = "") -> Hazard | None:
    """What the catalogue says that a call raises."""
    catalogue = project().catalogue
    for key, raises in _RAISES.items():
        if catalogue[key].has_any(names):
            return Hazard(Rank.KNOWN, (*raises, *_library_errors(package)))
    return None


def _library_errors(package: str) -> list[str]:
    return [name for name in project().catalogue["library-errors"].patterns if name.startswith(f"{package}.")]


def library_hazard(callee: cst.BaseExpression, call: cst.Call | None) -> Hazard | None:
    """For a call of something whose source is not read. `call` is None if a timer makes the call."""
    value = value_of(callee)
    path = value.name if isinstance(value, External) else ""
    if path in ("int", "float"):
        return _conversion(call and argument(call, 0))
    is_copy = path == "json.loads" and last_name(getattr(call and argument(call, 0), "func", None)) == "dumps"
    if is_copy or path.endswith("Signal()"):
        return None
    if last_name(callee) in _SETTLERS:
        return _settling(callee)
    package = path.partition(".")[0].partition("(")[0]
    is_standard = _is_standard(package)
    names = names_of(callee)
    if is_opaque(callee) or (not path and type(callee) is cst.Attribute):
        is_member = type(callee) is cst.Attribute and not isinstance(value_of(callee.value), Module)
        names, package, is_standard = [] if is_member else names[: len(names) - bool(path)], "", False
    if package not in _CONTAINERS and (listed := listed_hazard([*names, *words_of(callee)[1:]], package)):
        return listed
    if package in _CONTAINERS and last_name(callee) in _REMOVERS and not (call and argument(call, 1)):
        return DOUBTFUL
    rank = None if project().catalogue["safe-calls"].has_any(names) else rank_by_spelling(callee, call)
    if rank is None:
        return None
    return DOUBTFUL if is_standard else Hazard(rank, ("Exception", *_library_errors(package)))


def _is_standard(name: str) -> bool:
    package = name.partition(".")[0]
    return package in sys.stdlib_module_names or hasattr(builtins, package)


def is_opaque(callee: cst.BaseExpression) -> bool:
    """Whether the library's name says nothing: of what a container holds, or of what a subclass adds."""
    path = value.name if isinstance(value := value_of(callee), External) else ""
    maker, made, rest = path.partition("()")
    if not made:
        return False
    is_added = type(callee) is cst.Attribute and maker.startswith("threading.") and self_class(callee.value)
    is_held = _is_standard(maker) and ("()" in rest or maker.partition(".")[0] in _OPAQUE)
    is_field = "()" not in rest and rest.count(".") > 1 and self_class(root_of(callee))
    return bool(is_added or is_held or is_field) or path.endswith("()")


def _settling(callee: cst.BaseExpression) -> Hazard | None:
    """By the time a timer fires, a future may be done or cancelled. A worker's loop owns its futures."""
    tests = {last_name(call.func) for test, _ in conditions(callee) for call in find(test, cst.Call)}
    is_safe = enclosing(callee, cst.While) or not tests.isdisjoint(("done", "cancelled"))
    return None if is_safe else Hazard(Rank.UNKNOWN, ("Exception", *_INVALID_STATE))


def _conversion(given: cst.BaseExpression | None) -> Hazard | None:
    """`int(x)` and `float(x)` parse, unless they are given a number."""
    value = given and value_of(given)
    if given is None or isinstance(given, cst.BinaryOperation | cst.UnaryOperation):
        return None
    if isinstance(value, External) and value.name.replace("(", ".").partition(".")[0] in _NUMBERS:
        return None
    is_setting = type(given) is cst.Attribute
    return Hazard(Rank.DOUBTFUL if is_setting else Rank.UNKNOWN, ("ValueError",))


def is_error(exception: str) -> bool:
    return "Exception" in ancestry(exception) and not exception.endswith(("CancelledError", "Cancelled"))


def raise_hazard(node: cst.Raise) -> Hazard | None:
    """None for what is no error: `SystemExit`, a cancellation."""
    raised = node.exc.func if type(node.exc) is cst.Call else node.exc
    handler = enclosing(node, cst.ExceptHandler)
    if raised and isinstance(value_of(raised), Class | External):
        names = names_of(raised)
    else:
        names = caught_by(handler) if handler and not raised else ["Exception"]
    if not all(map(is_error, names)):
        return Hazard(Rank.KNOWN) if names == ["BaseException"] else None
    return Hazard(Rank.KNOWN, tuple(names))


def expression_hazard(node: cst.CSTNode) -> Hazard | None:
    """For what is neither a call nor a `raise`."""
    above = parent(node)
    if type(node) is cst.Subscript and (keys := subscripts(node)):
        if type(above) is cst.Del and _is_being_walked(node.value):
            return Hazard(Rank.KNOWN, ("RuntimeError",))
        if (
            type(above) is cst.Annotation
            or _is_tested(node)
            or (is_target(node) and type(above) is not cst.Del)
        ):
            return None
        if _misses_table(node, keys[0]):
            return Hazard(Rank.KNOWN, ("KeyError",))
        is_field = isinstance(keys[0], STRINGS) and is_worked_out(node.value)
        return Hazard(Rank.POSSIBLE, ("KeyError",)) if is_field else DOUBTFUL
    if type(node) is cst.BinaryOperation and isinstance(node.operator, _DIVISIONS):
        return None if isinstance(node.right, (cst.BaseNumber, *STRINGS)) else DOUBTFUL
    is_future = type(node) is cst.Await and type(node.expression) is not cst.Call
    return DOUBTFUL if is_future or type(node) is cst.Assert else None


def reads_other_object(node: cst.Attribute) -> bool:
    """`self.peer.name` fails if the peer has gone in the meantime."""
    holder = node.value
    is_read = not is_target(node) and not enclosing(node, (cst.Call, cst.WithItem))
    return is_read and type(holder) is cst.Attribute and self_class(holder.value) is not None


def _is_being_walked(table: cst.BaseExpression) -> bool:
    """Whether the loop around a change to a dict goes on over that very dict, and not over a copy."""
    loop, name = enclosing(table, cst.For), dotted(table)
    if loop is None or name is None or {cst.Break, cst.Return} & {*map(type, executed(loop.body))}:
        return False
    return dotted(getattr(loop.iter, "func", None)) in (f"{name}.items", f"{name}.keys", f"{name}.values")


def _misses_table(node: cst.Subscript, key: cst.BaseExpression) -> bool:
    """Whether a computed key goes, untested, into a dict that is written out in full."""
    is_day = type(key) is cst.Call and last_name(key.func).endswith("weekday")
    if is_day or not isinstance(key, cst.Name | cst.Attribute | cst.Call | cst.Subscript):
        return False
    table, stores = node.value, list[object](defining_bindings(node.value))
    if type(table) is cst.Attribute and (cls := self_class(table.value)):
        declared = find_member(cls, table.attr.value)
        stores = [*attribute_stores(cls, table.attr.value), *(declared[1] if declared else ())]
    literal = assigned(stores[0]) if len(stores) == 1 and isinstance(stores[0], cst.CSTNode) else None
    if type(literal) is not cst.Dict or not literal.elements:
        return False
    # Named keys are the members of an enumeration, all of which are usually there.
    return all(isinstance(getattr(one, "key", None), (cst.BaseNumber, *STRINGS)) for one in literal.elements)


def _is_tested(node: cst.Subscript) -> bool:
    """Whether an `in` test, or a loop over keys, comes before it is indexed."""
    tests = (target for test, _ in conditions(node) for target in find(test, cst.ComparisonTarget))
    loop = enclosing(node, cst.For)
    walked = set(map(last_name, find(loop.iter, cst.Name))) if loop else set()
    is_walked = not walked.isdisjoint((last_name(node.value), "items", "keys"))
    return is_walked or any(isinstance(one.operator, cst.In | cst.NotIn) for one in tests)
