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
    Project,
    Value,
    host_of,
    member,
    memoised,
    mro,
    result_of,
)

CALL = "()"
Path = tuple[str, ...]
"""A dotted name, then attributes and calls: `("host.Site", "()", "events", "send")`."""
_DEFINED = re.compile(r"def[ \t]+(\w+)")


class Sketch(NamedTuple):
    is_missing: bool = False
    leads_on: bool = False
    """Whether its members or its result may be a host's."""
    signatures: Sequence[Signature] = ()
    refusals: Mapping[str, frozenset[str]] = {}
    """For each parameter, the kinds of literal that may be wrong for it."""
    callbacks: Mapping[str, Sequence[int]] = {}
    """For each parameter that is a callback, the numbers of arguments that it may be passed."""
    methods: frozenset[str] = frozenset()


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


def _sketched(path: Path) -> Sketch:
    before, value = None, named(path[0])
    if not host_of(value):
        return Sketch()
    for step in path[1:]:
        before, value = value, _step(value, step)
    if value is None:
        return Sketch(
            bool(before) and path[-1] != CALL and is_host(before) and does_not_declare(before, path[-1], True)
        )
    cls = class_behind(value)
    known = [one for one in mro(cls) if isinstance(one, Class)] if cls else []
    methods = frozenset(
        name for one in known for name in _DEFINED.findall(one.module.source.masked, *one.span)
    )
    found = Sketch(False, is_host(value) or isinstance(value, Function | Method), methods=methods)
    if not found.leads_on or (contract := contract_of(value)) is None:
        return found
    first = contract.signatures[0]
    offers = {one.name: [offer.arguments.positional for offer in offers_for(one)] for one in first}
    return found._replace(
        signatures=[[one._replace(node=None) for one in signature] for signature in contract.signatures],
        refusals={one.name: frozenset(kind for kind in KINDS if may_refuse(one, kind)) for one in first},
        callbacks={name: counts for name, counts in offers.items() if counts},
    )
