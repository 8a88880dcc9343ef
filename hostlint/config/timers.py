"""The catalogue's keys for timers and guards."""

from collections.abc import Sequence
from typing import Any

from hostlint.config.checks import FLAG, POSITION, STRINGS, TEXT, one_of
from hostlint.config.names import CALL_KEYS, Calls

TIMER_LISTS = (
    *("safe-calls", "io-calls", "parsing-calls", "risky-calls", "library-errors"),
    *("safe-methods", "io-methods", "routine-methods", "guards", "plain-decorators"),
    *("sleeps", "schedulers", "thread-methods", "foreground-calls"),
    *("acquires", "releases", "closes", "logging-calls", "steady-calls", "exit-exceptions"),
)
TIMER_KEYS = CALL_KEYS | {
    "needs": STRINGS,
    "kind": one_of("timer", "spawn", "register"),
    "callback": POSITION,
    "keywords": STRINGS,
    "decorator": FLAG,
    "arguments": one_of("none", "rest", "rest-and-keywords", "packed", "unknown"),
    "packed": STRINGS,
    "packed-at": POSITION,
    "options": STRINGS,
    "gets": STRINGS,
    "repeats": FLAG,
    "by-result": FLAG,
    "coroutine": one_of("dropped", "awaited", "object", "unknown"),
    "on-error": one_of("exits", "stops", "silent", "printed", "logged", "propagates"),
    "survives": STRINGS,
    "survives-if": TEXT,
    "survives-also": TEXT,
    "once-if": TEXT,
    "unless": STRINGS,
    "error-hooks": STRINGS,
}


def _is_importable(name: str) -> bool:
    home, _, word = name.rpartition(".")
    holder = home.rpartition(".")[2]
    return word[:1].isupper() or (holder == holder.lower() and "*" not in holder)


class Timer(Calls):
    """A function that runs a callback later. docs/timers.md explains the keys."""

    def __init__(self, key: str, table: dict[str, Any]) -> None:
        super().__init__(key, table)
        self.words = self.names.words | {method.rpartition(".")[2] for method in self.methods}
        self.functions = {name.rpartition(".")[2] for name in self.names.patterns if _is_importable(name)}
        """The words that can be imported, and so renamed. The others are only ever attributes."""
        self.needs: Sequence[str] = table.get("needs", ())
        self.kind: str = table.get("kind", "timer")
        self.callback: int | None = table.get("callback", None if "keywords" in table else 0)
        self.keywords: Sequence[str] = table.get("keywords", ("callback",))
        self.decorator: bool = table.get("decorator", False)
        self.arguments: str = table.get("arguments", "unknown")
        self.packed: Sequence[str] = table.get("packed", ("args", "kwargs"))
        self.packed_at: int | None = table.get("packed-at")
        self.options: Sequence[str] = table.get("options", ())
        self.gets: Sequence[str] = table.get("gets", ())
        self.repeats: bool = table.get("repeats", False)
        self.by_result: bool = table.get("by-result", False)
        self.coroutine: str = table.get("coroutine", "dropped")
        self.on_error: str = table.get("on-error", "printed")
        self.survives: Sequence[str] = table.get("survives", ())
        self.survives_if: str = table.get("survives-if", "")
        self.survives_also: str = table.get("survives-also", "")
        self.once_if: str = table.get("once-if", "")
        self.error_hooks: Sequence[str] = table.get("error-hooks", ())
        self.unless: Sequence[str] = table.get("unless", ())
