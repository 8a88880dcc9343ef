"""Which findings are shown by default: one table. Whatever matches no row is strict."""

from enum import Flag, auto
from typing import Literal, NamedTuple, get_args

Producer = Literal["state", "file", "model", "peer", "request", "error reply", "reply", "own", "unknown"]
"""`file` is not kept as state. `own` is the program itself, a tool that it runs, or its operator."""
Fault = Literal["claim", "unpack", "use", "path", "read", "write"]


class Evidence(Flag):
    NONE = 0

    # About the code that parses
    EXPECTED = auto()
    """A handler around the parse shows that bad data was expected."""
    GIVES_NONE = auto()
    """Bad data makes the document None, by a handler or by an option of the parser."""
    WRONG_HANDLER = auto()
    """The handler is for another parser's error."""
    BUILDS_ERROR = auto()
    """It stands in an exception class, where a failure hides the error that was to be raised."""

    # About the step that fails
    CAST = auto()
    FIELDS = auto()
    """The claimed type has required fields that are unchecked."""
    RELIED_ON = auto()
    """Some use fails if the claim is false, or the value goes to code that is not known."""
    CONSTRUCTOR = auto()
    """It is unpacked into a class that refuses an unknown or missing key."""
    NEAR_THE_TOP = auto()
    """What fails is the document's shape, or one of its own fields that is missing or null."""
    NULL_DOCUMENT = auto()
    NULL_BEATS_DEFAULT = auto()
    """Null gets past the default of `.get(key, default)`."""
    NULL_PAST_HANDLER = auto()
    """That default is `{}`, and a handler around the use shows that failures were to be survived."""
    LETS_NONE_THROUGH = auto()
    """The field comes from `.get` without a default, or only its presence has been tested."""
    ENDS_LOOP = auto()
    ROUND_TRIP = auto()
    """The program writes the file from the class that it is read as."""
    IDLE_FIELDS = auto()
    """It is known to be an object, and no use can fail on a field that is unchecked."""

    # About a file
    NAMED_STATE = auto()
    KEPT = auto()
    """The program writes and reads it, and allows for a first run without it or writes back what it read."""
    MAY_BE_ABSENT = auto()
    AGE_TESTED = auto()
    NO_WRITER = auto()
    TORN = auto()
    """A kill or a full disk while it is written leaves a part of it."""
    EMPTY_RAISES = auto()
    EMPTY_IS_NULL = auto()
    READ_BACK = auto()
    READER_FAILS = auto()
    ACCUMULATED = auto()
    """It holds settings or what was gathered over several runs, and is not named as disposable."""
    OLD_TAIL = auto()


class Row(NamedTuple):
    """`reach` is the most calls, returns and attributes between the parse and the fault.

    Any of the evidence in `unless` rules the row out.
    """

    fault: Fault
    producers: tuple[Producer, ...]
    needs: Evidence
    reach: int = 0
    unless: Evidence = Evidence.NONE


_ANYONE: tuple[Producer, ...] = get_args(Producer)
_NO_CONTRACT: tuple[Producer, ...] = ("model", "peer", "error reply")
_OUTSIDE: tuple[Producer, ...] = (*_NO_CONTRACT, "state", "file", "reply", "unknown")
_TABLE = (
    Row("claim", _ANYONE, Evidence.CAST | Evidence.FIELDS, 0, Evidence.IDLE_FIELDS),
    Row("claim", _OUTSIDE, Evidence.CAST | Evidence.FIELDS, 1, Evidence.IDLE_FIELDS),
    Row("claim", ("state", "unknown"), Evidence.FIELDS | Evidence.RELIED_ON, 1, Evidence.ROUND_TRIP),
    Row("claim", ("file",), Evidence.FIELDS | Evidence.RELIED_ON | Evidence.MAY_BE_ABSENT, 1),
    Row("claim", _NO_CONTRACT, Evidence.EXPECTED | Evidence.NEAR_THE_TOP | Evidence.RELIED_ON, 3),
    Row("unpack", ("state", "reply"), Evidence.CONSTRUCTOR, 4, Evidence.ROUND_TRIP),
    Row("unpack", _NO_CONTRACT, Evidence.EXPECTED, 3),
    Row("unpack", ("model",), Evidence.ENDS_LOOP, 3),
    Row("use", ("model", "peer"), Evidence.EXPECTED | Evidence.NEAR_THE_TOP, 3),
    Row("use", ("error reply",), Evidence.EXPECTED | Evidence.NEAR_THE_TOP | Evidence.BUILDS_ERROR, 3),
    Row("use", ("model",), Evidence.ENDS_LOOP | Evidence.NEAR_THE_TOP, 1),
    Row("use", ("reply",), Evidence.NULL_PAST_HANDLER),
    Row("use", _ANYONE, Evidence.GIVES_NONE | Evidence.NULL_DOCUMENT),
    Row("use", _OUTSIDE, Evidence.GIVES_NONE | Evidence.NULL_DOCUMENT, 1),
    Row("use", ("state",), Evidence.EMPTY_IS_NULL | Evidence.TORN | Evidence.NULL_DOCUMENT, 3),
    Row("path", ("state", "model"), Evidence.LETS_NONE_THROUGH, 4),
    Row("path", ("file",), Evidence.EXPECTED | Evidence.LETS_NONE_THROUGH, 2),
    Row("read", ("state",), Evidence.TORN | Evidence.EMPTY_RAISES),
    Row("read", ("state",), Evidence.TORN | Evidence.NAMED_STATE),
    Row("read", ("state",), Evidence.NO_WRITER | Evidence.EMPTY_RAISES),
    Row("read", _ANYONE, Evidence.WRONG_HANDLER),
    Row("write", ("state",), Evidence.KEPT | Evidence.READER_FAILS),
    Row("write", ("state",), Evidence.KEPT | Evidence.ACCUMULATED),
    Row("write", ("state", "file"), Evidence.READ_BACK | Evidence.OLD_TAIL),
)
_OF_THE_SOURCE = Evidence.EXPECTED | Evidence.GIVES_NONE | Evidence.EMPTY_IS_NULL
_STATE = (
    Evidence.KEPT,
    Evidence.NO_WRITER | Evidence.AGE_TESTED,
    Evidence.NO_WRITER | Evidence.MAY_BE_ABSENT | Evidence.NAMED_STATE,
)


def is_default(fault: Fault, producer: Producer, evidence: Evidence, hops: int = 0) -> bool:
    """Returns whether a finding is shown without `strict`."""
    rows = (row for row in _TABLE if row.fault == fault and producer in row.producers)
    return any(row.needs in evidence and not row.unless & evidence and hops <= row.reach for row in rows)


def reach_of(producer: Producer, evidence: Evidence) -> int:
    """Returns how far from its parse a document can still give a default finding."""
    rows = (row for row in _TABLE if producer in row.producers)
    return max(row.reach for row in rows if row.needs & _OF_THE_SOURCE in evidence)


def file_producer(evidence: Evidence) -> Producer:
    """Returns `state` for a file that is shown to be kept between runs, and else `file`."""
    return "state" if any(needs in evidence for needs in _STATE) else "file"
