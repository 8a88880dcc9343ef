"""Finds the calls by which a host runs the project's overrides, hooks, entry points and callbacks."""

from collections.abc import Iterable

import libcst as cst

from hostlint.resolve import classes, declared
from hostlint.resolve.bindings import bindings_in, last_names
from hostlint.resolve.constants import constant_expression
from hostlint.resolve.context import current, memoised, project, shared
from hostlint.resolve.entry_points import METADATA_FILES, entry_point_groups
from hostlint.resolve.packages import modules_spelling, package_modules, strings_equal_to
from hostlint.resolve.references import local_reads
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.source.syntax import call_of, is_name, receiving_call, targets


def _calls(nodes: Iterable[cst.CSTNode]) -> list[cst.Call]:
    return [call for node in nodes if (call := call_of(node))]


@memoised(())
def calls_by_hosts(function: Function) -> list[cst.Call]:
    """Returns the calls by which a host runs a function as an override, a hook or an entry point."""
    if not project().has_hosts or type(function.node) is cst.Lambda or function.name == "__init__":
        return []
    return _as_override(function) or _as_hook(function) or _as_entry_point(function)


def _as_override(method: Function) -> list[cst.Call]:
    chain = classes.mro(method.cls) if method.cls and declared.host_of(method.cls) else []
    bases = (base for base in chain if isinstance(base, Class) and not base.module.is_own)
    return _calls(use for base in bases for use in classes.attribute_uses(base, method.name))


def _as_hook(function: Function) -> list[cst.Call]:
    """pluggy calls a hook as `manager.hook.name(...)`, and only with keywords."""
    hosts = (host for host in project().catalogue.hosts if host.hooks)
    applying = (host for host in hosts if declared.applies(host, function.module, function.name))
    homes = [
        home for host in applying for home in declared.hook_homes(host) if bindings_in(home, function.name)
    ]
    if not homes and "hookimpl" not in classes.decorator_names(function):
        return []
    modules = modules_spelling(
        function.name, *(home if isinstance(home, Module) else home.module for home in homes)
    )
    calls = _calls(use for module in modules for use in module.attributes(function.name))
    return [call for call in calls if call.args and all(arg.keyword for arg in call.args)]


def _as_entry_point(function: Function) -> list[cst.Call]:
    """A host loads a module, and calls `module.setup(...)` or what `getattr(module, "setup")` gives."""
    if function.outer or function.name.startswith("_"):
        return []
    callees: list[cst.CSTNode] = []
    for module in (module for home in _plugged_into() for module in package_modules(function.name, home)):
        callees += [use for use in module.attributes(function.name) if _is_loaded(use.value)]
        for call in filter(None, map(receiving_call, strings_equal_to(module, function.name))):
            if is_name(call.func, "getattr") and _is_loaded(call.args[0].value):
                variables = (target for target in targets(call) if type(target) is cst.Name)
                callees += [call, *(read for variable in variables for read in local_reads(variable))]
    return _calls(callees)


def _is_loaded(node: cst.BaseExpression) -> bool:
    source = constant_expression(node)
    return type(source) is cst.Call and project().catalogue["module-loaders"].has_any(last_names(source.func))


@memoised(())
def _plugged_into() -> list[Module]:
    """Returns the installed hosts without a pack that the project declares, or has an entry point for."""
    checked = project()
    current().files.update(map(checked.settings.path, METADATA_FILES))
    groups = shared((entry_point_groups,), lambda: entry_point_groups(checked.workspace))
    names = {group.partition(".")[0] for group in groups}.union(checked.host_packages)
    names.difference_update(*(host.packages for host in checked.catalogue.hosts if host.pack))
    found = (declared.named(name) for name in sorted(names) if checked.is_host_package(name))
    return [module for module in found if isinstance(module, Module) and not module.is_own]


@memoised(())
def calls_of_parameter(parameter: cst.Param) -> list[cst.Call]:
    """Returns a host's calls of what it is given: at once, or through the attribute in which it keeps it."""
    function = classes.function_with(parameter)
    if not declared.host_of(function.cls or function):
        return []
    reads = local_reads(parameter)
    kept = [target for read in reads for target in targets(read) if type(target) is cst.Attribute]
    owners = ((classes.self_class(target.value), target.attr.value) for target in kept)
    return _calls(
        [*reads, *(use for cls, name in owners if cls for use in classes.attribute_uses(cls, name))]
    )
