"""From a call to the function that runs, and from a function or variable to its uses in the project."""

import os
import re
from collections.abc import Callable, Iterable

import libcst as cst

from hostlint.resolve import queries
from hostlint.resolve.bindings import home_of, is_variable
from hostlint.resolve.classes import find_method, function_with, mro
from hostlint.resolve.context import current, memoised, project
from hostlint.resolve.modules import all_imports, imports_named
from hostlint.resolve.pieces import piece_of
from hostlint.resolve.scopes import Class, Function, Module, word_pattern
from hostlint.resolve.searches import files_spelling, importers_passing_on, importers_spelling
from hostlint.resolve.signatures import Parameter, matched, parameters_of
from hostlint.resolve.values import Instance, Method, Value
from hostlint.source.syntax import call_of, is_target, last_name, receiving_call
from hostlint.source.tree import parent

Wanted = Callable[[Module, int], bool]
"""Judges a mention by its offset, before it is parsed."""
_MOST_MENTIONS = 200
_COMMONPLACE = frozenset((*vars(dict), *vars(list), *vars(set), "data"))
_MOST_EXPORTERS = 8
_CALLED = r"[\s)]*[(\[]"


def function_behind(value: Value | None) -> tuple[Function, bool] | None:
    """The `def` that runs when a value is called, and whether its first parameter is already filled."""
    if isinstance(value, Function):
        return value, False
    if isinstance(value, Method):
        return value.function, True
    if isinstance(value, Class):
        return (found, True) if (found := find_method(value, "__init__")) else None
    if isinstance(value, Instance):
        return (found, True) if (found := find_method(value.cls, "__call__")) else None
    return None


def callee_of(call: cst.Call) -> Function | None:
    """Returns the function that a call runs, if the resolver knows it."""
    found = function_behind(queries.value_of(call.func))
    return found[0] if found else None


@memoised(())
def passed(call: cst.Call) -> list[tuple[cst.Arg, Parameter]]:
    """Each plain argument of a call to a known function, with the parameter that it lands in."""
    found = function_behind(queries.value_of(call.func))
    return matched(parameters_of(found[0].node.params, found[1]), call.args) if found else []


def parameter_for(value: cst.CSTNode) -> cst.Param | None:
    """The named parameter that an argument's expression is passed to."""
    call = receiving_call(value)
    for arg, parameter in passed(call) if call else ():
        if arg.value is value and parameter.kind not in ("rest", "keywords"):
            return parameter.node if isinstance(parameter.node, cst.Param) else None
    return None


def arguments_for(parameter: cst.Param) -> list[cst.BaseExpression]:
    """What the project's calls pass to a parameter."""
    calls = calls_to(function_with(parameter))
    return [arg.value for call in calls for arg, found in passed(call) if found.node is parameter]


def _passes_on(path: str, name: str) -> bool:
    """Whether a file that imports from a name's module does so for others to import the name from it."""
    module = project().module(path)
    return any(found.member == found.alias for alias in (name, "*") for found in imports_named(module, alias))


@memoised(())
def modules_seeing(module: Module, name: str, word: str) -> list[Module]:
    """`module`, and those that mention `word` and import it, or a module that re-exports its `name`.

    Of a much used word, only the mentions in the nearest files are followed; of one that every
    dict or list has, only those in files that spell `name` too.
    """
    found, exporters = set[str](), [module.path]
    for exporter in exporters if module.is_own else ():
        found.update(importers_spelling(exporter, word))
        for path in importers_passing_on(exporter, name):
            if path not in exporters and len(exporters) < _MOST_EXPORTERS and _passes_on(path, name):
                exporters.append(path)
    if word in _COMMONPLACE and name:
        found = {path for path in found if project().workspace.mentions(path, name)}
    modules, budget = [module], _MOST_MENTIONS
    for path in sorted(
        found - {module.path}, key=lambda one: (-len(os.path.commonpath([one, module.path])), one)
    ):
        if budget > 0:
            modules.append(seen := project().module(path))
            budget -= len(word_pattern(word).findall(seen.source.text))
    return modules


def mentions_of(
    module: Module, name: str, word: str, after: str = "", wanted: Wanted | None = None
) -> list[cst.Name | cst.Attribute]:
    """The expressions that read `word`, under any import alias, in the modules that see `module.name`.

    Definitions in which the pattern `after` never follows the word, or that are not `wanted`, may be skipped.
    """
    found: list[cst.Name | cst.Attribute] = []
    for seen in modules_seeing(module, name, word):
        is_aliased = word_pattern(word, r"\s+as\b").search(seen.source.text)
        aliases = {one.alias for one in all_imports(seen) if one.member == word} if is_aliased else ()
        for spelling in sorted(filter(str.isidentifier, {word, *aliases})):
            found += mentions_in(seen, spelling, after, wanted)
    return found


def mentions_in(
    module: Module, word: str, after: str = "", wanted: Wanted | None = None
) -> list[cst.Name | cst.Attribute]:
    """As `mentions_of`, in one module and under one spelling."""
    offsets = module.offsets(
        word_pattern(word, rf"(?<!def .{{{len(word)}}})(?<!class .{{{len(word)}}}){after}")
    )
    pieces = dict.fromkeys(module.piece_at(at) for at in offsets if wanted is None or wanted(module, at))
    return _reads(
        name for one in pieces if one and one.cut.kind != "import" for name in one.names.get(word, ())
    )


def _reads(names: Iterable[cst.Name]) -> list[cst.Name | cst.Attribute]:
    found: list[cst.Name | cst.Attribute] = []
    for name in names:
        above = parent(name)
        if type(above) is cst.Attribute and above.attr is name:
            found.append(above)
        elif is_variable(name):
            found.append(name)
    return [node for node in found if not is_target(node)]


def uses_of(variable: cst.Name | cst.Param) -> list[cst.Name]:
    """The reads of a function's variable or parameter, in inner functions too."""
    name = variable.name if isinstance(variable, cst.Param) else variable
    home = function_with(variable) if isinstance(variable, cst.Param) else home_of(variable)
    reads = _reads(piece_of(name).names.get(name.value, ()))
    return [one for one in reads if type(one) is cst.Name and home_of(one) is home]


@memoised(())
def references(
    definition: Function | Class, after: str = "", is_near: bool = False
) -> list[cst.Name | cst.Attribute]:
    """The expressions in the project that are known to name a function, method or class.

    A method is also named through a base class whose method it overrides, in the modules that see it.
    `is_near` keeps the search to its own module.
    """
    top: Function | Class = definition
    while (outer := top.outer) is not None:
        top = outer
    if isinstance(definition.outer, Function):
        candidates = _reads(definition.piece.names.get(definition.name, ()))
    elif is_near:
        candidates = mentions_in(definition.module, definition.name, after)
    else:
        candidates = mentions_of(definition.module, top.name, definition.name, after)
    return [node for node in candidates if _names(queries.value_of(node), definition)]


def _names(value: Value | None, definition: Function | Class) -> bool:
    if not isinstance(value, Method):
        return value is definition
    cls, through = definition.outer, value.receiver
    overrides = isinstance(cls, Class) and (through.cls if isinstance(through, Instance) else through) in mro(
        cls
    )
    return value.function is definition or (overrides and value.function.name == definition.name)


@memoised(())
def likely_calls_to(method: Function) -> list[cst.Call]:
    """Calls on unknown receivers that are named after the method's class: `bus.emit()` for `EventBus`."""
    if method.cls is None or not method.module.is_own or method.name.startswith("__"):
        return []
    workspace, class_name = project().workspace, method.cls.name.lower()
    ending = re.findall(r"[A-Z]*[^A-Z]*", method.cls.name)[-2].lower()
    text = f"{ending}.{method.name}("
    spelt = (
        [one for one in workspace.focus if workspace.mentions(one, text)]
        if workspace.focus
        else files_spelling(text)
    )
    current().files.update(workspace.focus)
    found = []
    for path in spelt:
        for node in _reads(project().module(path).names(method.name, rf"(?<={ending}\.{method.name})\(")):
            if (
                type(node) is cst.Attribute
                and (call := call_of(node))
                and queries.value_of(node.value) is None
            ):
                word = last_name(node.value).replace("_", "")
                found += [call] * (word.endswith(ending) and class_name.endswith(word))
    return found


@memoised(())
def calls_to(function: Function) -> list[cst.Call]:
    """The project's calls of a function; for `__init__`, those of its class."""
    named = references(function.cls if function.name == "__init__" and function.cls else function, _CALLED)
    return [call for node in named if (call := call_of(node))]
