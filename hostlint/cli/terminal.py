"""Standard output and standard error: colour, errors, the progress bar."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Self, TextIO

import click

from hostlint.errors import HostlintError
from hostlint.report.escapes import printable
from hostlint.report.view import Paint

_PATIENCE = 0.5
_REDRAW = 0.1
_BAR = 24


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def paint_for(stream: TextIO) -> Paint:
    wanted = os.environ.get("FORCE_COLOR") or _is_terminal(stream)
    return Paint(bool(wanted) and not os.environ.get("NO_COLOR"))


def columns(stream: TextIO) -> int:
    return os.get_terminal_size(stream.fileno()).columns if _is_terminal(stream) else 0


def write(content: str | bytes, stream: TextIO) -> None:
    """A reader that has gone away, as `head` does, is no error."""
    if isinstance(content, str):
        content = content.encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    try:
        click.echo(content, stream, nl=False, color=True)
    except BrokenPipeError:
        return
    except OSError as error:
        raise HostlintError(f"cannot write the output: {error.strerror}") from None


def show_error(message: str) -> None:
    _show_labelled("error", message)


def show_warning(message: str) -> None:
    _show_labelled("warning", message)


def _show_labelled(severity: str, message: str) -> None:
    """Paths in the message are shown from the working folder."""
    try:
        working = re.escape(os.path.join(os.getcwd(), ""))
        lines = re.sub(rf"(?<![^\s(]){working}", "", message).split("\n")
    except FileNotFoundError:
        lines = ["the working folder has been deleted"]
    label = paint_for(sys.stderr)(f"{severity}:", severity)
    write(f"{label} " + "\n  ".join(map(printable, lines)) + "\n", sys.stderr)


@contextmanager
def plugin_output_diverted() -> Iterator[None]:
    """Sends to standard error whatever is printed, here or in a child process."""
    original = sys.stdout
    original.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        original.flush()
        os.dup2(saved, 1)
        os.close(saved)


class ProgressBar:
    """Appears on a terminal once a run has taken a while, and is erased at the end."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted and _is_terminal(sys.stderr)
        self._due = time.monotonic() + _PATIENCE
        self._drawn = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            write(f"\r{' ' * self._drawn}\r", sys.stderr)

    def __call__(self, done: int, total: int) -> None:
        if self._wanted and done < total and (now := time.monotonic()) >= self._due:
            self._due = now + _REDRAW
            line = f"Checking [{'=' * (_BAR * done // total):{_BAR}}] {done:,}/{total:,} files"
            self._drawn = max(self._drawn, len(line))
            write(f"\r{line:{self._drawn}}", sys.stderr)
