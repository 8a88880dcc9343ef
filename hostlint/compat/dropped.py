"""The silent breaks: what the project defines for a host, the old release used, and the new one does not."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts import is_guarded
from hostlint.compat import uses
from hostlint.compat.hooks import Hook, holders, hooks_in, is_event_or_key, keyed, library_bases, own_uses
from hostlint.compat.sides import Side
from hostlint.compat.triggers import Spelling
from hostlint.engine.places import identity, related_place, shown_range
from hostlint.findings import Finding, Related
from hostlint.resolve.bindings import bindings_in, bound_names
from hostlint.resolve.classes import (
    attribute_sources,
    decorator_names,
    find_member,
    find_method,
    mro,
    self_class,
)
from hostlint.resolve.context import memoised, project
from hostlint.resolve.libraries import declaration
from hostlint.resolve.modules import import_module
from hostlint.resolve.pieces import module_of, piece_of
from hostlint.resolve.scopes import Class, Function, Module, scope_of
from hostlint.resolve.values import External
from hostlint.source.syntax import assigned, call_of, is_target, last_name, one_line, receiving_call, string
from hostlint.source.tree import descendants

_ALIKE = 0.6
"""The least likeness of a successor: that of the names, from 0 to 1, plus that of the bodies."""


class OldUse(NamedTuple):
    """What the old release did with a hook, as plain data."""

    place: Related | None
    is_dispatched: bool
    members: set[str]
    """All that the host's bases declared."""
    body: set[str]
    """The names in the method that the hook overrode."""
    default: str | None
    """The value that the hook replaced."""
    advice: str | None


@memoised(())
def _bases(hook: Hook) -> list[Class]:
    return list(dict.fromkeys(base for cls in holders(hook) for base in library_bases(cls)))


def _is_declared(hook: Hook) -> bool:
    return any(attribute_sources(base, hook.name) for base in _bases(hook))


def _inherited(hook: Hook, name: str) -> Function | None:
    return next(filter(None, (find_method(base, name) for base in _bases(hook))), None)


def _names_in(function: Function | None) -> set[str]:
    nodes = descendants(function.node) if function else ()
    return {node.value for node in nodes if type(node) is cst.Name}


def _use_on_self(hook: Hook, host: Spelling, name: str = "") -> uses.Read | None:
    return next(filter(None, (uses.use_on_self(cls, name or hook.name, host) for cls in holders(hook))), None)


def _other_uses(hook: Hook, host: Spelling) -> Iterator[uses.Read]:
    classes = list(holders(hook))
    for found in [uses.other_uses(cls, hook.name, host) for cls in classes] or [uses.reads(hook.name, host)]:
        yield from found


def _may_be_used_unseen(hook: Hook) -> bool:
    """Returns whether a base that cannot be read, or one from the standard library, may use a member."""
    unread = (declaration(base) for cls in holders(hook) for base in mro(cls) if isinstance(base, External))
    return any(not isinstance(base, Class) or find_member(base, hook.name) for base in unread)


def _is_about(read: uses.Read, hook: Hook) -> bool:
    """Returns whether a read is in a module that names an ancestor, and not of an ancestor's own parts."""
    part = uses.receiver_of(read)
    if type(part) is cst.Attribute and self_class(part.value) in _bases(hook):
        return False
    return any(module_of(read).names(base.name) for base in _bases(hook))


def _place(node: cst.CSTNode) -> str:
    return scope.title if (scope := scope_of(node)) else module_of(node).qualname


def _is_counterpart(text: cst.CSTNode, hook: Hook) -> bool:
    """Returns whether the host looks up the key, or sends the event, that is the project's hook."""
    call, own = receiving_call(text), receiving_call(hook.node)
    if string(text) is None or call is None:
        subscript = keyed(text)
        return own is None and subscript is not None and not is_target(subscript)
    return (
        last_name(call.func) != last_name(own.func)
        if own
        else last_name(call.func) in project().catalogue["container-takers"]
    )


def _certain_use(hook: Hook, host: Spelling) -> cst.CSTNode | None:
    """Returns a place, other than a read on `self`, where a release certainly uses a hook."""
    name, cls = hook.name, next(holders(hook), None)
    if hook.is_text:
        return next((node for node in uses.spellings(name, host) if _is_counterpart(node, hook)), None)
    if (
        type(hook.node) is cst.Attribute
        and (setter := _inherited(hook, name))
        and "setter" in decorator_names(setter)
    ):
        return setter.node
    outer = hook.cls and hook.cls.outer
    is_option = isinstance(outer, Class) and bool(library_bases(outer))  # as in a model's `Meta`
    for read in _other_uses(hook, host):
        if uses.receiving_class(read) in _bases(hook):
            return read
        if uses.is_probe(read) and module_of(read).definitions(name):  # a manager that passes the call on
            return read
        is_named = hook.is_function and (call_of(read) or string(read)) and _is_about(read, hook)
        is_likely = _is_declared(hook) or is_option or uses.is_probe(read) or is_named
        if is_likely and not uses.is_ambiguous(cls, name, host):
            return read
    if type(hook.node) is cst.FunctionDef and (cls or hook.node.decorators or own_uses(hook)):
        return next((node for node in uses.dispatches(name, host) if type(node) is cst.SimpleString), None)
    return None


def _old_use(hook: Hook, node: cst.CSTNode, side: Side) -> OldUse:
    homes: list[Module | Class] = (
        [*_bases(hook)] if hook.cls else [*map(project().module, side.spelling.files_with(hook.name))]
    )
    defaults = (found for home in homes for found in bindings_in(home, hook.name))
    default = assigned(first) if type(first := next(defaults, None)) is cst.Name else None
    return OldUse(
        place=related_place(f"{side.release} uses it here", node),
        is_dispatched=node in uses.dispatches(hook.name, side.spelling),
        members={name for base in _bases(hook) for name in bound_names(base)},
        body=_names_in(_inherited(hook, hook.name)),
        default=one_line(default) if default else None,
        advice=uses.advice_in(_inherited(hook, hook.name)),
    )


def _successor(hook: Hook, old: OldUse, host: Spelling) -> str | None:
    """Returns the member, new or named like the hook, that is most like it and that the host uses."""
    members = {name for base in _bases(hook) for name in bound_names(base)} - {hook.name}

    def likeness(name: str) -> float:
        body = _names_in(_inherited(hook, name))
        return SequenceMatcher(None, name, hook.name).ratio() + len(body & old.body) / (
            len(body | old.body) or 1
        )

    fresh = (name for name in sorted(members) if name not in old.members or hook.name.strip("_") in name)
    best = max(
        (name for name in fresh if _use_on_self(hook, host, name) or uses.reads(name, host)),
        key=likeness,
        default=None,
    )
    return best if best and likeness(best) >= _ALIKE else None


def _siblings(hook: Hook) -> set[str]:
    """Returns the names that the project defines or sets beside a hook."""
    module = module_of(hook.node)
    classes = [
        base for cls in (*holders(hook), hook.cls) if cls for base in mro(cls) if isinstance(base, Class)
    ]
    scopes: list[Module | Class] = [cls for cls in classes if cls.module.is_own] if classes else [module]
    names = {name for scope in scopes for name in bound_names(scope)}
    if type(hook.node) is cst.Attribute:
        names |= {
            node.attr.value
            for node in piece_of(hook.node).tree.nodes
            if type(node) is cst.Attribute and is_target(node)
        }
    return set() if hook.is_text else names - {hook.name}


def _is_unneeded(hook: Hook, old: OldUse) -> bool:
    """Returns whether the project uses a hook itself, keeps it for some versions, or never gained by it."""
    if any(call_of(node) or not old.is_dispatched for node in own_uses(hook)) or is_guarded(hook.node):
        return True
    if (value := assigned(hook.node)) and one_line(value) == old.default:
        return True
    conventions = project().catalogue.table("found-by-convention").get(hook.name)
    found = (
        import_module(module_of(hook.node), name, 1) for name in (conventions.words if conventions else ())
    )
    return any(isinstance(module, Module) for module in found)


class Dropped:
    """Compares what two releases do with the project's hooks. The new side must be active."""

    def __init__(self, old: Side, new: Side) -> None:
        self.old = old
        self.new = new

    def findings(self) -> Iterator[Finding]:
        """Yields the findings in all of the project's files."""
        lost = self.old.spelling.lost_in(self.new.spelling)
        for path in self.new.files:
            for hook in hooks_in(project().module(path), lost):
                if not self._is_clearly_used(hook) and (finding := self._judged(hook)):
                    yield finding

    def _is_clearly_used(self, hook: Hook) -> bool:
        host = self.new.spelling
        if hook.is_text:
            return not is_event_or_key(hook.node) or bool(uses.spellings(hook.name, host))
        if not any(holders(hook)) and uses.reads(hook.name, host):
            return True
        return bool(_use_on_self(hook, host) or _may_be_used_unseen(hook) or uses.dispatches(hook.name, host))

    def _may_have_moved(self, hook: Hook, caller: Function | None, twin: Hook) -> bool:
        """Returns whether the new release, which does not read a member on `self`, may do so from outside."""
        host = self.new.spelling
        found = _other_uses(hook, host)
        if uses.is_ambiguous(next(holders(hook), None), hook.name, host):
            found = (
                read for read in found if uses.receiving_class(read) in _bases(hook) or _is_about(read, hook)
            )
        if caller is None:
            return any(found)
        places = set(map(_place, found))
        with self.old.active():  # the reads that were there before do not make up for the lost one
            return bool(places) and not places <= set(map(_place, _other_uses(twin, self.old.spelling)))

    def _judged(self, hook: Hook) -> Finding | None:
        old, host = self.old, self.new.spelling
        with old.active():
            twin = hook.reparsed()
            read = _use_on_self(twin, old.spelling)
            was_declared = _is_declared(twin)
            method = read and uses.method_around(read)
        caller = _inherited(hook, method.name) if method else None
        is_removed = was_declared and not _is_declared(hook)
        if self._may_have_moved(hook, caller, twin) if read or is_removed else any(_other_uses(hook, host)):
            return None
        with old.active():
            node = read or _certain_use(twin, old.spelling)
            before = _old_use(twin, node, old) if node else None
        if before is None or _is_unneeded(hook, before):
            return None
        successor = _successor(hook, before, host)
        if any(name == successor or self._is_new(hook, name, before) for name in _siblings(hook)):
            return None
        return self._finding(hook, before, caller, successor)

    def _is_new(self, hook: Hook, name: str, before: OldUse) -> bool:
        """Returns whether only the new release knows a name, which shows that the code is ready for it."""
        if name not in before.members and any(bindings_in(base, name) for base in _bases(hook)):
            return True
        return not self.old.spelling.files_with(name) and bool(uses.reads(name, self.new.spelling))

    def _finding(self, hook: Hook, before: OldUse, caller: Function | None, successor: str | None) -> Finding:
        old, new = self.old.release, self.new.release
        verb = "calls" if hook.is_function else "uses"
        user = f"`{caller.title}`" if caller else "The host"
        message = f"With {new}: {user} no longer {verb} `{hook.name}`, as it did in {old.version}"
        related = [before.place, related_place(f"{new} does not", caller.node) if caller else None]
        advice = uses.advice_in(_inherited(hook, hook.name)) or before.advice
        help = (
            f"The host warns: {advice}"
            if advice
            else f"Find what replaces it in the release notes of {new.name}"
        )
        if successor:
            help = f"`{successor}` probably replaces it: define that too"
            if method := _inherited(hook, successor):
                related.append(related_place("its likely successor", method.node))
        place = module_of(hook.node).path, *shown_range(hook.node)
        places = tuple(filter(None, related))
        return Finding(
            "HL209", "dead-hook", "error", message, help, *place, places, identity=identity(hook.node)
        )
