"""Hook implementations that do not match a specification, and overrides of nothing."""

import os
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.confidence import Evidence
from hostlint.analysis.hosts.decorators import keeps_signature
from hostlint.analysis.hosts.members import declares
from hostlint.analysis.hosts.membership import host_classes
from hostlint.errors import nearest
from hostlint.flow import uncalled, uses
from hostlint.resolve.bindings import bound_names
from hostlint.resolve.classes import decorator_names, method_kind
from hostlint.resolve.constants import constant_expression, constant_text, constant_truth
from hostlint.resolve.context import memoised, project
from hostlint.resolve.declared import hook_homes, package_of
from hostlint.resolve.names import names_of
from hostlint.resolve.packages import installed_plugins, modules_spelling, package_modules, spellings
from hostlint.resolve.pieces import module_of
from hostlint.resolve.receivers import hook_spec
from hostlint.resolve.records import option
from hostlint.resolve.references import Where
from hostlint.resolve.scopes import Class, Function, Module, function_of
from hostlint.resolve.signatures import parameters_of
from hostlint.source.syntax import argument, last_name, targets
from hostlint.source.tree import enclosing

_OVERRIDE = {"typing.override", "typing_extensions.override"}


class UnknownHook(NamedTuple):
    """A hook that no specification has. `known` are the names of those that the host does specify."""

    name: str
    host: str
    known: list[str]
    evidence: Evidence


def _hook_name(function: Function) -> str:
    renamed = (constant_text(option(decorator, "specname")) for decorator in function.decorators)
    return next(filter(None, renamed), function.name)


def _may_be_a_hook(function: Function) -> bool:
    return not isinstance(function.outer, Function) and not _is_spec(function)


def unoffered_parameters(function: Function) -> tuple[Function, list[cst.Param]] | None:
    """Returns a hook's specification, and the parameters without a default that it does not name."""
    spec = hook_spec(function, _hook_name(function)) if hook_homes() and _may_be_a_hook(function) else None
    if spec is None or any(parameter.star for parameter in spec.parameters):
        return None
    if not all(map(keeps_signature, function.decorators)):
        return None
    offered = {parameter.name.value for parameter in spec.parameters}
    own = parameters_of(function.node.params, method_kind(function) in ("instance", "class"))
    asked = [parameter.node for parameter in own if parameter.required and parameter.name not in offered]
    return (spec, [node for node in asked if type(node) is cst.Param]) if asked else None


def unknown_hook(function: Function) -> UnknownHook | None:
    """Returns what a function is marked or named as, if that is a hook which nobody specifies."""
    marker = next(filter(_marker_of, function.decorators), None)
    name = _hook_name(function)
    if not _may_be_a_hook(function) or constant_truth(option(marker, "optionalhook")):
        return None
    host, homes = _specifier(marker) if marker else _collector(function)
    known = [spec for home in homes for spec in bound_names(home) if not spec.startswith("_")]
    if not known or name in known or _is_specified_elsewhere(function, name, host):
        return None
    is_doubtful = name in project().catalogue["plugin-hooks"] or bool(
        function.cls and not nearest(name, known)
    )
    evidence = Evidence.HOOK_OF_AN_ABSENT_PLUGIN if is_doubtful else Evidence.NOBODY_DECLARES_THE_HOOK
    return UnknownHook(name, host, known, evidence)


def _marker_of(decorator: cst.BaseExpression, kind: str = "HookimplMarker") -> cst.Call | None:
    """Returns the `HookimplMarker("name")` that a decorator is."""
    made = constant_expression(uncalled(decorator))
    names = names_of(made.func) if type(made) is cst.Call else []
    is_marker = any(name.startswith("pluggy.") and name.endswith(f".{kind}") for name in names)
    return made if is_marker and type(made) is cst.Call else None


def _is_spec(function: Function) -> bool:
    is_marked = any(_marker_of(decorator, "HookspecMarker") for decorator in function.decorators)
    return is_marked or "hookspec" in decorator_names(function)


def _specifier(decorator: cst.BaseExpression) -> tuple[str, list[Module | Class]]:
    """Returns the name of a marker's host, and the modules and classes in which that specifies its hooks."""
    marker = _marker_of(decorator)
    host = constant_text(argument(marker, 0, "project_name")) if marker else None
    if marker is None or host is None:
        return "", []
    modules = {home: home if isinstance(home, Module) else home.module for home in hook_homes()}
    declared = [home for home, module in modules.items() if package_of(module).strip("_") == host]
    return host, declared or _marked_homes(module_of(marker))


@memoised(())
def _marked_homes(beside: Module) -> list[Module | Class]:
    """Returns the modules and classes with functions marked as specs, in the package around a module."""
    markers: set[str] = set()
    for module in package_modules("HookspecMarker", beside):
        names = (name for word in spellings(module, "HookspecMarker") for name in module.names(word))
        calls = filter(None, (enclosing(name, cst.Call) for name in names))
        markers.update(last_name(target) for call in calls for target in targets(call))
    homes: dict[Module | Class, None] = {}
    for marker in sorted(markers):
        for module in package_modules(marker, beside):
            for name in (name for word in spellings(module, marker) for name in module.names(word)):
                definition = enclosing(name, cst.FunctionDef)
                if definition and _is_spec(spec := function_of(definition)):
                    homes[spec.cls or module] = None
    return list(homes)


def _collector(function: Function) -> tuple[str, list[Module | Class]]:
    """Returns the host that takes a function for a hook by its name alone, as `_specifier` does."""
    prefixes = project().catalogue.table("hook-names")
    host = next((host for host, patterns in prefixes.items() if function.name in patterns), "")
    if not host or function.decorators:
        return "", []
    homes = [home for home in hook_homes() if prefixes[host].has_any(bound_names(home))]
    siblings = {name for name in bound_names(function.cls or function.module) if name in prefixes[host]}
    is_plugin = any(siblings.intersection(bound_names(home)) for home in homes)
    is_conftest = function.cls is None and os.path.basename(function.module.path) == "conftest.py"
    return host, homes if (is_plugin or is_conftest) and not uses(function, Where.TESTS) else []


def _is_specified_elsewhere(function: Function, name: str, host: str) -> bool:
    """Returns whether the project or another installed plugin specifies a hook, or calls it."""
    for module in modules_spelling(name, *installed_plugins(host)):
        if module.attributes(name):
            return True
        others = [other for other in map(function_of, module.definitions(name)) if other is not function]
        if any(not module.is_own or _is_spec(other) for other in others):
            return True
    return False


def overrides_nothing(function: Function) -> Class | None:
    """Returns the host's class, if a method is marked `@override` and no base has a member of its name."""
    is_marked = any(_OVERRIDE.intersection(names_of(decorator)) for decorator in function.decorators)
    cls = function.cls
    hosts = [base for base in host_classes(cls) if base is not cls] if is_marked else []
    if cls is None or not hosts or function.name.startswith("__") or declares(cls, function.name, 1):
        return None
    return hosts[0]
