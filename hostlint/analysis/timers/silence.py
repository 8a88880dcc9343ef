"""Guards that swallow an error without a trace."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.handlers import Catcher
from hostlint.analysis.timers.guards import guard_of, is_silent
from hostlint.analysis.timers.loops import is_scheduler
from hostlint.analysis.timers.operations import UNKNOWN
from hostlint.analysis.timers.raising import Risk, operations_in, risks_at, worst
from hostlint.source.tree import contains, enclosing


def silenced(block: cst.CSTNode) -> Iterator[tuple[Catcher, Risk]]:
    """Each silent guard in a block, with a risk that it hides. Tidying up after an error may be silent."""
    guarded: dict[Catcher, list[Risk]] = {}
    for node in operations_in(block):
        guard = guard_of(node)
        if guard and contains(block, guard) and is_silent(guard):
            if not enclosing(guard, cst.Finally) and not enclosing(guard, cst.ExceptHandler):
                has_jobs = type(node) is cst.Call and is_scheduler(node)
                guarded.setdefault(guard, []).extend(
                    [Risk(node, node, *UNKNOWN)] if has_jobs else risks_at(node, 0)
                )
    for guard, risks in guarded.items():
        if risk := worst(risks):
            yield guard, risk
