"""Traces a stream or a text back to the file that it belongs to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.definitions import definitions, has_body, literal_of, words_in
from hostlint.analysis.state.sources import is_listed, is_writer, source_of
from hostlint.analysis.state.users import THREAD_RUNNERS, callers
from hostlint.semantic import callee_of, function_with, memoised, method_kind, passed
from hostlint.source.syntax import STRINGS, argument, code, earlier_statements, is_name, last_name, string
from hostlint.source.tree import find

_READS = ("read_text", "read_bytes")
_DRAFT_MAKERS = ("NamedTemporaryFile", "mkstemp")
_OF_RECEIVER = {
    *(
        "read",
        "readline",
        "readlines",
        "decode",
        "encode",
        "strip",
        "lstrip",
        "rstrip",
        "split",
        "splitlines",
    ),
    *("removeprefix", "replace"),
}
_OF_ARGUMENT = {
    *("str", "bytes", "list", "enumerate", "reversed", "closing", "enter_context", "fdopen", "TextIOWrapper"),
    *("decompress", "b64decode", "decrypt"),
}
_OUTPUTS = ("stdout", "check_output", "communicate")
_COMMAND_WORDS = {"command", "cmd", "subprocess", "shell", "script", "popen"}
_WRITERS = re.compile(r"(?:en\w+|dump|to|as|serialize)_json|json_(?:encode|dumps)")
_READER_WORDS = {"read", "load", "open", "slurp", "text", "content", "line", "raw"}


class Opened(NamedTuple):
    """A call that opens or reads a file. `through` is the call of the helper in which it stands."""

    call: cst.Call
    path: cst.BaseExpression
    mode: str
    through: cst.Call | None = None
    handed_over: cst.Call | None = None
    """The call by which the function that read the file passes the content on to the one that parses it."""

    def can_misdecode(self, parser_decodes: bool) -> bool:
        """Whether bytes that are not text raise UnicodeDecodeError, on reading or in the parser."""
        if "b" in self.mode:
            return parser_decodes
        return argument(self.call, None, "errors") is None


def _mode(call: cst.Call, position: int) -> str:
    given = argument(call, position, "mode", "flags")
    if given is None:
        return "r"
    if "O_TRUNC" in code(given):
        return "w"
    return string(literal_of(given)) or "?"


def opened_by(call: cst.Call) -> Opened | None:
    name, func = last_name(call.func), call.func
    if ("open" in name or type(func) is cst.Name) and is_listed(call, "file-openers"):
        path = argument(call, 0, "file", "filename", "path")
        return Opened(call, path, _mode(call, 1)) if path else None
    if name in _DRAFT_MAKERS or "atomic" in name.lower():
        is_draft = name in _DRAFT_MAKERS or not call.args
        return Opened(call, call if is_draft else call.args[0].value, "?")
    if type(func) is cst.Attribute and name in (*_READS, "open") and not is_name(func.value, "self"):
        first = argument(call, 0)
        if name != "open":
            return Opened(call, func.value, "rb" if name == "read_bytes" else "r")
        if first is None or len(string(first) or "not a mode") <= 3:
            return Opened(call, func.value, _mode(call, 0))
    for arg in call.args if name in THREAD_RUNNERS else ():
        if type(arg.value) is cst.Attribute and arg.value.attr.value in _READS:
            return Opened(call, arg.value.value, "r")
    return None


def _inputs(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The expressions whose content this one passes on."""
    if isinstance(node, cst.Name | cst.Attribute):
        yield from definitions(node)
    elif isinstance(node, cst.Await):
        yield node.expression
    elif isinstance(node, cst.Subscript | cst.NamedExpr):
        yield node.value
    elif isinstance(node, cst.IfExp):
        yield from (node.body, node.orelse)
    elif isinstance(node, cst.BooleanOperation | cst.BinaryOperation):
        yield from (node.left, node.right)
    elif isinstance(node, cst.ListComp | cst.GeneratorExp):
        yield node.elt
    elif isinstance(node, cst.Call):
        if type(node.func) is cst.Attribute and node.func.attr.value in _OF_RECEIVER:
            yield node.func.value
        elif last_name(node.func) in _OF_ARGUMENT and node.args:
            yield node.args[0].value


def _given_by_callers(parameter: cst.Param) -> Opened | None:
    """Callers are costly to find, so those of a method are asked only in a module that opens files."""
    function = function_with(parameter)
    opens = any(map(function.module.source.spells, ("open(", *_READS)))
    for call in callers(function) if opens or method_kind(function) != "instance" else ():
        for arg, found in passed(call):
            if found.node is parameter and (opened := file_behind(arg.value)):
                return opened._replace(handed_over=opened.handed_over or call)
    return None


def _given_by_helper(call: cst.Call) -> Opened | None:
    is_reader = type(call.func) is cst.Name or not words_in(last_name(call.func)).isdisjoint(_READER_WORDS)
    helper = callee_of(call) if is_reader and not source_of(call) else None
    if helper is None or not has_body(helper) or not re.search("open|read", helper.masked):
        return None
    results = [*helper.returned, *(one.value for one in find(helper.node.body, cst.Yield) if one.value)]
    found = next(filter(None, map(file_behind, results)), None)
    return found._replace(through=call) if found else None


@memoised()
def file_behind(node: cst.CSTNode) -> Opened | None:
    """The file that a stream is open on, or that a text was read from."""
    if type(node) is cst.Param:
        return _given_by_callers(node)
    if type(node) is cst.Call:
        if is_listed(node, "package-data"):
            return Opened(node, node, "r")
        if found := opened_by(node) or _given_by_helper(node):
            return found
    sources = [one for one in _inputs(node) if not isinstance(one, STRINGS)]
    if type(node) is cst.Attribute and not all(map(file_behind, sources)):
        return None  # any of the methods that set it may have run last
    return next(filter(None, map(file_behind, sources)), None)


@memoised(False)
def is_own_text(node: cst.CSTNode) -> bool:
    """Whether the text is a literal, or JSON that the program has just written."""
    is_written = type(node) is cst.Call and (is_writer(node) or _WRITERS.fullmatch(last_name(node.func)))
    if isinstance(node, STRINGS) or is_written:
        return True
    inputs = [] if isinstance(node, cst.Param | cst.Attribute | cst.Subscript) else list(_inputs(node))
    return bool(inputs) and all(map(is_own_text, inputs))


@memoised(False)
def _is_program_output(node: cst.CSTNode) -> bool:
    word = last_name(node.func if type(node) is cst.Call else node)
    runs_one = type(node) is cst.Call and not _COMMAND_WORDS.isdisjoint(words_in(word))
    return word in _OUTPUTS or runs_one or any(map(_is_program_output, _inputs(node)))


def is_successful_answer(parse: cst.Call) -> bool:
    """Whether it parses a command's output, or a reply that `raise_for_status` has let through."""
    if parse.args and _is_program_output(parse.args[0].value):
        return True
    earlier = (one.value for one in earlier_statements(parse) if type(one) is cst.Expr)
    return any(type(call) is cst.Call and last_name(call.func) == "raise_for_status" for call in earlier)
