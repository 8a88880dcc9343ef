"""A method that is taken from an object: what holds it, and where it is called."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.flow import (
    Run,
    applied_functions,
    definitions,
    facts_at,
    is_listed,
    partial_of,
    reads_of,
    runs_of_value,
    uncalled,
)
from hostlint.flow.backward import operands
from hostlint.resolve.classes import attribute_sources
from hostlint.resolve.constants import constant_text
from hostlint.semantic import (
    Class,
    External,
    Function,
    Instance,
    Method,
    Module,
    all_imports,
    enclosing_function,
    home_of,
    member,
    memoised,
    module_of,
    project,
    scope_of,
    self_class,
    value_of,
)
from hostlint.source.syntax import (
    argument,
    call_of,
    is_name,
    is_target,
    last_name,
    receiving_call,
    string,
    targets,
)
from hostlint.source.tree import parent


class Taken(NamedTuple):
    """`receiver.name`, or the same by `getattr`. `name` is empty if it is computed."""

    node: cst.BaseExpression
    receiver: cst.BaseExpression
    name: str


def taken(node: cst.Attribute | cst.Call) -> Taken | None:
    """Returns the member that an expression reads without calling it."""
    if call_of(node) or type(parent(node)) is cst.Attribute or is_target(node):
        return None
    if isinstance(node, cst.Attribute):
        return Taken(node, node.value, node.attr.value)
    receiver, name = argument(node, 0), argument(node, 1)
    if not is_name(node.func, "getattr") or receiver is None or name is None:
        return None
    names = [text for source in (name, *definitions(name)) if (text := constant_text(source))]
    choices = [Taken(node, receiver, text) for text in names or [""]]
    return next((choice for choice in choices if len(choices) == 1 or is_declared_method(choice)), choices[0])


def is_builtin_container(node: cst.BaseExpression) -> bool:
    """Returns whether an expression is a list, a set, a dict or the like."""
    value = value_of(node)
    return isinstance(value, External) and value.name in project().catalogue["builtin-containers"]


def holder_of(node: cst.CSTNode) -> cst.CSTNode | None:
    """Returns the target, parameter, container or `setattr` call that keeps an expression's value."""
    above, call, catalogue = parent(node), receiving_call(node), project().catalogue
    if found := targets(node):
        is_foreign = type(found[0]) is cst.Attribute and not self_class(found[0].value)
        return None if is_foreign and last_name(found[0]) in catalogue["callback-attributes"] else found[0]
    if type(above) is cst.Param and above.default is node:
        return above
    if isinstance(above, cst.Element | cst.DictElement) and above.value is node:
        return holder_of(parent(above) or above)
    if isinstance(above, cst.BaseExpression) and (node in operands(above) or _is_item_of(node, above)):
        return holder_of(above)
    if call is None:
        return None
    if is_name(call.func, "setattr"):
        return call if argument(call, 2) is node else None
    if type(call.func) is cst.Attribute and call.func.attr.value in catalogue["container-adders"]:
        return call.func.value if is_builtin_container(call.func.value) else None
    holder = holder_of(call)
    is_part = holder and (
        node in (partial_of(call), *operands(call)) or is_listed(call.func, "namespace-makers")
    )
    is_wrapped = type(holder) is cst.Attribute and node is argument(call, 0) and is_called(holder)
    return holder if is_part or (is_wrapped and makes_wrapper(call)) else None


def makes_wrapper(call: cst.Call) -> bool:
    """Returns whether a call gives a cache or a closure around its argument."""
    makers = [function for function, _ in applied_functions(call.func)]
    is_closure = any(
        getattr(value_of(made), "outer", None) is maker for maker in makers for made in maker.returned
    )
    return is_closure or is_listed(uncalled(call.func), "function-wrappers")


def _is_item_of(node: cst.CSTNode, above: cst.BaseExpression) -> bool:
    return node is (above.value if type(above) is cst.DictComp else getattr(above, "elt", None))


def is_local(holder: cst.CSTNode) -> bool:
    """Returns whether a holder is a function's variable, or an item of one."""
    while type(holder) is cst.Subscript:
        holder = holder.value
    if type(holder) is cst.Param:
        return enclosing_function(holder) is not None
    return type(holder) is cst.Name and isinstance(home_of(holder), Function)


def lasting_holder(holder: cst.CSTNode | None, seen: tuple[cst.CSTNode, ...] = ()) -> cst.CSTNode | None:
    """Returns what still has a holder's value once the function has returned, also by way of a closure."""
    if holder is None or not is_local(holder):
        return holder
    function = enclosing_function(holder)
    for read in reads_of(holder) if function and holder not in seen else ():
        reader = enclosing_function(read)
        if function and reader is not function and reader in map(value_of, function.returned):
            return holder
        if found := lasting_holder(holder_of(read), (*seen, holder)):
            return found
    return None


@memoised(False)
def is_alias(method: Taken) -> bool:
    """Returns whether a member is assigned to a lasting name, and is called by it or named like a method.

    Other members are followed only if their receiver is spelt like a service, or is replaced in the module.
    """
    holder = holder_of(method.node)
    if not isinstance(holder, cst.Name | cst.Attribute) or not is_target(holder):
        return type(holder) is type(method.node) is cst.Call  # setattr(self, name, getattr(other, name))
    if type(holder) is cst.Name and isinstance(scope_of(holder), Function):
        return False
    is_named = type(method.node) is cst.Attribute and method.name in project().catalogue["method-names"]
    return is_named or is_called(holder)


def is_called(holder: cst.CSTNode) -> bool:
    """Returns whether a holder's module calls a variable or an attribute of its name."""
    return any(map(_call_by_name, module_of(holder).names(last_name(holder), r"[\s)]*\(")))


def _call_by_name(name: cst.Name) -> cst.Call | None:
    above = parent(name)
    return call_of(above if type(above) is cst.Attribute and above.attr is name else name)


def calls_of(method: Taken) -> Iterator[Run]:
    """Yields the places where a held member is called, directly or by a timer."""
    call = receiving_call(method.node)
    held = call if call and is_listed(uncalled(call.func), "function-wrappers") else method.node
    return (run for run in runs_of_value(held, False) if run.kind != "handed on")


def is_declared_method(method: Taken) -> bool | None:
    """Returns whether a member is an instance's method by its class or the catalogue. None if not known."""
    receiver = value_of(method.receiver)
    if isinstance(receiver, Class | Module):
        return False
    if isinstance(receiver, Instance) and method.name:
        value = member(receiver, method.name)
        if isinstance(value, Method) or attribute_sources(receiver.cls, method.name):
            return isinstance(value, Method) and isinstance(value.receiver, Instance)
    return True if method.name in project().catalogue["method-names"] else None


def is_method(method: Taken) -> bool:
    """Returns whether a member is an instance's method. One that cannot be read is if it is called."""
    if (declared := is_declared_method(method)) is not None:
        return declared
    if not method.name:
        return _is_tested_for_callable(method.node) or any(calls_of(method))
    receiver = value_of(method.receiver)
    may_be_module = isinstance(receiver, External) and not is_listed(method.receiver, "proxies")
    if method.name in project().catalogue["class-attributes"] or method.name.isupper():
        return False
    if method.name[0].isupper() and may_be_module and "()" not in getattr(receiver, "name", ""):
        return False
    first = next(calls_of(method), None)
    return first is not None and type(parent(first.node)) is not cst.Raise


def _is_tested_for_callable(node: cst.BaseExpression) -> bool:
    """Returns whether a member with a computed name is copied by `setattr` only if it can be called."""
    holder = lasting_holder(holder_of(node))
    facts = facts_at(holder) if type(holder) is cst.Call else ()
    return any(
        holds and type(test) is cst.Call and is_listed(test.func, "callable-tests") for test, holds in facts
    )


def spellings(module: Module, words: Iterable[str]) -> list[str]:
    """Returns some words, and the aliases under which a module imports them."""
    wanted = sorted(words)
    return [*wanted, *(found.alias for found in all_imports(module) if found.member in wanted)]


def calls_named(module: Module, key: str) -> Iterator[cst.Call]:
    """Yields a module's calls of the functions in one of the catalogue's lists."""
    for word in dict.fromkeys(spellings(module, project().catalogue[key].words)):
        for name in module.names(word, r"[\s)]*\("):
            if (call := _call_by_name(name)) and is_listed(call.func, key):
                yield call


def is_patched(module: Module, name: str) -> bool:
    """Returns whether a module replaces some object's member of this name, by assignment or in a mock."""
    if any(is_target(node) and not self_class(node.value) for node in module.attributes(name)):
        return True
    texts = (string(arg.value) or "" for call in calls_named(module, "patchers") for arg in call.args)
    return bool(name) and any(text.rpartition(".")[2] == name for text in texts)
