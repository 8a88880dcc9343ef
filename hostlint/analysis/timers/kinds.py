"""What kind of thing fails where an error starts: a service, a file, parsing, a callback."""

from itertools import islice

import libcst as cst

from hostlint.analysis.timers.confidence import REACH, Kind
from hostlint.analysis.timers.guards import expected_errors, guard_of, only_reports
from hostlint.analysis.timers.inputs import calls_behind, inputs_of
from hostlint.analysis.timers.unlikely import guards_against_misuse, lists_own_directory
from hostlint.flow import (
    ANY_ERROR,
    ErrorClass,
    Raised,
    calls_in,
    errors_in,
    facts_at,
    is_abstract,
    is_expected,
    is_listed,
    is_opaque,
    is_spelt,
    is_take,
    overlaps,
    parameter_behind,
    stores_of,
    waits_for_input,
)
from hostlint.resolve.references import methods_named
from hostlint.semantic import (
    enclosing_class,
    enclosing_function,
    project,
    self_class,
    value_of,
)
from hostlint.source.syntax import (
    assigned,
    call_of,
    last_name,
)
from hostlint.source.tree import enclosing, parent

_FEW_CALLS = 2
_MANY_NAMESAKES = 4


def kind_of(raised: Raised) -> Kind:
    """Returns what kind of thing fails at the origin of an error."""
    callee = callee_at(raised.origin)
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
    if is_spelt(callee, "interface-methods"):
        return "slight"
    if raised.cause == "io-like":
        if isinstance(parent(raised.origin), cst.Await | cst.Yield):
            return "awaited"
        if _only_queues(raised.origin) or (len(raised.path) > 1 and not _is_layered_io(raised.path)):
            return "slight"
        return "file" if last_name(callee) in project().catalogue["file-methods"] else "io-like"
    if _is_item(callee) or _is_field(callee):
        return kind_of_callback(raised, _is_item(callee) or is_main_work(raised.origin))
    is_handed_in = type(callee) is cst.Attribute and parameter_behind(callee.value) is not None
    return "main work" if is_handed_in and all(map(is_main_work, raised.path)) else "slight"


def _kind_of_raise(raised: Raised) -> Kind:
    if project().catalogue["misuse-errors"].has_any(raised.error.aliases):
        return "remote"
    asked = (call for test, _ in islice(facts_at(raised.origin), 2) for call in calls_behind(test))
    is_io_error = raised.error.derives_from("OSError") and not raised.error.derives_from("FileNotFoundError")
    is_io_error = is_io_error and not guards_against_misuse(raised.path, does_io)
    return "reply" if is_io_error or any(map(does_io, asked)) else "slight"


def _kind_of_listed(raised: Raised) -> Kind:
    callee, error = callee_at(raised.origin), raised.error
    if is_parse_error(error) or is_listed(callee, "evaluating-calls"):
        return _kind_of_parsing(raised)
    if lists_own_directory(raised.origin):
        return "slight"
    if error.name == "OSError" and is_listed(callee, "process-calls"):
        return (
            "slight" if any(overlaps(caught, error) for caught in expected_errors(raised.path)) else "process"
        )
    if error.name != "OSError" or not any(is_listed(callee, key) for key in ("io-calls", "text-reads")):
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
    if is_decoding and any(is_listed(call.func, "process-calls") for call in sources):
        return "slight"  # a local program writes in the machine's own encoding
    if any(is_listed(call.func, "io-calls") or is_listed(call.func, "text-reads") for call in sources):
        return "file"
    return (
        "parsing"
        if any(does_io(call) or is_spelt(call.func, "blocking-reads") for call in sources)
        else "slight"
    )


def kind_of_callback(raised: Raised, is_work: bool) -> Kind:
    """Returns how much a call of an unknown function counts. One that is made for a value does not."""
    origin = raised.origin
    if type(origin) is cst.Call and not isinstance(parent(origin), cst.Expr | cst.Await):
        return "slight"
    if all(is_spelt(callee_at(origin), key) for key in ("reporting-calls", "safe-methods")):
        return "slight"  # it was handed in as a logger
    if _takes_items(raised.node) and not raised.is_guess:
        return "handler"
    return "callback" if is_work else "slight"


def does_io(call: cst.Call) -> bool:
    """Returns whether a call reaches outside the program, itself or in the project's functions."""
    found = (raised for raised in errors_in(call, REACH["reply"]) if raised.node is call)
    return any(
        raised.cause == "io-like" or (raised.cause == "listed" and not is_parse_error(raised.error))
        for raised in found
    )


def is_parse_error(error: ErrorClass) -> bool:
    """Returns whether an error is one of bad input."""
    return project().catalogue["parse-errors"].has_any(error.ancestry)


def callee_at(origin: cst.CSTNode) -> cst.CSTNode:
    """Returns what is called at an origin, which is a call or else a callback that a timer calls."""
    return origin.func if type(origin) is cst.Call else origin


def io_layers(path: tuple[cst.CSTNode, ...]) -> int:
    """Returns how many of the calls just above an origin are named like I/O, or are their private helpers."""
    count = 0
    for number, call in enumerate(reversed(path[:-1]), 1):
        if not last_name(callee_at(call)).startswith("_"):
            if not is_spelt(callee_at(call), "io-methods"):
                break
            count = number
    return count


def _only_queues(origin: cst.CSTNode) -> bool:
    """Returns whether a plain call is unlikely to wait for I/O: it is in a coroutine, or is inherited."""
    callee, function = callee_at(origin), enclosing_function(origin)
    if is_spelt(callee, "service-methods") or type(callee) is not cst.Attribute:
        return False
    return self_class(callee.value) is not None or (function is not None and function.is_async)


def _is_layered_io(path: tuple[cst.CSTNode, ...]) -> bool:
    """Returns whether a call is I/O by more than its name: by its receiver, its caller or its place."""
    callee = callee_at(path[-1])
    receiver = callee.value if type(callee) is cst.Attribute else None
    if receiver is not None and _is_item(receiver):
        return False
    is_service = is_spelt(callee, "service-methods")
    return is_service or io_layers(path) > 0 or all(map(is_main_work, path))


def _has_harmless_namesakes(callee: cst.CSTNode) -> bool:
    """Returns whether an unknown receiver may be of a class of the project's, whose method does no I/O."""
    if type(callee) is not cst.Attribute or (value_of(callee.value) is not None and not is_opaque(callee)):
        return False
    if is_spelt(callee, "service-methods"):
        return False
    methods = [
        method
        for method in islice(methods_named(callee.attr.value), _MANY_NAMESAKES)
        if not is_abstract(method)
    ]
    others = [method for method in methods if method.cls is not enclosing_class(callee)]
    if others != methods and callee.attr.value in project().catalogue["common-methods"]:
        return False  # it delegates, most likely to a library's object
    is_harmless = (
        not any(does_io(call) and not guard_of(call) for call in calls_in(method.node.body))
        for method in others
    )
    return bool(others) and len(methods) < _MANY_NAMESAKES and all(is_harmless)


def _guards_its_io(node: cst.CSTNode) -> bool:
    """Returns whether a node's function has a handler for its I/O, and so is meant to go on."""
    function = enclosing_function(node)
    return any(
        is_expected([call]) and does_io(call) for call in calls_in(function.node.body if function else node)
    )


def _takes_items(call: cst.CSTNode) -> bool:
    """Returns whether a call is given what its function has waited for, as a consumer's handler is."""
    messages = (store for node in inputs_of(call) if type(node) is cst.Name for store in stores_of(node))
    is_streamed = any(getattr(parent(message), "asynchronous", None) for message in messages)
    return is_streamed or any(waits_for_input(source) for source in calls_behind(call) if source is not call)


def _is_field(callee: cst.CSTNode) -> bool:
    """Returns whether a callable is a field of `self` that a generated or inherited constructor fills."""
    if type(callee) is not cst.Attribute or self_class(callee.value) is None:
        return False
    stores = stores_of(callee)
    return not any(map(assigned, stores)) if stores else is_opaque(callee)


def _is_item(node: cst.CSTNode) -> bool:
    """Returns whether a value is one of many: taken from a queue, looped over, or looked up in a table."""
    if type(node) is not cst.Name:
        return type(node) is cst.Subscript and any(map(is_take, calls_behind(node)))
    is_looped = any(isinstance(parent(store), cst.For | cst.CompFor) for store in stores_of(node))
    return is_looped or (call_of(node) is not None and any(map(is_take, calls_behind(node))))


def is_main_work(node: cst.CSTNode) -> bool:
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
