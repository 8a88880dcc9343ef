"""Methods that are parted from their object: stored, taken from the class, outlived or held weakly."""

from hostlint.analysis.detached.confidence import Evidence
from hostlint.analysis.detached.copies import Copied, stale_in_copy
from hostlint.analysis.detached.decorated import lost_by_registration, lost_by_result
from hostlint.analysis.detached.forward_fix import call_through
from hostlint.analysis.detached.held import Taken, calls_of, taken
from hostlint.analysis.detached.replaced import Stale, staleness
from hostlint.analysis.detached.services import Detached, detachment
from hostlint.analysis.detached.triggers import (
    detached_triggers,
    lost_triggers,
    stale_triggers,
    weak_triggers,
)
from hostlint.analysis.detached.unbound import Lost, lost_receivers
from hostlint.analysis.detached.weak import (
    Dying,
    dying_callables,
    dying_receiver,
    misuse_of_weak_method,
    weakly_held,
)
from hostlint.analysis.detached.weak_fix import use_weak_method

__all__ = [
    "Copied",
    "Detached",
    "Dying",
    "Evidence",
    "Lost",
    "Stale",
    "Taken",
    "call_through",
    "calls_of",
    "detached_triggers",
    "detachment",
    "dying_callables",
    "dying_receiver",
    "lost_by_registration",
    "lost_by_result",
    "lost_receivers",
    "lost_triggers",
    "misuse_of_weak_method",
    "stale_in_copy",
    "stale_triggers",
    "staleness",
    "taken",
    "use_weak_method",
    "weak_triggers",
    "weakly_held",
]
