"""The unsafe steps that a parsed value takes, and the way that leads to each."""

from dataclasses import dataclass
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.handlers import Catcher
from hostlint.analysis.state.facts import Path
from hostlint.analysis.state.files import Role
from hostlint.analysis.state.shapes import Gap
from hostlint.analysis.state.streams import Opened
from hostlint.config.state import JsonSource
from hostlint.semantic import reportable
from hostlint.source.syntax import argument, is_name

Place = tuple[str, cst.CSTNode]


class Route(NamedTuple):
    """How a value got here from the call that parsed it."""

    parse: cst.Call
    source: JsonSource
    file: Opened | None
    role: Role
    handler: Catcher | None
    """A clause that shows that bad data was expected."""
    has_contract: bool = False
    """It is another program's answer to a request that succeeded."""
    hops: tuple[Place, ...] = ()
    """The calls and attributes that it went through."""

    @property
    def is_suspect(self) -> bool:
        """Whether bad data is an ordinary event here."""
        return self.role.kind == "state" or self.handler is not None

    @property
    def is_silenced(self) -> bool:
        """Whether the parser has been told to return None for bad data."""
        return is_name(argument(self.parse, None, *self.source.silenced_by), "True")

    def through(self, words: str, node: cst.CSTNode) -> "Route":
        return self._replace(hops=(*self.hops, (words, node)))


@dataclass(frozen=True)
class Step:
    """`node` is the code that trusts the part of the document at `path`."""

    node: cst.CSTNode
    path: Path
    route: Route
    strict: bool

    @property
    def landing(self) -> cst.CSTNode:
        """Where it is reported: the node, or else the last place on the way that may hold a finding."""
        way = [self.route.parse, *(node for _, node in self.route.hops), self.node]
        return next(node for node in reversed(way) if node is way[0] or reportable(node))

    @property
    def story(self) -> list[Place]:
        route = self.route
        handler = (
            [("bad JSON is handled here, the wrong shape is not", route.handler)] if route.handler else []
        )
        return [("parsed here", route.parse), *handler, *route.hops, *self._ending()]

    def _ending(self) -> list[Place]:
        return [("it fails here", self.node)]


@dataclass(frozen=True)
class Use(Step):
    """An operation that raises `error` if the value is of one of the `wrong` kinds."""

    action: str
    wrong: int
    needs: int
    error: str
    has_default: bool = False


@dataclass(frozen=True)
class Claim(Step):
    """A cast or an annotation. `how` is `cast to`, `returned as` and so on."""

    how: str
    annotation: cst.BaseExpression
    gap: Gap
    used: cst.CSTNode | None = None

    def _ending(self) -> list[Place]:
        used = [("it fails here", self.used)] if self.used else []
        declared = [("the parameter's type", self.annotation)] * (self.how == "passed as")
        return [("the claim is made here", self.node), *declared, *used]


@dataclass(frozen=True)
class Unpack(Step):
    """`target(**value)`. Without `raises`, the target takes whatever it is given."""

    target: str
    missing: tuple[str, ...]
    takes_extra: bool
    raises: bool


@dataclass(frozen=True)
class PathUse(Step):
    action: str
    wrong: int
