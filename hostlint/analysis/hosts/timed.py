"""Triggers for the timers whose callbacks do not plainly take what they will be passed."""

from collections.abc import Iterator
from functools import partial

from hostlint.analysis.hosts.contracts import contract_of
from hostlint.analysis.hosts.shapes import call_shape, items, local_signatures
from hostlint.analysis.timer_triggers import timer_triggers
from hostlint.config.timers import Timer
from hostlint.engine.triggers import Trigger
from hostlint.resolve.glances import glance
from hostlint.resolve.signatures import Arguments, mismatch
from hostlint.semantic import Class, External, Function, Instance, Method, Module, Project, find_member
from hostlint.source.outline import bracket_end


def callback_triggers(checked: Project) -> list[Trigger]:
    return [
        trigger._replace(spots=partial(_suspects, timer, trigger))
        for timer in checked.catalogue.timers
        if timer.arguments != "unknown"
        for trigger in timer_triggers([timer])
    ]


def _suspects(timer: Timer, trigger: Trigger, module: Module) -> Iterator[int]:
    masked = module.source.masked
    for at in trigger.offsets(module):
        is_namesake = trigger.word and masked.endswith("loop.", 0, at) and not timer.methods
        if not (
            is_namesake
            or masked.endswith("def ", 0, at)
            or _plainly_fits(timer, module, masked.find("(", at))
        ):
            yield at


def _plainly_fits(timer: Timer, module: Module, opening: int) -> bool:
    given, plain, named = call_shape(module.source.masked, opening)
    position = timer.callback
    if timer.decorator or given.more or given.more_keywords or (position is not None and position < 0):
        return False
    by_position = position is not None and position < len(plain)
    callback = (
        plain[position or 0]
        if by_position
        else next((named[one] for one in timer.keywords if one in named), None)
    )
    if callback is None:
        return True
    count, keywords = len(timer.gets), {*named} - {*timer.options, *timer.keywords}
    if timer.arguments == "packed":
        packed = named.get(timer.packed[0], "()")
        elements = items(packed, 0) if packed[0] in "([" and bracket_end(packed, 0) == len(packed) else ["*"]
        is_lone = len(elements) == 1 and not packed[:-1].rstrip().endswith(",")
        if (
            is_lone
            or "*" in packed
            or keywords & {*timer.packed[1:]}
            or len(plain) > (timer.packed_at or len(plain))
        ):
            return False
        count += len(elements)
    elif by_position and timer.arguments.startswith("rest"):
        if keywords and timer.arguments == "rest":
            return False
        count += len(plain) - (position or 0) - 1
    passed = Arguments(count, (*keywords,) if timer.arguments == "rest-and-keywords" else ())
    return _takes(module, module.source.masked.find(callback, opening), callback, passed)


def _takes(module: Module, at: int, callback: str, given: Arguments) -> bool:
    if signatures := local_signatures(module.source.masked, callback):
        return not any(mismatch(one, given) for one in signatures)
    name, is_call, _ = callback.partition("(")
    values = (
        glance(module, at, name) if not is_call or bracket_end(callback, len(name)) == len(callback) else []
    )
    if not values:
        return False
    value = values[-1]
    if is_call and value == External("functools.partial"):
        more, plain, _ = call_shape(callback, len(name))
        joined = more._replace(
            positional=more.positional - 1 + given.positional, keywords=(*{*more.keywords, *given.keywords},)
        )
        return bool(plain) and _takes(module, at + callback.find(plain[0], len(name)), plain[0], joined)
    if is_call:
        return isinstance(value, Class) and not find_member(value, "__call__")
    if not isinstance(value, Function | Method | Class | Instance):
        return "." in name  # a variable may be set to a `partial`
    return (contract := contract_of(value)) is None or contract.refusal(given) is None
