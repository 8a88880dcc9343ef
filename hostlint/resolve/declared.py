"""What the settings say about hosts, as values that the resolver can use."""

import os
import re
from collections.abc import Iterator
from functools import cache
from keyword import iskeyword

import libcst as cst

from hostlint.config.hosts import Host, package_table
from hostlint.config.names import Names
from hostlint.errors import HostlintError, suggestion
from hostlint.resolve import classes, queries
from hostlint.resolve.bindings import bindings_in, bound_names
from hostlint.resolve.context import memoised, project
from hostlint.resolve.dependencies import COMPILED, top_packages
from hostlint.resolve.importers import module_stem
from hostlint.resolve.modules import all_imports, import_module
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.searches import files_spelling
from hostlint.resolve.values import External, Instance, Method, Value
from hostlint.source.syntax import dotted, last_name
from hostlint.source.tree import parent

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


def result_by_hand(method: Function) -> cst.Annotation | None:
    """Returns the result type that a pack's `methods` gives to a method which the host leaves unannotated."""
    for host in project().catalogue.hosts:
        if (
            method.name in host.methods
            and method.cls in map(named, host.api)
            and (written := handwritten(host))
        ):
            return getattr(getattr(classes.find_method(written, method.name), "node", None), "returns", None)
    return None


def _declares(owner: Class | Module, name: str) -> bool:
    return bool(classes.find_member(owner, name) if isinstance(owner, Class) else bindings_in(owner, name))


@memoised()
def receiver_value(host: Host) -> Value | None:
    """What the host's `receivers` hold."""
    value = next(filter(None, map(named, host.api)), None) or handwritten(host)
    if isinstance(value, Module) and value.is_package and host.receivers == (host.name,):
        return None  # a variable that is named after a package holds one of its objects, not the package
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
    module = module_of(node)
    hosts = [host for receiver, host in claims if spelling.endswith(f".{receiver}")]
    return chosen([host for host in hosts if applies(host, module, last_name(node))], module)


@memoised(False)
def applies(host: Host, module: Module, name: str) -> bool:
    """Returns whether a receiver or hook of this name means the host in a module.

    That a package is installed does not make every `app` its own. The module has to import it, or show a
    telltale: a hook of that name, or a member that it takes from the receiver.
    """
    if not host.automatic or not imported_packages(module).isdisjoint(host.packages):
        return True
    telltales = Names(host.telltales)
    if name not in (receiver.rpartition(".")[2] for receiver in (*host.receivers, *host.injected)):
        return name in telltales
    if not module.is_own:
        return False
    return "*" in host.telltales or any(map(telltales.__contains__, _members_taken(module, name)))


def _members_taken(module: Module, receiver: str) -> Iterator[str]:
    """Yields `x` for each `receiver.x` and `self.receiver.x` in a module."""
    for name in module.names(receiver, r"[\s)]*\."):
        above = parent(name)
        taken = parent(above) if type(above) is cst.Attribute and above.attr is name else above
        if type(taken) is cst.Attribute:
            yield taken.attr.value


@memoised(frozenset())
def imported_packages(module: Module) -> set[str]:
    """Returns the top-level packages that a module imports, anywhere in it."""
    return top_packages(all_imports(module))


def chosen(hosts: list[Host], module: Module) -> Host | None:
    """Of hosts that claim one name: the project's own, or else the one whose package the module imports."""
    hosts = [host for host in hosts if not host.pack] or hosts
    if len(hosts) > 1:
        imported = [host for host in hosts if not imported_packages(module).isdisjoint(host.packages)]
        hosts = imported or [host for host in hosts if not host.automatic]
    return hosts[0] if len(hosts) == 1 else None


@memoised(())
def _namespaces() -> list[str]:
    """The folders of the hosts' top-level packages that have no `__init__.py`."""
    declared = {package for host in project().catalogue.hosts if not host.pack for package in host.packages}
    return [path for path in map(project().locate, sorted(declared)) if path.endswith(os.sep)]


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
def _owners(package: str) -> dict[object, Host]:
    """Returns the hosts by class and by module name. Automatic packs for other packages are left out."""
    found: dict[object, Host] = {}
    for host in project().catalogue.hosts:
        if host.automatic and package not in host.packages:
            continue
        for api in filter(None, (*map(named, host.api), handwritten(host))):
            name = (
                _full_name(api) if isinstance(api, Module) else api.name if isinstance(api, External) else ""
            )
            found[name or (api.cls if isinstance(api, Instance) else api)] = host
    return found


@memoised()
def host_of(value: Value | None) -> Host | None:
    """Returns the host that a module, function, class or instance belongs to, by inheritance too."""
    if isinstance(value, Instance):
        return host_of(value.cls)
    if not isinstance(value, Module | Class | Function) or not project().has_hosts:
        return None
    chain: list[Module | Class | Function] = [value]
    if isinstance(value, Class):
        chain = [cls for cls in classes.mro(value) if isinstance(cls, Class)]
    finders = (_exact_host, _holder, _installed_host)
    return next(filter(None, (find(definition) for find in finders for definition in chain)), None)


def _home(definition: Module | Class | Function) -> Module:
    return definition if isinstance(definition, Module) else definition.module


def _exact_host(definition: Module | Class | Function) -> Host | None:
    return _owners(package_of(_home(definition))).get(definition)


def _installed_host(definition: Module | Class | Function) -> Host | None:
    module, checked = _home(definition), project()
    if module.is_own or module.is_synthetic or not checked.sees_dependencies:
        return None
    return _package_host(package) if checked.is_host_package(package := package_of(module)) else None


@cache
def _package_host(package: str) -> Host:
    return Host.from_table(package, package_table(package) | {"stable": True}, automatic=True)


def _holder(value: Module | Class | Function) -> Host | None:
    name = _full_name(_home(value))
    owners = _owners(name.partition(".")[0])
    while name and name not in owners:
        name = name.rpartition(".")[0]
    return owners.get(name) or _exporter(value)


def _exporter(value: Module | Class | Function) -> Host | None:
    """The host whose module passes on a definition from elsewhere in its package."""
    if isinstance(value, Module) or value.outer:
        return None
    package = package_of(value.module)
    for name, host in _owners(package).items():
        api = named(name) if isinstance(name, str) and name.partition(".")[0] == package else None
        if api and queries.member(api, value.name) is value:
            return host
    return None


@memoised(())
def hook_homes(host: Host | None = None) -> list[Module | Class]:
    """Returns the modules and classes that specify the hooks of one host, or of all."""
    found = (named(name) for owner in ([host] if host else project().catalogue.hosts) for name in owner.hooks)
    return [home for home in found if isinstance(home, Module | Class)]


def belongs_to(value: Value | None, host: Host) -> bool:
    """Whether a value is this host's, although a more exact declaration may claim it too."""
    cls = value.cls if isinstance(value, Instance) else value
    chain = [one for one in classes.mro(cls) if isinstance(one, Class)] if isinstance(cls, Class) else [cls]
    homes = (one.module if isinstance(one, Class | Function) else one for one in chain)
    return any(host_of(one) is host for one in (*chain, *homes))


def verify_hosts() -> None:
    """Refuses to go on when a declared host cannot be found."""
    for host in (host for host in project().catalogue.hosts if not host.automatic):
        # A pack may name things that this version lacks, so only its package has to be there.
        for name in host.packages[:1] if host.pack else (*host.api, *host.hooks):
            if not _is_there(name):
                raise HostlintError(f"{_declaration(host)} needs `{name}`, but {_trouble(name)}")


def _declaration(host: Host) -> str:
    """Returns where and how the user has asked for a host."""
    settings = project().settings
    if host.pack and host.pack in settings.table.get("packs", ()):
        return f"{settings.file}: the pack `{host.pack}`"
    return "--host" if host.pack or host.file == "--host" else f"{settings.file}: `hosts.{host.name}`"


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
