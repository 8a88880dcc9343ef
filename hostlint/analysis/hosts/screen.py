"""Finds the suspect uses of a host in the host's own source, where there are too many to parse them all.

Chains such as `hass.bus.async_fire(...)` are read from the text and compared with sketches. Only a
definition that holds one which does not plainly fit is parsed, and the rules then have the last word.
"""

import re
from collections.abc import Iterator

from hostlint.analysis.hosts.shapes import call_shape, class_bodies, def_shape, local_signatures, occurrences
from hostlint.analysis.hosts.sketches import CALL, Path, Sketch, sketch
from hostlint.resolve.signatures import Arguments, Signature, mismatch, slots
from hostlint.semantic import Module, all_imports, project

_CHAIN = re.compile(r"(?:\.\w+)*")
_TYPED = re.compile(r"(\w+): (?:\w+\.)?\Z")
_ASSIGNED = re.compile(r" *(\w+) = (?:await )?(?:self\.)?\Z")
_SELF_CALL = re.compile(r"(?:self|super\(\))\.(\w+)\(")
_DEF = re.compile(r"def (\w+)\(")
_LITERALS = {"{": "dict", "[": "list", '"': "string", "'": "string", **dict.fromkeys("0123456789", "number")}
_LITERAL = re.compile(r"""\d+|"+|f'+|\{.*\}|\[.*\]""", re.DOTALL)


class Screen:
    def __init__(self, module: Module) -> None:
        self.masked = module.source.masked
        self.imported: dict[str, Path] = {
            one.alias: (f"{one.module}.{one.member}".rstrip("."),)
            for one in all_imports(module)
            if not one.level and one.module.partition(".")[0] in project().host_packages
        }
        self.roots: list[tuple[str, Path]] = [
            (receiver.rpartition(".")[2], (host.api[0], CALL))
            for host in project().catalogue.hosts
            for receiver in host.receivers * bool(host.api)
        ]
        self.roots += [(word, path) for word, path in self.imported.items() if not word.isupper()]

    def suspects(self) -> Iterator[int]:
        for word, path in self.roots:
            yield from self._uses(word, path)
        for bases, start, end in class_bodies(self.masked):
            yield from self._in_class(bases, start, end)

    def _add(self, word: str, path: Path) -> None:
        if (word, path) not in self.roots and all(
            known != word or len(one) == 1 for known, one in self.roots
        ):
            self.roots.append((word, path))

    def _uses(self, word: str, root: Path) -> Iterator[int]:
        masked = self.masked
        for at in occurrences(masked, word):
            end = at + len(word)
            if masked[at - 1] == "." and (len(root) == 1 or not masked.endswith("self.", 0, at)):
                continue
            if masked[end : end + 1] in (".", "("):
                if self._is_suspect(root, at, end):
                    yield at
            elif len(root) == 1 and masked[at - 2 : at] == ": ":
                self._typed(root, at)

    def _typed(self, path: Path, at: int) -> None:
        if typed := _TYPED.search(self.masked, self.masked.rfind("\n", 0, at) + 1, at):
            self._add(typed[1], (*path, CALL))

    def _is_suspect(self, path: Path, at: int, end: int) -> bool:
        masked, found = self.masked, sketch(path)
        chain = _CHAIN.match(masked, end)
        for step in chain[0].split(".")[1:] if chain else ():
            if not found.leads_on:
                return False
            if (found := sketch(path := (*path, step))).is_missing:
                return True
        end = chain.end() if chain else end
        if (
            not found.leads_on
            or not masked.startswith("(", end)
            or masked.endswith(("def ", "class "), 0, at)
        ):
            return False
        if assigned := _ASSIGNED.match(masked, masked.rfind("\n", 0, at) + 1, at):
            self._add(assigned[1], (*path, CALL))
        return not self._fits(found, end)

    def _fits(self, callee: Sketch, opening: int) -> bool:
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
        paths = [path for path in paths if sketch(path).leads_on]
        if not paths:
            return
        masked = self.masked
        for use in _SELF_CALL.finditer(masked, start, end):
            name = use[1]
            if path := next((path for path in paths if name in sketch(path).methods), None):
                if not self._fits(sketch((*path, name)), use.end() - 1):
                    yield use.start()
            elif len(paths) == len(bases) and f"def {name}(" not in masked and f".{name} =" not in masked:
                yield from [use.start()] * all(sketch((*path, name)).is_missing for path in paths)
        for header in _DEF.finditer(masked, start, end):
            path = next((path for path in paths if header[1] in sketch(path).methods), None)
            theirs = sketch((*path, header[1])).signatures if path and header[1] != "__init__" else ()
            if theirs and _outline(def_shape(masked, header.end() - 1)[1:]) not in map(_outline, theirs):
                yield header.start()


def _outline(signature: Signature) -> list[tuple[str, bool]]:
    return [(one.kind if one.kind != "keyword" else one.name, one.required) for one in signature]
