"""Places where a member of a host is replaced: by assignment, `setattr`, `monkeypatch` or `patch`."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.callbacks import callable_behind
from hostlint.analysis.hosts.contracts import Contract, contract_of
from hostlint.analysis.hosts.membership import is_host_callee
from hostlint.resolve.declared import named
from hostlint.resolve.signatures import Arguments, Signature, remaining
from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Method,
    Value,
    member,
    memoised,
    method_kind,
    module_of,
    names_of,
    value_of,
)
from hostlint.source.syntax import argument, dotted, last_name, string

_MOCK_PACKAGES = ("unittest.mock.", "mock.", "asynctest.")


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
        old = self.old
        return contract_of(old) if isinstance(old, Function | Method) and is_host_callee(old) else None

    def replacement(self, node: cst.BaseExpression, binds: bool = True) -> tuple[Contract, Signature] | None:
        """A function that is put in, and what is left of its signature for callers."""
        is_bound = binds and isinstance(self.owner, Class) and isinstance(value_of(node), Function)
        if is_bound and isinstance(old := self.old, Method | Function):
            function = old.function if isinstance(old, Method) else old
            if method_kind(function) != "instance":
                return None
        if type(node) is cst.Call and len(node.args) in (1, 2):
            wrapper = last_name(node.func)
            if wrapper in ("staticmethod", "classmethod", "MethodType"):
                node, is_bound = node.args[0].value, wrapper != "staticmethod"
        found = callable_behind(node)
        if found is None or len(found[0].signatures) != 1:
            return None
        given = found[1]._replace(positional=found[1].positional + is_bound)
        signature = found[0].signatures[0]
        return found[0], remaining(signature, Arguments(given.positional, given.keywords, True, True))


def mock_name(callee: cst.BaseExpression) -> str:
    """`Mock`, `patch` or `patch.object` for what comes from a mock library or pytest-mock; else empty."""
    spelling = dotted(callee) or ""
    if spelling.startswith("mocker."):
        return spelling.removeprefix("mocker.")
    for name in names_of(callee):
        if package := next((one for one in _MOCK_PACKAGES if name.startswith(one)), None):
            return name.removeprefix(package)
    return ""


def assigned_patch(target: cst.BaseExpression, value: cst.BaseExpression) -> Patch | None:
    if type(target) is not cst.Attribute or (owner := value_of(target.value)) is None:
        return None
    return Patch(owner, target.attr.value, value)


@memoised()
def called_patch(call: cst.Call) -> Patch | None:
    first = argument(call, 0, "target")
    if first is None:
        return None
    may_be_patch = "patch" in (dotted(call.func) or "") or module_of(call).source.spells("patch as ")
    by_mock = may_be_patch and mock_name(call.func) in ("patch", "patch.object")
    if not by_mock and last_name(call.func) != "setattr":
        return None
    path = string(first)
    holder, _, name = (path or "").rpartition(".")
    owner = value_of(first) if path is None else named(holder) if holder else None
    name = name or string(argument(call, 1, "attribute", "name")) or ""
    new = argument(call, 1 if path else 2, "new", "value")
    return Patch(owner, name, new, by_mock) if owner and name.isidentifier() else None
