"""The text without which the timer rules cannot fire."""

import re
from collections.abc import Iterable

from hostlint.analysis.timer_triggers import timer_triggers
from hostlint.engine.triggers import Trigger, words
from hostlint.semantic import project
from hostlint.source.suppressions import MARK


def loop_triggers() -> list[Trigger]:
    """Returns the triggers for the loops that may repeat."""
    catalogue = project().catalogue
    iterators = {"iter", *catalogue["endless-iterators"].words, *catalogue["subscriptions"].words}
    return [
        Trigger(r"\bwhile\b"),
        Trigger(r"\basync[\s\\]+for\b"),
        *words(*iterators, needs=r"\bfor\b", after=r"[\s)]*\("),
    ]


def job_triggers() -> list[Trigger]:
    """Returns the triggers for `jobs_at`."""
    timers = [
        timer
        for timer in project().catalogue.timers
        if timer.kind != "register" and timer.on_error != "propagates"
    ]
    logged = [timer for timer in timers if timer.on_error == "logged" and timer.repeats]
    return [
        *timer_triggers(timer for timer in timers if timer not in logged),
        *when_strict(timer_triggers(logged)),
    ]


def task_triggers() -> list[Trigger]:
    """Returns the triggers for `tasks_at`."""
    timers = project().catalogue.timers
    return timer_triggers(
        timer for timer in timers if timer.coroutine == "object" and timer.on_error == "silent"
    )


def dropping_triggers() -> list[Trigger]:
    """Returns the triggers for `dropped_coroutines`."""
    return timer_triggers(timer for timer in project().catalogue.timers if timer.coroutine == "dropped")


def when_strict(triggers: Iterable[Trigger]) -> list[Trigger]:
    """Returns some triggers, for only the files where `Module.wants_strict` is true."""
    strict = project().settings.strict
    return [trigger if strict else trigger._replace(needs=re.escape(MARK)) for trigger in triggers]
