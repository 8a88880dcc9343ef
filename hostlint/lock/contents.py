"""Makes the files of a lock from the installed hosts."""

import os
import re
from collections.abc import Iterator
from keyword import iskeyword
from typing import NamedTuple

from hostlint.config.settings import Settings
from hostlint.lock.closure import Closure, Stub
from hostlint.lock.manifest import GENERATED, MANIFEST, manifest_text
from hostlint.lock.opening import ask, open_project
from hostlint.lock.versions import host_version
from hostlint.resolve.context import checking
from hostlint.resolve.declared import verify_hosts
from hostlint.resolve.modules import all_imports
from hostlint.resolve.projects import Project

# Other tools leave a file with this head alone, so that they cause no drift.
_HEAD = (GENERATED, "# fmt: off", "# isort: skip_file", "# ruff: noqa", "# mypy: ignore-errors")
_MODULE_FILE = re.compile(r"(\w+)(?:\.pyi?|(?:\.[\w-]+)?\.(?:so|pyd))")


class Lock(NamedTuple):
    files: dict[str, str]
    """Texts by path within the lock, with `/` as the separator."""
    versions: dict[str, str]
    problems: list[str]
    """The places in the hosts that could not be read. They are locked as unknown."""


def _wanted(project: Project) -> Iterator[str]:
    """The dotted names in hosts that the declarations and the project's code use."""
    packages = project.host_packages
    mention = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, packages))})(?:\.\w+)+")
    for host in project.catalogue.hosts:
        yield from (*host.api, *host.hooks)
        yield from mention.findall(repr(host[3:]))
    for path in project.workspace.files:
        if not any(project.workspace.mentions(path, package) for package in packages):
            continue
        with checking(project):
            module = project.module(path)
            yield from mention.findall(module.source.text)
            for one in all_imports(module):
                if not one.level and one.module.partition(".")[0] in packages:
                    name = f"{one.full or one.module}.{one.member}".rstrip(".*")
                    below = re.findall(rf"\b{re.escape(one.alias)}((?:\.\w+)+)", module.source.text)
                    yield from (name + rest for rest in ("", *below) if not (rest and one.full))
        project.trim()


def _other_submodules(project: Project, package: Stub, locked: set[str]) -> list[str]:
    """The package's modules that have no stub. They are named, so that nothing takes them for missing."""
    folder = os.path.dirname(package.source)
    names = set()
    for entry in project.workspace.listing(folder):
        if file := _MODULE_FILE.fullmatch(entry):
            names.add(file[1])
        elif any(map(_MODULE_FILE.fullmatch, project.workspace.listing(os.path.join(folder, entry)))):
            names.add(entry)
    bound = set(package.uses) | {"__init__", "__main__"}
    with checking(project):
        bound |= {one.alias for one in all_imports(project.module(package.source))}
    names = {name for name in names - bound if name.isidentifier() and not iskeyword(name)}
    return sorted(name for name in names if f"{package.name}.{name}" not in locked)


def make_lock(settings: Settings) -> Lock:
    project = open_project(settings, locked=False)
    ask(project, verify_hosts)
    closure = Closure(project)
    for name in sorted(set(_wanted(project))) if project.host_packages else ():
        closure.add(name)
    stubs = sorted(closure.outside(), key=lambda stub: stub.name)
    locked = {stub.name for stub in stubs}
    files = {}
    for stub in stubs:
        lines = [*_HEAD, *stub.lines]
        if stub.is_package and (others := _other_submodules(project, stub, locked)):
            lines += ["", "# Not locked:", *(f"from . import {name}" for name in others)]
        files[stub.name.replace(".", "/") + "/__init__" * stub.is_package + ".pyi"] = "\n".join([*lines, ""])
    with checking(project):
        stated = {package: host_version(package) for package in project.host_packages & locked}
    versions = {package: version for package, version in sorted(stated.items()) if version}
    if files:
        files[MANIFEST] = manifest_text(versions)
    return Lock(files, versions, [problem for stub in stubs for problem in stub.problems])
