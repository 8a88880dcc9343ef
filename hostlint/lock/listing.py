"""Describes hosts as hostlint sees them: where each was found, and what it takes."""

import os
from collections.abc import Iterator

from hostlint.config.hosts import Host
from hostlint.errors import HostlintError, suggestion
from hostlint.lock.expressions import parameters, whole
from hostlint.resolve.bindings import bindings_in, bound_names
from hostlint.resolve.classes import decorator_names, find_member, find_method, method_kind, mro
from hostlint.resolve.context import project
from hostlint.resolve.declared import named
from hostlint.resolve.dependencies import top_packages
from hostlint.resolve.environment import is_locked
from hostlint.resolve.members import member
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import Instance, Method, Value
from hostlint.resolve.versions import host_version


def shown(path: str) -> str:
    """A path below the working directory is shown relative to it."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def _definition(value: Value | None) -> Module | Class | Function | None:
    inner = (
        value.cls if isinstance(value, Instance) else value.function if isinstance(value, Method) else value
    )
    return inner if isinstance(inner, Module | Class | Function) else None


def _place(name: str) -> str:
    if (found := _definition(named(name))) is None:
        return f"{name}: {'a namespace package' if named(name) else 'not found'}"
    module = found if isinstance(found, Module) else found.module
    row = "" if isinstance(found, Module) else f":{module.source.location(found.span[0]).row}"
    notes = host_version(name.partition(".")[0]), "locked" * is_locked(project().settings, module.path)
    note = ", ".join(filter(None, notes))
    return f"{name}{f' ({note})' if note else ''} in {shown(module.path)}{row}"


def summary(host: Host) -> Iterator[str]:
    yield f"{host.name} ({f'pack {host.pack}' if host.pack else shown(host.file)})"
    rows = [
        *(("api", _place(name)) for name in host.api),
        *(("hooks", _place(name)) for name in host.hooks),
        ("receivers", ", ".join(host.receivers)),
        ("methods", ", ".join(host.methods)),
        *(("events", f"{len(events)} for {method}") for method, events in host.events.items()),
    ]
    yield from (f"  {key:<10} {text}" for key, text in rows if text)


def overview() -> Iterator[str]:
    """Yields the summary of each declared host, and the place of each installed package that is imported."""
    checked = project()
    files = checked.workspace.files if checked.sees_dependencies else ()
    imported = {package for path in files for package in top_packages(checked.workspace.imports_of(path))}
    hosts = [host for host in checked.catalogue.hosts if not host.automatic]
    for host in hosts:
        yield from summary(host)
    for package in sorted(imported.difference(*(host.packages for host in hosts))):
        if checked.is_host_package(package):
            packs = {host.pack for host in checked.catalogue.hosts if package in host.packages}
            yield f"{package} (installed{''.join(f', pack {pack}' for pack in packs)})"
            yield f"  {'api':<10} {_place(package)}"


def _signature(name: str, function: Function) -> str:
    node = function.node
    returns = f" -> {whole(stated.annotation)}" if (stated := getattr(node, "returns", None)) else ""
    if method_kind(function) == "property":
        return name + returns.replace(" ->", ":", 1)
    is_bound = method_kind(function) in ("instance", "class")
    return f"{'async ' * function.is_async}{name}({parameters(node.params, is_bound)}){returns}"


def _signatures(name: str, found: Function | Class) -> list[str]:
    """One line, or one for each overload."""
    if isinstance(found, Class):
        init = find_method(found, "__init__")
        return [f"class {name}({parameters(init.node.params, True)})" if init else f"class {name}"]
    every = (one for one in bindings_in(found.outer or found.module, found.name) if isinstance(one, Function))
    overloads = [one for one in every if "overload" in decorator_names(one)]
    return [_signature(name, one) for one in overloads or [found]]


def _is_public(name: str) -> bool:
    return not name.startswith("_")


def _members(found: Module | Class | Function) -> Iterator[str]:
    if isinstance(found, Module):
        for name in filter(_is_public, bound_names(found)):
            value = member(found, name)
            if isinstance(value, Function | Class) and (found.is_package or value.module is found):
                yield from _signatures(name, value)
        return
    yield from _signatures(found.name, found)
    if isinstance(found, Class):
        names = {name for one in mro(found) if isinstance(one, Class) for name in bound_names(one)}
        for name in sorted(filter(_is_public, names)):
            if (bound := find_member(found, name)) and isinstance(first := bound[1][0], Function):
                yield from (f"  {line}" for line in _signatures(name, first))


def _details(host: Host) -> Iterator[str]:
    yield from summary(host)
    yield ""
    for name in (*host.api, *host.hooks):
        if found := _definition(named(name)):
            yield from _members(found)
    yield from (name + signature for name, signature in host.methods.items())
    for method, events in host.events.items():
        yield from (f'{method}("{event}", callback{signature})' for event, signature in events.items())


def described(name: str) -> Iterator[str]:
    """`name` is a host, a member of one (`host.method`), a pack, or a dotted name in a host's package."""
    hosts = project().catalogue.hosts
    if chosen := [host for host in hosts if name in (host.name, host.pack)]:
        for index, host in enumerate(chosen):
            yield from ("", *_details(host))[not index :]
        return
    head, _, rest = name.partition(".")
    apis = [f"{api}.{rest}" for host in hosts if host.name == head for api in (*host.api, *host.hooks)]
    for dotted in (*apis, name):
        if all(map(str.isidentifier, dotted.split("."))) and (found := _definition(named(dotted))):
            yield from (_place(dotted), "", *_members(found))
            return
    known = [host.name for host in hosts]
    hint = "" if head in known else suggestion(name, known)
    raise HostlintError(f"no host or member is called `{name}`{hint or '; `hostlint hosts` lists the hosts'}")
