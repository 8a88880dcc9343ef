"""What a program has arranged for the errors of a timer: a process-wide hook, or a restart."""

import re

import libcst as cst

from hostlint.analysis.timers.callbacks import runs, stores_of
from hostlint.flow.scheduling import Registration
from hostlint.resolve.calls import callee_of
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Function, enclosing_class, enclosing_function, function_of
from hostlint.resolve.searches import files_spelling
from hostlint.source.discover import is_test_file
from hostlint.source.syntax import assigned, call_of, last_name
from hostlint.source.tree import descendants, enclosing, find, parent

_DECISIONS = ("start", "restart", "exit", "_exit")


@memoised(False)
def project_uses(name: str) -> bool:
    """Whether the project, tests aside, sets a hook such as `sys.excepthook`, or calls a class's method."""
    holder, _, word = name.rpartition(".")
    is_method = holder.rpartition(".")[2][:1].isupper()
    use = rf"{re.escape(name)}\(" if is_method else rf"(?<!threading)\.{re.escape(word)}\s*=(?!=)"
    files = (current().path, *(path for path in files_spelling(f".{word}") if not is_test_file(path)))
    return any(project().module(path).offsets(re.compile(use)) for path in files)


def is_restarted(start: Registration) -> bool:
    """Whether a repeating timer has an error hook that starts it again, or ends the program."""
    starter = enclosing_function(start.call)
    calls = (call for hook in _error_hooks(start) for call in find(hook.node.body, cst.Call))
    for call in calls:
        words = {node.value for node in descendants(call) if type(node) is cst.Name}
        if not words.isdisjoint(_DECISIONS) or {"reactor", "stop"} <= words:
            return True
        if starter and (callee_of(call) is starter or starter.name in words):
            return True
    return False


def _error_hooks(start: Registration) -> list[Function]:
    """The functions under `@timer.error`, or given to `timer.start().addErrback`."""
    hooks: list[object] = []
    for word in start.timer.error_hooks:
        for name in (enclosing_class(start.call) or module_of(start.call)).names(word, rf"(?<=\.{word})"):
            hook = parent(name)
            if type(hook) is not cst.Attribute or hook.attr is not name:
                continue
            if isinstance(start.callback, cst.FunctionDef):
                below = enclosing(hook, cst.FunctionDef) if type(parent(hook)) is cst.Decorator else None
                hooks += (
                    [function_of(below)]
                    if below and last_name(hook.value) == start.callback.name.value
                    else []
                )
            elif (call := call_of(hook)) and call.args and _is_started(hook.value):
                hooks += runs(call.args[0].value)
    return [hook for hook in hooks if isinstance(hook, Function)]


def _is_started(node: cst.BaseExpression) -> bool:
    sources = [node, *filter(None, map(assigned, stores_of(node)))]
    return any(last_name(call.func) == "start" for source in sources for call in find(source, cst.Call))
