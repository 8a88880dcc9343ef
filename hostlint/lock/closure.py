"""Works out which modules a lock needs: the hosts', and those that their signatures lead to."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hostlint.lock.opening import ask
from hostlint.lock.stubs import Declarations
from hostlint.resolve.context import checking, current, project
from hostlint.resolve.modules import all_imports, import_module, submodule
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Module
from hostlint.resolve.values import External
from hostlint.source.imports import Import
from hostlint.source.text import Source, Unreadable

_DOTTED = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)*")
_DEFINED = re.compile(r"^\s*(?:(?:async def|def|class|type) (\w+)|([\w, ()=.]+)(?:: | = ))", re.MULTILINE)
_QUOTED = re.compile(r"""(?=["']([^\W\d]\w*)["'])""")
_EVERYTHING = ""


class Stub(NamedTuple):
    name: str
    source: str
    """The file that it was made from."""
    lines: list[str]
    uses: dict[str, set[str]]
    """For each name at the top of the module, the dotted names in its declarations."""
    problems: list[str]

    @property
    def is_package(self) -> bool:
        return os.path.basename(self.source).startswith("__init__.")


def locate_anywhere(name: str) -> str:
    """What an import in a host would find: unlike the project's, those are followed into any library."""
    return project().locate(name, project().synthetic("lock", ""))


def _attribute_names(module: Module, lines: list[str]) -> list[str]:
    """Where attributes are set by name, any word in quotes may be one of them."""
    if "setattr" not in module.source.masked:
        return []
    words = set(_QUOTED.findall(module.source.text)) - set(_QUOTED.findall("\n".join(lines)))
    return ["", "# Possible names for setattr:", repr(sorted(words))] if words else []


def _stub(module: Module) -> Stub:
    lines: list[str] = []
    uses: dict[str, set[str]] = {}
    for piece in module.pieces:
        if not (own := Declarations().statement(piece.node)):
            continue
        is_tall = len(own) > 1 or (lines and lines[-1].startswith(" "))
        lines += [""] * bool(lines and is_tall) + own
        if piece.cut.kind != "import":
            text = "\n".join(own)
            heads = " ".join(map("".join, _DEFINED.findall(text))) if not piece.cut.name else piece.cut.name
            for name in re.findall(r"\w+", heads):
                uses.setdefault(name, set()).update(
                    _DOTTED.findall(re.sub(r"(?m)^ *(from|import) .*", "", text))
                )
    problems = [_problem(module.source, error) for error in current().unreadable.values()]
    return Stub(module.qualname, module.path, lines + _attribute_names(module, lines), uses, problems)


class Closure:
    """Follows dotted names through modules, and makes a stub of each module on the way."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.stubs: dict[str, Stub] = {}
        self._seen: set[tuple[str, str]] = set()

    def add(self, name: str) -> None:
        """Takes in what an absolute dotted name stands for, with the whole of the module that holds it."""
        parts = name.split(".")
        with checking(self.project):
            prefixes = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
            paths = (locate_anywhere(prefix) for prefix in prefixes)
            found = [(skipped, path) for skipped, path in enumerate(paths) if path[-1:] not in ("", os.sep)]
        if found:
            skipped, path = found[0]
            self._follow([(path, _EVERYTHING), (path, ".".join(parts[len(parts) - skipped :]))])

    def _follow(self, pending: list[tuple[str, str]]) -> None:
        while pending:
            if (step := pending.pop()) in self._seen:
                continue
            self._seen.add(step)
            stub = self.stub_of(step[0])
            with checking(self.project):
                pending += self._steps(self.project.module(step[0]), stub, step[1])

    def stub_of(self, path: str) -> Stub:
        if path not in self.stubs:
            self.stubs[path] = ask(self.project, lambda: _stub(self.project.module(path)))
            self.project.forget([path])
        return self.stubs[path]

    def _steps(self, module: Module, stub: Stub, name: str) -> Iterator[tuple[str, str]]:
        """Where a dotted name, as this module's code would write it, leads next."""
        if "." in stub.name:
            yield from _into(import_module(module, stub.name.rpartition(".")[0], 0), "__getattr__")
        if name == _EVERYTHING:
            yield from ((module.path, word) for word in stub.uses)
            exported = (one for one in all_imports(module) if one.level or self._is_host(one.module))
            yield from ((module.path, one.alias) for one in exported if module.is_package)
            return
        head, _, rest = name.partition(".")
        yield from ((module.path, used) for used in stub.uses.get(head, ()))
        for one in all_imports(module):
            if one.alias == head or one.alias == "*":
                yield from _through(module, one, name if one.alias == "*" else rest)
        if module.is_package and head.isidentifier():
            yield from _into(import_module(module, head, 1), rest)

    def _is_host(self, name: str) -> bool:
        return name.partition(".")[0] in self.project.host_packages

    def outside(self) -> Iterable[Stub]:
        """The stubs of what is not the project's own code."""
        return (stub for stub in self.stubs.values() if self.project.outside_folder(stub.source))


def _problem(source: Source, error: Unreadable) -> str:
    return f"{source.path}:{source.location(min(error.offset, len(source.text))).row}: {error.reason}"


def _through(importer: Module, what: Import, rest: str) -> Iterator[tuple[str, str]]:
    source = import_module(importer, what.module, what.level)
    if what.member in ("", "*"):
        yield from _into(source, rest)
    else:
        yield from _into(source, f"{what.member}.{rest}".rstrip("."))
        yield from _into(submodule(importer, what.module, what.level, what.member), rest)


def _into(target: Module | External, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(target, Module):
        yield target.path, name or "__getattr__"
    elif target.importer and name:  # a namespace package
        head, _, rest = name.partition(".")
        yield from _into(import_module(target.importer, f"{target.name}.{head}", 0), rest)
