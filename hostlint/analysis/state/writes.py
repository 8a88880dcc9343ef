"""Follows JSON from the call that makes it to the file that it is written to."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.state.definitions import has_body, words_in
from hostlint.analysis.state.spots import writes_files
from hostlint.analysis.state.streams import Opened, file_behind
from hostlint.analysis.state.users import callers
from hostlint.semantic import (
    callee_of,
    enclosing_function,
    memoised,
    module_of,
    names_of,
    parameter_for,
    uses_of,
)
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
from hostlint.source.tree import find, parent, tree_of

_WRITER_WORDS = {"write", "save", "store", "persist", "dump", "flush", "put"}
_PASS_ON = (
    cst.BinaryOperation,
    cst.FormattedStringExpression,
    cst.FormattedString,
    cst.IfExp,
    cst.Await,
    cst.GeneratorExp,
    cst.ListComp,
)
_MOVES = ("replace", "rename", "renames", "link", "move")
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
        if name in ("write", "writelines") and (found := _into_stream(call.func.value)):
            return found
    for method in (arg.value for arg in call.args):
        if type(method) is cst.Attribute and method.attr.value in ("write_text", "write_bytes"):
            return [Opened(call, method.value, "w")]
    if words_in(name).isdisjoint(_WRITER_WORDS):
        return []
    parameter = parameter_for(text)
    uses = uses_of(parameter) if parameter and module_of(parameter).is_own else []
    found = [one._replace(through=call) for use in uses for one in _files_given(use)]
    first = call.args[0].value
    return found or ([Opened(call, first, "?")] if first is not text else [])


@memoised(())
def _files_given(text: cst.CSTNode) -> list[Opened]:
    above = parent(text)
    if call := receiving_call(text):
        return (
            _files_given(call) if last_name(call.func) in ("join", "bytes", "str") else _into_call(text, call)
        )
    onward: list[cst.CSTNode] = []
    if isinstance(above, _PASS_ON):
        onward = [above]
    elif type(above) is cst.Attribute and above.attr.value in ("encode", "decode"):
        onward = [call] if (call := call_of(above)) else []
    elif type(above) is cst.Return and (function := enclosing_function(text)):
        onward = [*callers(function)] if writes_files(function.module) else []
    else:
        onward = [use for target in targets(text) if type(target) is cst.Name for use in uses_of(target)]
    return [opened for one in onward for opened in _files_given(one)]


def files_written(writer: cst.Call) -> list[Opened]:
    """The files that the JSON made by a call ends up in. Writing an empty container saves nothing."""
    if isinstance(value := argument(writer, 0), cst.Dict | cst.List) and not value.elements:
        return []
    return _into_stream(argument(writer, 1, "fp", "stream")) or _files_given(writer)


def _calls_near(node: cst.CSTNode) -> list[cst.Call]:
    function = enclosing_function(node)
    return find(function.node.body if function else tree_of(node).root, cst.Call)


def _is_rename(call: cst.Call) -> bool:
    """`str.replace` has two arguments and `datetime.replace` keywords; `Path.replace` has one target."""
    is_method = type(call.func) is cst.Attribute and [last_name(arg.keyword) for arg in call.args] in (
        [""],
        ["target"],
    )
    if last_name(call.func) in ("replace", "rename") and is_method:
        return True
    may_be_one = type(call.func) is cst.Name or last_name(call.func) in _MOVES
    return may_be_one and not _RENAMES.isdisjoint(names_of(call.func))


def _spelling(path: cst.BaseExpression) -> str:
    while type(path) is cst.Call and is_name(path.func, "str", "Path") and len(path.args) == 1:
        path = path.args[0].value
    return one_line(path)


def _moves(call: cst.Call, path: str) -> bool:
    """Whether the call renames a file, or gives that one to a helper that does."""
    if _is_rename(call):
        return True
    helper = callee_of(call) if path in (_spelling(arg.value) for arg in call.args[:1]) else None
    return helper is not None and has_body(helper) and any(map(_is_rename, find(helper.node.body, cst.Call)))


def final_file(opened: Opened) -> Opened:
    """The file that is meant: for a draft that is then moved, its destination."""
    calls = _calls_near(opened.call)
    move = next((call for call in calls if _is_rename(call)), None)
    return opened._replace(call=move, path=move.args[-1].value) if move and move.args else opened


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
            if isinstance(tested, cst.BaseExpression) and _spelling(tested) == path:
                return True
    return False


def is_in_place(opened: Opened) -> bool:
    """Whether the write destroys the old content before the new is complete."""
    if "w" not in opened.mode and not ("+" in opened.mode and "r" in opened.mode):
        return False
    path = _spelling(opened.path)
    sites = [site for site in (opened.call, opened.through) if site]
    return not _is_new(opened, path) and not any(
        _moves(call, path) for site in sites for call in _calls_near(site)
    )
