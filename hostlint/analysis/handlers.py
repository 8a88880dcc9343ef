"""Which `except` clause, if any, catches an exception at a given place."""

import builtins
from collections.abc import Iterator, Sequence

import libcst as cst

from hostlint.resolve.annotations import defining_bindings
from hostlint.resolve.context import memoised, project
from hostlint.resolve.names import names_of
from hostlint.source.syntax import SEQUENCES, TRIES, assigned
from hostlint.source.tree import ancestors

Handler = cst.ExceptHandler | cst.ExceptStarHandler
Catcher = Handler | cst.WithItem
"""An `except` clause, or a `with suppress(...)`."""


@memoised(frozenset())
def ancestry(name: str) -> frozenset[str]:
    """An exception's qualified name and those of its bases. An unknown one derives from `Exception`."""
    builtin = getattr(builtins, name, None)
    if isinstance(builtin, type) and issubclass(builtin, BaseException):
        names = {cls.__name__ for cls in builtin.__mro__[:-1]}
        return frozenset(names | {"IOError", "EnvironmentError"} if "OSError" in names else names)
    return frozenset({name}).union(*map(ancestry, project().catalogue.exceptions.get(name, ["Exception"])))


@memoised(())
def exception_names(node: cst.BaseExpression) -> list[str]:
    """The exceptions that an expression names, through tuples and constants. `?` is one that is not known."""
    if isinstance(node, SEQUENCES):
        return [name for element in node.elements for name in exception_names(element.value)]
    if type(node) is cst.BinaryOperation:
        return [*exception_names(node.left), *exception_names(node.right)]
    values = [assigned(one) for one in defining_bindings(node) if type(one) is cst.Name]
    if values and all(values):
        return [name for value in values if value for name in exception_names(value)]
    return names_of(node)[:1] or ["?"]


def caught_by(catcher: Catcher) -> list[str]:
    if isinstance(catcher, cst.WithItem):
        args = catcher.item.args if isinstance(catcher.item, cst.Call) else ()
        return [name for arg in args for name in exception_names(arg.value)]
    return exception_names(catcher.type) if catcher.type else ["BaseException"]


def catchers(node: cst.CSTNode) -> Iterator[Catcher]:
    """What an exception raised at `node` meets on its way out of the function, in order."""
    for above, child in ancestors(node):
        if isinstance(above, TRIES) and child is above.body:
            handlers: Sequence[Handler] = above.handlers
            yield from handlers
        elif type(above) is cst.With and child is above.body:
            for item in reversed(above.items):
                if type(item.item) is cst.Call and "contextlib.suppress" in names_of(item.item.func):
                    yield item


def catches(catcher: Catcher, exception: str) -> bool:
    """What cannot be resolved is taken to catch everything."""
    return not (ancestry(exception) | {"?"}).isdisjoint(caught_by(catcher))


def catcher_of(node: cst.CSTNode, exception: str) -> Catcher | None:
    """The clause in the same function that catches an exception raised at `node`."""
    return next((catcher for catcher in catchers(node) if catches(catcher, exception)), None)
