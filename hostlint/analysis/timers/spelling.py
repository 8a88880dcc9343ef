"""What the spelling of a call says about it, when nothing else is known."""

import builtins
import re
from enum import IntEnum

import libcst as cst

from hostlint.resolve.bindings import home_of
from hostlint.resolve.context import project
from hostlint.resolve.names import names_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import enclosing_function, scope_of
from hostlint.source.syntax import argument, assigned, last_name
from hostlint.source.tree import parent

_NEED_ARGUMENTS = ("update", "extend", "insert", "remove", "index", "search", "match")
_WAITS = ("put", "acquire", "join", "wait_closed", "wait_until_ready")
_TESTS = (cst.If, cst.While, cst.UnaryOperation, cst.BooleanOperation, cst.Comparison)
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class Rank(IntEnum):
    """How much is known to go wrong. Only `UNKNOWN` and above make a default finding."""

    DOUBTFUL = 0
    """Indexing, division, bookkeeping."""
    POSSIBLE = 1
    """An unknown call, far away or on an object that the code has just worked out."""
    UNKNOWN = 2
    LIKELY = 3
    """An unknown call that is awaited, or named like I/O."""
    KNOWN = 4


def words_of(callee: cst.BaseExpression) -> list[str]:
    """`method` and `receiver.method`, in snake case and without a leading `_` or `async_`."""
    name = _snake(last_name(callee))
    if type(callee) is not cst.Attribute:
        return [name]
    base = callee.value
    return [name, f"{_snake(last_name(base.func if type(base) is cst.Call else base))}.{name}"]


def _snake(name: str) -> str:
    return _HUMP.sub("_", name).lower().lstrip("_").removeprefix("async_")


def spellings(callee: cst.BaseExpression) -> list[str]:
    """Its qualified names and, for a method, `receiver.method`."""
    return [*names_of(callee), *words_of(callee)[1:]]


def root_of(node: cst.BaseExpression) -> cst.BaseExpression:
    """The `a` of `a.b[0].c`."""
    while isinstance(node, cst.Attribute | cst.Subscript):
        node = node.value
    return node


def is_io_chain(callee: cst.BaseExpression) -> bool:
    """Whether a function named like I/O calls another such, as `send` does `send_frame`."""
    function, verbs = enclosing_function(callee), project().catalogue["io-methods"]
    return function is not None and _snake(function.name) in verbs and words_of(callee)[0] in verbs


def is_bookkeeping(call: cst.Call) -> bool:
    """Whether its spelling alone says that a call is not the work."""
    is_builtin = type(call.func) is cst.Name and hasattr(builtins, call.func.value)
    return is_builtin or rank_by_spelling(call.func, call) in (None, Rank.DOUBTFUL)


def rank_by_spelling(callee: cst.BaseExpression, call: cst.Call | None) -> Rank | None:
    catalogue, words = project().catalogue, words_of(callee)
    name, is_bare = words[0], not (call and argument(call, 0))
    if call and type(parent(call)) is cst.Await:
        # An awaited `add` or `start` is I/O, whatever the plain one is.
        is_wait = name in _WAITS or name in catalogue["sleeps"] or (name == "get" and is_bare)
        return None if is_wait else Rank.LIKELY
    if catalogue["safe-methods"].has_method(words) or (name in ("get", "set") and is_bare):
        return None
    is_test = call is not None and isinstance(parent(call), _TESTS)
    if name == "poll" and is_bare and is_test:
        return None  # of a process or a pipe
    is_routine = name in catalogue["routine-methods"].patterns and "_" in name  # more exact than `post*`
    if not is_routine and catalogue["io-methods"].has_method(words[:1] if is_test else words):
        return Rank.UNKNOWN if name == "close" else Rank.LIKELY
    if name in _NEED_ARGUMENTS and not (call and call.args):
        return Rank.UNKNOWN
    if catalogue["routine-methods"].has_method(words):
        return Rank.DOUBTFUL
    is_incidental = type(callee) is cst.Attribute and is_worked_out(callee.value)
    return Rank.POSSIBLE if is_incidental or last_name(callee)[:1].isupper() else Rank.UNKNOWN


def is_worked_out(receiver: cst.BaseExpression) -> bool:
    """Whether an object is the result of a call in this function, other than taking an item of work."""
    receiver = root_of(receiver)
    sources: list[cst.BaseExpression | None] = [receiver]
    if type(receiver) is cst.Name and home_of(receiver) is scope_of(receiver):
        sources = [assigned(one) for one in reaching(receiver) if type(one) is cst.Name]
    calls = [one for one in sources if type(one) is cst.Call]
    return any(not last_name(one.func).startswith(("get", "pop")) or argument(one, 0) for one in calls)
