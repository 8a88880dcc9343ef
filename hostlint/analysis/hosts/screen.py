"""Finds the suspect uses of a host in the host's own source, where there are too many to parse them all.

Chains such as `hass.bus.async_fire(...)` are read from the text and compared with sketches. Only a
definition that holds one which does not plainly fit is parsed, and the rules then have the last word.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hostlint.analysis.hosts.shapes import call_shape, class_bodies, covers, def_shape, local_signatures
from hostlint.analysis.hosts.sketches import CALL, SIGNATURE, Path, sketch
from hostlint.resolve.signatures import Arguments, Signature, mismatch, slots
from hostlint.semantic import Module, all_imports, project
from hostlint.source.words import occurrences

_CHAIN = re.compile(r"(?:\.\w+)*")
_TYPED = re.compile(r"(?:\w+\()?(\w+): \Z")
_ASSIGNED = re.compile(r" *(\w+) = (?:await )?(?:self\.)?\Z")
_SELF_CALL = re.compile(r"(?:self|super\(\))\.(\w+)\(")
_DEF = re.compile(r"def (\w+)\(")
_LITERALS = {"{": "dict", "[": "list", '"': "string", "'": "string", **dict.fromkeys("0123456789", "number")}
_LITERAL = re.compile(r"""\d+|"+|f'+|\{(?:.*:.*|)\}|\[.*\]""", re.DOTALL)


class _Root(NamedTuple):
    """A word that stands for `path` in a range of the text."""

    word: str
    path: Path
    start: int = 0
    end: int | None = None


class Screen:
    def __init__(self, module: Module) -> None:
        self.masked = module.source.masked
        self.imported: dict[str, Path] = {
            one.alias: (f"{one.module}.{one.member}".rstrip("."),)
            for one in all_imports(module)
            if not one.level and one.module.partition(".")[0] in project().host_packages
        }
        self.roots = [
            _Root(receiver.rpartition(".")[2], (host.api[0], CALL))
            for host in project().catalogue.hosts
            for receiver in host.receivers * bool(host.api)
        ]
        self.receivers = {root.word for root in self.roots}
        apis = tuple(f"{api}." for host in project().catalogue.hosts for api in host.api)
        self.roots += [
            _Root(word, path)
            for word, path in self.imported.items()
            if not word.isupper() and f"{path[0]}.".startswith(apis)
        ]

    def suspects(self) -> Iterator[int]:
        for root in self.roots:
            yield from self._uses(root)
        for bases, start, end in class_bodies(self.masked):
            yield from self._in_class(bases, start, end)

    def _add_local(self, word: str, path: Path, at: int) -> None:
        """A variable is followed up to the next `def`."""
        end = self.masked.find("def ", at)
        end = len(self.masked) if end < 0 else end
        if (
            word not in self.receivers
            and self.masked.find(f"{word}.", at, end) > 0
            and sketch(path[:1]).leads_on
        ):
            self.roots.append(_Root(word, path, at, end))

    def _uses(self, root: _Root) -> Iterator[int]:
        masked, (word, path, start, stop) = self.masked, root
        for at in occurrences(masked, word, start, stop):
            end = at + len(word)
            if masked[at - 1] == "." and (word not in self.receivers or not masked.endswith("self.", 0, at)):
                continue
            if masked[end : end + 1] in (".", "("):
                if self._is_suspect(path, at, end):
                    yield at
            elif len(path) == 1 and masked[at - 2 : at] == ": ":
                typed = _TYPED.match(masked, masked.rfind(" ", 0, at - 2) + 1, at)
                if typed:
                    self._add_local(typed[1], (*path, CALL), end)

    def _is_suspect(self, path: Path, at: int, end: int) -> bool:
        masked, found = self.masked, sketch(path)
        chain = _CHAIN.match(masked, end)
        if not found.leads_on or not chain:
            return False
        steps, end = chain[0].split(".")[1:], chain.end()
        for left, step in zip(range(len(steps), 0, -1), steps, strict=True):
            path = (*path, step)
            if left == 1 and step in found.members:
                break
            if not (found := sketch(path)).leads_on:
                return found.is_missing
        if not masked.startswith("(", end) or masked.endswith(("def ", "class "), 0, at):
            return False
        if assigned := _ASSIGNED.match(masked, masked.rfind("\n", 0, at) + 1, at):
            self._add_local(assigned[1], (*path, CALL), end)
        return not self._fits(path, end)

    def _fits(self, path: Path, opening: int) -> bool:
        callee = sketch((*path, SIGNATURE))
        if not callee.signatures:
            return True
        given, plain, named = call_shape(self.masked, opening)
        if all(mismatch(one, given) for one in callee.signatures):
            return False
        places = [one.name for one in slots(callee.signatures[0])]
        for name, text in (*zip(places, plain, strict=False), *named.items()):
            kind = _LITERALS.get(text.removeprefix("f")[:1])
            if kind in callee.refusals.get(name, ()) and _LITERAL.fullmatch(text):
                return False
            extra = max(0, len(plain) - len(places))
            counts = [count + extra for count in callee.callbacks.get(name, ())]
            if counts and not given.more and not self._can_take(text, counts):
                return False
        return True

    def _can_take(self, callback: str, counts: list[int]) -> bool:
        """False only for a lambda or a `def` of this file that takes none of these numbers of arguments."""
        signatures = local_signatures(self.masked, callback)
        return not signatures or any(not mismatch(one, Arguments(n)) for one in signatures for n in counts)

    def _in_class(self, bases: list[str], start: int, end: int) -> Iterator[int]:
        paths = [
            (*self.imported[first], *rest, CALL)
            for first, *rest in (base.split(".") for base in bases)
            if first in self.imported
        ]
        paths = [path for path in paths if sketch(path[:1]).leads_on and sketch(path).leads_on]
        if not paths:
            return
        masked = self.masked
        for use in _SELF_CALL.finditer(masked, start, end):
            if (name := use[1]) == "__init__" and len(paths) < len(bases):
                continue
            if path := next((path for path in paths if name in sketch(path).methods), None):
                if not self._fits((*path, name), use.end() - 1):
                    yield use.start()
            elif len(paths) == len(bases) and f"def {name}(" not in masked and f"{name} =" not in masked:
                yield from [use.start()] * all(sketch((*path, name)).is_missing for path in paths)
        for header in _DEF.finditer(masked, start, end):
            path = next((path for path in paths if header[1] in sketch(path).methods), None)
            theirs = (
                sketch((*path, header[1], SIGNATURE)).signatures if path and header[1] != "__init__" else ()
            )
            own = _without_self(def_shape(masked, header.end() - 1)) if theirs else ()
            if theirs and not any(covers(own, one) for one in theirs):
                yield header.start()


def _without_self(signature: Signature) -> Signature:
    return signature[1:] if signature and signature[0].name in ("self", "cls") else signature
