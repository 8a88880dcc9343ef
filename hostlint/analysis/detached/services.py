"""Which receivers are services, hosts or proxies, and the text that gives such code away."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.detached.storage import Taken, looks_stored
from hostlint.config.names import Names, glob_pattern
from hostlint.engine.triggers import Trigger
from hostlint.resolve.classes import self_class
from hostlint.resolve.context import memoised, project
from hostlint.resolve.declared import host_of
from hostlint.resolve.inference import value_of
from hostlint.resolve.names import spelled_names, value_names
from hostlint.resolve.pieces import module_of, span_of
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Class, Function, Module, word_pattern
from hostlint.resolve.values import External, Instance
from hostlint.source.syntax import dotted, last_name

_UNCALLED = r"\.[a-z_]\w*[ \t]*(?:[,)\]}#;\n]|\b(?:if|or|else)\b|$)"
_HELD = re.compile(rf"(?=\.){_UNCALLED}|getattr\(")
_ALIAS = re.compile(r"(\w+)[ \t]*(?::[^=\n]+)?=[\s(]*(?:getattr\(|[\w.]+(?:\([^()]*\))?[\w.]*\Z)")
_CHAIN = re.compile(r"[\w.]*(?:\)\([\w.]*)?")
_TYPED = re.compile(r"(\w+)[ \t]*(?::|=[ \t]*(?:await )?)[ \t\"'\[\w.|]*\Z")


class _Words(NamedTuple):
    """Regular expressions: for the names that hold a service, and for the names of their classes."""

    holders: str
    classes: str
    proxies: tuple[tuple[str, str], ...]


@cache
def _words(checked: Project) -> _Words:
    hosts = [host for host in checked.catalogue.hosts if not host.stable]
    patterns = [
        glob_pattern(one.removesuffix(".*").rpartition(".")[2], r"\w*") for one in checked.settings.services
    ]
    classes = [one for one in patterns if re.search(r"[A-Z]", one)]
    holders = [one for one in patterns if one not in classes]
    holders += [re.escape(receiver.rpartition(".")[2]) for host in hosts for receiver in host.receivers]
    classes += [re.escape(part) for host in hosts for api in host.api for part in api.split(".")]
    proxies = [re.findall(r"\w+", name.partition("(")[0]) for name in checked.catalogue["proxies"].patterns]
    never = [r"\x00"]
    return _Words(
        "|".join(holders or never), "|".join(classes or never), tuple((one[0], one[-1]) for one in proxies)
    )


def triggers(checked: Project) -> list[Trigger]:
    words = _words(checked)
    named = rf"\b(?:{words.holders})(?:\.\w+)?{_UNCALLED}|getattr\([\w.]*(?:{words.holders})\b"
    found = [Trigger(named, spots=spots), Trigger(rf"\b(?:{words.classes})\b", _UNCALLED, spots)]
    return found + [Trigger(rf"\b{word}\b", rf"\b{package}\b", spots) for package, word in words.proxies]


@memoised(frozenset())
def _holder_words(module: Module) -> frozenset[str]:
    """The names that, by their annotation or constructor, hold a service or a proxy in this module."""
    words, text = _words(project()), module.source.text
    proxies = {word for package, word in words.proxies if word in text and package in text}
    found = set(proxies)
    # A leading `\w*` would make the search try every letter.
    suffixes = [one.removeprefix(r"\w*") for one in (*words.classes.split("|"), *proxies)]
    for match in (match for suffix in suffixes for match in re.finditer(rf"{suffix}\b", text)):
        found.add("")
        if typed := _TYPED.search(text, module.source.line_start(match.start()), match.start()):
            found.add(typed[1])
        if alias := re.compile(r" as (\w+)").match(text, match.end()):
            found.add(alias[1])
    return frozenset(found)


@cache
def _holder_pattern(checked: Project) -> re.Pattern[str]:
    return re.compile(_words(checked).holders)


@memoised(())
def spots(module: Module) -> list[int]:
    """Where something that may be a service's method may be stored."""
    text, typed = module.source.text, _holder_words(module)
    is_holder = _holder_pattern(project()).fullmatch
    found = []
    for match in _HELD.finditer(text):
        at = match.start()
        before = text[max(0, at - 100) : at]
        chain = _CHAIN.match(text, match.end()) if text[at] == "g" else _CHAIN.match(before[::-1])
        spelt = (chain[0] if text[at] == "g" else chain[0][::-1]) if chain else ""
        is_named = any(word in typed or is_holder(word) for word in spelt.split(".")[-3:] if word)
        if not is_named and not (typed and _is_called_alias(text, at, match.end())):
            continue
        start = at if text[at] == "g" else at - len(spelt)
        if module.source.is_code(at) and looks_stored(module.source.masked, start):
            found.append(at)
    return found


def _is_called_alias(text: str, start: int, end: int) -> bool:
    line = text.rfind("\n", 0, start) + 1
    alias = "=" in text[line:start] and _ALIAS.search(text, line, end if text[start] == "g" else start)
    return bool(alias and f"{alias[1]}(" in text)


@cache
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


def is_spotted(method: Taken) -> bool:
    """Whether the text alone showed this place. Nothing else is reported, so laziness cannot be seen."""
    start, end = span_of(method.node)
    return any(start <= at < end for at in spots(module_of(method.node)))


def is_patched(method: Taken) -> bool:
    """Whether the module replaces the method or its stream, and so keeps the original on purpose."""
    module, receiver = module_of(method.node), dotted(method.receiver) or ""
    patch = rf"""(?:\.{method.name}\s*=(?!=)|(?:setattr|patch\.object|patch)\([^()]*["'.]{method.name}["'])"""
    swaps_stream = receiver.startswith("sys.") and module.offsets(word_pattern(receiver, r"\s*=(?!=)"))
    own_name = rf"(?<!\bself){patch}"
    return bool(swaps_stream or module.offsets(re.compile(own_name)))
