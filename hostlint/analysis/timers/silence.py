"""Guards that swallow an error without a trace."""

from collections.abc import Iterator

import libcst as cst

from hostlint.analysis.handlers import Catcher
from hostlint.analysis.timers.deaths import risks_of_step
from hostlint.analysis.timers.guards import guard_of, is_silent
from hostlint.analysis.timers.raising import Risk, operations_in, worst
from hostlint.source.tree import contains, enclosing


def silenced(block: cst.CSTNode) -> Iterator[tuple[Catcher, Risk]]:
    """Each silent guard in a block, with a risk that it hides. Tidying up after an error may be silent."""
    guarded: dict[Catcher, list[Risk]] = {}
    for node in operations_in(block):
        guard = guard_of(node)
        tidies = guard and enclosing(guard, (cst.Finally, cst.ExceptHandler))
        if guard and not tidies and contains(block, guard) and is_silent(guard):
            guarded.setdefault(guard, []).extend(risks_of_step(node))
    for guard, risks in guarded.items():
        if risk := worst(risks):
            yield guard, risk
