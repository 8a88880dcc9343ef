"""Triggers for the timers whose callbacks do not plainly take what they will be passed."""

from collections.abc import Iterator
from functools import partial

from hostlint.analysis.hosts.shapes import call_shape, local_signatures
from hostlint.analysis.timers.registrations import timer_triggers
from hostlint.config.timers import Timer
from hostlint.engine.triggers import Trigger
from hostlint.resolve.signatures import Arguments, mismatch
from hostlint.semantic import Module, Project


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
        if not masked.endswith("def ", 0, at) and not _plainly_fits(timer, masked, masked.find("(", at)):
            yield at


def _plainly_fits(timer: Timer, masked: str, opening: int) -> bool:
    given, plain, named = call_shape(masked, opening)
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
    is_packed = timer.packed_at is not None and len(plain) > timer.packed_at
    if timer.arguments == "packed" and (is_packed or not named.keys().isdisjoint(timer.packed)):
        return False
    if timer.arguments == "rest-and-keywords" and named.keys() - {*timer.options, *timer.keywords}:
        return False
    rest = len(plain) - (position or 0) - 1 if by_position and timer.arguments.startswith("rest") else 0
    signatures = local_signatures(masked, callback)
    return bool(signatures) and not any(
        mismatch(one, Arguments(rest + len(timer.gets))) for one in signatures
    )
