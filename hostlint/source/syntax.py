"""Small questions about the shape of nodes, which need no name resolution."""

import ast
import warnings
from collections.abc import Iterator, Sequence

import libcst as cst

from hostlint.source.tree import ancestors, parent

_PRINTER = cst.Module([])
_BRIEF = 60
STRINGS = (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString)
"""The node types of string literals."""
SEQUENCES = (cst.Tuple, cst.List, cst.Set)
"""The node types of tuple, list and set displays."""
COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
"""The node types of comprehensions."""
LOOPS = (cst.While, cst.For)
"""The node types of loop statements."""
TRIES = (cst.Try, cst.TryStar)
"""The node types of `try` statements."""

ImportStatement = cst.Import | cst.ImportFrom | cst.LazyImport | cst.LazyImportFrom
"""An import statement, lazy or not."""


def code(node: cst.CSTNode) -> str:
    """Returns a node as LibCST prints it."""
    return _PRINTER.code_for_node(node)


def dotted(node: cst.CSTNode | None) -> str | None:
    """`a.b.c` for a chain of names, else None."""
    if type(node) is cst.Name:
        return node.value
    if type(node) is cst.Attribute and (base := dotted(node.value)):
        return f"{base}.{node.attr.value}"
    return None


def last_name(node: cst.CSTNode | None) -> str:
    """`c` for `c`, `a.b.c` and `a().c`; empty for anything else."""
    if type(node) is cst.Attribute:
        return node.attr.value
    return node.value if type(node) is cst.Name else ""


def brief(node: cst.CSTNode) -> str:
    """The node as a message names it: short, on one line, and the same however it is formatted."""
    match node:
        case cst.Name(value=name):
            return name
        case cst.Attribute():
            return f"{brief(node.value)}.{node.attr.value}"
        case cst.Call():
            return f"{brief(node.func)}({'...' if node.args else ''})"
        case cst.Await():
            return brief(node.expression)
        case cst.Lambda():
            return "lambda"
        case cst.Raise():
            raised = node.exc.func if isinstance(node.exc, cst.Call) else node.exc
            return f"raise {brief(raised)}" if raised else "raise"
        case cst.Assert():
            return "assert"
    text = one_line(node)
    return text if len(text) <= _BRIEF else text[: _BRIEF - 3] + "..."


def one_line(node: cst.CSTNode) -> str:
    """An expression's code in a canonical layout, without comments."""
    text = code(node)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(f"({text}\n)", mode="eval"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return " ".join(text.split())


def string(node: cst.CSTNode | None) -> str | None:
    """The value of a plain string literal."""
    if type(node) is cst.SimpleString and "\\" not in node.value and "b" not in node.prefix:
        return node.raw_value
    if type(node) is cst.SimpleString or type(node) is cst.ConcatenatedString:
        try:
            with warnings.catch_warnings(action="ignore"):
                value = node.evaluated_value
        except (SyntaxError, ValueError):
            return None
        return value if isinstance(value, str) else None
    return None


def is_name(node: cst.CSTNode | None, *names: str) -> bool:
    """Returns whether a node is a plain name, and one of these."""
    return type(node) is cst.Name and node.value in names


def argument(call: cst.Call, position: int | None, *keywords: str) -> cst.BaseExpression | None:
    """The argument given at `position` (negative: from the end) or under one of `keywords`."""
    positional = []
    for arg in call.args:
        if arg.keyword is not None:
            if arg.keyword.value in keywords:
                return arg.value
        elif arg.star != "**":
            positional.append(arg)
    if position is None or not -len(positional) <= position < len(positional):
        return None
    before = positional[: position + 1] if position >= 0 else positional[position:]
    return None if any(arg.star for arg in before) else positional[position].value


def call_of(node: cst.CSTNode) -> cst.Call | None:
    """The call in which `node` is the thing called."""
    above = parent(node)
    return above if type(above) is cst.Call and above.func is node else None


def receiving_call(node: cst.CSTNode) -> cst.Call | None:
    """The call to which `node` is an argument."""
    above = parent(node)
    call = parent(above) if type(above) is cst.Arg and above.value is node else None
    return call if type(call) is cst.Call else None


def subscripts(node: cst.Subscript) -> list[cst.BaseExpression]:
    """`[a, b]` for `x[a, b]`; slices are left out."""
    return [element.slice.value for element in node.slice if isinstance(element.slice, cst.Index)]


def statement_of(node: cst.CSTNode) -> cst.CSTNode:
    """The smallest statement that holds `node`."""
    kinds = (cst.BaseSmallStatement, cst.BaseCompoundStatement)
    while not isinstance(node, kinds) and (above := parent(node)) is not None:
        node = above
    return node


def statements(block: cst.CSTNode) -> list[cst.CSTNode]:
    """The statements of a block, with `a; b` lines opened up."""
    if not isinstance(block, cst.IndentedBlock | cst.SimpleStatementSuite | cst.SimpleStatementLine):
        return [block]
    lines: Sequence[cst.CSTNode] = block.body
    return [s for line in lines for s in (line.body if type(line) is cst.SimpleStatementLine else [line])]


def earlier_statements(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The statements that every path to `node` has run through, nearest first."""
    for above, child in ancestors(node):
        if type(above) is cst.IndentedBlock:
            position = next(index for index, line in enumerate(above.body) if line is child)
            for line in reversed(above.body[:position]):
                yield from reversed(line.body) if type(line) is cst.SimpleStatementLine else [line]


def leaves(block: cst.CSTNode) -> bool:
    """Whether a block always ends in `return`, `raise`, `break` or `continue`."""
    last = statements(block)[-1]
    if type(last) is cst.If:
        orelse = last.orelse.body if type(last.orelse) is cst.Else else last.orelse
        return orelse is not None and leaves(last.body) and leaves(orelse)
    return isinstance(last, cst.Return | cst.Raise | cst.Break | cst.Continue)


def conditions(node: cst.CSTNode) -> Iterator[tuple[cst.BaseExpression, bool]]:
    """The tests whose outcome is known when `node` runs, early exits included."""
    for above, child in ancestors(node):
        if isinstance(above, cst.If | cst.IfExp | cst.While) and child is not above.test:
            yield above.test, child is above.body
        elif type(above) is cst.BooleanOperation and child is above.right:
            yield above.left, type(above.operator) is cst.And
        elif isinstance(above, cst.BaseComp) and child is not above.for_in:
            yield from ((test.test, True) for test in above.for_in.ifs)
    for statement in earlier_statements(node):
        branch: cst.CSTNode | None = statement
        while type(branch) is cst.If and leaves(branch.body):
            yield branch.test, False
            branch = branch.orelse
        if type(statement) is cst.Assert:
            yield statement.test, True


def is_target(node: cst.CSTNode) -> bool:
    """Whether a name, attribute or subscript is being bound or deleted rather than read."""
    above = parent(node)
    match type(above):
        case cst.AssignTarget | cst.AsName | cst.Del:
            return True
        case cst.AnnAssign | cst.AugAssign | cst.NamedExpr | cst.For | cst.CompFor:
            return getattr(above, "target") is node  # noqa: B009
        case cst.Element | cst.StarredElement:
            sequence = above and parent(above)
            return sequence is not None and is_target(sequence)
    return False


def assigned(target: cst.CSTNode) -> cst.BaseExpression | None:
    """The expression that an assignment gives to `target`; `a, b = x, y` is taken apart."""
    above = parent(target)
    if type(above) is cst.AssignTarget:
        statement = parent(above)
        return statement.value if type(statement) is cst.Assign else None
    if type(above) is cst.AnnAssign or type(above) is cst.NamedExpr:
        return above.value
    if type(above) is cst.Element and isinstance(targets := parent(above), SEQUENCES):
        return _counterpart(above, targets, assigned(targets))
    return None


def targets(value: cst.CSTNode) -> list[cst.BaseExpression]:
    """What an expression is assigned to: the reverse of `assigned`."""
    above = parent(value)
    if type(above) is cst.Assign and above.value is value:
        return [target.target for target in above.targets]
    if (type(above) is cst.AnnAssign or type(above) is cst.NamedExpr) and above.value is value:
        return [above.target]
    if type(above) is cst.Element and isinstance(values := parent(above), SEQUENCES):
        return [one for target in targets(values) if (one := _counterpart(above, values, target))]
    return []


def _counterpart(
    element: cst.Element, within: cst.Tuple | cst.List | cst.Set, other: cst.CSTNode | None
) -> cst.BaseExpression | None:
    if not isinstance(other, cst.Tuple | cst.List) or len(other.elements) != len(within.elements):
        return None
    pairs = list(zip(within.elements, other.elements, strict=True))
    if any(cst.StarredElement in map(type, pair) for pair in pairs):
        return None
    return next(theirs.value for ours, theirs in pairs if ours is element)
