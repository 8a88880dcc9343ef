"""The qualified names under which the catalogue may know an expression."""

import libcst as cst

from hostlint.resolve import queries
from hostlint.resolve.bindings import Imported
from hostlint.resolve.classes import lineage
from hostlint.resolve.context import memoised
from hostlint.resolve.modules import absolute_name
from hostlint.resolve.reaching import reaching
from hostlint.resolve.scopes import Class, Function, Module
from hostlint.resolve.values import External, Instance, Method, Value


def spelled_names(node: cst.CSTNode) -> list[str]:
    """The import paths through which the code reaches it, whether or not their source can be read."""
    if type(node) is cst.Attribute:
        return [f"{base}.{node.attr.value}" for base in spelled_names(node.value)]
    if type(node) is not cst.Name:
        return []
    imports = ((one.piece.module, one.what) for one in reaching(node) if isinstance(one, Imported))
    return [f"{absolute_name(at, one.module, one.level)}.{one.member}".strip(".") for at, one in imports]


def value_names(value: Value | None) -> list[str]:
    """Returns the qualified names of a value; for a class or an instance, those of its ancestors too."""
    if isinstance(value, External):
        return [value.name.replace("()", "")]
    if isinstance(value, Method):
        return [f"{name}.{value.function.name}" for name in value_names(value.receiver)]
    if isinstance(value, Instance | Class):
        return lineage(value.cls if isinstance(value, Instance) else value)
    return [value.qualname] if isinstance(value, Function | Module) else []


@memoised(())
def names_of(node: cst.CSTNode) -> list[str]:
    """`json.loads`, `open`, `threading.Event.set` for a method, the class and its ancestors for an object.

    What an unread function returns goes by that function's name: `asyncio.get_running_loop.call_later`.
    """
    names = [*spelled_names(node), *value_names(queries.value_of(node))]
    if type(node) is cst.Attribute and isinstance(base := queries.value_of(node.value), Instance | Class):
        names += [f"{name}.{node.attr.value}" for name in value_names(base)]
    return list(dict.fromkeys(names))
