"""Prints expressions for a stub: what says something about a type stays, and data is left out."""

from collections.abc import Sequence
from typing import Literal

import libcst as cst

from hostlint.source.syntax import dotted, last_name, one_line, string

Detail = Literal["callee", "arguments", "data"]
"""How much of a call is kept: only what is called, its arguments too, or also the small tables in them."""
HOLE = "..."
_SOME = "*..."
"""Any number of arguments."""
_LONGEST_DATA = 120
_TYPED_BY_ARGUMENTS = {
    *("cast", "getattr", "type", "super", "partial", "partialmethod", "__new__"),
    *("TypeVar", "NewType", "NamedTuple", "namedtuple", "TypedDict", "Enum"),
}
_EMPTIED: dict[type, str] = {
    **dict.fromkeys((cst.List, cst.ListComp), "[...]"),
    **dict.fromkeys((cst.Set, cst.SetComp), "{...}"),
    **dict.fromkeys((cst.Dict, cst.DictComp), "{...: ...}"),
    **dict.fromkeys((cst.SimpleString, cst.ConcatenatedString, cst.FormattedString), "'...'"),
    cst.Tuple: "(...,)",
}
_DATA = (cst.List, cst.Set, cst.Dict, cst.Tuple, cst.SimpleString, cst.ConcatenatedString)


def whole(node: cst.CSTNode) -> str:
    return dotted(node) or one_line(node)


def _parameter(node: cst.Param, star: str = "") -> str:
    annotation = f": {whole(node.annotation.annotation)}" if node.annotation else ""
    default = f"{' = ' if annotation else '='}{whole(node.default)}" if node.default else ""
    return f"{star}{node.name.value}{annotation}{default}"


def parameters(node: cst.Parameters, bound: bool = False) -> str:
    """`bound` leaves out the parameter that the receiver fills."""
    parts = [*map(_parameter, (*node.posonly_params, *node.params))][bound:]
    if (slash := len(node.posonly_params) - bound) > 0:
        parts.insert(slash, "/")
    if isinstance(node.star_arg, cst.Param):
        parts.append(_parameter(node.star_arg, "*"))
    elif node.kwonly_params:
        parts.append("*")
    parts += map(_parameter, node.kwonly_params)
    if node.star_kwarg:
        parts.append(_parameter(node.star_kwarg, "**"))
    return ", ".join(parts)


def type_parameters(node: cst.TypeParameters | None) -> str:
    if node is None:
        return ""
    parts = []
    for one in node.params:
        star = {cst.TypeVarTuple: "*", cst.ParamSpec: "**"}.get(type(one.param), "")
        bound = f": {whole(limit)}" if (limit := getattr(one.param, "bound", None)) else ""
        default = f" = {one.star}{whole(one.default)}" if one.default else ""
        parts.append(f"{star}{one.param.name.value}{bound}{default}")
    return f"[{', '.join(parts)}]"


def arguments(args: Sequence[cst.Arg], detail: Detail | None = None) -> str:
    """With no `detail`, the values stay whole."""
    values = (reduced(arg.value, detail) if detail else whole(arg.value) for arg in args)
    prefixes = (f"{arg.keyword.value}=" if arg.keyword else arg.star for arg in args)
    return ", ".join(prefix + value for prefix, value in zip(prefixes, values, strict=True))


def _operand(node: cst.BaseExpression, detail: Detail) -> str:
    text = reduced(node, detail)
    is_loose = isinstance(node, cst.IfExp | cst.BooleanOperation | cst.Lambda | cst.Await | cst.Integer)
    return f"({text})" if text != HOLE and (is_loose or type(node) is cst.BinaryOperation) else text


def _call(node: cst.Call, detail: Detail) -> str:
    if (callee := _operand(node.func, detail)) == HOLE:
        return HOLE
    if last_name(node.func) in _TYPED_BY_ARGUMENTS:
        return f"{callee}({arguments(node.args)})"
    return f"{callee}({_SOME if detail == 'callee' and node.args else arguments(node.args, detail)})"


def reduced(node: cst.BaseExpression, detail: Detail) -> str:
    """An expression of the same type as `node`, or `...` where the type cannot be told from the text."""
    match node:
        case cst.Name() | cst.Integer() | cst.Float():
            return node.value
        case cst.Attribute():
            return base if (base := _operand(node.value, detail)) == HOLE else f"{base}.{node.attr.value}"
        case cst.Call():
            return _call(node, detail)
        case cst.Subscript() | cst.BinaryOperation(operator=cst.BitOr()) if detail == "data":
            return whole(node)
        case cst.Subscript():
            return base if (base := _operand(node.value, detail)) == HOLE else f"{base}[...]"
        case cst.IfExp():
            test = f"({whole(node.test)})" if detail == "data" else HOLE
            return f"{_operand(node.body, detail)} if {test} else {_operand(node.orelse, detail)}"
        case cst.BooleanOperation():
            operator = type(node.operator).__name__.lower()
            return f"{_operand(node.left, detail)} {operator} {_operand(node.right, detail)}"
        case cst.Await():
            return f"await {_operand(node.expression, detail)}"
        case cst.NamedExpr():
            return reduced(node.value, detail)
        case cst.Lambda():
            return f"{f'lambda {parameters(node.params)}'.rstrip()}: {reduced(node.body, detail)}"
    if detail == "data" and isinstance(node, _DATA) and len(text := whole(node)) <= _LONGEST_DATA:
        return text
    return (
        "b'...'"
        if type(node) is cst.SimpleString and string(node) is None
        else _EMPTIED.get(type(node), HOLE)
    )
