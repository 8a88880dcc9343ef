"""Reads annotations: strings, unions, qualifiers and aliases."""

import libcst as cst

from hostlint.resolve import queries
from hostlint.resolve.bindings import Binding, Imported, bindings_in
from hostlint.resolve.context import memoised
from hostlint.resolve.modules import import_module
from hostlint.resolve.pieces import piece_of
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Module, enclosing_class
from hostlint.resolve.values import NONE, External, Instance, Value
from hostlint.source.parse import parse_statement
from hostlint.source.syntax import assigned, is_name, last_name, string, subscripts
from hostlint.source.text import Unreadable
from hostlint.source.tree import parent

_QUALIFIERS = {"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required", "Optional"}
_TYPING = ("typing.", "typing_extensions.", "collections.abc.", "dataclasses.")
_BUILTIN_ALIASES = {"Dict": "dict", "List": "list", "Set": "set", "Tuple": "tuple", "Type": "type"}
_SAYS_NOTHING = {"Any", "object", "Final", "ClassVar", "TypeAlias"}
NONE_ANNOTATION = cst.Name("None")
"""The None that `Optional` implies. It has no place in any tree."""


def typing_name(node: cst.CSTNode) -> str:
    """`Optional` for `typing.Optional[...]` under any alias, `dict` for `dict` and `Dict`; else empty."""
    value = queries.value_of(node.value if type(node) is cst.Subscript else node)
    if not isinstance(value, External) or ("." in value.name and not value.name.startswith(_TYPING)):
        return ""
    name = value.name.rpartition(".")[2]
    return _BUILTIN_ALIASES.get(name, name)


def unquoted(node: cst.BaseExpression) -> cst.BaseExpression:
    """The expression in a string annotation."""
    if (text := string(node)) is None:
        return node
    piece = piece_of(node)
    if ("unquoted", id(node)) not in piece.facts:
        try:
            line = parse_statement(f"({text}\n)", False)
        except Unreadable:
            return node
        if type(line) is not cst.SimpleStatementLine or type(inner := line.body[0]) is not cst.Expr:
            return node
        piece.tree.graft(inner.value, node)
        piece.facts["unquoted", id(node)] = inner.value
    found: cst.BaseExpression = piece.facts["unquoted", id(node)]
    return found


@memoised(())
def origins(module: Module, name: str) -> list[Binding]:
    """The bindings of a module's name, followed through imports to where it is defined."""
    return _through_imports(bindings_in(module, name))


def _through_imports(found: list[Binding]) -> list[Binding]:
    for one in found:
        if isinstance(one, Imported) and one.what.member:
            source = import_module(one.piece.module, one.what.module, one.what.level)
            if isinstance(source, Module) and (further := origins(source, one.what.member)):
                return further
    return found


def defining_bindings(node: cst.CSTNode) -> list[Binding]:
    """The bindings behind `name` or `module.name`, in whichever module they stand."""
    if type(node) is cst.Name and node is not NONE_ANNOTATION:
        return _through_imports(reaching(node))
    if type(node) is cst.Attribute and isinstance(module := queries.value_of(node.value), Module):
        return origins(module, node.attr.value)
    return []


def _alias(node: cst.CSTNode) -> cst.BaseExpression | None:
    found = defining_bindings(node)
    if not found or type(target := found[0]) is not cst.Name:
        return None
    above = parent(target)
    value = above.value if type(above) is cst.TypeAlias else assigned(target)
    return None if type(value) is cst.Call else value


@memoised(())
def alternatives(annotation: cst.BaseExpression) -> list[cst.BaseExpression]:
    """The members of a union, or the one type, with strings, qualifiers and aliases taken away."""
    node = unquoted(annotation)
    if type(node) is cst.BinaryOperation and type(node.operator) is cst.BitOr:
        return [*alternatives(node.left), *alternatives(node.right)]
    if type(node) is cst.Subscript and (inner := subscripts(node)):
        name = typing_name(node)
        if name == "Union":
            return [one for member in inner for one in alternatives(member)]
        if name in _QUALIFIERS:
            return [*alternatives(inner[0]), *[NONE_ANNOTATION] * (name == "Optional")]
    alias = _alias(node.value if type(node) is cst.Subscript else node)
    if alias is not None and not (type(node) is cst.Subscript and last_name(alias)):
        return list(alternatives(alias))
    return [node]


def instance_of(annotation: cst.BaseExpression) -> Value | None:
    """What a variable with this annotation holds when it is not None."""
    members = instances_of(annotation)
    found = {*members} - {NONE}
    return found.pop() if len(found) == 1 else NONE if members and not found else None


def instances_of(annotation: cst.BaseExpression) -> list[Value | None]:
    """Returns what each member of a union holds, with None for those that are not known."""
    return [NONE if is_name(member, "None") else _instance(member) for member in alternatives(annotation)]


def is_type_variable(annotation: cst.BaseExpression) -> bool:
    """Returns whether an annotation is a type variable, declared in the old way or in brackets."""
    node = unquoted(annotation)
    if not (found := defining_bindings(node)):
        return type(node) is cst.Name and queries.value_of(node) is None
    made = assigned(found[0]) if type(found[0]) is cst.Name else None
    return type(made) is cst.Call and last_name(made.func) == "TypeVar"


def _instance(node: cst.BaseExpression) -> Value | None:
    name = typing_name(node)
    if name == "type" and type(node) is cst.Subscript and (inner := subscripts(node)):
        held = instance_of(inner[0])
        return held.cls if isinstance(held, Instance) else None
    if name == "Self":
        return Instance(cls) if (cls := enclosing_class(node)) else None
    value = queries.value_of(node.value if type(node) is cst.Subscript else node)
    if isinstance(value, Class):
        return Instance(value)
    if isinstance(value, External) and name not in _SAYS_NOTHING and not value.name.endswith(")"):
        return External(f"{name or value.name}()")
    return None


def annotation_of(target: cst.CSTNode) -> cst.BaseExpression | None:
    """The annotation on a parameter, or on the target of an annotated assignment."""
    holder = target if type(target) is cst.Param else parent(target)
    if type(holder) is cst.AnnAssign and holder.target is target:
        return holder.annotation.annotation
    return target.annotation.annotation if type(target) is cst.Param and target.annotation else None
