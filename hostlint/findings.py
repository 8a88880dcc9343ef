"""What a check produces. Plain data: nothing here needs LibCST."""

from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning"]


class Location(NamedTuple):
    """Rows and columns count from 1, columns in characters."""

    row: int
    column: int


class Related(NamedTuple):
    """Another place that explains a finding."""

    message: str
    filename: str
    location: Location
    end_location: Location
    cell: int | None = None


class Edit(NamedTuple):
    """Replaces a range of the finding's file. Lines in `content` end in a bare newline."""

    location: Location
    end_location: Location
    content: str
    cell: int | None = None


class Fix(NamedTuple):
    """Edits that are applied together. A fix that changes behaviour is not `safe`."""

    message: str
    safe: bool
    edits: tuple[Edit, ...]


class Identity(NamedTuple):
    """What stays the same about a finding when its code is moved or reformatted."""

    scope: str
    """The qualified name of the enclosing definition."""
    source: str
    """A digest of the code in the finding's range."""
    statement: str
    """A digest of the whole statement."""


class Finding(NamedTuple):
    """One fault. File names are absolute."""

    code: str
    name: str
    severity: Severity
    message: str
    help: str
    filename: str
    location: Location
    end_location: Location
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    identity: Identity = Identity("", "", "")
    fault: str = ""
    """Findings of one rule in one file that share this text are one fault, and the first is kept."""
    strict: bool = False
    """Shown only with the `strict` setting."""
    cell: int | None = None
    """The notebook cell in which the rows count. Set only for output: the engine sees one text."""

    def order(self) -> tuple[Any, ...]:
        where = self.filename, self.cell or 0, self.location
        return *where, self.code, self.end_location, self.message, self.related

    @classmethod
    def from_lists(cls, data: list[Any]) -> "Finding":
        """Rebuilds a finding that went through JSON."""
        code, name, severity, message, help, filename, start, end, related, fix, identity, *rest = data
        if fix is not None:
            edits = tuple(Edit(Location(*a), Location(*b), text) for a, b, text, _ in fix[2])
            fix = Fix(fix[0], fix[1], edits)
        places = tuple(Related(text, file, Location(*a), Location(*b)) for text, file, a, b, _ in related)
        where = filename, Location(*start), Location(*end)
        return cls(code, name, severity, message, help, *where, places, fix, Identity(*identity), *rest)


class RuleInfo(NamedTuple):
    """A rule's metadata, for code that must work without loading the rule."""

    code: str
    name: str
    severity: Severity
    doc: str

    @property
    def summary(self) -> str:
        return " ".join(self.doc.partition("\n\n")[0].split())
