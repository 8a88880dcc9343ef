"""Places where a member of a host is replaced: by assignment, `setattr`, `monkeypatch` or `patch`."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import Contract, callable_behind, contract_of
from hostlint.analysis.hosts.membership import function_in, is_host_callee
from hostlint.resolve.classes import method_kind
from hostlint.resolve.context import memoised, project
from hostlint.resolve.declared import named
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class, Function
from hostlint.resolve.signatures import Arguments, Signature, remaining
from hostlint.resolve.values import Instance, Value
from hostlint.source.syntax import argument, dotted, last_name, string


class Patch(NamedTuple):
    """`owner.name` is replaced by `new`, which is None where `patch` makes a mock."""

    owner: Value
    name: str
    new: cst.BaseExpression | None
    by_mock: bool = False
    """Whether `patch` does it."""

    @property
    def old(self) -> Value | None:
        """What is replaced, as its callers see it."""
        return member(Instance(self.owner) if isinstance(self.owner, Class) else self.owner, self.name)

    @property
    def contract(self) -> Contract | None:
        return contract_of(self.old) if is_host_callee(self.old) else None

    def replacement(self, node: cst.BaseExpression, binds: bool = True) -> tuple[Contract, Signature] | None:
        """Returns a function that is put in, and what is left of its signature for callers."""
        is_bound = binds and isinstance(self.owner, Class) and isinstance(value_of(node), Function)
        if is_bound and (old := function_in(self.old)) and method_kind(old) != "instance":
            return None
        if type(node) is cst.Call and len(node.args) in (1, 2):
            wrapper = last_name(node.func)
            if wrapper in ("staticmethod", "classmethod", "MethodType"):
                node, is_bound = node.args[0].value, wrapper != "staticmethod"
        found = callable_behind(node)
        if found is None or len(found[0].signatures) != 1:
            return None
        contract, given = found
        filled = Arguments(given.positional + is_bound, given.keywords, True, True)
        return contract, remaining(contract.signatures[0], filled)


def mock_name(callee: cst.BaseExpression) -> str:
    """Returns `Mock`, `patch` or `patch.object` for what comes from a mock library; else nothing."""
    for name in (*names_of(callee), dotted(callee) or ""):
        for library in project().catalogue["mock-libraries"].patterns:
            if name.startswith(f"{library}."):
                return name.removeprefix(f"{library}.")
    return ""


def assigned_patch(target: cst.BaseExpression, value: cst.BaseExpression) -> Patch | None:
    """Returns the patch that `target = value` is."""
    if type(target) is not cst.Attribute or (owner := value_of(target.value)) is None:
        return None
    return Patch(owner, target.attr.value, value)


@memoised()
def called_patch(call: cst.Call) -> Patch | None:
    """Returns the patch that a call of `setattr`, `patch` or `patch.object` makes."""
    first = argument(call, 0, "target")
    by_mock = first is not None and mock_name(call.func) in ("patch", "patch.object")
    if first is None or not (by_mock or last_name(call.func) == "setattr"):
        return None
    path = string(first)
    holder, _, name = (path or "").rpartition(".")
    owner = value_of(first) if path is None else named(holder) if holder else None
    name = name or string(argument(call, 1, "attribute", "name")) or ""
    new = argument(call, 1 if path else 2, "new", "value")
    return Patch(owner, name, new, by_mock) if owner and name.isidentifier() else None
