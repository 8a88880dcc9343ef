"""The unsafe steps that a parsed value takes, and the way that leads to each."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, NamedTuple

import libcst as cst

from hostlint.analysis.state.confidence import Evidence, Fault, Producer
from hostlint.analysis.state.facts import LIST, OBJECT, STRING, Path, subject
from hostlint.analysis.state.files import Place, Role
from hostlint.analysis.state.shapes import Unchecked
from hostlint.analysis.state.streams import Opened
from hostlint.config.state import JsonSource
from hostlint.flow import Catcher
from hostlint.semantic import reportable

Parse = cst.Call | cst.Attribute
_PARSED = {"model": "a language model's reply", "peer": "a peer's message", "error reply": "an error reply"}


class Route(NamedTuple):
    """How a value got here from the call that parsed it."""

    parse: Parse
    source: JsonSource
    file: Opened | None
    role: Role
    producer: Producer
    handler: Catcher | None
    """A clause that shows that bad data was expected."""
    evidence: Evidence = Evidence.NONE
    hops: tuple[Place, ...] = ()
    """The calls and attributes that it went through."""

    def through(self, words: str, node: cst.CSTNode) -> "Route":
        return self._replace(hops=(*self.hops, (words, node)))


@dataclass(frozen=True)
class Step:
    """`node` is the code that trusts the part of the document at `path`."""

    fault: ClassVar[Fault]
    node: cst.CSTNode
    path: Path
    route: Route
    _: KW_ONLY
    evidence: Evidence = Evidence.NONE
    calls: tuple[cst.Call, ...] = ()
    """Those that are under way, the outermost first."""
    error: str = ""
    """What it raises, if it is the step itself that fails."""
    strict: bool = True

    @property
    def subject(self) -> str:
        """How a message names the value."""
        return subject(self.path, self.route.source.format)

    @property
    def landing(self) -> cst.CSTNode:
        """Where it is reported: the node, or else the last place on the way that may hold a finding."""
        way = [self.route.parse, *(node for _, node in self.route.hops), self.node]
        return next(node for node in reversed(way) if node is way[0] or reportable(node))

    @property
    def story(self) -> list[Place]:
        """The places that explain it, from the parse on."""
        route = self.route
        places: list[Place] = [
            (f"{_PARSED.get(route.producer, 'it')} is parsed here".removeprefix("it is "), route.parse)
        ]
        if route.handler:
            places.append(
                (f"bad {route.source.format} is handled here, the wrong shape is not", route.handler)
            )
        return [*places, *route.hops, *self._ending()]

    def _ending(self) -> list[Place]:
        return [("it fails here", self.node)]


@dataclass(frozen=True)
class Use(Step):
    """An operation that raises `error` if the value is of one of the `wrong` kinds."""

    fault = "use"
    action: str
    wrong: int
    needs: int

    @property
    def needed_type(self) -> str | None:
        """The type to test for, if one will do."""
        return {OBJECT: "dict", LIST: "list", STRING: "str", LIST | STRING: "list"}.get(self.needs)

    @property
    def beats_default(self) -> bool:
        """Whether null gets past the default of a `.get`."""
        return Evidence.NULL_BEATS_DEFAULT in self.evidence


@dataclass(frozen=True)
class Claim(Step):
    """A cast or an annotation. `how` is `cast to`, `returned as` and so on."""

    fault = "claim"
    how: str
    annotation: cst.BaseExpression
    gap: Unchecked
    used: Use | None = None
    has_escaped: bool = False
    """The value has been returned or stored."""

    def _ending(self) -> list[Place]:
        places: list[Place] = [("the claim is made here", self.node)]
        if self.how == "passed as":
            places.append(("the parameter's type", self.annotation))
        return [*places, ("it fails here", self.used.node)] if self.used else places


@dataclass(frozen=True)
class Unpack(Step):
    """`target(**value)`. Without `raises`, the target takes whatever it is given."""

    fault = "unpack"
    target: str
    missing: tuple[str, ...]
    takes_extra: bool
    raises: bool


@dataclass(frozen=True)
class PathUse(Step):
    """A field that becomes a path although it may be of one of the `wrong` kinds."""

    fault = "path"
    action: str
    wrong: int
