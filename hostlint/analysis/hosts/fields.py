"""The constructors that `dataclass` and `NamedTuple` write, and the keys of a `TypedDict`."""

from typing import NamedTuple

import libcst as cst

from hostlint.resolve.signatures import Parameter
from hostlint.semantic import (
    Class,
    Instance,
    annotation_of,
    bindings_in,
    bound_names,
    defining_bindings,
    instance_of,
    memoised,
    mro,
    names_of,
    typing_name,
    unquoted,
)
from hostlint.source.syntax import argument, assigned, is_name, string, subscripts

NAMED_TUPLES = {"typing.NamedTuple", "typing_extensions.NamedTuple"}
TYPED_DICTS = {"typing.TypedDict", "typing_extensions.TypedDict", "mypy_extensions.TypedDict"}


def dataclass_decorator(cls: Class) -> cst.BaseExpression | None:
    for one in (decorator.decorator for decorator in cls.node.decorators):
        if "dataclasses.dataclass" in names_of(one.func if type(one) is cst.Call else one):
            return one
    return None


def option(call: cst.CSTNode | None, name: str) -> cst.BaseExpression | None:
    return argument(call, None, name) if type(call) is cst.Call else None


def _annotated(cls: Class) -> list[tuple[cst.Name, cst.BaseExpression]]:
    targets = (one for name in bound_names(cls) for one in bindings_in(cls, name)[:1])
    return [
        (one, unquoted(found)) for one in targets if type(one) is cst.Name and (found := annotation_of(one))
    ]


def _own_fields(cls: Class) -> dict[str, Parameter | None]:
    """None stands for a field that the constructor does not take."""
    found: dict[str, Parameter | None] = {}
    by_keyword = is_name(option(dataclass_decorator(cls), "kw_only"), "True")
    for target, annotation in _annotated(cls):
        qualifier, value = typing_name(annotation), assigned(target)
        by_keyword = by_keyword or qualifier == "KW_ONLY"
        is_field = type(value) is cst.Call and "dataclasses.field" in names_of(value.func)
        field = value if is_field else None
        if qualifier in ("KW_ONLY", "ClassVar") or is_name(option(field, "init"), "False"):
            found[target.value] = None
            continue
        default = (option(field, "default") or option(field, "default_factory")) if field else value
        inherits = any(_has_default(base, target.value) for base in mro(cls)[1:] if isinstance(base, Class))
        keyword = is_name(stated, "True") if (stated := option(field, "kw_only")) else by_keyword
        required = default is None and not inherits
        found[target.value] = Parameter(target.value, "keyword" if keyword else "either", required, target)
    return found


def _has_default(cls: Class, name: str) -> bool:
    return any(type(one) is not cst.Name or assigned(one) for one in bindings_in(cls, name))


@memoised(())
def field_parameters(cls: Class) -> list[Parameter]:
    """The parameters of a dataclass or named tuple."""
    found: dict[str, Parameter | None] = {}
    for one in reversed(mro(cls)):
        if isinstance(one, Class) and (one is cls or dataclass_decorator(one)):
            found |= _own_fields(one)
    return sorted(filter(None, found.values()), key=lambda one: one.kind == "keyword")


class Keys(NamedTuple):
    """A `TypedDict`."""

    name: str
    declaration: cst.CSTNode
    keys: list[Parameter]


@memoised()
def typed_dict(annotation: cst.BaseExpression) -> Keys | None:
    """The `TypedDict` that an annotation names, if all of its keys are known."""
    if isinstance(held := instance_of(annotation), Instance):
        keys = _class_keys(held.cls)
        return None if keys is None else Keys(held.cls.name, held.cls.node, keys)
    target = next(iter(defining_bindings(annotation)), None)
    call = assigned(target) if type(target) is cst.Name else None
    if (
        type(target) is not cst.Name
        or type(call) is not cst.Call
        or TYPED_DICTS.isdisjoint(names_of(call.func))
    ):
        return None
    total = not is_name(option(call, "total"), "False")
    entries = [
        (string(getattr(one, "key", None)), one.value) for one in getattr(argument(call, 1), "elements", ())
    ]
    keys = [
        Parameter(name, "keyword", _is_required(unquoted(value), total)) for name, value in entries if name
    ]
    return Keys(target.value, target, keys) if keys and len(keys) == len(entries) else None


def _class_keys(cls: Class) -> list[Parameter] | None:
    unread = {one.name for one in mro(cls) if not isinstance(one, Class)}
    if not unread or not unread <= TYPED_DICTS:
        return None
    found: dict[str, Parameter] = {}
    for one in (one for one in reversed(mro(cls)) if isinstance(one, Class)):
        options = {arg.keyword.value: arg.value for arg in one.node.keywords if arg.keyword}
        if "extra_items" in options:
            found["**"] = Parameter("**", "keywords", False)
        for target, annotation in _annotated(one):
            required = _is_required(annotation, not is_name(options.get("total"), "False"))
            found[target.value] = Parameter(target.value, "keyword", required, target)
    return list(found.values())


def _is_required(annotation: cst.BaseExpression, default: bool) -> bool:
    name = typing_name(annotation)
    if name in ("Annotated", "ReadOnly") and type(annotation) is cst.Subscript:
        return all(_is_required(unquoted(inner), default) for inner in subscripts(annotation)[:1])
    return name == "Required" or (default and name != "NotRequired")
