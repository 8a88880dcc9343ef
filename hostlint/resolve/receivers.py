"""Untyped names that hold a host: by their spelling, or because of who calls their function."""

import sys

import libcst as cst

from hostlint.config.hosts import Host
from hostlint.config.names import Names
from hostlint.resolve import annotations, classes, declared, handing, queries
from hostlint.resolve.bindings import bindings_in, position_of
from hostlint.resolve.context import current, memoised, project, shared
from hostlint.resolve.fixtures import fixture_value
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, scope_of
from hostlint.resolve.signatures import parameters_of, slots
from hostlint.resolve.values import NONE, External, Instance, Method, Value
from hostlint.source.syntax import argument, assigned, is_name, last_name, string, subscripts


def as_receiver(node: cst.Name | cst.Attribute, value: Value | None) -> Value | None:
    """The host, if the expression is spelt like one and nothing shows it to be something else."""
    if value is not None and not isinstance(value, External):
        return value
    host = declared.receiver_host(node)
    if host is None or not (_is_unread(node, value, host) if value else _is_untold(node, host)):
        return value
    return declared.receiver_value(host) or value


def fetched(node: cst.Call | cst.Subscript) -> Value | None:
    """The host that `getattr(ctx, "app")`, `ctx.get("app")` or `ctx["app"]` takes from an unknown object."""
    hosts = [host for host in project().catalogue.hosts if host.receivers and not host.pack]
    holder = key = None
    if isinstance(node, cst.Subscript):
        holder, key = node.value, next(iter(subscripts(node)), None)
    elif is_name(node.func, "getattr"):
        holder, key = argument(node, 0), argument(node, 1)
    elif type(node.func) is cst.Attribute and node.func.attr.value == "get":
        holder, key = node.func.value, argument(node, 0)
    if not hosts or holder is None or not (name := string(key)):
        return None
    spellings = (name, f"{last_name(holder)}.{name}")
    host = next((host for host in hosts if any(one in host.receivers for one in spellings)), None)
    is_context = last_name(holder).lstrip("_") in project().catalogue["context-names"]
    is_context = is_context or is_name(getattr(node, "func", None), "getattr")
    return declared.receiver_value(host) if host and is_context and not queries.value_of(holder) else None


def _is_unread(node: cst.Name | cst.Attribute, value: External, host: Host) -> bool:
    """Whether something from a library that is not read may be the host."""
    package = value.name.partition(".")[0]
    if value == NONE:
        return type(node) is cst.Name and all(_is_placeholder(one) for one in reaching(node))
    if package in (host.name, *host.packages):
        return not host.api
    if value.name.endswith(")") or "." not in value.name:
        return False
    return "()" in value.name or not (host.pack or package in sys.stdlib_module_names)


def _is_placeholder(binding: object) -> bool:
    """`app = None` at the top of a module, which someone else sets later."""
    return type(binding) is cst.Name and scope_of(binding) is None


def _is_untold(node: cst.Name | cst.Attribute, host: Host) -> bool:
    """Whether nothing is known about where an unresolved name's value comes from."""
    if type(node) is cst.Name:
        sources: list[object] = [*reaching(node)]
    elif isinstance(node, cst.Attribute) and isinstance(base := queries.value_of(node.value), Instance):
        sources = [*classes.attribute_sources(base.cls, node.attr.value)]
    else:
        return True
    return all(_says_nothing(one, host) for one in sources if isinstance(one, cst.CSTNode))


def _says_nothing(target: cst.CSTNode, host: Host) -> bool:
    if not _is_untyped(target):
        return False
    if type(target) is cst.Param:
        return parameter_value(target) is not None
    source = assigned(target)
    if source is None:
        return annotations.annotation_of(target) is not None or not host.pack
    if queries.value_of(source) not in (None, NONE, declared.receiver_value(host)):
        return False
    source = source.expression if type(source) is cst.Await else source
    callee = queries.value_of(source.func) if type(source) is cst.Call else None
    return not (isinstance(callee, Method) and declared.host_of(callee.receiver) is host)


def _is_untyped(target: cst.CSTNode) -> bool:
    annotation = annotations.annotation_of(target)
    return annotation is None or all(
        is_name(one, "None") or annotations.typing_name(one) in ("Any", "object")
        for one in annotations.alternatives(annotation)
    )


@memoised()
def parameter_value(parameter: cst.Param) -> Value | None:
    """What a parameter holds that its annotation, if it has one, says nothing about."""
    if not _is_untyped(parameter):
        return None
    function = classes.function_with(parameter)
    annotation = inherited_annotation(parameter)
    if annotation and (inherited := annotations.instance_of(annotation)):
        return inherited
    if parameter.default and queries.value_of(parameter.default) not in (None, NONE):
        return None
    host = _injector(parameter, function) or declared.receiver_host(parameter.name)
    given = fixture_value(parameter, function) if project().has_hosts else None
    if isinstance(given, Instance) and handing.is_host_value(given):
        return given
    if isinstance(given, Instance) and host and host.automatic:
        return None
    if host and (named := declared.receiver_value(host)):
        values = [*dict.fromkeys(filter(None, handing.handed(parameter, function)))]
        if not values or any(declared.belongs_to(value, host) for value in values):
            return values[0] if len(values) == 1 else named
    return _agreed_by_callers(parameter, function) if _may_be_agreed(parameter, function) else None


def _may_be_agreed(parameter: cst.Param, function: Function) -> bool:
    """Spares each of the many files that use a definition the search which finds nothing."""
    path = function.module.path
    if not handing.is_searched(parameter, function):
        return False
    if path == current().path or current().is_shared:
        return True
    key = _may_be_agreed, path, function.title, parameter.name.value, position_of(parameter)
    return shared(key, lambda: _agreed_by_callers(parameter, function) is not None, path)


def _agreed_by_callers(parameter: cst.Param, function: Function) -> Value | None:
    """Returns the host's object that every caller passes.

    Where one passes the object that a host's `receivers` hold, the unknown ones are taken to do so too.
    """
    hosts = [host for host in project().catalogue.hosts if declared.applies(host, function.module, "")]
    found, has_unknown = None, False
    for value in handing.handed(parameter, function):
        has_unknown = has_unknown or value is None
        if value and (
            value != (found or value) or isinstance(value, Class) or not handing.is_host_value(value)
        ):
            return None
        found = found or value
        if has_unknown and not (found in map(declared.receiver_value, hosts) if found else hosts):
            return None
    return found


def _injector(parameter: cst.Param, function: Function) -> Host | None:
    """The host whose `injected` names hold it in this function."""
    for host in project().catalogue.hosts:
        name = parameter.name.value
        if name in host.injected and declared.applies(host, function.module, name):
            spellings = [function.name, *(f"@{name}" for name in classes.decorator_names(function))]
            if Names(host.injected_into).has_any(spellings):
                return host
    return None


def inherited_annotation(parameter: cst.Param) -> cst.BaseExpression | None:
    """What the hook's specification, or the host's method that is overridden, declares for a parameter."""
    name, function = parameter.name.value, classes.function_with(parameter)
    model = (hook_spec(function) or overridden(function)) if project().has_hosts else None
    if model is None:
        return None
    theirs = next((one for one in model.parameters if one.name.value == name and not one.star), None)
    if theirs is None and model.cls and function.cls and model.name != "__init__":
        pairs = zip(*(slots(parameters_of(one.node.params)) for one in (function, model)), strict=False)
        taken = {one.name.value for one in function.parameters}
        found = (other.node for own, other in pairs if own.node is parameter and other.name not in taken)
        theirs = next((one for one in found if type(one) is cst.Param), None)
    return annotations.annotation_of(theirs) if theirs else None


def overridden(function: Function) -> Function | None:
    """The declared host's method that a method of a subclass replaces."""
    cls = function.cls
    for base in classes.mro(cls)[1:] if cls and declared.host_of(cls) else ():
        if isinstance(base, Class) and declared.host_of(base):
            if written := declared.by_hand(base, function.name):
                return written.function
            if found := bindings_in(base, function.name):
                return last if isinstance(last := found[-1], Function) else None
    return None


def hook_spec(function: Function, name: str = "") -> Function | None:
    """The specification of the hook that a function implements, under its own name or the one given."""
    hosts = (host for host in project().catalogue.hosts if host.hooks)
    applying = (host for host in hosts if declared.applies(host, function.module, name or function.name))
    for home in (home for host in applying for home in declared.hook_homes(host)):
        if function.outer is not home and function.module is not home:
            found = queries.member(home, name or function.name)
            if isinstance(found, Function) and found is not function and not found.name.startswith("_"):
                is_local = isinstance(home, Class) or found.module is home or home.is_package
                return found if is_local else None
    return None
