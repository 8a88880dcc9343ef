"""What the settings say about hosts, as values that the resolver can use."""

import os
import re
from keyword import iskeyword

import libcst as cst

from hostlint.config.hosts import Host
from hostlint.errors import HostlintError, suggestion
from hostlint.resolve import classes, queries
from hostlint.resolve.bindings import bindings_in, bound_names
from hostlint.resolve.context import memoised, project
from hostlint.resolve.importers import module_stem
from hostlint.resolve.modules import all_imports, import_module
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.searches import files_spelling
from hostlint.resolve.values import External, Instance, Method, Value
from hostlint.source.syntax import dotted, last_name

COMPILED = (".so", ".pyd", ".pyc")
_PACKAGES = re.compile(r"(?<![\w.])([^\W\d]\w*)\.\w")


@memoised()
def named(name: str) -> Value | None:
    """What a dotted name in the settings stands for. A namespace package is `External`."""
    parts = name.split(".")
    for length in range(len(parts), 0, -1):
        value: Value | None = import_module(None, ".".join(parts[:length]), 0)
        if isinstance(value, Module):
            for part in parts[length:]:
                value = value and queries.member(value, part)
            return None if isinstance(value, External) else value
    return External(name) if project().locate(name) else None


def _written(host: Host, part: str, signatures: dict[str, str], lines: list[str]) -> Module:
    """A module of signatures from the settings. Their types are dotted paths, or names from `typing`."""
    packages = sorted({name for text in signatures.values() for name in _PACKAGES.findall(text)})
    imports = ["from typing import *", *(f"import {name}" for name in packages)]
    return project().synthetic(f"hosts.{host.name}{part}", "\n".join([*imports, *lines]))


@memoised()
def handwritten(host: Host) -> Class | None:
    """A class that holds the host's `methods`. A host that has only `events` gets an empty one."""
    if not host.methods and (host.api or not host.events):
        return None
    lines = [f"    def {name}(self, {text[1:]}: ..." for name, text in host.methods.items()]
    name = host.api[0].rpartition(".")[2] if host.api else host.name
    name = name if name.isidentifier() and not iskeyword(name) else "Host"
    module = _written(host, "", host.methods, [f"class {name}:", *lines, "    pass"])
    return found if isinstance(found := bindings_in(module, name)[-1], Class) else None


def event_signature(host: Host, method: str, event: str) -> Function | None:
    """A function with the parameters that the callbacks of an event are given."""
    events = host.events.get(method, {})
    if event not in events:
        return None
    lines = [f"def event{index}{text}: ..." for index, text in enumerate(events.values())]
    found = bindings_in(_written(host, f".{method}", events, lines), f"event{[*events].index(event)}")
    return found[0] if isinstance(found[0], Function) else None


def by_hand(owner: Class | Module, name: str) -> Method | None:
    """What `methods` puts beside an `api`. A project's word wins over the source, a pack's does not."""
    for host in project().catalogue.hosts:
        if name in host.methods and (written := handwritten(host)):
            apis = [api.cls if isinstance(api, Instance) else api for api in map(named, host.api)]
            if owner in apis and not (host.pack and _declares(owner, name)):
                function = classes.find_method(written, name)
                return Method(function, Instance(written)) if function else None
    return None


def _declares(owner: Class | Module, name: str) -> bool:
    return bool(classes.find_member(owner, name) if isinstance(owner, Class) else bindings_in(owner, name))


@memoised()
def receiver_value(host: Host) -> Value | None:
    """What the host's `receivers` hold."""
    value = next(filter(None, map(named, host.api)), None) or handwritten(host)
    return Instance(value) if isinstance(value, Class) else value


@memoised({})
def _claims() -> dict[str, list[tuple[str, Host]]]:
    found: dict[str, list[tuple[str, Host]]] = {}
    for host in project().catalogue.hosts:
        for receiver in host.receivers:
            found.setdefault(receiver.rpartition(".")[2], []).append((receiver, host))
    return found


def receiver_host(node: cst.CSTNode) -> Host | None:
    """The host whose `receivers` match the way that an expression is spelt."""
    if not (claims := _claims().get(last_name(node))):
        return None
    spelling = f".{dotted(node) or last_name(node)}"
    return chosen([host for receiver, host in claims if spelling.endswith(f".{receiver}")], module_of(node))


def chosen(hosts: list[Host], module: Module) -> Host | None:
    """Of hosts that claim one name: the project's own, or else the one whose package the module imports."""
    hosts = [host for host in hosts if not host.pack] or hosts
    if len(hosts) > 1:
        imported = {one.module.partition(".")[0] for one in all_imports(module) if not one.level}
        hosts = [host for host in hosts if not imported.isdisjoint(host.packages)]
    return hosts[0] if len(hosts) == 1 else None


@memoised(())
def _namespaces() -> list[str]:
    """The folders of the hosts' top-level packages that have no `__init__.py`."""
    return [path for path in map(project().locate, sorted(project().host_packages)) if path.endswith(os.sep)]


def _full_name(module: Module) -> str:
    """Unlike `qualname`, it starts with the host's namespace package."""
    for folder in _namespaces():
        if module.path.startswith(folder):
            above = os.path.dirname(folder.rstrip(os.sep))
            return os.path.relpath(module_stem(module.path), above).replace(os.sep, ".")
    return module.qualname


def package_of(module: Module) -> str:
    return _full_name(module).partition(".")[0]


@memoised({})
def _owners() -> dict[object, Host]:
    """The classes that are hosts, and the names of the modules and packages that are."""
    found: dict[object, Host] = {}
    for host in project().catalogue.hosts:
        for api in filter(None, (*map(named, host.api), handwritten(host))):
            name = (
                _full_name(api) if isinstance(api, Module) else api.name if isinstance(api, External) else ""
            )
            found[name or (api.cls if isinstance(api, Instance) else api)] = host
    return found


@memoised()
def host_of(value: Value | None) -> Host | None:
    """The declared host that a module, function, class or instance belongs to, by inheritance too."""
    if isinstance(value, Instance):
        return host_of(value.cls)
    if isinstance(value, Class) and project().catalogue.hosts:
        chain = [one for one in classes.mro(value) if isinstance(one, Class)]
        exact = (_owners().get(one) for one in chain)
        return next(filter(None, exact), None) or next(filter(None, map(_holder, chain)), None)
    return _holder(value) if isinstance(value, Module | Function) and project().catalogue.hosts else None


def _holder(value: Module | Class | Function) -> Host | None:
    owners = _owners()
    if value in owners:
        return owners[value]
    name = _full_name(value if isinstance(value, Module) else value.module)
    while name and name not in owners:
        name = name.rpartition(".")[0]
    return owners.get(name) or _exporter(value)


def _exporter(value: Module | Class | Function) -> Host | None:
    """The host whose module passes on a definition from elsewhere in its package."""
    if isinstance(value, Module) or value.outer:
        return None
    package = package_of(value.module)
    for name, host in _owners().items():
        api = named(name) if isinstance(name, str) and name.partition(".")[0] == package else None
        if api and queries.member(api, value.name) is value:
            return host
    return None


@memoised(())
def hook_homes() -> list[Module | Class]:
    """The modules and classes that specify hooks."""
    found = (named(name) for host in project().catalogue.hosts for name in host.hooks)
    return [home for home in found if isinstance(home, Module | Class)]


def belongs_to(value: Value | None, host: Host) -> bool:
    """Whether a value is this host's, although a more exact declaration may claim it too."""
    cls = value.cls if isinstance(value, Instance) else value
    chain = [one for one in classes.mro(cls) if isinstance(one, Class)] if isinstance(cls, Class) else [cls]
    homes = (one.module if isinstance(one, Class | Function) else one for one in chain)
    return any(host_of(one) is host for one in (*chain, *homes))


def verify_hosts() -> None:
    """Refuses to go on when a declared host cannot be found."""
    settings = project().settings
    for host in project().catalogue.hosts:
        # A pack may name things that this version lacks, so only its package has to be there.
        for name in host.packages[:1] if host.pack else (*host.api, *host.hooks):
            if not _is_there(name):
                what = f"the pack `{host.pack}`" if host.pack else f"`hosts.{host.name}`"
                raise HostlintError(f"{settings.file}: {what} needs `{name}`, but {_trouble(name)}")


def _is_there(name: str) -> bool:
    """Returns whether a dotted name finds a host, and not a folder or module that merely has its name."""
    found = named(name)
    if isinstance(found, External):
        folders = list(project().copies(name))
        files = (file for folder in folders for _, _, files in os.walk(folder) for file in files)
        if not any(file.endswith((".py", ".pyi")) for file in files):
            return False
        if wanted := _imported_from(name) - {""}:
            return any(project().locate(f"{name}.{child}") for child in wanted)
        return any(map(project().outside_folder, folders))
    if isinstance(found, Module) and found.is_own and project().is_namesake(found.import_root, name):
        wanted = _imported_from(name)
        return any(queries.member(found, child) if child else bound_names(found) for child in wanted)
    return found is not None


def _imported_from(package: str) -> set[str]:
    """Returns the names that the project imports right below a package; "" is the package itself."""
    children = set()
    for path in files_spelling(package.partition(".")[0]):
        for imported in all_imports(project().module(path)):
            target = f"{imported.full or imported.module}.{imported.member.strip('*')}"
            if not imported.level and target.startswith(f"{package}."):
                children.add(target.removeprefix(f"{package}.").partition(".")[0])
    return children


def _trouble(name: str) -> str:
    parts = name.split(".")
    length = next((n for n in range(len(parts) - 1, 0, -1) if named(".".join(parts[:n]))), 0)
    outer, word, missing = ".".join(parts[:length]), parts[length], ".".join(parts[: length + 1])
    holder = named(outer) if outer else None
    if isinstance(holder, Module) and isinstance(source := queries.member(holder, word), External):
        missing = source.name.removesuffix("()").rpartition(".")[0] or missing
    if is_compiled(missing):
        return (
            f"`{missing}` is only a compiled module, which cannot be read without running it; install its "
            f"stubs, put a .pyi file for it in `search-paths` (`stubgen -m {missing}` writes one), "
            "or declare the signatures under `methods` instead of `api`"
        )
    if isinstance(holder, Module | Class):
        module = holder if isinstance(holder, Module) else holder.module
        if module.error:
            return f"{module.path} is unreadable: {module.error.reason}"
        if bindings_in(holder, word):
            return f"what `{word}` stands for in {module.path} cannot be worked out; name the class itself"
        return f"`{outer}` ({module.path}) has no `{word}`{suggestion(word, bound_names(holder))}"
    return (
        "it cannot be found in the project, `search-paths` or the environment; "
        "install it, point `python` or `search-paths` to it, or commit what `hostlint lock` writes"
    )


def is_compiled(name: str) -> bool:
    """Whether a module is there as an extension or as bytecode."""
    package, _, word = name.rpartition(".")
    found = project()
    if package:
        folders = [os.path.dirname(found.locate(package))]
    else:
        folders = [*found.own_folders, *found.search_folders, *found.host_folders]
    files = (file for folder in folders for file in found.workspace.listing(folder))
    return any(file.startswith(f"{word}.") and file.endswith(COMPILED) for file in files)
