"""What a project defines for its host to find: overrides, options, handlers, and the names of events."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from hostlint.compat.triggers import member_words_in, pieces_with
from hostlint.flow import attribute_reads, holder_class, partial_of
from hostlint.resolve.bindings import Imported, binding_node, bindings_in, bound_names, home_of, is_variable
from hostlint.resolve.calls import callee_of
from hostlint.resolve.classes import find_member, mro
from hostlint.resolve.context import memoised, project
from hostlint.resolve.inference import value_of
from hostlint.resolve.packages import strings_equal_to
from hostlint.resolve.pieces import Recut, module_of, piece_of
from hostlint.resolve.references import global_mentions, subclasses
from hostlint.resolve.scopes import Class, Function, Module, class_of, scope_of
from hostlint.resolve.values import Instance, Method
from hostlint.source.syntax import is_target, receiving_call
from hostlint.source.tree import contains, extent, parent


class Hook(NamedTuple):
    """`node` is a definition, an assignment's target, or a string that the host is given."""

    name: str
    node: cst.CSTNode

    @property
    def is_function(self) -> bool:
        return type(self.node) is cst.FunctionDef

    @property
    def is_text(self) -> bool:
        return type(self.node) is cst.SimpleString

    @property
    def cls(self) -> Class | None:
        """The class whose member it is."""
        scope = holder_class(self.node) if type(self.node) is cst.Attribute else scope_of(self.node)
        return scope if isinstance(scope, Class) and not self.is_text else None

    def reparsed(self) -> "Hook":
        """Returns the same hook in the trees of the side that is active now."""
        module = project().module(module_of(self.node).path)
        own = piece_of(self.node)
        piece = module.piece_at(own.cut.head)
        if piece is None or piece.cut != own.cut:  # one side has given up the outline, so both must
            module.cut_by_parser()
            own.module.cut_by_parser()
            raise Recut
        return self._replace(node=piece.tree.nodes[extent(self.node)[0]])


def classes_in(module: Module) -> list[Class]:
    """Returns a module's classes, at any depth."""
    nodes = (node for piece in pieces_with(module, "class") for node in piece.tree.nodes)
    return [class_of(node) for node in nodes if type(node) is cst.ClassDef]


def library_bases(cls: Class) -> list[Class]:
    """Returns a class and its ancestors, less the project's own."""
    return [base for base in mro(cls) if isinstance(base, Class) and not base.module.is_own]


def keyed(text: cst.CSTNode) -> cst.Subscript | None:
    """Returns the `x[text]` in which a string is the key."""
    index = parent(text)
    element = parent(index) if type(index) is cst.Index else None
    subscript = element and parent(element)
    return subscript if type(subscript) is cst.Subscript else None


def is_event_or_key(text: cst.CSTNode) -> bool:
    """Returns whether a library is given a string with a callback, or has an item stored under it."""
    if subscript := keyed(text):
        holder = value_of(subscript.value) if is_target(subscript) else None
        return isinstance(holder, Instance) and bool(library_bases(holder.cls))
    call = receiving_call(text)
    if call is None or not (function := callee_of(call)) or function.module.is_own:
        return False
    values = (value_of(partial_of(arg.value) or arg.value) for arg in call.args)
    return type(parent(call)) is cst.Decorator or any(
        isinstance(value, Function | Method) for value in values
    )


def hooks_in(module: Module, lost: set[str]) -> Iterator[Hook]:
    """Yields the hooks in a module that a host may stop using when it loses some words."""
    scopes: list[Module | Class] = [module, *classes_in(module)]
    for scope in scopes:
        bases = library_bases(scope) if isinstance(scope, Class) else []
        for name in bound_names(scope):
            binding = bindings_in(scope, name)[-1]
            if isinstance(binding, Imported) or name.startswith("__"):
                continue
            # An inherited method can stop running although none of its lines has changed.
            if {name, name.partition("_")[2]} & lost or any(bindings_in(base, name) for base in bases):
                yield Hook(name, binding_node(binding))
    for word in sorted(lost & member_words_in(module)):
        yield from (Hook(word, node) for node in strings_equal_to(module, word))
        for node in module.attributes(word) if word.isidentifier() and not word.startswith("__") else ():
            if is_target(node) and (cls := holder_class(node)) and library_bases(cls):
                yield Hook(word, node)


@memoised(())
def _heirs(cls: Class, name: str) -> list[Class]:
    found = ((derived, find_member(derived, name)) for derived in subclasses(cls))
    return [derived for derived, member in found if member is None or member[0] in mro(cls)]


def holders(hook: Hook) -> Iterator[Class]:
    """Yields the classes that have a hook and derive from a library's: its own, and those that inherit it."""
    if cls := hook.cls:
        yield from filter(library_bases, [cls])
        yield from filter(library_bases, _heirs(cls, hook.name) if cls.module.is_own else ())


def own_uses(hook: Hook) -> list[cst.CSTNode]:
    """Returns the places where the project reads a hook itself."""
    module, cls, name = module_of(hook.node), hook.cls, hook.name
    if hook.is_text:
        return []
    if cls is None:
        return [node for node in global_mentions(module, name) if not is_target(node)]
    if not cls.module.is_own:
        return [node for node in module.attributes(name) if not is_target(node)]
    aliases = (node for node in cls.names(name) if is_variable(node) and home_of(node) is cls)
    reads = (node for node in attribute_reads(cls, name) if not contains(hook.node, node))
    return [*(node for node in aliases if not is_target(node)), *reads]
