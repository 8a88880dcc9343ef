"""Callables that are kept on an instance, and that go on using it from a copy."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from hostlint.analysis.detached.confidence import Evidence
from hostlint.analysis.detached.held import (
    Taken,
    calls_named,
    is_alias,
    is_builtin_container,
    is_local,
    makes_wrapper,
)
from hostlint.flow import calls_in, partial_of, possible_values, reads_of
from hostlint.flow.backward import operands
from hostlint.resolve.classes import attribute_sources
from hostlint.resolve.modules import is_test_code
from hostlint.resolve.searches import files_naming
from hostlint.semantic import (
    Class,
    Function,
    Instance,
    Method,
    Module,
    enclosing_function,
    find_method,
    module_of,
    mro,
    project,
    self_class,
    value_of,
)
from hostlint.source.syntax import SEQUENCES, argument, is_target, last_name, statement_of, targets
from hostlint.source.tree import contains, descendants, find, parent

Depth = Literal["shallow", "deep"]


class Copied(NamedTuple):
    """`copy` is the expression that copies the instance, if one has been found."""

    evidence: Evidence
    copy: cst.CSTNode | None = None


def _broken_by(value: cst.BaseExpression) -> set[Depth]:
    """Returns the kinds of copy after which a value still uses the original. `deepcopy` rebinds methods."""
    if isinstance(value, (*SEQUENCES, cst.Dict)):
        return {depth for element in value.elements for depth in _broken_by(element.value)}
    if parts := operands(value):
        return {depth for part in parts for depth in _broken_by(part)}
    if type(value) is cst.Call:
        inner = argument(value, 0)
        depths = _broken_by(inner) if inner else set()
        if depths and partial_of(value) is None:
            return {"shallow", "deep"} if makes_wrapper(value) else set()
        return depths
    if type(value) is cst.Attribute and self_class(value.value):
        method = value_of(value)
        is_bound = isinstance(method, Method) and isinstance(method.receiver, Instance)
        return {"shallow"} if is_bound and _uses_its_instance(method, value) else set()
    if type(value) is cst.Attribute and type(value.value) is cst.Attribute and self_class(value.value.value):
        is_builtin = is_builtin_container(value.value) and is_alias(
            Taken(value, value.value, value.attr.value)
        )
        return {"deep"} if is_builtin else set()
    closure = value_of(value) if isinstance(value, cst.Name | cst.Lambda) else None
    if isinstance(closure, Function) and closure.outer is enclosing_function(value):
        return {"shallow", "deep"} if any(map(self_class, descendants(closure.node.body))) else set()
    return set()


def _uses_its_instance(method: object, mention: cst.Attribute) -> bool:
    function = method.function if isinstance(method, Method) else None
    if function is None or function.module is not module_of(mention) or function.name != mention.attr.value:
        return False
    return any(map(self_class, descendants(function.node.body)))


def _modules_near(cls: Class) -> Iterator[Module]:
    """Yields the modules of a class and of its ancestors, and those that import it."""
    yield from dict.fromkeys(
        base.module for base in mro(cls) if isinstance(base, Class) and base.module.is_own
    )
    paths = dict.fromkeys(path for path, _ in files_naming(cls.module.path, cls.name))
    yield from (project().module(path) for path in paths if not is_test_code(path))


def _copies_in(module: Module, depth: Depth, cls: Class) -> Iterator[tuple[cst.CSTNode, cst.BaseExpression]]:
    """Yields each copy that a module makes in the default way, with the original."""
    catalogue = project().catalogue
    hooks = (f"__{'deep' * (depth == 'deep')}copy__", *catalogue["pickling-methods"].patterns)
    if not any(find_method(cls, hook) for hook in hooks):
        for call in calls_named(module, f"{depth}-copiers"):
            if original := argument(call, 0):
                yield call, original
    for node in module.attributes("__dict__") if depth == "shallow" else ():
        dicts = [part for part in find(statement_of(node), cst.Attribute) if part.attr.value == "__dict__"]
        is_filled = is_target(dicts[0]) or last_name(parent(dicts[0])) == "update" if dicts else False
        if is_filled and len(dicts) == 2 and node is dicts[1]:
            yield node, node.value


def _is_instance(original: cst.BaseExpression, copy: cst.CSTNode, cls: Class) -> bool:
    """Returns whether what is copied is of a class: by its type, or by the attributes set on the copy."""
    members = [parent(read) for target in targets(copy) if is_local(target) for read in reads_of(target)]
    names = [node.attr.value for node in members if type(node) is cst.Attribute and is_target(node)]
    if owner := self_class(original):  # a base's copy may be one that nothing changes
        return cls in mro(owner) or (owner in mro(cls) and bool(names))
    values = possible_values(original) if module_of(copy) is cls.module else [value_of(original)]
    if any(values) or module_of(copy) is not cls.module:
        return any(isinstance(value, Instance) and cls in mro(value.cls) for value in values)
    return bool(names) and all(attribute_sources(cls, name) for name in names)


def _is_set_again(name: str, copy: cst.CSTNode, cls: Class) -> bool:
    """Returns whether the copying function assigns the attribute, or calls a method that does."""
    function = enclosing_function(copy)
    if function is None:
        return False
    called = (find_method(cls, last_name(call.func)) for call in calls_in(function.node.body))
    blocks = [function.node, *(method.node for method in called if method)]
    stores = (node for block in blocks for node in module_of(block).attributes(name) if contains(block, node))
    return any(map(is_target, stores))


def stale_in_copy(target: cst.BaseExpression, value: cst.BaseExpression) -> Copied | None:
    """Returns the copy in which what a constructor's `self.name = value` keeps goes on using the original."""
    cls = self_class(target.value) if type(target) is cst.Attribute else None
    if cls is None or not isinstance(value_of(getattr(target, "value", target)), Instance):
        return None
    function = enclosing_function(target)
    is_made_once = function is not None and function.name in project().catalogue["constructors"]
    depths = _broken_by(value) if is_made_once else set()
    for module in _modules_near(cls) if depths else ():
        for copy, original in (found for depth in sorted(depths) for found in _copies_in(module, depth, cls)):
            if _is_instance(original, copy, cls):
                return (
                    None if _is_set_again(last_name(target), copy, cls) else Copied(Evidence.COPY_SEEN, copy)
                )
    hooks = ("__copy__", "__deepcopy__", *project().catalogue["pickling-methods"].patterns)
    is_exposed = len(depths) == 2 and not any(find_method(cls, hook) for hook in hooks)
    # Forwarding every argument is the repair for a stored method, so it takes a copy to fault it.
    forwards = type(value) is cst.Lambda and value.params.star_kwarg is not None
    return Copied(Evidence.NO_COPY_SEEN) if is_exposed and not forwards else None
