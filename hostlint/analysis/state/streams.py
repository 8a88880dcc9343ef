"""Traces a stream or a text back to the file that it belongs to."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.sources import is_call_to, is_method_call, is_writer, parsed_argument, source_of
from hostlint.flow import Ingredient, definitions, ingredients, is_listed
from hostlint.resolve.constants import constant_expression, constant_text
from hostlint.resolve.search import Search
from hostlint.semantic import callee_of, memoised, names_of, project, self_class
from hostlint.source.syntax import STRINGS, argument
from hostlint.source.tree import find

_LEVELS = 2
"""How many callers up a text is traced."""
_MODE_LETTERS = set("rwxabt+")


class Opened(NamedTuple):
    """A call that opens, reads or writes a file. `through` is the call of the helper in which it stands."""

    call: cst.Call
    path: cst.BaseExpression
    mode: str
    """As `open` takes it; `o` overwrites without emptying, and `?` is not known."""
    through: cst.Call | None = None
    handed_over: tuple[cst.Call, ...] = ()
    """The calls by which the content is passed on to the function that parses it, the outermost first."""

    def can_misdecode(self, parser_decodes: bool) -> bool:
        """Returns whether bytes that are not text raise UnicodeDecodeError, on reading or in the parser."""
        return parser_decodes if "b" in self.mode else argument(self.call, None, "errors") is None


def _flags(node: cst.BaseExpression) -> set[str]:
    node = constant_expression(node)
    if type(node) is cst.BinaryOperation:
        return _flags(node.left) | _flags(node.right)
    if type(node) is cst.Call:  # getattr(os, "O_BINARY", 0)
        return {constant_text(argument(node, 1)) or "?"}
    return {name.rpartition(".")[2] for name in names_of(node)[:1]} or {"?"}


def _mode(call: cst.Call, position: int) -> str:
    given = argument(call, None, "flags") or argument(call, position, "mode")
    if given is None:
        return "r"
    if text := constant_text(given):
        return text
    flags = _flags(given)
    for flag, mode in (("O_EXCL", "x"), ("O_APPEND", "a"), ("O_TRUNC", "w"), ("?", "?")):
        if flag in flags:
            return mode
    return "?" if flags.isdisjoint(("O_WRONLY", "O_RDWR")) else "o"


def method_run_by(call: cst.Call, key: str) -> cst.Attribute | None:
    """Returns the listed method that a call runs, itself or as in `to_thread(path.read_text)`."""
    for method in (call.func, *(arg.value for arg in call.args[:2])):
        if type(method) is cst.Attribute and method.attr.value in project().catalogue[key]:
            is_run = method is call.func or is_listed(call.func, "function-runners")
            return method if is_run and not self_class(method.value) else None
    return None


@memoised()
def opened_by(call: cst.Call) -> Opened | None:
    """Returns the file that a call opens or reads."""
    if is_call_to(call, "file-openers"):
        path = argument(call, 0, "file", "filename", "path")
        return Opened(call, path, _mode(call, 1)) if path else None
    if is_call_to(call, "temporary-files") or is_call_to(call, "package-data"):
        return Opened(call, call, "?")
    if call.args and is_call_to(call, "atomic-openers"):
        return Opened(call, call.args[0].value, "?")
    if method := method_run_by(call, "path-readers"):
        return Opened(call, method.value, "rb" if method.attr.value.endswith("bytes") else "r")
    if (
        type(call.func) is cst.Attribute
        and call.func.attr.value == "open"
        and not self_class(call.func.value)
    ):
        first = argument(call, 0)
        if first is None or set(constant_text(first) or "?") <= _MODE_LETTERS:
            return Opened(call, call.func.value, _mode(call, 0))
    return None


def _passed_on_by(call: cst.Call) -> Sequence[cst.BaseExpression] | None:
    if opened_by(call) or is_writer(call):
        return ()
    given = [arg.value for arg in call.args]
    if is_call_to(call, "text-functions"):
        return given
    if is_method_call(call, "text-methods") and type(call.func) is cst.Attribute and not callee_of(call):
        return [call.func.value, *given]
    return () if source_of(call) else None


def _content_of(node: cst.BaseExpression) -> Sequence[cst.BaseExpression] | None:
    if isinstance(node, cst.Subscript):
        return [node.value]
    if isinstance(node, cst.BinaryOperation):
        return [node.left, node.right]
    if isinstance(node, cst.ListComp | cst.GeneratorExp):
        return [node.elt]
    if isinstance(node, cst.FormattedString):
        return [field.expression for field in find(node, cst.FormattedStringExpression)]
    return _passed_on_by(node) if type(node) is cst.Call else None


def content_sources(text: cst.BaseExpression) -> Search[Ingredient]:
    """Finds the expressions that a text or stream is made of, the nearest first."""
    return ingredients(text, _content_of, _LEVELS)


def _has_other_sources(node: cst.CSTNode) -> bool:
    """Returns whether an attribute is also set to other text. Any of its setters may have run last."""
    sources = definitions(node) if type(node) is cst.Attribute else []
    values = [source for source in sources if not isinstance(source, (*STRINGS, cst.Param))]
    return len(values) > 1 and not all(map(file_behind, values))


@memoised()
def file_behind(text: cst.BaseExpression) -> Opened | None:
    """Returns the file that a stream is open on, or that a text was read from."""
    for node, via, passed_by in content_sources(text):
        if _has_other_sources(node):
            return None
        if type(node) is cst.Call and (opened := opened_by(node)):
            return opened._replace(through=via[0] if via else None, handed_over=passed_by[::-1])
    return None


def file_parsed(call: cst.Call) -> Opened | None:
    """Returns the file whose content a parser is given."""
    source = source_of(call)
    given = parsed_argument(call) if source else None
    if source is None or given is None or source.reads == "network":
        return None
    if source.reads == "path":
        return file_behind(given) or Opened(call, given, "r")
    return file_behind(given)
