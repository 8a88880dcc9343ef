"""The words that the timer rules share."""

import libcst as cst

from hostlint.analysis.timers.raising import Risk
from hostlint.source.syntax import brief

Place = tuple[str, cst.CSTNode]


def cause(risk: Risk) -> str:
    """The start of a message: what goes wrong."""
    return f"If `{brief(risk.node)}` {'runs' if type(risk.node) is cst.Raise else 'raises'}"


def trail(risk: Risk) -> list[Place]:
    """The places that show why it can raise."""
    deeper = [("the error starts here", risk.origin)] if risk.origin is not risk.node else []
    return [("this can raise", risk.node), *deeper]
