"""Judges from bytes alone whether a file can have anything to do with a host."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import re2

from hostlint.config.names import Names, glob_pattern
from hostlint.resolve import declared
from hostlint.resolve.context import current, memoised, per_project, project
from hostlint.resolve.dependencies import top_packages
from hostlint.resolve.modules import all_imports, imported_file, is_test_code, neighbours
from hostlint.resolve.scopes import Module
from hostlint.resolve.searches import importers_spelling

if TYPE_CHECKING:
    from hostlint.resolve.projects import Project

_DEFINED = re.compile(r"def[ \t]+([^\W_]\w*)")
_WORD = re.compile(r"\w+")
_FEW_NEIGHBOURS = 12


@per_project
def service_pattern(checked: "Project") -> str:
    last = [one.removesuffix(".*").rpartition(".")[2] for one in checked.settings.services]
    words = [glob_pattern(one.lstrip("*"), r"\w*") for one in last]
    starts = [r"\b" * (not one.startswith("*")) for one in last]
    return "|".join(rf"{start}{word}\b" for start, word in zip(starts, words, strict=True)) or r"\x00"


def spelt_like(module: Module, patterns: Names) -> frozenset[str]:
    """The words in a module's text that match some patterns."""
    found: frozenset[str] | None = module.facts.get(patterns)
    if found is None:
        text = module.source.text
        stems = {max(pattern.split("*"), key=len) for pattern in patterns.patterns}
        words = {
            _word_around(text, at.start()) for stem in stems for at in re.finditer(re.escape(stem), text)
        }
        found = module.facts[patterns] = frozenset(word for word in words if word in patterns)
    return found


def _word_around(text: str, offset: int) -> str:
    start = offset
    while start and (text[start - 1].isalnum() or text[start - 1] == "_"):
        start -= 1
    return word[0] if (word := _WORD.match(text, start)) else ""


@per_project
def receiver_words(checked: "Project") -> frozenset[str]:
    return frozenset(
        one.rpartition(".")[2]
        for host in checked.catalogue.hosts
        for one in (*host.receivers, *host.injected)
    )


@memoised(frozenset())
def hook_names() -> frozenset[str]:
    homes = declared.hook_homes()
    texts = (home.source.text if isinstance(home, Module) else home.piece.text for home in homes)
    return frozenset(name for text in texts for name in _DEFINED.findall(text))


@lru_cache(256)
def searcher(pattern: str) -> "re2._Regexp":
    """A pattern for the bytes of a file, in whichever encoding."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(re.sub(r"[^\0-\x7f]+", r"[^\\0-\\x7f]+", pattern).encode(), options)


@cache
def _any_of(words: frozenset[str]) -> str:
    return rf"(?:^|\W)(?:{'|'.join(sorted(words))})(?:\W|$)"


def names_a_service(path: str) -> bool:
    return searcher(service_pattern(project())).search(project().workspace.data(path)) is not None


@memoised(False)
def names_a_host(path: str) -> bool:
    """Whether a file spells a declared host's package, one of its receivers, or a hook."""
    checked = project()
    current().files.add(path)
    if checked.sees_dependencies and any(
        map(checked.is_host_package, top_packages(checked.workspace.imports_of(path)))
    ):
        return True
    words = checked.host_packages | receiver_words(checked) | hook_names()
    return bool(words) and searcher(_any_of(words)).search(checked.workspace.data(path)) is not None


@memoised(False)
def is_near_a_host(module: Module) -> bool:
    """Whether the module, or one that it imports from within two steps, names a declared host."""
    if not project().has_hosts:
        return False
    if names_a_host(module.path) or declared.package_of(module) in project().host_packages:
        return True
    if any(project().outside_folder(imported_file(module, imported)) for imported in all_imports(module)):
        return True
    near = sorted(neighbours(module))
    if any(map(names_a_host, near)):
        return True
    further = (path for one in near[:_FEW_NEIGHBOURS] for path in sorted(neighbours(project().module(one))))
    return any(map(names_a_host, further))


@memoised(False)
def may_be_handed_a_host(module: Module) -> bool:
    """Whether a module that imports from this one, within two steps, names a declared host."""
    if not project().has_hosts:
        return False
    near = importers_of(module.path)
    return any(map(names_a_host, near)) or any(
        names_a_host(path) for one in near[:_FEW_NEIGHBOURS] for path in importers_of(one)
    )


def importers_of(path: str) -> list[str]:
    found = importers_spelling(path)
    return found if is_test_code(path) else [one for one in found if not is_test_code(one)]
