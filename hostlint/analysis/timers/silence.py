"""Guards that swallow an error without a trace."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.timers.guards import guard_of, is_silent
from hostlint.analysis.timers.raising import Risk, risks_at, worst
from hostlint.flow import Catcher, calls_in
from hostlint.source.tree import contains, enclosing


def silenced(block: cst.CSTNode) -> Iterator[tuple[Catcher, Risk]]:
    """Yields each silent guard in a block, with a risk that it hides. Tidying up may be silent."""
    guarded: dict[Catcher, list[Risk]] = {}
    for call in calls_in(block):
        guard = guard_of(call)
        tidies = guard and enclosing(guard, (cst.Finally, cst.ExceptHandler))
        if guard and not tidies and contains(block, guard) and is_silent(guard):
            guarded.setdefault(guard, []).extend(risks_at(call))
    for guard, risks in guarded.items():
        if risk := worst(risk for risk in risks if risk.kind != "remote"):
            yield guard, risk
