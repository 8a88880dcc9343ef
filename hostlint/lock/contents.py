"""Makes the files of a lock from the installed hosts."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from hostlint.config.lock_manifest import GENERATED, MANIFEST, manifest_text
from hostlint.config.settings import Settings
from hostlint.lock.closure import Closure
from hostlint.lock.opening import ask, open_project
from hostlint.lock.remainder import added_members, modules_of, unlocked_submodules, without_crowds
from hostlint.lock.usage import method_calls
from hostlint.resolve.context import checking
from hostlint.resolve.declared import verify_hosts
from hostlint.resolve.modules import all_imports
from hostlint.resolve.projects import Project
from hostlint.resolve.versions import host_version

# Other tools leave a file with this head alone, so that they cause no drift.
_HEAD = (GENERATED, "# fmt: off", "# isort: skip_file", "# ruff: noqa", "# mypy: ignore-errors")
_TYPE = re.compile(r"[^\W\d]\w*(?:\.\w+)+")
_NOTES = {
    "__unlocked__": "# What the modules without a stub define or set. No class is taken to lack these.",
    "__calls__": "# How the package calls its methods. An override must take these calls.",
}


class Lock(NamedTuple):
    files: dict[str, str]
    """Texts by path within the lock, with `/` as the separator."""
    modules: int
    versions: dict[str, str]
    problems: list[str]
    """The places in the hosts that could not be read. They are locked as unknown."""


def _wanted(project: Project) -> Iterator[str]:
    """The dotted names in hosts that the declarations and the project's code use."""
    packages = project.host_packages
    mention = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, packages))})(?:\.\w+)+")
    for host in project.catalogue.hosts:
        yield from (*host.api, *host.hooks)
        for signatures in (host.methods, *host.events.values()):
            yield from _TYPE.findall(" ".join(signatures.values()))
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


def _stub_path(name: str, is_package: bool) -> str:
    return name.replace(".", "/") + "/__init__" * is_package + ".pyi"


def make_lock(settings: Settings) -> Lock:
    """Locks the hosts' own packages whole, and of the libraries behind them what their signatures need."""
    project = open_project(settings, locked=False)
    ask(project.with_dependencies, verify_hosts)
    closure = Closure(project)
    for name in sorted(set(_wanted(project))):
        closure.add(name)
    tops = {stub.name.partition(".")[0] for stub in closure.outside()}
    packages = {top: ask(project, partial(modules_of, top)) for top in sorted(tops)}
    for top in tops & project.host_packages:
        for path in without_crowds(packages[top]):
            closure.stub_of(path)
    stubs = {stub.name: stub for stub in sorted(closure.outside(), key=lambda stub: stub.source)}
    bodies = {_stub_path(name, stub.is_package): list(stub.lines) for name, stub in stubs.items()}
    for name, stub in stubs.items():
        if stub.is_package and (others := ask(project, partial(unlocked_submodules, stub, stubs))):
            bodies[_stub_path(name, True)] += [
                "",
                "# Not locked:",
                *(f"from . import {one}" for one in others),
            ]
    for top, modules in packages.items():
        members = added_members(project, (path for name, path in modules.items() if name not in stubs))
        own = [stub for name, stub in stubs.items() if name in modules]
        calls = ask(project, partial(method_calls, own, modules.values()))
        for name, lines in (("__unlocked__", [f"_.{one} = ..." for one in members]), ("__calls__", calls)):
            if lines and f"{top}.pyi" in bodies:
                bodies[f"{top}.pyi"] += ["", _NOTES[name], *lines]
            elif lines:
                bodies[f"{top}/{name}.pyi"] = [_NOTES[name], *lines]
    files = {name: "\n".join([*_HEAD, *lines, ""]) for name, lines in bodies.items()}
    stated = {top: ask(project, partial(host_version, top)) for top in sorted(tops & project.host_packages)}
    versions = {package: version for package, version in stated.items() if version}
    if files:
        files[MANIFEST] = manifest_text(versions)
    return Lock(
        files, len(stubs), versions, [problem for stub in stubs.values() for problem in stub.problems]
    )
