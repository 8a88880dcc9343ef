"""Which receivers are services, hosts or proxies, and the text that gives such code away."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.spelling import CHAIN, is_called, is_named_like_a_method, stored_as
from hostlint.analysis.detached.storage import Taken
from hostlint.config.names import Names, glob_pattern
from hostlint.engine.triggers import Trigger
from hostlint.resolve.classes import self_class
from hostlint.resolve.context import memoised, per_project, project
from hostlint.resolve.declared import host_of
from hostlint.resolve.inference import value_of
from hostlint.resolve.modules import imports_named
from hostlint.resolve.names import spelled_names, value_names
from hostlint.resolve.pieces import module_of
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Class, Function, Module, word_pattern
from hostlint.resolve.values import External, Instance
from hostlint.source.syntax import dotted, last_name
from hostlint.source.words import chain_start

_UNCALLED = r"\.[a-z_]\w*[ \t]*(?:[,)\]}#;\n]|\b(?:if|or|else)\b|$)"
_ALIASED = re.compile(rf"=(?<= =) (?=[\w.]+(?:\(\))?[\w.]*{_UNCALLED}|getattr\()", re.MULTILINE)
_ALIAS = re.compile(r"(\w+)(?::[^=]*)? = \Z")
_PATCHER = r"(?:setattr|[pP]atch\.?(?:[oO]bject)?)"
_TYPED = re.compile(r"(\w+)[ \t]*(?::|=[ \t]*(?:await )?)[ \t\"'\[\w.|]*\Z")


class _Words(NamedTuple):
    """Regular expressions: for the names that hold a service, and for the names of their classes."""

    holders: str
    classes: str
    proxies: list[tuple[str, str]]
    """The package and the name of each proxy that is imported ready made."""
    factories: list[tuple[str, str]]
    """The same for the calls that make one."""


@per_project
def _words(checked: Project) -> _Words:
    hosts = [host for host in checked.catalogue.hosts if not host.stable]
    patterns = [
        glob_pattern(one.removesuffix(".*").rpartition(".")[2], r"\w*") for one in checked.settings.services
    ]
    classes = [one for one in patterns if re.search(r"[A-Z]", one)]
    holders = [one for one in patterns if one not in classes]
    holders += [re.escape(receiver.rpartition(".")[2]) for host in hosts for receiver in host.receivers]
    classes += [re.escape(part) for host in hosts for api in host.api for part in api.split(".")]
    proxies: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
    for name in checked.catalogue["proxies"].patterns:
        parts = re.findall(r"\w+", name.partition("(")[0]) or [""]
        proxies["(" in name].append((parts[0], parts[-1]))
    never = [r"\x00"]
    return _Words("|".join(holders or never), "|".join(classes or never), *proxies.values())


def triggers(checked: Project) -> list[Trigger]:
    words = _words(checked)
    held = rf"(?:\.\w+){{0,2}}{_UNCALLED}"
    named = rf"\b(?:{words.holders}){held}|getattr\([\w.]*(?:{words.holders})\b"
    return [
        Trigger(named, spots=spots),
        Trigger(rf"\b(?:{words.classes})\b", _UNCALLED, spots),
        *(
            Trigger(rf"\b{word}(?:{held}| as )|getattr\([\w.]*{word},", rf"\b{package}\b", spots)
            for package, word in words.proxies
        ),
        *(Trigger(rf"\b{word}(?:[(\[]| as )", rf"\b{package}\b", spots) for package, word in words.factories),
    ]


def _imported_proxies(module: Module) -> set[str]:
    """How the module spells the proxies that it imports."""
    text, found = module.source.text, set[str]()
    for package, word in _words(project()).proxies:
        if package in text and word in text:
            found.update(word_pattern(word, r" as (\w+)").findall(text))
            found.update([word] if imports_named(module, word) else ())
            modules = {package, *word_pattern(package, r"(?:\.\w+)* (?:as|import) (\w+)").findall(text)}
            for match in word_pattern(word, r"[.,]").finditer(text):
                chain = text[chain_start(text, match.start()) : match.end() - 1]
                found.update([re.escape(chain)] * (chain.partition(".")[0] in modules))
    return found


@lru_cache(maxsize=256)
def _ending(pattern: str) -> re.Pattern[str]:
    """A leading `\\w*` would make the search try every letter."""
    return re.compile(pattern.removeprefix(r"\w*") + r"\b")


def _typed_words(module: Module, classes: Iterable[str]) -> set[str]:
    """The names that get one of some classes, by annotation or from a constructor."""
    text, found = module.source.text, set[str]()
    for match in (match for one in classes for match in _ending(one).finditer(text)):
        typed = _TYPED.search(text, module.source.line_start(match.start()), match.start())
        found.update(typed.groups() if typed else ())
    return found


@per_project
def _host_receivers(checked: Project) -> frozenset[str]:
    hosts = (host for host in checked.catalogue.hosts if not host.stable)
    return frozenset(receiver.rpartition(".")[2] for host in hosts for receiver in host.receivers)


def _taken_from(module: Module, ending: str) -> Iterator[int]:
    """Where an attribute is read, and not called, on a name with this ending or just below it."""
    for match in _after(ending).finditer(module.source.text):
        start = chain_start(module.source.text, match.start())
        by_getattr = module.source.text.endswith("getattr(", 0, start)
        if by_getattr == bool(match[1]):
            yield start - len("getattr(") * by_getattr


@lru_cache(maxsize=256)
def _after(ending: str) -> re.Pattern[str]:
    return re.compile(rf"{ending}(?:(,)|(?:\.\w+){{0,2}}{_UNCALLED})", re.MULTILINE)


def _may_be_method(module: Module, offset: int) -> bool:
    """Most reads are of data. A name that the same file goes on to index or dot into is one of those."""
    chain = CHAIN.match(module.source.text, offset)
    return not chain or not word_pattern(chain[0], r"[.\[]").search(module.source.text)


@memoised(())
def spots(module: Module) -> list[int]:
    """Where a method may be stored: the name that gets it is called, or its receiver has a known class."""
    source, words = module.source, _words(project())
    typed = _typed_words(module, words.classes.split("|")) | _host_receivers(project())
    holders = {one.removeprefix(r"\w*") for one in words.holders.split("|")} | _imported_proxies(module)
    named = {at for ending in holders for at in _taken_from(module, ending)}
    of_class = {at for word in typed if word in source.text for at in _taken_from(module, word)}
    may_be_typed = any(_ending(one).search(source.text) for one in words.classes.split("|")) or any(
        package in source.text and word_pattern(word, r"[(\[ ]").search(source.text)
        for package, word in words.factories
    )
    aliased = {match.end() for match in _ALIASED.finditer(source.text)} if may_be_typed else set()
    found = []
    for at in filter(source.is_code, sorted(named | of_class | aliased)):
        if at not in named and at not in of_class:  # the common case needs no closer look
            alias = _ALIAS.search(source.text, source.line_start(at), at)
            if not alias or not is_called(module, alias[1]):
                continue
        names = stored_as(source.masked, at)
        is_typed = at in of_class and _may_be_method(module, at)
        is_exported = at in named and (not source.indent_at(at) or is_named_like_a_method(module, at))
        if names and (is_typed or is_exported or any(is_called(module, name) for name in names)):
            found.append(at)
    return found


@per_project
def _services(checked: Project) -> Names:
    return Names(checked.settings.services)


def _prefixes(node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    yield node
    while type(node) is cst.Attribute:
        yield (node := node.value)


def is_service(receiver: cst.BaseExpression) -> bool:
    """A declared host that may be replaced, or a match for the `services` setting."""
    value = value_of(receiver)
    if self_class(receiver) or isinstance(value, Class | Function | Module):
        return False
    if host := host_of(value):
        return not host.stable
    parts = (dotted(receiver) or last_name(receiver)).split(".")
    spellings = [parts[-1].lstrip("_"), *(".".join(parts[start:]) for start in range(len(parts)))]
    if isinstance(value, Instance) or (isinstance(value, External) and value.name.endswith("()")):
        types = [name.rpartition(".")[2] for name in value_names(value)]
        if types[0] in ("str", "list", "dict", "set", "tuple", "int"):
            return False
        spellings += [name for name in types if name[:1].isupper()]
    return _services(project()).has_any(spellings)


def proxy_behind(method: Taken) -> cst.BaseExpression | None:
    """The part of the receiver that is a proxy, such as `request` in `request.args.get`."""
    catalogue = project().catalogue
    for prefix in _prefixes(method.receiver):
        value = value_of(prefix)
        made = [value.name] if isinstance(value, External) and "()" in value.name else []
        for name in (*spelled_names(prefix), *made):
            if name in catalogue["proxies"]:
                return None if f"{name}.{method.name}" in catalogue["safe-proxies"] else prefix
    return None


def is_patched(method: Taken) -> bool:
    """Whether the module replaces the method or its stream, and so keeps the original on purpose."""
    module, receiver = module_of(method.node), dotted(method.receiver) or ""
    patch = rf"""(?:\.{method.name}\s*=(?!=)|{_PATCHER}\([^()]*["'.]{method.name}["'])"""
    swaps_stream = receiver.startswith("sys.") and module.offsets(word_pattern(receiver, r"\s*=(?!=)"))
    own_name = rf"(?<!\bself){patch}"
    return bool(swaps_stream or module.offsets(re.compile(own_name)))
