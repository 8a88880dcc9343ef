"""Methods and monkeypatches that take the place of a host's, and cannot take its calls."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.contracts import Contract, contract_of
from hostlint.analysis.hosts.membership import is_host, is_hosts
from hostlint.analysis.hosts.patches import Patch
from hostlint.analysis.hosts.substitutes import Difference, cannot_take
from hostlint.resolve.classes import is_overload
from hostlint.resolve.declared import by_hand
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.services import is_service
from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Method,
    bindings_in,
    bound_names,
    find_method,
    host_of,
    member,
    method_kind,
    module_of,
    mro,
    scope_of,
    value_of,
)
from hostlint.source.syntax import last_name
from hostlint.source.tree import find


class Override(NamedTuple):
    own: Contract
    host: Contract
    difference: Difference

    @property
    def is_strict(self) -> bool:
        """The big hosts that packs describe have many optional parameters that they never pass."""
        function = self.host.function
        return self.difference.is_idle and bool(function and (home := host_of(function.cls)) and home.pack)


def _replaced(cls: Class, definer: Class, name: str) -> tuple[Class, Contract] | None:
    """The host's class in which `name` would be found if `definer` did not have it, and its contract."""
    chain = mro(cls)
    for base in chain[chain.index(definer) + 1 :]:
        if not isinstance(base, Class):
            return None
        if by_hand(base, name) or bindings_in(base, name):
            heirs = (one for one in chain if isinstance(one, Class) and base in mro(one) and is_hosts(one))
            is_declared = any(host_of(one) or is_service(one) for one in heirs if one is not cls)
            found = member(Instance(base), name)
            is_method = isinstance(found, Method | Function)
            contract = contract_of(found) if is_declared and is_method else None
            return contract and (base, contract.as_written)
    return None


def overriding(function: Function, cls: Class | None = None) -> Override | None:
    """What is wrong with a method as an override. `cls` is the class that mixes it in, if another."""
    definer, name = function.cls, function.name
    if definer is None or (name.startswith("__") and name != "__call__"):
        return None
    if (home := host_of(function.module)) and home.pack:
        return None
    replaced = _replaced(cls or definer, definer, name)
    if replaced is None or is_overload(function) or function is not find_method(definer, name):
        return None
    base, host = replaced
    kinds = {method_kind(one) for one in (function, host.function) if one}
    own = None if "property" in kinds else contract_of(member(Instance(definer), name))
    if own is None:
        return None
    found = [cannot_take(one, host, host_of(base) is not None) for one in own.as_written.signatures]
    difference = found[0] if all(found) else _not_awaitable(function, host)
    return difference and Override(own.as_written, host, difference)


def _not_awaitable(function: Function, host: Contract) -> Difference | None:
    theirs = host.function
    if not theirs or not theirs.is_async or theirs.is_generator:
        return None
    raises = find(function.node.body, cst.Raise)
    if function.is_async or function.is_generator or function.returned or raises:
        return None
    return Difference("is not `async`, so its result cannot be awaited", "Write it with `async def`", True)


def assigning(target: cst.BaseExpression, value: cst.BaseExpression) -> Override | None:
    """What is wrong with `method = function` in the body of a subclass."""
    cls = scope_of(target) if type(target) is cst.Name else None
    replaced = _replaced(cls, cls, last_name(target)) if isinstance(cls, Class) else None
    return patching(Patch(replaced[0], last_name(target), value)) if replaced else None


def mixed_in(cls: Class) -> Iterator[tuple[cst.BaseExpression, Override]]:
    """The methods that a class gets from a base of the project's, in front of those of a host."""
    for base in cls.node.bases[:-1] if is_host(cls) else ():
        mixin = value_of(base.value)
        if isinstance(mixin, Class) and not is_host(mixin):
            for name in bound_names(mixin):
                function = find_method(cls, name)
                if function and function.cls is mixin and (found := overriding(function, cls)):
                    yield base.value, found


def patching(patch: Patch | None) -> Override | None:
    """What is wrong with a function that is put in the place of a host's."""
    if patch is None or patch.new is None or not is_host(patch.owner) or patch.name == "__init__":
        return None
    host = patch.contract
    found = host and patch.replacement(patch.new)
    difference = (
        cannot_take(found[1], host, optional=not is_test_code(module_of(patch.new).path))
        if host and found
        else None
    )
    return Override(found[0], host, difference) if host and found and difference else None
