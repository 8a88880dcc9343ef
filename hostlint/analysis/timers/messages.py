"""The words that the timer rules share."""

import libcst as cst

from hostlint.analysis.timers.guards import expected_errors
from hostlint.analysis.timers.raising import Risk
from hostlint.flow import ANY_ERROR
from hostlint.source.syntax import brief

Place = tuple[str, cst.CSTNode]


def cause(risk: Risk) -> str:
    """Returns the start of a message: which error comes, and from where."""
    if type(risk.node) is cst.Raise:
        return f"If `{brief(risk.node)}` runs"
    error = "" if risk.error is ANY_ERROR else f" `{risk.error.name}`"
    if not error and (expected := expected_errors(risk.path)):
        error = " anything but " + " or ".join(dict.fromkeys(f"`{caught.name}`" for caught in expected))
    is_raised_there = type(risk.origin) is cst.Raise
    origin = "" if not risk.depth or is_raised_there else f" (from `{brief(risk.origin)}`)"
    return f"If `{brief(risk.node)}` raises{error}{origin}"


def trail(risk: Risk) -> list[Place]:
    """Returns the places that show why it can raise: the call, the way down, and the origin."""
    way = [("it comes through here", node) for node in risk.path[1:-1]]
    origin = [("the error starts here", risk.origin)] if risk.depth else []
    return [("this can raise", risk.node), *way, *origin]
