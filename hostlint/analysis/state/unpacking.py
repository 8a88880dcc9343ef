"""What `target(**value)` does with keys that nobody has checked."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.conditions import Operand
from hostlint.analysis.state.facts import EXTRA, MISSING, OBJECT, Computed, Key, kinds_at
from hostlint.analysis.state.frames import Frame, Store
from hostlint.analysis.state.sources import is_listed
from hostlint.analysis.state.steps import Unpack
from hostlint.analysis.state.values import Pack, Raw, Value, carrying
from hostlint.resolve.records import class_keys, field_parameters, maker_names
from hostlint.resolve.signatures import parameters_of
from hostlint.semantic import (
    Class,
    External,
    Function,
    find_method,
    function_behind,
    project,
    value_of,
)
from hostlint.source.syntax import brief, is_name, last_name


class Target(NamedTuple):
    """`raises`: it refuses a missing or unknown key with TypeError."""

    required: tuple[str, ...] = ()
    takes_extra: bool = False
    raises: bool = True
    is_class: bool = True


def _of_function(function: Function, bound: bool, call: cst.Call, is_class: bool) -> Target:
    parameters = parameters_of(function.node.params, bound)
    by_position = sum(not arg.keyword and arg.star != "**" for arg in call.args)
    required = () if any(arg.star == "*" for arg in call.args) else parameters[by_position:]
    takes_extra = any(one.kind == "keywords" for one in parameters)
    return Target(tuple(one.name for one in required if one.required), takes_extra, is_class=is_class)


def is_record(cls: Class) -> bool:
    """Whether its constructor only stores its arguments, as that of a dataclass does."""
    catalogue, makers = project().catalogue, maker_names(cls)
    has_code = any(find_method(cls, name) for name in ("__init__", "__post_init__", "__attrs_post_init__"))
    return catalogue["record-makers"].has_any(makers) and not has_code


def record(frame: Frame, call: cst.Call, cls: Class, args: list[Operand]) -> Pack | None:
    """An instance, if it is given something that is worth following."""
    parts: dict[Key, Value] = {}
    for position, (arg, (_, value)) in enumerate(zip(call.args, args, strict=True)):
        if isinstance(value, Raw) and not arg.star and frame.is_worth_carrying(value):
            names = (
                [arg.keyword.value] if arg.keyword else [one.name for one in field_parameters(cls)[position:]]
            )
            for name in names[:1]:
                parts[Computed(name)] = held = carrying(value, frame.state.facts)
                frame.trace.stores.append(
                    Store((cls, name), held, frame.route.through("stored here", arg), None)
                )
    return Pack(parts, True) if parts else None


def _of_class(cls: Class, call: cst.Call) -> Target | None:
    catalogue, makers = project().catalogue, maker_names(cls)
    if any(is_name(one.keyword, "table") for one in cls.node.keywords) and "sqlmodel.SQLModel" in makers:
        return Target(raises=False)
    if catalogue["validators"].has_any(makers) or find_method(cls, "__new__"):
        return None
    is_generated = catalogue["record-makers"].has_any(makers)
    if (init := find_method(cls, "__init__")) and (init.cls is cls or not is_generated):
        return _of_function(init, True, call, True)
    is_typed_dict = any(name.endswith(".TypedDict") for name in makers)
    if not is_generated and not is_typed_dict:
        return None
    keys = class_keys(cls)
    required = [field.name for field in (keys.keys if keys else field_parameters(cls)) if field.required]
    by_position = sum(not arg.keyword and not arg.star for arg in call.args)
    return Target(tuple(required[by_position:]), is_typed_dict, raises=not is_typed_dict)


def _target(call: cst.Call) -> Target | None:
    """None for what validates, and for what is not known."""
    if is_listed(call, "unchecked-constructors"):
        return Target(raises=False)
    value = value_of(call.func)
    if isinstance(value, Class):
        return _of_class(value, call)
    if isinstance(value, External):
        return Target() if value.name.removesuffix("()") in project().catalogue["record-makers"] else None
    found = function_behind(value)
    is_plain = found and all(is_name(one, "staticmethod", "classmethod") for one in found[0].decorators)
    return _of_function(*found, call, False) if found and is_plain else None


def unpack(frame: Frame, call: cst.Call, arg: cst.Arg, raw: Raw) -> None:
    target = _target(call) if frame.kinds(raw) else None
    if target is None:
        if value_of(call.func) is None and not last_name(call.func)[:1].isupper():
            frame.use(arg, raw, OBJECT, "`**`", "TypeError")
        return
    known = frame.known(raw)
    given = {one.keyword.value for one in call.args if one.keyword}
    is_alone = sum(one.star == "**" for one in call.args) == 1
    missing = tuple(
        name
        for name in target.required
        if is_alone and name not in given and kinds_at(known, (*raw.path, name)) & MISSING
    )
    is_open = kinds_at(known, (*raw.path, EXTRA)) and (not target.takes_extra or missing)
    strict = not target.is_class and not frame.route.is_suspect
    if not is_open:
        frame.use(arg, raw, OBJECT, "`**`", "TypeError")
    elif frame.is_wanted(Unpack, strict) and not (target.raises and frame.is_caught(call, "TypeError")):
        what = (
            getattr(value_of(call.func), "name", "") if is_name(call.func, "cls") else brief(call.func),
            missing,
            target.takes_extra,
            target.raises,
        )
        frame.trace.steps.append(Unpack(call, raw.path, frame.route, strict, *what))
