"""What the settings say about hosts, as values that the resolver can use."""

import libcst as cst

from hostlint.config.hosts import Host
from hostlint.errors import HostlintError
from hostlint.resolve import classes, members
from hostlint.resolve.context import memoised, project
from hostlint.resolve.modules import import_module
from hostlint.resolve.scopes import Class, Module
from hostlint.resolve.values import External, Instance, Value
from hostlint.source.syntax import dotted, last_name


@memoised()
def named(name: str) -> Value | None:
    """What a dotted name in the settings stands for."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        value: Value | None = import_module(None, ".".join(parts[:length]), 0)
        if isinstance(value, Module):
            for part in parts[length:]:
                value = value and members.member(value, part)
            return None if isinstance(value, External) else value
    return None


@memoised()
def handwritten(host: Host) -> Class | None:
    """A class that holds the host's `methods`."""
    if not host.methods:
        return None
    lines = [f"    def {name}(self, {text[1:]}: ..." for name, text in host.methods.items()]
    name = host.name if host.name.isidentifier() else "Host"
    module = project().synthetic(f"hosts.{host.name}", "\n".join([f"class {name}:", *lines]))
    return found if isinstance(found := members.member(module, name), Class) else None


@memoised()
def receiver_value(host: Host) -> Value | None:
    """What the host's `receivers` hold."""
    value = next(filter(None, map(named, host.api)), None) or handwritten(host)
    return Instance(value) if isinstance(value, Class) else value


def receiver_host(node: cst.CSTNode) -> Host | None:
    """The host whose `receivers` match the way that an expression is spelt."""
    word = last_name(node)
    for host in project().catalogue.hosts:
        for receiver in host.receivers:
            if receiver == word or ("." in receiver and f".{dotted(node)}".endswith(f".{receiver}")):
                return host
    return None


def as_receiver(node: cst.Name | cst.Attribute, value: Value | None) -> Value | None:
    """The host, if the expression is spelt like one and `value` does not show it to be something else."""
    is_unread = type(node) is cst.Attribute and isinstance(value, External) and not value.name.endswith(")")
    host = receiver_host(node) if value is None or is_unread else None
    return (receiver_value(host) if host else None) or value


def parameter_value(parameter: cst.Param) -> Value | None:
    """What a parameter without an annotation holds."""
    host = receiver_host(parameter.name)
    return receiver_value(host) if host else None


@memoised()
def host_of(value: Value | None) -> Host | None:
    """The declared host that a module, class or instance belongs to."""
    if isinstance(value, Instance):
        return host_of(value.cls)
    if not isinstance(value, Class | Module):
        return None
    chain = (
        [one for one in classes.mro(value) if isinstance(one, Class)] if isinstance(value, Class) else [value]
    )
    for host in project().catalogue.hosts:
        for api in (*map(named, host.api), handwritten(host)):
            if api in chain:
                return host
            if isinstance(api, Module) and any(
                f"{one.qualname}.".startswith(f"{api.qualname}.") for one in chain
            ):
                return host
    return None


def verify_hosts() -> None:
    """Refuses to go on when a declared host cannot be found."""
    for host in project().catalogue.hosts:
        for name in (*host.api, *host.hooks):
            if named(name) is None:
                raise HostlintError(
                    f"{host.file}: cannot find `{name}`, the host `{host.name}`; "
                    "install it, or point `python` or `search-paths` to it"
                )
