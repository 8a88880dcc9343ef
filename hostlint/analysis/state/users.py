"""Looks forwards: who calls a function, and who reads an attribute or a module variable.

The search is bounded: what is private, or used all over the project, is looked for in its own module only.
"""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.state.definitions import holder_class
from hostlint.resolve.calls import likely_calls_to, mentions_in, modules_seeing
from hostlint.semantic import (
    Class,
    Function,
    Module,
    attribute_uses,
    defining_bindings,
    memoised,
    mentions_of,
    method_kind,
    module_of,
    mro,
    references,
)
from hostlint.source.discover import is_test_file
from hostlint.source.syntax import call_of, is_target, last_name, receiving_call

THREAD_RUNNERS = ("to_thread", "run_in_executor", "async_add_executor_job", "run_sync", "run_in_threadpool")
_SHARED_OBJECTS = ("client", "api", "session", "transport", "store", "service")
_MADE, _RUN = r"\s*[(\[]", r"\s*[(,)]"
_MOST_MODULES = 10
_MOST_MENTIONS = 60


@memoised(False)
def _is_surveyable(module: Module, top: str, word: str) -> bool:
    modules = modules_seeing(module, top, word)
    others = [one for one in modules if not is_test_file(one.path)]
    return (
        len(others) <= _MOST_MODULES and sum(one.source.text.count(word) for one in others) <= _MOST_MENTIONS
    )


def _is_production(node: cst.CSTNode, home: Module) -> bool:
    return module_of(node) is home or not is_test_file(module_of(node).path)


def _mentions(module: Module, top: str, word: str, is_wide: bool) -> list[cst.BaseExpression]:
    if is_wide and _is_surveyable(module, top, word):
        return [one for one in mentions_of(module, top, word) if _is_production(one, module)]
    return [*mentions_in(module, word)]


def is_private(function: Function) -> bool:
    return function.name.startswith("_") and not function.name.endswith("__")


def _running(mention: cst.CSTNode) -> cst.Call | None:
    """The call that runs a function and gives its result: a plain one, or `asyncio.to_thread(function)`."""
    deferred = receiving_call(mention)
    return call_of(mention) or (deferred if deferred and last_name(deferred.func) in THREAD_RUNNERS else None)


@memoised(())
def own_callers(function: Function) -> list[cst.Call]:
    """The calls of a function in its own module."""
    return _calls(function, True)


def _calls(function: Function, is_near: bool) -> list[cst.Call]:
    cls = function.cls if function.name == "__init__" else None
    found = map(_running, references(cls or function, _MADE if cls else _RUN, is_near))
    return [call for call in found if call and _is_production(call, function.module)]


@memoised(())
def callers(function: Function) -> list[cst.Call]:
    """The calls of a function, without those that only tests make."""
    module, cls = function.module, function.cls
    named = cls if cls and function.name == "__init__" else function
    is_local = named.name.startswith("_") and bool(cls or own_callers(function))
    if is_local or not _is_surveyable(module, (cls or function).name, named.name):
        return own_callers(function)
    return _calls(function, False)


def _attribute_reads(cls: Class, name: str, is_wide: bool) -> Iterator[cst.BaseExpression]:
    for one in mro(cls):
        if isinstance(one, Class) and one.module.is_own:
            yield from (use for use in attribute_uses(one, name) if not is_target(use))
    for node in _mentions(cls.module, cls.name, name, not name.startswith("_")) if is_wide else ():
        if type(node) is cst.Attribute and (holder := holder_class(node)) and cls in mro(holder):
            yield node


def result_users(function: Function, is_wide: bool) -> list[cst.BaseExpression]:
    """The expressions that get a function's result. `is_wide` adds those that are costly to find."""
    if function.cls and method_kind(function) == "property":
        return list(dict.fromkeys(_attribute_reads(function.cls, function.name, is_wide)))
    found = callers(function)
    is_shared = is_wide or (function.cls is not None and function.cls.name.lower().endswith(_SHARED_OBJECTS))
    if not found and is_shared and not function.name.startswith("_"):
        found = [call for call in likely_calls_to(function) if _is_production(call, function.module)]
    return [*found]


def readers(target: cst.BaseExpression | tuple[Class, str], is_wide: bool) -> list[cst.BaseExpression]:
    """The expressions that read what was stored in a module variable or an attribute."""
    if isinstance(target, tuple):
        return list(_attribute_reads(*target, is_wide))
    if type(target) is cst.Attribute:
        return readers((cls, target.attr.value), is_wide) if (cls := holder_class(target)) else []
    assert isinstance(target, cst.Name)
    found = _mentions(module_of(target), target.value, target.value, is_wide)
    return [one for one in found if target in defining_bindings(one)]
