"""Which findings are default, and which are strict."""

from collections.abc import Iterable
from typing import Literal

Kind = Literal[
    "service",
    "reply",
    "awaited",
    "parsing",
    "io-like",
    "handler",
    "process",
    "file",
    "callback",
    "main work",
    "expected",
    "slight",
    "remote",
]
"""What fails. See `REACH`."""

REACH: dict[Kind, int] = {
    "service": 4,  # the network, a database or a device, by the catalogue
    "reply": 3,  # a `raise` that depends on what such a call has answered
    "awaited": 3,  # an unread call that is awaited
    "parsing": 2,  # of what came from outside
    "io-like": 2,  # an unread call that is named like I/O
    "handler": 2,  # a function that was handed in, and is given each message that the work waits for
    "process": 2,  # the start of one
    "file": 1,
    "callback": 0,  # a function that was handed in
    "main work": 1,  # a method of an object that was handed in, which is nearly all that the work calls
    "expected": -1,  # I/O under a handler that is likely to cover its errors
    "slight": -1,  # any other call or `raise`
    "remote": -1,  # bookkeeping, indexing, division: only for a timer's callback with no guard at all
}
"""How many calls away each kind may start for a default finding. The best-founded kinds come first."""

Doubt = Literal[
    "restarted",  # the program looks whether it still runs, or starts it anew each time round a loop
    "one request",  # the function that starts it also ends it
    "winds up",  # `finally`, a handler or the code after it does something about its end
    "one result",  # it goes on only until the work gives some result
    "link is gone",  # what fails is the one connection or stream that it serves
    "may be foreground",  # unread code is given the function, and may not start a thread or task
    "logged",  # the framework logs the error, and nothing else is lost
    "hook",  # a process-wide hook receives the error
    "no callback",  # it is a wrapper's parameter, and no caller was found
    "considered",  # a task that handles some errors, and loses only its own work
    "one task",  # a dropped task loses only its own work, and has not raised to say that this matters
    "one run",  # a single run is lost, through a fault that is not the callback's own I/O
    "on purpose",  # the loop or callback itself raises
    "best effort",  # it only closes something
]
"""Each is a reason why an error that does get out does little harm."""


def is_serious(kind: Kind, depth: int) -> bool:
    """Returns whether an error of a kind, so many calls away, is one that comes in ordinary operation."""
    return depth <= REACH[kind]


def is_default(kind: Kind, depth: int, doubts: Iterable[Doubt]) -> bool:
    """Returns whether a finding is shown without `strict`: it has a serious cause, and does harm."""
    return is_serious(kind, depth) and not any(doubts)
