"""Finds the file that a call writes a document to, and what a failed write leaves of it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.analysis.state.sources import dumper_names, is_call_to, is_method_call, is_writer
from hostlint.analysis.state.streams import Opened, content_sources, file_behind, method_run_by
from hostlint.flow import (
    argument_for,
    call_names,
    calls_in,
    can_follow,
    definitions,
    destinations,
    facts_at,
    is_own,
    taken_from,
)
from hostlint.semantic import callee_of, enclosing_function, memoised, module_of, project
from hostlint.source.syntax import argument, call_of, is_name, last_name, one_line, receiving_call
from hostlint.source.tree import parent, tree_of

Damage = Literal["emptied", "old tail", "torn line", "none"]


class Write(NamedTuple):
    """`serialiser` makes the document, and `sink` puts it into the file."""

    file: Opened
    serialiser: cst.Call
    sink: cst.Call

    @property
    def value(self) -> cst.BaseExpression | None:
        """What is saved."""
        method = self.serialiser.func
        return argument(self.serialiser, 0) or (method.value if type(method) is cst.Attribute else None)

    @property
    def is_empty(self) -> bool:
        """Whether it writes an empty container, which saves nothing."""
        return isinstance(self.value, cst.Dict | cst.List) and not self.value.elements

    @property
    def node(self) -> cst.Call:
        """Where it is reported."""
        return self.file.through or (
            self.file.call if module_of(self.file.call) is module_of(self.sink) else self.sink
        )


def _text_and_file(sink: cst.Call) -> tuple[cst.BaseExpression | None, cst.BaseExpression | Opened | None]:
    """Returns the text that a call writes, and the stream or the file that it goes to."""
    if method := method_run_by(sink, "path-writers"):
        later = [arg.value for arg in sink.args if arg.value is not method and not is_name(arg.value, "None")]
        return next(iter(later), None), Opened(sink, method.value, "w")
    if is_method_call(sink, "stream-writers") and type(sink.func) is cst.Attribute:
        return argument(sink, 0), sink.func.value
    if is_name(sink.func, "print"):
        return argument(sink, 0), argument(sink, None, "file")
    stream = argument(sink, 1, *project().catalogue["document-keywords"].patterns)
    is_dumper = stream and is_writer(sink) and dumper_names(project()).has_any(call_names(sink.func))
    return (sink, stream) if is_dumper else (None, None)


@memoised(())
def writes_at(sink: cst.Call) -> list[Write]:
    """Returns the documents that a call writes to a file. A helper has one for each caller."""
    text, target = _text_and_file(sink)
    sources = content_sources(text) if text and target else ()
    found: dict[cst.Call | None, Write] = {}
    for node, _, passed_by in sources:
        if type(node) is not cst.Call or not is_writer(node):
            continue
        file = file_behind(target) if isinstance(target, cst.BaseExpression) else target
        if file:
            through = passed_by[-1] if passed_by else file.through
            found.setdefault(through, Write(file._replace(through=through), node, sink))
    return list(found.values())


def _wrapped(text: cst.CSTNode) -> Iterator[cst.CSTNode]:
    above = parent(text)
    if isinstance(above, cst.BinaryOperation):
        yield above
    elif above and (call := call_of(above)) and is_method_call(call, "text-methods"):
        yield call


def files_written(writer: cst.Call) -> list[Opened]:
    """Returns the files that the document made by a call ends up in."""
    sinks = [writer, *filter(None, (receiving_call(value.node) for value in destinations(writer, _wrapped)))]
    return [write.file for sink in sinks for write in writes_at(sink) if write.serialiser is writer]


def calls_beside(node: cst.CSTNode) -> list[cst.Call]:
    """Returns the calls in the function, or else the statement, that a node stands in."""
    function = enclosing_function(node)
    return calls_in(function.node.body if function else tree_of(node).root)


def _is_rename(call: cst.Call) -> bool:
    """`str.replace` has two arguments and `datetime.replace` keywords; `Path.replace` has one target."""
    has_one_target = [last_name(arg.keyword) for arg in call.args] in ([""], ["target"])
    return (has_one_target and is_method_call(call, "renaming-methods")) or is_call_to(call, "renaming-calls")


def _spelling(path: cst.BaseExpression) -> str:
    while type(path) is cst.Call and len(path.args) == 1 and is_call_to(path, "same-path-calls"):
        path = path.args[0].value
    return one_line(path)


def _moves(call: cst.Call, path: cst.BaseExpression) -> bool:
    """Returns whether a call renames a file, or gives this one to a helper that does."""
    if _is_rename(call):
        return True
    helper = (
        callee_of(call) if any(_spelling(arg.value) == _spelling(path) for arg in call.args[:1]) else None
    )
    return helper is not None and is_own(helper) and any(map(_is_rename, calls_in(helper.node.body)))


def _replacing_manager(path: cst.BaseExpression) -> cst.Call | None:
    """Returns the `replacing(target)` of `with replacing(target) as path`, if that renames a file."""
    for manager in map(taken_from, definitions(path)) if type(path) is cst.Name else ():
        if type(manager) is cst.Call and manager.args and _moves(manager, manager.args[0].value):
            return manager
    return None


def final_file(opened: Opened) -> Opened:
    """Returns the file that is meant: for a draft that is then moved, its destination."""
    if manager := _replacing_manager(opened.path):
        return opened._replace(path=manager.args[0].value)
    moves = (call for call in calls_beside(opened.call) if call.args and _is_rename(call))
    move = next((call for call in moves if can_follow(opened.call, call)), None)
    return opened._replace(call=move, path=move.args[-1].value) if move else opened


def tested_path(test: cst.CSTNode) -> cst.BaseExpression | None:
    """Returns the path whose existence a call tests."""
    if type(test) is not cst.Call or last_name(test.func) not in project().catalogue["existence-tests"]:
        return None
    return argument(test, 0) or (test.func.value if type(test.func) is cst.Attribute else None)


def _is_absent(path: cst.BaseExpression, at: cst.Call, named_by: tuple[cst.Call, ...]) -> bool:
    """Returns whether a file has been found not to exist, here or by the caller that passes its path."""
    absent = (tested_path(test) for test, outcome in facts_at(at) if not outcome)
    if any(tested and _spelling(tested) == _spelling(path) for tested in absent):
        return True
    sources = definitions(path) if named_by and type(path) is cst.Name else []
    if len(sources) != 1 or not isinstance(sources[0], cst.Param):
        return False
    *outer, call = named_by
    given = argument_for(sources[0], call) if callee_of(call) is enclosing_function(at) else None
    return given is not None and _is_absent(given, call, tuple(outer))


def damage_to(opened: Opened, named_by: tuple[cst.Call, ...] = ()) -> Damage:
    """Returns what a write can leave in the file. `named_by` are the calls that pass its path."""
    mode = opened.mode
    if "a" in mode:
        return "torn line"
    if not ("w" in mode or mode == "o" or ("r" in mode and "+" in mode)):
        return "none"
    if _is_absent(opened.path, opened.call, named_by):
        return "none"
    calls = [call for site in (opened.call, opened.through, *named_by) if site for call in calls_beside(site)]
    if _replacing_manager(opened.path) or any(_moves(call, opened.path) for call in calls):
        return "none"
    is_cut = any(last_name(call.func) in ("truncate", "ftruncate") for call in calls)
    return "old tail" if mode == "o" and not is_cut else "emptied"


def is_in_place(opened: Opened) -> bool:
    """Returns whether the write destroys the old content before the new is complete."""
    return damage_to(opened) in ("emptied", "old tail")
