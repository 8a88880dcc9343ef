"""Works out who produced a text that is parsed, from the way by which the program got it."""

import libcst as cst

from hostlint.analysis.state.confidence import Producer
from hostlint.analysis.state.sources import is_call_to, is_writer, parsed_argument
from hostlint.analysis.state.streams import content_sources
from hostlint.analysis.state.writes import calls_beside
from hostlint.config.state import JsonSource
from hostlint.flow import Ingredient, can_follow, definitions, facts_at, handler_around, operands, taken_from
from hostlint.resolve.constants import constant_number, constant_text
from hostlint.resolve.names import spelled_names
from hostlint.semantic import (
    Function,
    annotation_of,
    bindings_of,
    enclosing_class,
    enclosing_function,
    lineage,
    memoised,
    names_of,
    project,
    unquoted,
)
from hostlint.source.syntax import STRINGS, argument, dotted, is_name, last_name, receiving_call, subscripts
from hostlint.source.tree import find, parent

_BY_PRIORITY: tuple[Producer, ...] = ("model", "request", "peer", "own", "reply")
_FIRST_BAD_STATUS = 300


@memoised(())
def _spellings(node: cst.CSTNode) -> list[str]:
    """Returns the way to a value as a dotted name, as it is written and with its variables replaced.

    Calls and indexes are left out, and a key counts as an attribute: `reply.choices.message.content`.
    """
    if isinstance(node, cst.Param):
        annotation = annotation_of(node)
        return [name for name in (node.name.value, annotation and dotted(unquoted(annotation))) if name]
    if type(node) is cst.Name and not bindings_of(node):  # a builtin, or from a star import
        return [node.value, *names_of(node)]
    if type(node) is cst.Name:
        whole = taken_from(node)
        sources = [whole] if whole else definitions(node)[:1]
        return spelled_names(node) or [
            node.value,
            *(name for source in sources for name in _spellings(source)),
        ]
    if type(node) is cst.Attribute:
        return [f"{name}.{node.attr.value}" for name in _spellings(node.value)]
    if type(node) is cst.Subscript:
        key = next(map(constant_text, subscripts(node)), None)
        return [f"{name}.{key}" if key else name for name in _spellings(node.value)]
    if type(node) is cst.Call:
        key = constant_text(argument(node, 0)) if last_name(node.func) == "get" else None
        if key and key.isidentifier() and type(node.func) is cst.Attribute:
            return [f"{name}.{key}" for name in _spellings(node.func.value)]
        return _spellings(node.func)
    parts = operands(node) if isinstance(node, cst.BaseExpression) else []
    return _spellings(parts[0]) if parts else []


def _listed_producer(node: cst.CSTNode) -> Producer | None:
    if type(node) is cst.Call and is_writer(node):
        return "own"
    table = project().catalogue.table("producers")
    spellings = [name.lower() for name in _spellings(node)]
    return next((producer for producer in _BY_PRIORITY if table[producer].has_any(spellings)), None)


@memoised(False)
def _strips_model_marks(function: Function) -> bool:
    """Returns whether a function looks for what a language model puts around JSON, such as a code fence."""
    marks, cutters = project().catalogue["model-marks"].patterns, project().catalogue["text-searches"]
    texts = (
        text
        for text in find(function.node.body, cst.SimpleString)
        if any(mark in text.value for mark in marks)
    )
    return any(
        isinstance(parent(text), cst.Comparison)
        or last_name(getattr(receiving_call(text), "func", None)) in cutters
        for text in texts
    )


def _producer_of_text(sources: list[Ingredient]) -> Producer:
    found = {_listed_producer(source.node) for source in sources}
    is_told_here = any(_listed_producer(source.node) for source in sources if not source.via)
    cleaners = (source for source in sources if source.via or not (source.passed_by or is_told_here))
    functions = filter(None, (enclosing_function(source.node) for source in cleaners))
    if any(map(_strips_model_marks, functions)):
        return "model"
    return next((producer for producer in _BY_PRIORITY if producer in found), "unknown")


def _says_failure(test: cst.BaseExpression, outcome: bool) -> bool:
    """Returns whether the outcome of a test shows that a request has failed."""
    statuses = project().catalogue["status-attributes"]
    if type(test) is not cst.Comparison:
        return last_name(test) in statuses and not outcome
    operator, status = test.comparisons[0].operator, constant_number(test.comparisons[0].comparator)
    if last_name(test.left) not in statuses or status is None:
        return False
    if isinstance(operator, cst.Equal | cst.NotEqual):
        return (isinstance(operator, cst.Equal) == outcome) == (status >= _FIRST_BAD_STATUS)
    return isinstance(operator, cst.GreaterThan | cst.GreaterThanEqual) == outcome


def is_in_exception_class(node: cst.CSTNode) -> bool:
    cls = enclosing_class(node)
    return cls is not None and any(name.endswith(("Error", "Exception")) for name in lineage(cls))


def _is_error_reply(parse: cst.Call) -> bool:
    if is_in_exception_class(parse):
        return True
    return handler_around(parse) is not None or any(_says_failure(*fact) for fact in facts_at(parse))


def _follows_signature_check(parse: cst.Call) -> bool:
    """Returns whether a signature is verified first, which shows that the program issued the text."""
    return any(
        is_call_to(call, "signature-checks") and can_follow(call, parse) for call in calls_beside(parse)
    )


def _text_sources(parse: cst.Call, caller: cst.CSTNode | None) -> list[Ingredient]:
    given = parsed_argument(parse)
    sources = content_sources(given) if given else ()
    return [source for source in sources if caller is None or source.passed_by[:1] in ((), (caller,))]


def producer_of(parse: cst.Call, source: JsonSource, caller: cst.CSTNode | None = None) -> Producer:
    """Returns who produced a text that is not a file's. With `caller`, only what that call passes counts."""
    if source.reads == "network":
        is_request = _listed_producer(parse) == "request"
        producer: Producer = "request" if is_request else "reply"
    else:
        producer = _producer_of_text(_text_sources(parse, caller))
    if producer == "peer" and _follows_signature_check(parse):
        return "own"
    return "error reply" if producer == "reply" and _is_error_reply(parse) else producer


@memoised(False)
def is_own_text(node: cst.BaseExpression) -> bool:
    """Returns whether a text is a literal, or a document that the same function has just serialised."""
    if isinstance(node, STRINGS) or is_name(node, "None"):
        return True
    if type(node) is cst.Call:
        is_recoded = type(node.func) is cst.Attribute and node.func.attr.value in ("encode", "decode")
        if is_recoded and type(node.func) is cst.Attribute:
            return is_own_text(node.func.value)
        return is_writer(node) or last_name(node.func) in project().catalogue["serialiser-names"]
    sources = definitions(node) if type(node) is cst.Name else operands(node)
    return bool(sources) and all(
        not isinstance(source, cst.Param) and is_own_text(source) for source in sources
    )


def _finds_a_brace(call: cst.Call) -> bool:
    """Returns whether a call finds where `{` is, or matches a pattern that starts with it."""
    texts = [constant_text(arg.value) or "" for arg in call.args[:1]]
    if type(call.func) is cst.Attribute and type(call.func.value) is cst.Name:  # a compiled pattern
        made = [source for source in definitions(call.func.value) if type(source) is cst.Call]
        texts += [constant_text(argument(source, 0)) or "" for source in made]
    if last_name(call.func) in ("find", "index"):
        return texts[:1] == ["{"]
    return any(text.partition("(")[2].startswith(("\\{", "{")) or text.startswith("\\{") for text in texts)


def _slice_start(node: cst.CSTNode) -> list[cst.BaseExpression | cst.Param]:
    lower = getattr(node.slice[0].slice, "lower", None) if type(node) is cst.Subscript else None
    return [] if lower is None else [lower, *definitions(lower)]


def starts_with_brace(parse: cst.Call) -> bool:
    """Returns whether the text has been tested or cut so that it can only be an object."""
    given = parsed_argument(parse)
    if given is None:
        return False
    nodes = [source.node for source in content_sources(given) if not source.passed_by and not source.via]
    whole = definitions(given) if type(given) is cst.Name else []
    if len(whole) < 2:
        calls = [node for node in (*nodes, *(start for node in nodes for start in _slice_start(node)))]
        if any(type(call) is cst.Call and _finds_a_brace(call) for call in calls):
            return True
    tests = (test for test, outcome in facts_at(parse) if outcome and type(test) is cst.Call)
    return any(
        last_name(test.func) == "startswith" and constant_text(argument(test, 0)) == "{" for test in tests
    )
