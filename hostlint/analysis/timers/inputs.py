"""What a value is worked out from, within its function."""

import libcst as cst

from hostlint.flow import stores_of
from hostlint.semantic import enclosing_function, is_variable, memoised
from hostlint.source.syntax import statement_of
from hostlint.source.tree import enclosing, executed, parent


def source_of(store: cst.CSTNode) -> cst.CSTNode | None:
    """Returns the expression that a target takes its value, or a part of it, from."""
    if isinstance(above := parent(store), cst.NamedExpr):
        return above.value
    if clause := enclosing(store, (cst.CompFor, cst.WithItem)):
        return clause.iter if isinstance(clause, cst.CompFor) else getattr(clause, "item", None)
    statement = statement_of(store)
    return statement.iter if isinstance(statement, cst.For) else getattr(statement, "value", None)


@memoised(())
def inputs_of(expression: cst.CSTNode) -> list[cst.CSTNode]:
    """Returns the parts of an expression, and of all that its function's variables in it are made from."""
    function = enclosing_function(expression)
    found = dict.fromkeys(executed(expression))
    pending = list(found)
    for node in pending:
        for store in stores_of(node) if type(node) is cst.Name and is_variable(node) else ():
            is_local = type(store) is cst.Name and enclosing_function(store) is function
            source = source_of(store) if is_local else None
            added = [part for part in executed(source) if part not in found] if source else []
            found.update(dict.fromkeys(added))
            pending += added
    return pending


def calls_behind(expression: cst.CSTNode) -> list[cst.Call]:
    """Returns the calls whose results an expression depends on."""
    return [node for node in inputs_of(expression) if type(node) is cst.Call]
