"""Follows JSON from the call that makes it to the file that it is written to."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.state.definitions import callers, words_in
from hostlint.analysis.state.streams import Opened, file_behind
from hostlint.semantic import callee_of, enclosing_function, memoised, names_of, parameter_for, uses_of
from hostlint.source.syntax import (
    argument,
    call_of,
    conditions,
    is_name,
    last_name,
    one_line,
    receiving_call,
    targets,
)
from hostlint.source.tree import descendants, find, parent, tree_of

WRITER_WORDS = {"write", "save", "store", "persist", "dump", "flush", "put"}
_PASS_ON = (cst.BinaryOperation, cst.FormattedStringExpression, cst.FormattedString, cst.IfExp, cst.Await)
_RENAMES = {"os.replace", "os.rename", "os.renames", "os.link", "shutil.move"}


def _into_stream(stream: cst.BaseExpression | None) -> list[Opened]:
    opened = file_behind(stream) if stream else None
    return [opened] if opened else []


def _into_call(text: cst.CSTNode, call: cst.Call) -> list[Opened]:
    name = last_name(call.func)
    if is_name(call.func, "print"):
        return _into_stream(argument(call, None, "file"))
    if type(call.func) is cst.Attribute and not is_name(call.func.value, "self"):
        if name in ("write_text", "write_bytes"):
            return [Opened(call, call.func.value, "w")]
        if name == "write" and (found := _into_stream(call.func.value)):
            return found
    for method in (arg.value for arg in call.args):
        if type(method) is cst.Attribute and method.attr.value in ("write_text", "write_bytes"):
            return [Opened(call, method.value, "w")]
    if words_in(name).isdisjoint(WRITER_WORDS) or (parameter := parameter_for(text)) is None:
        return []
    return [one._replace(through=call) for use in uses_of(parameter) for one in _files_given(use)]


@memoised(())
def _files_given(text: cst.CSTNode) -> list[Opened]:
    above = parent(text)
    if call := receiving_call(text):
        return _into_call(text, call)
    onward: list[cst.CSTNode] = []
    if isinstance(above, _PASS_ON):
        onward = [above]
    elif type(above) is cst.Attribute and above.attr.value in ("encode", "decode"):
        onward = [call] if (call := call_of(above)) else []
    elif type(above) is cst.Return and (function := enclosing_function(text)):
        onward = [*callers(function)] if "write" in function.module.source.masked else []
    else:
        onward = [use for target in targets(text) if type(target) is cst.Name for use in uses_of(target)]
    return [opened for one in onward for opened in _files_given(one)]


def files_written(writer: cst.Call) -> list[Opened]:
    """The files that the JSON made by a call ends up in."""
    return _into_stream(argument(writer, 1, "fp", "stream")) or _files_given(writer)


def _calls_near(node: cst.CSTNode) -> list[cst.Call]:
    function = enclosing_function(node)
    return find(function.node.body if function else tree_of(node).root, cst.Call)


def _is_rename(call: cst.Call) -> bool:
    is_method = type(call.func) is cst.Attribute and len(call.args) == 1
    if last_name(call.func) in ("replace", "rename") and is_method:
        return True
    return not _RENAMES.isdisjoint(names_of(call.func))


def _moves(call: cst.Call, path: str) -> bool:
    """Whether the call moves that file away, itself or in a helper."""
    given = [*(arg.value for arg in call.args[:1]), call.func]
    if not any(
        one_line(one) == path
        for top in given
        for one in descendants(top)
        if type(one) is cst.Name or type(one) is cst.Attribute or one is top
    ):
        return False
    if _is_rename(call):
        return True
    helper = callee_of(call)
    return helper is not None and any(map(_is_rename, find(helper.node.body, cst.Call)))


def _tests_before(node: cst.CSTNode) -> Iterator[tuple[cst.BaseExpression, bool]]:
    pending = list(conditions(node))
    for test, outcome in pending:
        if type(test) is cst.UnaryOperation and type(test.operator) is cst.Not:
            pending.append((test.expression, not outcome))
        elif type(test) is cst.BooleanOperation and (type(test.operator) is cst.And) == outcome:
            pending += [(test.left, outcome), (test.right, outcome)]
        else:
            yield test, outcome


def _is_new(opened: Opened, path: str) -> bool:
    for test, outcome in _tests_before(opened.call):
        if type(test) is cst.Call and not outcome and last_name(test.func) in ("exists", "isfile", "is_file"):
            tested = test.args[0].value if test.args else getattr(test.func, "value", None)
            if isinstance(tested, cst.CSTNode) and one_line(tested) == path:
                return True
    return False


def is_in_place(opened: Opened) -> bool:
    """Whether the write destroys the old content before the new is complete."""
    if "w" not in opened.mode and not ("+" in opened.mode and "r" in opened.mode):
        return False
    inner = opened.path
    while type(inner) is cst.Call and is_name(inner.func, "str", "Path") and len(inner.args) == 1:
        inner = inner.args[0].value
    path = one_line(inner)
    return not _is_new(opened, path) and not any(_moves(call, path) for call in _calls_near(opened.call))
