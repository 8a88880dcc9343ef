"""Stored methods of services, hosts and proxies."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.confidence import Evidence
from hostlint.analysis.detached.held import (
    Taken,
    calls_of,
    holder_of,
    is_alias,
    is_builtin_container,
    is_method,
    is_patched,
    lasting_holder,
)
from hostlint.analysis.detached.replaced import is_kept_fresh, staleness
from hostlint.flow import can_follow, definitions, is_listed, stores_of
from hostlint.flow.backward import operands
from hostlint.resolve.names import spelled_names
from hostlint.resolve.services import services
from hostlint.semantic import (
    Class,
    External,
    Function,
    Instance,
    Module,
    all_imports,
    enclosing_function,
    find_method,
    host_of,
    module_of,
    mro,
    project,
    self_class,
    value_names,
    value_of,
)
from hostlint.source.syntax import dotted, last_name
from hostlint.source.tree import contains, executed


class Detached(NamedTuple):
    """A stored method. `proxy` is the expression that moves on; None for a service."""

    evidence: Evidence
    proxy: cst.BaseExpression | None = None


def detachment(method: Taken) -> Detached | None:
    """Returns how a stored method of a service or a proxy is at risk, unless `staleness` knows more."""
    holder, module = holder_of(method.node), module_of(method.node)
    if holder is None:
        return None
    proxy = _proxy_behind(method)
    if proxy is None and not _is_service(method):
        return None
    if lasting_holder(holder):
        evidence = Evidence.OUTLIVES_CALL
    elif proxy is None and module.wants_strict and _is_held_across_a_call(method):
        evidence = Evidence.HELD_ACROSS_A_CALL
    else:
        return None
    if not is_method(method) or staleness(method) or is_kept_fresh(method):
        return None
    # Code that replaces the method, or the stream, keeps the original on purpose.
    is_original = is_patched(module, method.name) or (proxy and is_patched(module, last_name(proxy)))
    return None if is_original else Detached(evidence, proxy)


def _is_held_across_a_call(method: Taken) -> bool:
    """Returns whether other code can run between taking a method and calling it."""
    function = enclosing_function(method.node)
    uses = [run.node for run in calls_of(method)]
    for node in executed(function.node.body) if function else ():
        is_harmless = node in uses or (type(node) is cst.Call and is_listed(node.func, "inspecting-calls"))
        if isinstance(node, cst.Call | cst.Await | cst.Yield) and not is_harmless:
            is_after = not contains(node, method.node) and can_follow(method.node, node)
            if is_after and any(not contains(node, use) and can_follow(node, use) for use in uses):
                return True
    return False


def _is_service(method: Taken) -> bool:
    """Returns whether the receiver is a declared host that may be replaced, or matches `services`."""
    receiver, value = method.receiver, value_of(method.receiver)
    if self_class(receiver) or isinstance(value, Class | Function | Module) or is_builtin_container(receiver):
        return False
    if host := host_of(value):
        return not host.stable
    patterns = services(project()).written
    parts = (dotted(receiver) or last_name(receiver)).split(".")
    if patterns.has_any([parts[-1].lstrip("_"), *(".".join(parts[start:]) for start in range(len(parts)))]):
        return value != External("str()")
    is_object = isinstance(value, Instance) or (isinstance(value, External) and value.name.endswith("()"))
    names = (name.rpartition(".")[2] for name in value_names(value) if is_object)
    classes = [name for name in names if name[:1].isupper() and name in patterns]
    if not classes or not isinstance(value, Instance):
        return bool(classes) and is_alias(method)
    module = module_of(receiver)
    imported = {found.member for found in all_imports(module)}
    named = (cls for cls in mro(value.cls) if isinstance(cls, Class) and cls.name in classes)
    near = (cls for cls in named if (cls.module is module and not cls.outer) or cls.name in imported)
    return is_alias(method) or any(find_method(cls, method.name) for cls in near)


def _prefixes(node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    yield node
    while type(node) is cst.Attribute:
        node = node.value
        yield node


def _proxy_name(node: cst.BaseExpression, may_be_renamed: bool) -> str | None:
    """Returns the catalogue's name for the proxy that an expression is."""
    names, value = spelled_names(node), value_of(node)
    if isinstance(value, External):
        is_imported = type(node) is cst.Name and value.name.endswith(f".{node.value}")
        if (may_be_renamed and "()" in value.name) or (is_imported and not stores_of(node)):
            names.append(value.name)
    return next((name for name in names if name in project().catalogue["proxies"]), None)


def _proxy_behind(method: Taken) -> cst.BaseExpression | None:
    """Returns the proxy that a receiver is part of, such as `request` in `request.args.get`."""
    for prefix in _prefixes(method.receiver):
        if name := _proxy_name(prefix, True):
            is_safe = f"{name}.{method.name}" in project().catalogue["safe-proxies"]
            return None if is_safe or ("()" in name and not is_alias(method)) else prefix
    function = enclosing_function(method.node)
    if function and function.name in project().catalogue["constructors"] and is_alias(method):
        return _default_proxy(method.receiver, function)
    return None


def _default_proxy(receiver: cst.BaseExpression, constructor: Function) -> cst.BaseExpression | None:
    """Returns the proxy that stands in for a parameter: as its default, or in `stream or sys.stdout`."""
    sources: list[cst.BaseExpression | cst.Param] = [receiver]
    for source in sources:
        if isinstance(source, cst.Param):
            earlier: list[cst.BaseExpression | cst.Param] = [source.default] if source.default else []
        else:
            earlier = [*operands(source), *definitions(source)]
        sources += [node for node in earlier if node not in sources and contains(constructor.node, node)]
    if not any(isinstance(source, cst.Param) for source in sources):
        return None
    return next(
        (node for node in sources if not isinstance(node, cst.Param) and _proxy_name(node, False)), None
    )
