"""The fields of a record: a dataclass, an attrs class, a named tuple, a `TypedDict`, a Struct or a model."""

from typing import NamedTuple

import libcst as cst

from hostlint.resolve.annotations import annotation_of, defining_bindings, instance_of, typing_name, unquoted
from hostlint.resolve.bindings import bindings_in, bound_names
from hostlint.resolve.classes import lineage, mro
from hostlint.resolve.context import memoised, project
from hostlint.resolve.names import names_of
from hostlint.resolve.scopes import Class
from hostlint.resolve.signatures import Parameter
from hostlint.resolve.values import Instance
from hostlint.source.syntax import argument, assigned, is_name, string, subscripts

NAMED_TUPLES = {"typing.NamedTuple", "typing_extensions.NamedTuple"}
TYPED_DICTS = {"typing.TypedDict", "typing_extensions.TypedDict", "mypy_extensions.TypedDict"}


class Keys(NamedTuple):
    """A `TypedDict`."""

    name: str
    declaration: cst.CSTNode
    keys: list[Parameter]
    annotations: dict[str, cst.BaseExpression]


def _decorator_names(decorator: cst.BaseExpression) -> list[str]:
    return names_of(decorator.func if type(decorator) is cst.Call else decorator)


def dataclass_decorator(cls: Class) -> cst.BaseExpression | None:
    """Returns the `@dataclass` on a class."""
    decorators = (line.decorator for line in cls.node.decorators)
    return next((found for found in decorators if "dataclasses.dataclass" in _decorator_names(found)), None)


def record_decorator(cls: Class) -> cst.BaseExpression | None:
    """Returns the decorator that makes a constructor from a class's own annotations."""
    makers = project().catalogue["record-makers"]
    decorators = (line.decorator for line in cls.node.decorators)
    return next((found for found in decorators if makers.has_any(_decorator_names(found))), None)


def maker_names(cls: Class) -> list[str]:
    """Returns the names of a class's ancestors and of their decorators."""
    lines = [line for base in mro(cls) if isinstance(base, Class) for line in base.node.decorators]
    return [*lineage(cls), *(name for line in lines for name in _decorator_names(line.decorator))]


def option(call: cst.CSTNode | None, name: str) -> cst.BaseExpression | None:
    """Returns a keyword argument, if the node is a call."""
    return argument(call, None, name) if type(call) is cst.Call else None


def _annotated(cls: Class) -> list[tuple[cst.Name, cst.BaseExpression]]:
    targets = (target for name in bound_names(cls) for target in bindings_in(cls, name)[:1])
    return [
        (target, unquoted(annotation))
        for target in targets
        if type(target) is cst.Name and (annotation := annotation_of(target))
    ]


def _is_field_call(value: cst.BaseExpression | None) -> bool:
    return type(value) is cst.Call and project().catalogue["field-makers"].has_any(names_of(value.func))


def _default_in(field: cst.Call) -> cst.BaseExpression | None:
    default = argument(field, 0, "default", "default_factory", "factory")
    return None if type(default) is cst.Ellipsis else default


def _own_fields(cls: Class) -> dict[str, Parameter | None]:
    """Returns the fields that a class declares, with None for one that the constructor does not take."""
    found: dict[str, Parameter | None] = {}
    ancestors = [base for base in mro(cls)[1:] if isinstance(base, Class)]
    by_keyword = is_name(option(record_decorator(cls), "kw_only"), "True")
    for target, annotation in _annotated(cls):
        qualifier, value = typing_name(annotation), assigned(target)
        by_keyword = by_keyword or qualifier == "KW_ONLY"
        field = value if type(value) is cst.Call and _is_field_call(value) else None
        if qualifier in ("KW_ONLY", "ClassVar") or is_name(option(field, "init"), "False"):
            found[target.value] = None
            continue
        default = _default_in(field) if field else value
        required = default is None and not any(_has_default(base, target.value) for base in ancestors)
        keyword = is_name(stated, "True") if (stated := option(field, "kw_only")) else by_keyword
        found[target.value] = Parameter(target.value, "keyword" if keyword else "either", required, target)
    return found


def _has_default(cls: Class, name: str) -> bool:
    return any(type(binding) is not cst.Name or assigned(binding) for binding in bindings_in(cls, name))


def _declares_fields(cls: Class) -> bool:
    """Returns whether a class's annotations are fields, as those of a dataclass's plain base are not."""
    return record_decorator(cls) is not None or project().catalogue["record-bases"].has_any(lineage(cls))


@memoised(())
def field_parameters(cls: Class) -> list[Parameter]:
    """Returns the parameters of the constructor that is made from a record's fields."""
    classes = [base for base in reversed(mro(cls)) if isinstance(base, Class)]
    declaring = [base for base in classes if _declares_fields(base)] or [cls]
    found: dict[str, Parameter | None] = {}
    for base in declaring:
        found |= _own_fields(base)
    return sorted(filter(None, found.values()), key=lambda field: field.kind == "keyword")


@memoised()
def typed_dict(annotation: cst.BaseExpression) -> Keys | None:
    """Returns the `TypedDict` that an annotation names, if all of its keys are known."""
    if isinstance(held := instance_of(annotation), Instance):
        return class_keys(held.cls)
    target = next(iter(defining_bindings(annotation)), None)
    call = assigned(target) if type(target) is cst.Name else None
    if type(target) is not cst.Name or type(call) is not cst.Call:
        return None
    if TYPED_DICTS.isdisjoint(names_of(call.func)):
        return None
    total = not is_name(option(call, "total"), "False")
    entries = getattr(argument(call, 1), "elements", ())
    types = {
        name: unquoted(entry.value) for entry in entries if (name := string(getattr(entry, "key", None)))
    }
    keys = [Parameter(name, "keyword", _is_required(stated, total)) for name, stated in types.items()]
    return Keys(target.value, target, keys, types) if keys and len(keys) == len(entries) else None


def class_keys(cls: Class) -> Keys | None:
    """Returns the keys of a class that is a `TypedDict`, if all of them are known."""
    unread = {base.name for base in mro(cls) if not isinstance(base, Class)}
    if not unread or not unread <= TYPED_DICTS:
        return None
    found: dict[str, Parameter] = {}
    types: dict[str, cst.BaseExpression] = {}
    for base in (base for base in reversed(mro(cls)) if isinstance(base, Class)):
        options = {arg.keyword.value: arg.value for arg in base.node.keywords if arg.keyword}
        if "extra_items" in options:
            found["**"] = Parameter("**", "keywords", False)
        for target, annotation in _annotated(base):
            required = _is_required(annotation, not is_name(options.get("total"), "False"))
            found[target.value] = Parameter(target.value, "keyword", required, target)
            types[target.value] = annotation
    return Keys(cls.name, cls.node, list(found.values()), types)


def _is_required(annotation: cst.BaseExpression, default: bool) -> bool:
    name = typing_name(annotation)
    if name in ("Annotated", "ReadOnly") and type(annotation) is cst.Subscript:
        return all(_is_required(unquoted(inner), default) for inner in subscripts(annotation)[:1])
    return name == "Required" or (default and name != "NotRequired")
