"""Plain summaries of what a dotted path leads to in a host. They are kept from one file to the next."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hostlint.analysis.hosts.absence import does_not_declare
from hostlint.analysis.hosts.contracts import contract_of
from hostlint.analysis.hosts.kinds import KINDS, may_refuse
from hostlint.analysis.hosts.membership import class_behind, is_host
from hostlint.resolve.callbacks import offers_for
from hostlint.resolve.context import Context, checking, current
from hostlint.resolve.declared import named
from hostlint.resolve.signatures import Signature
from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Method,
    Module,
    Project,
    Value,
    host_of,
    member,
    memoised,
    mro,
    result_of,
)

CALL = "()"
SIGNATURE = "(?)"
"""As the last step: what the callable takes, which is worked out only where it is called."""
Path = tuple[str, ...]
"""A dotted name, then attributes and calls: `("host.Site", "()", "events", "send")`."""
_IN_MODULE = re.compile(r"\n(?:(?:async )?def (\w+)|(?:class )?(\w+)(?: =|[:(]))")
_IN_CLASS = re.compile(r"def (\w+)|(?:\n    |self\.)(\w+)(?: =|:)")


class Sketch(NamedTuple):
    is_missing: bool = False
    leads_on: bool = False
    """Whether its members or its result may be a host's."""
    methods: frozenset[str] = frozenset()
    members: frozenset[str] = frozenset()
    """Some of its members, which need no sketch of their own to be known to be there."""
    signatures: Sequence[Signature] = ()
    refusals: Mapping[str, frozenset[str]] = {}
    """For each parameter, the kinds of literal that may be wrong for it."""
    callbacks: Mapping[str, Sequence[int]] = {}
    """For each parameter that is a callback, the numbers of arguments that it may be passed."""


class _Kept(NamedTuple):
    sketch: Sketch
    context: Context
    digests: dict[str, str]


_kept: WeakKeyDictionary[Project, dict[Path, _Kept]] = WeakKeyDictionary()


@memoised(Sketch())
def sketch(path: Path) -> Sketch:
    """It is made in a check of its own, so that it is the same for each file and says what it depends on."""
    context = current()
    workspace, kept = context.project.workspace, _kept.setdefault(context.project, {})
    found = kept.get(path)
    if found is None or not _still_holds(found, context):
        with checking(context.project) as inner:
            made = _sketched(path)
        found = kept[path] = _Kept(made, inner, {file: workspace.digest(file) for file in inner.files})
        del inner.project
    context.files |= found.context.files
    context.probes |= found.context.probes
    context.searches |= found.context.searches
    context.unreadable |= found.context.unreadable
    return found.sketch


def _still_holds(kept: _Kept, context: Context) -> bool:
    workspace, probes = context.project.workspace, kept.context.probes
    return all(workspace.digest(file) == digest for file, digest in kept.digests.items()) and all(
        workspace.probe(question) == answer for question, answer in probes.items() - context.probes.items()
    )


def _step(value: Value | None, step: str) -> Value | None:
    if step != CALL:
        return member(value, step) if value and is_host(value) else None
    if isinstance(value, Class):
        return Instance(value)
    return result_of(value) if isinstance(value, Function | Method) else None


def _declared(scope: Class | Module) -> tuple[frozenset[str], frozenset[str]]:
    """The functions, and all the names, that a class or module plainly declares."""
    facts = scope.facts if isinstance(scope, Module) else scope.piece.facts
    if (key := ("declared", getattr(scope, "name", ""))) not in facts:
        text = scope.source.masked if isinstance(scope, Module) else scope.masked
        found = (_IN_MODULE if isinstance(scope, Module) else _IN_CLASS).findall(text)
        facts[key] = frozenset(one for one, _ in found), frozenset(one or other for one, other in found)
    names: tuple[frozenset[str], frozenset[str]] = facts[key]
    return names


def _sketched(path: Path) -> Sketch:
    before, value = None, named(path[0])
    if value is None or (len(path) == 1 and not host_of(value)):
        return Sketch()
    for step in path[1 : -1 if path[-1] == SIGNATURE else None]:
        before, value = value, _step(value, step)
    if path[-1] == SIGNATURE:
        return _signed(value)
    if value is None:
        return Sketch(path[-1] != CALL and is_host(before) and does_not_declare(before, path[-1], True))
    cls = class_behind(value)
    declared = [_declared(one) for one in (mro(cls) if cls else [value]) if isinstance(one, Class | Module)]
    methods, members = (frozenset[str]().union(*(one[index] for one in declared)) for index in (0, 1))
    return Sketch(False, is_host(value) or isinstance(value, Function | Method), methods, members)


def _signed(value: Value | None) -> Sketch:
    if (contract := contract_of(value)) is None:
        return Sketch()
    first = contract.signatures[0]
    offers = {one.name: [offer.arguments.positional for offer in offers_for(one)] for one in first}
    return Sketch(
        signatures=[[one._replace(node=None) for one in signature] for signature in contract.signatures],
        refusals={one.name: frozenset(kind for kind in KINDS if may_refuse(one, kind)) for one in first},
        callbacks={name: counts for name, counts in offers.items() if counts},
    )
