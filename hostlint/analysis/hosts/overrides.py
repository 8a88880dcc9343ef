"""Methods and monkeypatches that take the place of a host's, and cannot take its calls."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts.calls import host_calls_of, host_mentions, host_modules
from hostlint.analysis.hosts.confidence import Evidence
from hostlint.analysis.hosts.contracts import Contract, contract_of, must_be_overridden, names_a_class
from hostlint.analysis.hosts.literals import passed_arguments
from hostlint.analysis.hosts.membership import class_behind, function_in, host_classes, is_host, is_host_code
from hostlint.analysis.hosts.patches import Patch
from hostlint.analysis.hosts.results import gives_a_coroutine, gives_no_awaitable
from hostlint.analysis.hosts.substitutes import Difference, cannot_take, difference_for, takes_all
from hostlint.flow import are_related
from hostlint.resolve.bindings import bindings_in, bound_names
from hostlint.resolve.classes import find_method, is_overload, method_kind, mro, self_class
from hostlint.resolve.declared import by_hand, host_of
from hostlint.resolve.inference import value_of
from hostlint.resolve.members import member
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.packages import strings_equal_to
from hostlint.resolve.pieces import module_of
from hostlint.resolve.scopes import Class, Function, enclosing_function, function_of, scope_of
from hostlint.resolve.services import is_service
from hostlint.resolve.signatures import Signature, mismatch
from hostlint.resolve.values import Instance
from hostlint.source.syntax import call_of, is_target, last_name
from hostlint.source.tree import find, parent

_NOT_ASYNC = Difference("is not `async`, so its result cannot be awaited", "Write it with `async def`", True)


class Override(NamedTuple):
    """A replacement that differs from the host's function. `call` is one of the host's that then fails."""

    own: Contract
    host: Contract
    difference: Difference
    evidence: Evidence
    call: cst.Call | None = None


def _replaced(cls: Class, definer: Class, name: str) -> tuple[Class, Contract] | None:
    """Returns the host's class in which a name would be found if `definer` lacked it, and its contract."""
    chain = mro(cls)
    for base in chain[chain.index(definer) + 1 :]:
        if not isinstance(base, Class):
            return None
        if by_hand(base, name) or bindings_in(base, name):
            heirs = (heir for heir in host_classes(cls) if heir is not cls and base in mro(heir))
            is_declared = any(host_of(heir) or is_service(heir) for heir in heirs)
            found = member(Instance(base), name) if is_declared else None
            contract = contract_of(found) if function_in(found) else None
            return contract and (base, contract.as_written)
    return None


def _contracts(function: Function, cls: Class | None) -> tuple[Contract, Contract] | None:
    """Returns the contracts of a method and of the host's that it overrides in a class."""
    definer, name = function.cls, function.name
    if definer is None or (name.startswith("__") and name != "__call__"):
        return None
    replaced = _replaced(cls or definer, definer, name)
    if replaced is None or is_overload(function) or function is not find_method(definer, name):
        return None
    if (home := host_of(function.module)) and home.pack:
        return None
    if "property" in {method_kind(method) for method in (function, replaced[1].function) if method}:
        return None
    own = contract_of(member(Instance(definer), name))
    return own and (own.as_written, replaced[1])


def overriding(function: Function, cls: Class | None = None) -> Override | None:
    """Returns what is wrong with a method as an override. `cls` is the class that mixes it in, if another."""
    found = _contracts(function, cls)
    if found is None:
        return None
    (own, host), cls = found, cls or function.cls
    if wrong := _compared(own, own.signatures, host, cls):
        return wrong
    if not gives_a_coroutine(host.function) or not gives_no_awaitable(function):
        return None
    call = next((call for call in _calls(host, cls) if type(parent(call)) is cst.Await), None)
    return Override(
        own, host, _NOT_ASYNC, Evidence.HOST_MAKES_THE_CALL if call else _other_evidence(host), call
    )


def unawaited_override(function: Function) -> cst.Call | None:
    """Returns a call in which a host drops the result of an `async` method that overrides a plain one."""
    found = _contracts(function, None) if function.is_async else None
    if found is None or not gives_a_coroutine(function) or not gives_no_awaitable(found[1].function):
        return None
    calls = list(_calls(found[1], function.cls))
    is_dropped = all(type(parent(call)) is cst.Expr for call in calls)
    return next(filter(_is_on_self, calls), None) if is_dropped else None


def _compared(
    own: Contract, signatures: Sequence[Signature], host: Contract, cls: Class | None
) -> Override | None:
    if any(takes_all(signature, host) for signature in signatures):
        return None
    differences = [cannot_take(signature, host) for signature in signatures]
    difference = differences[0] if all(differences) else None
    is_certain = difference is not None and difference.is_certain
    spreading = []
    for call in _calls(host, cls):
        given = passed_arguments(call.args)
        problems = [mismatch(signature, given) for signature in signatures]
        if problems[0] and all(problems):
            found = difference_for(signatures[0], given, problems[0])._replace(is_certain=is_certain)
            return Override(own, host, found, Evidence.HOST_MAKES_THE_CALL, call)
        if given.more or given.more_keywords:
            spreading.append(call)
    if difference is None or (is_certain and any(_passes_own_arguments(call, host) for call in spreading)):
        return None
    if spreading and is_certain:
        return Override(own, host, difference, Evidence.HOST_MAKES_THE_CALL, spreading[0])
    is_declared = host.function is not None and host.function.module.is_synthetic
    evidence = _other_evidence(host) if is_certain or is_declared else Evidence.NO_CALL_SEEN
    return Override(own, host, difference, evidence)


def _passes_own_arguments(call: cst.Call, host: Contract) -> bool:
    """Returns whether a call with `*` or `**` passes on what the subclass was given, as to `initialize`."""
    return not any(host.signatures) or _is_on_self(call)


def _is_on_self(call: cst.Call) -> bool:
    return type(call.func) is cst.Attribute and self_class(call.func.value) is not None


def _calls(host: Contract, cls: Class | None) -> Iterator[cst.Call]:
    """Yields the host's calls of one of its functions that can reach a replacement in a class."""
    for call in host_calls_of(host.function) if host.function else ():
        if host.refusal(passed_arguments(call.args)) is None and (cls is None or _reaches(call, cls)):
            yield call


def _reaches(call: cst.Call, cls: Class) -> bool:
    receiver = call.func.value if type(call.func) is cst.Attribute else call.func
    holder, caller = class_behind(value_of(receiver)), enclosing_function(call)
    if holder is None:
        return not _is_refused_within_the_host(call, cls)
    if not are_related(holder, cls) or (value_of(receiver) is holder and names_a_class(receiver)):
        return False
    if caller is None or not self_class(receiver) or caller.cls is None:
        return True
    # A caller that the subclass replaces runs only if the replacement calls it.
    replacement = find_method(cls, caller.name)
    if replacement is None or replacement is caller:
        return True
    return any(node.attr.value == caller.name for node in find(replacement.node.body, cst.Attribute))


def _is_refused_within_the_host(call: cst.Call, cls: Class) -> bool:
    """Returns whether one of the host's own overrides refuses a call, so that it is meant for a namesake."""
    name, given = last_name(call.func), passed_arguments(call.args)
    bases = [base for base in host_classes(cls) if bindings_in(base, name)]
    for module in host_modules(name, bases[0].module) if bases else ():
        for method in map(function_of, module.definitions(name)):
            if method.cls and is_host_code(method) and bases[0] in mro(method.cls):
                contract = contract_of(member(Instance(method.cls), name))
                if contract and contract.refusal(given):
                    return True
    return False


def _other_evidence(host: Contract) -> Evidence:
    """Returns what speaks for a host running a method of which no call is seen."""
    function = host.function
    if function is None or function.module.is_stub:
        is_automatic = (home := host_of(function and function.module)) and home.automatic and not home.pack
        return Evidence.NO_CALL_SEEN if is_automatic else Evidence.DECLARED_WITHOUT_SOURCE
    if function.name == "__call__":  # its calls do not spell its name
        return Evidence.HOST_TAKES_IT_BY_NAME if must_be_overridden(function) else Evidence.NO_CALL_SEEN
    is_handed_on = any(not call_of(node) and not is_target(node) for node in host_mentions(function))
    prefix = function.name[: function.name.find("_", 1) + 1]
    is_named = bool(prefix and strings_equal_to(function.module, prefix)) or any(
        strings_equal_to(module, function.name) for module in host_modules(function.name, function.module)
    )
    return Evidence.HOST_TAKES_IT_BY_NAME if is_handed_on or is_named else Evidence.NO_CALL_SEEN


def assigning(target: cst.BaseExpression, value: cst.BaseExpression) -> Override | None:
    """Returns what is wrong with `method = function` in the body of a subclass."""
    cls = scope_of(target) if type(target) is cst.Name else None
    replaced = _replaced(cls, cls, last_name(target)) if isinstance(cls, Class) else None
    return patching(Patch(replaced[0], last_name(target), value)) if replaced else None


def mixed_in(cls: Class) -> Iterator[tuple[cst.BaseExpression, Override]]:
    """Yields the wrong overrides that a class gets from a base of the project's, in front of a host's."""
    for base in cls.node.bases[:-1] if len(cls.node.bases) > 1 and is_host(cls) else ():
        mixin = value_of(base.value)
        if isinstance(mixin, Class) and not is_host(mixin):
            for name in bound_names(mixin):
                function = find_method(cls, name)
                if function and function.cls is mixin and (found := overriding(function, cls)):
                    yield base.value, found


def patching(patch: Patch | None) -> Override | None:
    """Returns what is wrong with a function that is put in the place of a host's."""
    if patch is None or patch.new is None or patch.name == "__init__" or not is_host(patch.owner):
        return None
    host = patch.contract
    found = host and patch.replacement(patch.new)
    if not host or not found:
        return None
    own, signature = found
    difference = cannot_take(signature, host, optional=False)
    if difference and difference.is_certain:
        return Override(own, host, difference, Evidence.PATCH_FAILS_EVERY_CALL)
    return None if is_test_code(module_of(patch.new).path) else _compared(own, [signature], host, None)
