"""What `target(**value)` does with keys that nobody has checked."""

from typing import NamedTuple

import libcst as cst

from hostlint.analysis.state.confidence import Evidence
from hostlint.analysis.state.facts import EXTRA, MISSING, OBJECT, Computed, Key, kinds_at
from hostlint.analysis.state.frames import Frame, Store
from hostlint.analysis.state.sources import is_call_to
from hostlint.analysis.state.steps import Unpack
from hostlint.analysis.state.values import Operand, Pack, Raw, Value, carrying
from hostlint.flow import is_plain_decorator
from hostlint.resolve.records import class_keys, field_parameters, maker_names
from hostlint.resolve.signatures import Signature, arguments_of, parameters_of, remaining
from hostlint.semantic import Class, External, find_method, function_behind, project, self_class, value_of
from hostlint.source.syntax import brief, is_name


class Target(NamedTuple):
    """`raises`: it refuses a missing or unknown key with TypeError."""

    required: tuple[str, ...] = ()
    takes_extra: bool = False
    raises: bool = True
    is_class: bool = True


def _taking(signature: Signature, call: cst.Call, is_class: bool = True) -> Target:
    given = arguments_of(call.args)
    left = [] if given.more else remaining(signature, given)
    takes_extra = any(parameter.kind == "keywords" for parameter in signature)
    return Target(
        tuple(parameter.name for parameter in left if parameter.required), takes_extra, is_class=is_class
    )


def is_record(cls: Class) -> bool:
    """Returns whether a class's constructor only stores its arguments, as that of a dataclass does."""
    has_code = any(find_method(cls, name) for name in ("__init__", "__post_init__", "__attrs_post_init__"))
    return project().catalogue["record-makers"].has_any(maker_names(cls)) and not has_code


def build_record(frame: Frame, call: cst.Call, cls: Class, args: list[Operand]) -> Pack | None:
    """Returns an instance, if it is given something that is worth following."""
    parts: dict[Key, Value] = {}
    for position, (arg, (_, value)) in enumerate(zip(call.args, args, strict=True)):
        if isinstance(value, Raw) and not arg.star and frame.is_worth_carrying(value):
            by_position = [field.name for field in field_parameters(cls)[position : position + 1]]
            for name in [arg.keyword.value] if arg.keyword else by_position:
                parts[Computed(name)] = held = carrying(value, frame.state.facts)
                frame.trace.stores.append(
                    Store((cls, name), held, frame.route.through("stored here", arg), None)
                )
    return Pack(parts, True) if parts else None


def _of_class(cls: Class, call: cst.Call) -> Target | None:
    catalogue, makers = project().catalogue, maker_names(cls)
    is_table = any(is_name(arg.keyword, "table") for arg in cls.node.keywords)
    if is_table and catalogue["unchecked-tables"].has_any(makers):
        return Target(raises=False)
    if catalogue["validators"].has_any(makers) or find_method(cls, "__new__"):
        return None
    is_generated = catalogue["record-makers"].has_any(makers)
    if (init := find_method(cls, "__init__")) and (init.cls is cls or not is_generated):
        return _taking(parameters_of(init.node.params, True), call)
    if keys := class_keys(cls):
        return _taking(keys.keys, call)._replace(takes_extra=True, raises=False)
    return _taking(field_parameters(cls), call) if is_generated else None


def _target(call: cst.Call) -> Target | None:
    """Returns None for what validates, and for what is not known."""
    if is_call_to(call, "unchecked-constructors"):
        return Target(raises=False)
    value = value_of(call.func)
    if isinstance(value, Class):
        return _of_class(value, call)
    if isinstance(value, External):
        return Target() if value.name.removesuffix("()") in project().catalogue["record-makers"] else None
    found = function_behind(value)
    if found and all(map(is_plain_decorator, found[0].decorators)):
        return _taking(parameters_of(found[0].node.params, found[1]), call, False)
    return None


def unpack(frame: Frame, call: cst.Call, arg: cst.Arg, raw: Raw) -> None:
    """Applies `**` to a part of the document."""
    target = _target(call) if frame.kinds(raw) else None
    known = frame.known(raw)
    is_alone = sum(other.star == "**" for other in call.args) == 1
    required = target.required if target and is_alone else ()
    missing = tuple(name for name in required if kinds_at(known, (*raw.path, name)) & MISSING)
    if not (target and kinds_at(known, (*raw.path, EXTRA)) and (not target.takes_extra or missing)):
        frame.use(arg, raw, OBJECT, "`**`", "TypeError")
        return
    name = getattr(value_of(call.func), "name", "") if self_class(call.func) else brief(call.func)
    evidence = Evidence.CONSTRUCTOR if target.is_class and target.raises else Evidence.NONE
    what = name, missing, target.takes_extra, target.raises
    frame.record(
        Unpack(
            call, raw.path, frame.route, *what, evidence=evidence, error="TypeError" if target.raises else ""
        )
    )
    frame.learn(raw.being(OBJECT))
