"""What a call does when its source is not read: by the catalogue, or else by how it is spelt."""

from collections.abc import Sequence
from typing import Literal

import libcst as cst

from hostlint.flow.backward import possible_values
from hostlint.flow.callables import Callee
from hostlint.flow.exceptions import ErrorClass, error_class
from hostlint.flow.naming import call_names, is_listed, is_opaque, is_own, is_spelt, is_standard, spellings
from hostlint.resolve.calls import function_behind
from hostlint.resolve.constants import constant_truth
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.libraries import typed_names
from hostlint.resolve.names import spelled_names, value_names
from hostlint.resolve.values import External
from hostlint.source.syntax import argument, call_of, last_name, receiving_call
from hostlint.source.tree import parent

Guess = Literal["io-like", "injected", "unknown", "routine"]
"""A call that is awaited or named like I/O; a callable that was handed in; any other; bookkeeping."""

_TESTS = (cst.If, cst.While, cst.UnaryOperation, cst.BooleanOperation, cst.Comparison)
_LISTS = {"io-calls": "OSError", "parsing-calls": "ValueError", "risky-calls": "Exception"}


@memoised(())
def library_names(callee: cst.CSTNode) -> list[str]:
    """Returns `call_names`, and the names that a method has on each receiver that is traced to a library."""
    names = list(call_names(callee))
    if type(callee) is cst.Attribute and value_of(callee.value) is None:
        receivers = (value for value in possible_values(callee.value) if isinstance(value, External))
        names += [f"{name}.{callee.attr.value}" for value in receivers for name in value_names(value)]
    return names


@memoised(frozenset())
def _listed_words() -> frozenset[str]:
    """Returns the last word of each call for which the catalogue names an error."""
    catalogue = project().catalogue
    lists = [*catalogue.table("raises").values(), *(catalogue[key] for key in _LISTS)]
    return frozenset(word.partition("(")[0] for calls in lists for word in calls.words)


def _arguments(callee: Callee) -> Sequence[cst.Arg]:
    call = call_of(callee.node)
    return [*callee.arguments, *(call.args if call else ())]


@memoised()
def listed_errors(callee: Callee) -> list[ErrorClass] | None:
    """Returns what the catalogue says that a callee raises, which may be nothing; None if it is silent."""
    catalogue, node = project().catalogue, callee.node
    function, _ = function_behind(value_of(node)) or (callee.function, None)
    names = (
        [function.qualname]
        if function and is_own(function) and not callee.is_guess
        else list(library_names(node))
    )
    if last_name(node) in _listed_words() and is_standard(value_of(node)):
        names += typed_names(node)  # this reads typeshed, so it is asked only if it can matter
    given = (arg.keyword.value for arg in _arguments(callee) if arg.keyword and _may_be_true(arg.value))
    variants = [*names, *(f"{name}({keyword})" for keyword in given for name in names)]
    found = [error for error, calls in catalogue.table("raises").items() if calls.has_call(variants)]
    found = found or [error for key, error in _LISTS.items() if catalogue[key].has_call(names)]
    if found:
        return [error_class(error) for error in found]
    is_safe = catalogue["safe-calls"].has_any(names) or catalogue["guards"].has_any(names)
    return [] if is_safe and not is_opaque(node) else None


def _may_be_true(value: cst.BaseExpression) -> bool:
    return constant_truth(value) is not False


def guess_at(callee: Callee) -> Guess | None:
    """Returns what a call that is neither read nor listed looks like. None if it looks unable to raise."""
    node = callee.node
    call, value = call_of(node), value_of(node)
    if is_standard(value) and not is_opaque(node):
        return None if is_spelt(node, "safe-methods") else "routine"
    if callee.parameter:
        return None if is_spelt(node, "clocks") else "injected"
    is_bare = not (call and argument(call, 0))
    if is_spelt(node, "sleeps") or (is_bare and last_name(node) in project().catalogue["bare-methods"]):
        return None
    if call and is_spelt(node, "progress-tests") and isinstance(parent(call), _TESTS):
        return None
    outer = call and receiving_call(call)
    if call and (
        isinstance(parent(call), cst.Await | cst.Yield)
        or (outer and is_listed(outer.func, "coroutine-wrappers"))
    ):
        # An awaited `add` or `start` is I/O, whatever the plain one is.
        return None if is_spelt(node, "local-waits") else "io-like"
    if is_spelt(node, "safe-methods"):
        return None
    is_capitalised = last_name(node)[:1].isupper()
    if is_capitalised and (spelled_names(node) or type(node) is cst.Name):
        return "routine"  # it makes an object
    is_exactly_routine = spellings(node)[0] in project().catalogue["routine-methods"].patterns
    if is_spelt(node, "io-methods") and not (is_exactly_routine and "_" in spellings(node)[0]):
        return "io-like"
    return "routine" if is_spelt(node, "routine-methods") or is_capitalised else "unknown"
