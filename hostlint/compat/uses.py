"""Where a host reads a member: on `self`, on other objects, by `getattr`, or by a name that it composes."""

import sys
from collections.abc import Iterator
from itertools import chain

import libcst as cst

from hostlint.compat.hooks import library_bases
from hostlint.compat.triggers import Spelling, may_spell, pieces_quoting
from hostlint.flow import is_listed
from hostlint.resolve.bindings import bindings_in
from hostlint.resolve.classes import attribute_sources, is_protocol, mro, self_class
from hostlint.resolve.constants import constant_text
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.packages import strings_equal_to
from hostlint.resolve.scopes import Class, Function, Module, enclosing_function, scope_of
from hostlint.resolve.search import search
from hostlint.resolve.values import Instance, Super
from hostlint.source.syntax import (
    argument,
    call_of,
    is_name,
    is_target,
    receiving_call,
    statement_of,
    statements,
    string,
)
from hostlint.source.tree import ancestors, descendants, find, parent

Read = cst.CSTNode
"""`x.name`, or the name as a string."""


def _modules(host: Spelling, text: str) -> Iterator[Module]:
    return map(project().module, host.files_with(text))


def _is_warning(statement: cst.CSTNode) -> bool:
    call = statement.value if type(statement) is cst.Expr else None
    return type(call) is cst.Call and is_listed(call.func, "warning-calls")


def _deprecation_in(function: Function) -> cst.Call | None:
    """Returns the warning that a function always gives, in its body or by a decorator."""
    for decorator in function.decorators:
        if type(decorator) is cst.Call and is_listed(decorator.func, "deprecating-decorators"):
            return decorator
    return next(
        (find(line, cst.Call)[0] for line in statements(function.node.body) if _is_warning(line)), None
    )


def advice_in(function: Function | None) -> str | None:
    """Returns the sentence with which a deprecated function warns."""
    warning = _deprecation_in(function) if function else None
    texts = filter(None, (constant_text(arg.value) for arg in (warning.args if warning else ())))
    return next((" ".join(text.split()) for text in texts if " " in text), None)


def _has_effect(node: cst.CSTNode) -> bool:
    """Returns whether a mention does more than export a name, or decide whether the host complains of it."""
    statement = statement_of(node)
    if type(statement) is cst.Assign and is_name(statement.targets[0].target, "__all__"):
        return False
    outcome = (
        statements(statement.body) if type(statement) is cst.If and not statement.orelse else [statement]
    )
    return not is_target(node) and (call_of(node) is not None or not all(map(_is_warning, outcome)))


def _reads(module: Module, name: str, within: Class | None = None) -> Iterator[Read]:
    """Yields the reads of a member in a module. Its pieces are parsed only as far as this is read."""
    start, end = within.span if within else (0, sys.maxsize)
    for at in module.attribute_offsets(name) if name.isidentifier() else ():
        for attr in module.names_at(name, [at]) if start <= at < end else ():
            if type(node := parent(attr)) is cst.Attribute and node.attr is attr and _has_effect(node):
                yield node
    yield from filter(_has_effect, strings_equal_to(module, name))


def receiver_of(read: Read) -> cst.BaseExpression | None:
    """Returns the object whose member is read. A string has one only in a `getattr` or `hasattr`."""
    if isinstance(read, cst.Attribute):
        return read.value
    call = receiving_call(read)
    if call and type(call.func) is cst.Attribute and call.func.attr.value == "__getattr__":
        return call.func.value
    is_lookup = call and is_name(call.func, "getattr", "hasattr") and argument(call, 1) is read
    return argument(call, 0) if call and is_lookup else None


def receiving_class(read: Read) -> Class | None:
    """Returns the class of the object whose member is read. A protocol says nothing about that."""
    receiver = receiver_of(read)
    value = receiver and (self_class(receiver) or value_of(receiver))
    cls = value.cls if isinstance(value, Instance) else value
    return cls if isinstance(cls, Class) and not is_protocol(cls) else None


@memoised(())
def _with_bodies(cls: Class) -> list[Class]:
    """Returns a class or, if it stands in a stub, its namesake in the source beside that."""
    source = cls.module.path.removesuffix("i")
    if not cls.module.is_stub or not project().workspace.data(source):
        return [cls]
    return [found for found in bindings_in(project().module(source), cls.name) if isinstance(found, Class)]


def _is_shadowed(method: Function, cls: Class) -> bool:
    """Returns whether, for a class, an ancestor's method is replaced by one that never goes on to it."""
    known = (ancestor for ancestor in mro(cls) if isinstance(ancestor, Class))
    for base in chain.from_iterable(map(_with_bodies, known)):
        if base is method.cls:
            break
        for found in bindings_in(base, method.name):
            nodes = descendants(found.node) if isinstance(found, Function) else None
            if nodes and not any(
                type(node) is cst.Attribute and node.attr.value == method.name for node in nodes
            ):
                return True
    return False


def method_around(node: cst.CSTNode) -> Function | None:
    """Returns the method in whose body, or in whose inner functions, a node stands."""
    function = enclosing_function(node)
    while function and isinstance(function.outer, Function):
        function = function.outer
    return function if function and function.cls else None


def _can_run(method: Function | None, cls: Class, host: Spelling) -> bool:
    if method is None or _is_shadowed(method, cls):
        return method is None
    if method.name.endswith("__") or not (method.name.startswith("_") or _deprecation_in(method)):
        return True
    is_used = use_on_self(cls, method.name, host) or other_uses(cls, method.name, host)
    return bool(
        is_used or method.decorators and not _deprecation_in(method) or _is_dispatched(method.name, host)
    )


@memoised()
def use_on_self(cls: Class, name: str, host: Spelling) -> Read | None:
    """Returns a read of `self.name` in an inherited method that can run for this class."""
    for base in chain.from_iterable(map(_with_bodies, library_bases(cls))):
        for read in _reads(base.module, name, base) if may_spell(base.module, name) else ():
            if receiving_class(read) is base and _can_run(method_around(read), cls, host):
                return read
    return None


@search
def reads(name: str, host: Spelling) -> Iterator[Read]:
    """Finds every read of a member of this name in a release, whatever the object."""
    for module in _modules(host, name):
        yield from _reads(module, name)


def _lineage(cls: Class) -> set[str]:
    return {base.qualname for base in library_bases(cls)}


@search
def other_uses(cls: Class, name: str, host: Spelling) -> Iterator[Read]:
    """Finds the reads that may be of a class's member, other than those on `self`."""
    for read in reads(name, host):
        receiver, holder = receiver_of(read), receiving_class(read)
        if receiver is None:
            yield read
        elif holder is None:
            yield from () if isinstance(value_of(receiver), Module | Super | Function) else [read]
        elif not self_class(receiver) and (
            holder.qualname in _lineage(cls) or not attribute_sources(holder, name)
        ):
            yield read


def is_probe(read: Read) -> bool:
    """Returns whether the host looks for a member that may be missing, or asks a proxy for it."""
    receiver = receiver_of(read)
    if receiver is None or not isinstance(read, cst.Attribute):
        return receiver is not None
    tries = (above for above, child in ancestors(read) if type(above) is cst.Try and child is above.body)
    if any(is_name(handler.type, "AttributeError") for attempt in tries for handler in attempt.handlers):
        return True
    holder = None if self_class(receiver) else receiving_class(read)
    return bool(
        holder and attribute_sources(holder, "__getattr__") and not attribute_sources(holder, read.attr.value)
    )


@memoised(True)
def is_ambiguous(cls: Class | None, name: str, host: Spelling) -> bool:
    """Returns whether a class of the host that is unrelated to this one has a method of the name."""
    owners = (scope_of(node) for module in _modules(host, name) for node in module.definitions(name))
    lineage = _lineage(cls) if cls else set()
    return any(isinstance(owner, Class) and lineage.isdisjoint(_lineage(owner)) for owner in owners)


@memoised(False)
def _composes(prefix: str, host: Spelling) -> bool:
    """Returns whether the host looks up members whose names it makes from a prefix, such as `on_`."""
    for piece in (piece for module in _modules(host, prefix) for piece in pieces_quoting(module, prefix)):
        nodes = piece.tree.nodes if "getattr" in piece.names else ()
        texts = {node.value if type(node) is cst.FormattedStringText else string(node) for node in nodes}
        if texts & {prefix, f"{prefix}%s", f"{prefix}{{}}"}:
            return True
    return False


def _is_dispatched(name: str, host: Spelling) -> bool:
    return any(_composes(name[: at + 1], host) for at in range(1, len(name)) if name[at] == "_")


@search
def dispatches(name: str, host: Spelling) -> Iterator[cst.CSTNode]:
    """Finds the places that name an event, or a class of nodes, from which the host makes this name."""
    prefix, _, event = name.partition("_")
    for module in _modules(host, event) if prefix and event and _composes(f"{prefix}_", host) else ():
        yield from filter(_has_effect, strings_equal_to(module, event))
        yield from (found.node for found in bindings_in(module, event) if isinstance(found, Class))


@search
def spellings(text: str, host: Spelling) -> Iterator[cst.CSTNode]:
    """Finds the host's strings and names that are exactly this text."""
    for module in _modules(host, text):
        yield from filter(_has_effect, strings_equal_to(module, text))
        yield from module.names(text) if text.isidentifier() else ()
