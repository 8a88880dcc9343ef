"""The triggers for calls of timers, which several families look at."""

import re
from collections.abc import Iterable

from hostlint.config.timers import Timer
from hostlint.engine.triggers import Trigger, words


def timer_triggers(timers: Iterable[Timer]) -> list[Trigger]:
    """Returns the triggers for calls of some of `project.catalogue.timers`."""
    found = []
    for timer in timers:
        found += words(*timer.words, needs="|".join(map(re.escape, timer.needs)), after=r"[\s)]*\(")
    return found
