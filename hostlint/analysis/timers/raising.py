"""The errors that can get out of some work, each judged by how likely it is in ordinary operation."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.timers.confidence import REACH, Kind, is_serious
from hostlint.analysis.timers.guards import expected_errors, guard_of, is_broad, only_reports
from hostlint.analysis.timers.inputs import calls_behind, inputs_of
from hostlint.flow import (
    ANY_ERROR,
    Callee,
    ErrorClass,
    Raised,
    calls_in,
    error_class,
    errors_in,
    errors_of_calling,
    facts_at,
    handler_around,
    is_abstract,
    is_expected,
    is_listed,
    is_opaque,
    is_spelt,
    is_take,
    overlaps,
    parameter_behind,
    passed_to,
    stores_of,
    waits_for_input,
    work_of,
)
from hostlint.resolve.constants import constant_expression
from hostlint.resolve.references import methods_named
from hostlint.semantic import (
    External,
    Function,
    enclosing_class,
    enclosing_function,
    memoised,
    project,
    self_class,
    value_of,
)
from hostlint.source.syntax import (
    STRINGS,
    argument,
    assigned,
    call_of,
    dotted,
    is_target,
    last_name,
    string,
    subscripts,
)
from hostlint.source.tree import enclosing, executed, find, parent

DEEPEST = max(REACH.values()) + 1
_FEW_CALLS = 2
_MANY_NAMESAKES = 4
_DIVISIONS = (cst.Divide, cst.FloorDivide)


class Risk(NamedTuple):
    """An error that arrives at `node` from `origin`: that node, or something in a function it calls."""

    path: tuple[cst.CSTNode, ...]
    error: ErrorClass
    kind: Kind

    @property
    def node(self) -> cst.CSTNode:
        return self.path[0]

    @property
    def origin(self) -> cst.CSTNode:
        return self.path[-1]

    @property
    def depth(self) -> int:
        """How many calls away `origin` is. Layers of I/O, as from `ping` to `send`, count as one."""
        return len(self.path) - max(_io_layers(self.path), 1)

    @property
    def is_strict(self) -> bool:
        """Whether it is too slight for a default finding."""
        return not is_serious(self.kind, self.depth)


def _io_layers(path: tuple[cst.CSTNode, ...]) -> int:
    """Returns how many of the calls just above an origin are named like I/O, or are their private helpers."""
    count = 0
    for number, call in enumerate(reversed(path[:-1]), 1):
        if not last_name(_callee_at(call)).startswith("_"):
            if not is_spelt(_callee_at(call), "io-methods"):
                break
            count = number
    return count


def worst(risks: Iterable[Risk]) -> Risk | None:
    """Returns the best-founded of some risks, and of those the nearest."""
    return min(risks, key=rank, default=None)


def rank(risk: Risk) -> tuple[bool, int, bool, int]:
    """Returns a key that sorts the best-founded risks first."""
    return risk.is_strict, list(REACH).index(risk.kind), _is_parse_error(risk.error), risk.depth


def escaping(function: Function) -> list[Risk]:
    """Returns the risks that can leave a function and reach whoever called it."""
    return risks_of_callee(Callee(function.node, function))


def risks_of_calling(callback: cst.BaseExpression | cst.FunctionDef) -> list[Risk]:
    """Returns what can go wrong when a callback, given as an expression, is called."""
    return [risk for callee in work_of(callback) for risk in risks_of_callee(callee)]


@memoised(())
def risks_of_callee(callee: Callee) -> list[Risk]:
    """Returns the risks that get out of a callee, past its decorators and wrappers."""
    return [risk for raised in errors_of_calling(callee, DEEPEST) for risk in _judged(raised)]


@memoised(())
def risks_at(node: cst.Call | cst.Raise) -> list[Risk]:
    """Returns the risks that arrive at a call or `raise`, those of its arguments aside."""
    return [risk for raised in errors_in(node, DEEPEST) if raised.node is node for risk in _judged(raised)]


def does_io(call: cst.Call) -> bool:
    """Returns whether a call reaches outside the program, itself or in the project's functions."""
    found = (raised for raised in errors_in(call, REACH["reply"]) if raised.node is call)
    return any(
        raised.cause == "io-like" or (raised.cause == "listed" and not _is_parse_error(raised.error))
        for raised in found
    )


def _is_parse_error(error: ErrorClass) -> bool:
    return project().catalogue["parse-errors"].has_any(error.ancestry)


def _callee_at(origin: cst.CSTNode) -> cst.CSTNode:
    """Returns what is called at an origin, which is a call or else a callback that a timer calls."""
    return origin.func if type(origin) is cst.Call else origin


def _judged(raised: Raised) -> Iterator[Risk]:
    """Yields the risk that an error is, if it is any."""
    if not raised.error.is_error or _cannot_happen(raised):
        return
    if raised.behind:
        for cause in _judged(raised.behind):
            kind = cause.kind if raised.is_certain and not cause.is_strict else "slight"
            yield Risk((*raised.path[:-1], *cause.path[:-1], raised.origin), raised.error, kind)
    elif raised.cause == "injected":
        yield from _of_injected(raised)
    else:
        kind = _kind(raised)
        yield Risk(raised.path, raised.error, kind if raised.is_certain or kind == "remote" else "slight")


def _cannot_happen(raised: Raised) -> bool:
    """Returns whether the call only reports another error, or converts or settles in a safe way."""
    origin = raised.origin
    if type(origin) is not cst.Call:
        return False
    if raised.cause not in ("listed", "io-like") and any(map(_is_in_broad_handler, raised.path)):
        return True
    if raised.error.name == "UnicodeDecodeError":
        calls = calls_behind(origin)
        texts = [string(arg.value) or "" for call in calls for arg in call.args]
        return any(argument(call, None, "errors") for call in calls) or project().catalogue[
            "any-bytes"
        ].has_any(texts)
    if last_name(origin.func) in ("int", "float"):
        return not origin.args or isinstance(origin.args[0].value, cst.BinaryOperation | cst.BaseNumber)
    tests = (call.func for test, _ in facts_at(origin) for call in calls_in(test))
    return is_spelt(origin.func, "settling-calls") and any(is_spelt(test, "liveness-tests") for test in tests)


def _is_in_broad_handler(node: cst.CSTNode) -> bool:
    handler = handler_around(node)
    return handler is not None and is_broad(handler)


def _of_injected(raised: Raised) -> Iterator[Risk]:
    """Yields the risks of the functions that the project hands in, and one for any that is not known."""
    callee = _callee_at(raised.origin)
    parameter = parameter_behind(callee) if isinstance(callee, cst.BaseExpression) else None
    values = [*passed_to(parameter), *filter(None, [parameter.default])] if parameter else []
    given = [work for value in values for work in work_of(value)]
    known = [work for work in given if work.function or isinstance(value_of(work.node), External)]
    if not given or known != given:
        is_work = isinstance(parent(raised.origin), cst.Await) or _is_main_work(raised.origin)
        is_open = raised.is_certain and not is_expected(raised.path)
        yield Risk(raised.path, ANY_ERROR, _kind_of_callback(raised, is_work) if is_open else "slight")
    for risk in (risk for work in known for risk in risks_of_callee(work)):
        if not any(guard_of(node, risk.error) for node in raised.path[1:]):
            is_covered = risk.error is ANY_ERROR and is_expected(raised.path)
            yield Risk((*raised.path, *risk.path), risk.error, "slight" if is_covered else risk.kind)


def _takes_items(call: cst.CSTNode) -> bool:
    """Returns whether a call is given what its function has waited for, as a consumer's handler is."""
    messages = (store for node in inputs_of(call) if type(node) is cst.Name for store in stores_of(node))
    is_streamed = any(getattr(parent(message), "asynchronous", None) for message in messages)
    return is_streamed or any(waits_for_input(source) for source in calls_behind(call) if source is not call)


def _kind_of_callback(raised: Raised, is_work: bool) -> Kind:
    """Returns how much a call of an unknown function counts. One that is made for a value does not."""
    origin = raised.origin
    if type(origin) is cst.Call and not isinstance(parent(origin), cst.Expr | cst.Await):
        return "slight"
    if _takes_items(raised.node) and not raised.is_guess:
        return "handler"
    return "callback" if is_work else "slight"


def _kind(raised: Raised) -> Kind:
    callee = _callee_at(raised.origin)
    if raised.cause == "raise":
        return _kind_of_raise(raised)
    if raised.cause == "routine":
        return "remote"
    if raised.error is ANY_ERROR and is_expected(raised.path):
        return "expected" if raised.cause == "io-like" else "slight"
    if raised.cause == "listed":
        return "slight" if is_listed(callee, "minor-calls") else _kind_of_listed(raised)
    if raised.is_guess or is_spelt(callee, "closing-calls") or _has_harmless_namesakes(callee):
        return "slight"
    if raised.cause == "io-like":
        if isinstance(parent(raised.origin), cst.Await | cst.Yield):
            return "awaited"
        if len(raised.path) > 1 and not _is_layered_io(raised.path):
            return "slight"
        return "file" if last_name(callee) in project().catalogue["file-methods"] else "io-like"
    if _is_item(callee) or _is_field(callee):
        return _kind_of_callback(raised, _is_item(callee) or _is_main_work(raised.origin))
    is_handed_in = type(callee) is cst.Attribute and parameter_behind(callee.value) is not None
    return "main work" if is_handed_in and all(map(_is_main_work, raised.path)) else "slight"


def _is_field(callee: cst.CSTNode) -> bool:
    """Returns whether a callable is a field of `self` that a generated or inherited constructor fills."""
    if type(callee) is not cst.Attribute or self_class(callee.value) is None:
        return False
    stores = stores_of(callee)
    return not any(map(assigned, stores)) if stores else is_opaque(callee)


def _is_layered_io(path: tuple[cst.CSTNode, ...]) -> bool:
    """Returns whether a call is I/O by more than its name: by its receiver, its caller or its place."""
    callee = _callee_at(path[-1])
    receiver = callee.value if type(callee) is cst.Attribute else None
    if receiver is not None and _is_item(receiver):
        return False
    is_service = is_spelt(callee, "service-methods")
    return is_service or _io_layers(path) > 0 or all(map(_is_main_work, path))


def _has_harmless_namesakes(callee: cst.CSTNode) -> bool:
    """Returns whether an unknown receiver may be of a class of the project's, whose method does no I/O."""
    if type(callee) is not cst.Attribute or (value_of(callee.value) is not None and not is_opaque(callee)):
        return False
    methods = [
        method
        for method in islice(methods_named(callee.attr.value), _MANY_NAMESAKES)
        if not is_abstract(method)
    ]
    if any(method.cls is enclosing_class(callee) for method in methods):
        return False  # it delegates to some other object
    is_harmless = (
        not any(does_io(call) and not guard_of(call) for call in calls_in(method.node.body))
        for method in methods
    )
    return 0 < len(methods) < _MANY_NAMESAKES and all(is_harmless)


def _kind_of_raise(raised: Raised) -> Kind:
    if project().catalogue["misuse-errors"].has_any(raised.error.aliases):
        return "remote"
    asked = (call for test, _ in islice(facts_at(raised.origin), 2) for call in calls_behind(test))
    is_io_error = raised.error.derives_from("OSError") and not raised.error.derives_from("FileNotFoundError")
    return "reply" if is_io_error or any(map(does_io, asked)) else "slight"


def _kind_of_listed(raised: Raised) -> Kind:
    callee, error = _callee_at(raised.origin), raised.error
    if _is_parse_error(error):
        return _kind_of_parsing(raised)
    if error.name == "OSError" and is_listed(callee, "process-calls"):
        return (
            "slight" if any(overlaps(caught, error) for caught in expected_errors(raised.path)) else "process"
        )
    if error.name != "OSError" or not (is_listed(callee, "io-calls") or is_listed(callee, "text-reads")):
        return "service"
    # A test or a handler for the file's absence shows that its other errors were thought unlikely.
    is_tested = any(
        is_spelt(call.func, "file-tests") for test, _ in facts_at(callee) for call in calls_in(test)
    )
    return (
        "slight"
        if is_tested or any(overlaps(caught, error) for caught in expected_errors(raised.path))
        else "file"
    )


def _kind_of_parsing(raised: Raised) -> Kind:
    """Returns how likely parsing is to fail, which depends on where its input comes from."""
    origin = raised.origin
    if type(origin) is not cst.Call or is_listed(origin.func, "text-reads"):
        return "slight"
    is_decoding = raised.error.name == "UnicodeDecodeError"
    text = origin.func if is_decoding or not origin.args else origin.args[0].value
    sources = calls_behind(text)
    if last_name(origin.func) in ("int", "float"):
        # They parse only text, such as what has just been read.
        is_read = any(is_spelt(call.func, "text-sources") for call in sources)
        is_text = is_read or (_is_item(text) and _guards_its_io(origin))
        return "parsing" if is_text and len(raised.path) == 1 else "slight"
    if len(raised.path) > 1 and not is_decoding:
        sources = [
            *sources,
            *(call for arg in getattr(raised.path[-2], "args", ()) for call in calls_behind(arg)),
        ]
    if any(is_listed(call.func, "io-calls") or is_listed(call.func, "text-reads") for call in sources):
        return "file"
    return (
        "parsing"
        if any(does_io(call) or is_spelt(call.func, "blocking-reads") for call in sources)
        else "slight"
    )


def _guards_its_io(node: cst.CSTNode) -> bool:
    """Returns whether a node's function has a handler for its I/O, and so is meant to go on."""
    function = enclosing_function(node)
    return any(
        is_expected([call]) and does_io(call) for call in calls_in(function.node.body if function else node)
    )


def _is_item(node: cst.CSTNode) -> bool:
    """Returns whether a value is one of many: taken from a queue, looped over, or looked up in a table."""
    if type(node) is not cst.Name:
        return type(node) is cst.Subscript and any(map(is_take, calls_behind(node)))
    is_looped = any(isinstance(parent(store), cst.For | cst.CompFor) for store in stores_of(node))
    return is_looped or (call_of(node) is not None and any(map(is_take, calls_behind(node))))


def _is_main_work(node: cst.CSTNode) -> bool:
    """Returns whether a call is one of the very few of its loop or function, bookkeeping aside."""
    function = enclosing_function(node)
    if type(node) is not cst.Call or function is None or type(node.func) is cst.Subscript:
        return type(node) is not cst.Call
    receiver = node.func.value if type(node.func) is cst.Attribute else None
    if receiver is not None and any(not is_take(call) for call in calls_behind(receiver)):
        return False
    calls = calls_in(enclosing(node, cst.While) or function.node.body)
    work = [call for call in calls if not is_spelt(call.func, "safe-methods") and not only_reports(call)]
    return sum(not is_listed(call.func, "safe-calls") for call in work) <= _FEW_CALLS


def slips_in(block: cst.CSTNode) -> Iterator[Risk]:
    """Yields what can raise in a block without a call: indexing, division, reading `self.peer.name`."""
    for node in executed(block):
        if type(node) is cst.Subscript and _deletes_while_walking(node):
            yield Risk((node,), error_class("RuntimeError"), "service")
        elif type(node) is cst.Subscript and _may_miss(node):
            is_field = isinstance(subscripts(node)[0], STRINGS) and calls_behind(node.value)
            is_table = type(constant_expression(node.value)) is cst.Dict
            yield Risk((node,), error_class("KeyError"), "slight" if is_field or is_table else "remote")
        elif type(node) is cst.BinaryOperation and isinstance(node.operator, _DIVISIONS):
            if isinstance(node.right, cst.Name | cst.Attribute | cst.Call):
                yield Risk((node,), error_class("ZeroDivisionError"), "remote")
        elif type(node) is cst.Attribute and _reads_other_object(node):
            yield Risk((node,), error_class("AttributeError"), "remote")


def _may_miss(item: cst.Subscript) -> bool:
    above = parent(item)
    if type(above) is cst.Annotation or (is_target(item) and type(above) is not cst.Del):
        return False
    tests = (target for test, _ in facts_at(item) for target in find(test, cst.ComparisonTarget))
    is_tested = any(isinstance(target.operator, cst.In | cst.NotIn) for target in tests)
    return type(item.slice[0].slice) is cst.Index and not is_tested


def _deletes_while_walking(item: cst.Subscript) -> bool:
    """Returns whether the loop around a `del` goes on over that very dict, and not over a copy."""
    loop, name = enclosing(item, cst.For), dotted(item.value)
    if type(parent(item)) is not cst.Del or loop is None:
        return False
    if any(isinstance(node, cst.Break | cst.Return) for node in executed(loop)):
        return False
    return dotted(getattr(loop.iter, "func", None)) in (f"{name}.items", f"{name}.keys", f"{name}.values")


def _reads_other_object(node: cst.Attribute) -> bool:
    holder = node.value
    is_read = not is_target(node) and not enclosing(node, (cst.Call, cst.WithItem))
    return is_read and type(holder) is cst.Attribute and self_class(holder.value) is not None
