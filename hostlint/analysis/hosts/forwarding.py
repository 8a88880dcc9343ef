"""Functions that pass their `*args` and `**kwargs` on to one other function."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.literals import key_uses
from hostlint.resolve.context import memoised
from hostlint.resolve.references import local_reads
from hostlint.resolve.scopes import Function
from hostlint.resolve.signatures import Parameter, Signature, arguments_of, remaining
from hostlint.source.syntax import receiving_call
from hostlint.source.tree import ancestors, owner, parent

_BRANCHES = (cst.If, cst.IfExp, cst.Try, cst.TryStar, cst.Match, cst.BooleanOperation)
_ORDER = {"rest": 1, "keyword": 2, "keywords": 3}


class Forwarding(NamedTuple):
    """The call that gets the arguments, and the keywords that are added or removed on the way."""

    call: cst.Call
    added: set[str]
    removed: set[str]

    def signature(self, own: Signature, target: Signature) -> list[Parameter]:
        """Returns what the forwarder really takes, given one signature of the function that it calls."""
        found = [parameter for parameter in own if parameter.kind not in ("rest", "keywords")]
        taken = {parameter.name for parameter in found}
        for parameter in remaining(target, arguments_of(self.call.args)):
            if parameter.name in self.added | self.removed:
                parameter = parameter._replace(required=False)
            if parameter.name not in taken or parameter.kind in ("rest", "keywords"):
                found.append(parameter)
        consumed = self.removed - {parameter.name for parameter in found}
        found += [Parameter(name, "keyword", False) for name in sorted(consumed)]
        return sorted(found, key=lambda parameter: _ORDER.get(parameter.kind, 0))


@memoised()
def forwarding(function: Function) -> Forwarding | None:
    """Returns how a function always passes its `*args` and `**kwargs` on, if it does."""
    starred = [parameter for parameter in function.parameters if parameter.star in ("*", "**")]
    calls, uses = set(), []
    for parameter in starred:
        spreads = [read for read in local_reads(parameter) if getattr(parent(read), "star", "")]
        others = key_uses(spreads[0]) if len(spreads) == 1 else None
        if others is None or getattr(parent(spreads[0]), "star", "") != parameter.star:
            return None
        calls.add(receiving_call(spreads[0]))
        uses += others
    call = calls.pop() if len(calls) == 1 else None
    if call is None or owner(call) is not function.node:
        return None
    stars = [arg.star for arg in call.args if not arg.keyword]
    if len(stars) - stars.count("") != len(starred) or ("*" in stars and "" in stars[stars.index("*") :]):
        return None
    if any(isinstance(above, _BRANCHES) for above, _ in ancestors(call)):
        return None
    added, removed = ({use.key for use in uses if use.effect == effect} for effect in ("added", "removed"))
    return Forwarding(call, added, removed)
