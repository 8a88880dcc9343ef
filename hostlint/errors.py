"""The errors that end a run with one message and exit code 2."""

from collections.abc import Iterable


class HostlintError(Exception):
    """Bad usage, bad configuration or a missing input. The message is meant for the user."""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    import difflib

    return next(iter(difflib.get_close_matches(word, sorted(choices), n=1)), None)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A "did you mean" clause to append to a message, or nothing."""
    match = nearest(word, choices)
    return f"; did you mean `{match}`?" if match else ""
