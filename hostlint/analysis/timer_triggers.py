"""The triggers for calls of timers, which several families look at."""

import re
from collections.abc import Iterable

from hostlint.config.timers import Timer
from hostlint.engine.triggers import Trigger, words


def timer_triggers(timers: Iterable[Timer]) -> list[Trigger]:
    """The triggers for calls of some of `project.catalogue.timers`."""
    found = []
    for timer in timers:
        needs = "|".join(map(re.escape, timer.needs))
        found += words(*timer.functions, needs=needs, after=r"\s*\(")
        found += [Trigger(rf"\.{word}\s*\(", needs) for word in sorted(timer.words - timer.functions)]
    return found
