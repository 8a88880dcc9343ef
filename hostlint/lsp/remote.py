"""The server's end of the worker process. Whatever kills the worker costs one answer."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from hostlint.lsp.documents import Snapshot
from hostlint.lsp.messages import Changes, Setup

R = TypeVar("R")
_WORKER = """
import sys
from hostlint.engine.lean import use_lean_nodes
use_lean_nodes(sys.argv)
from hostlint.lsp.worker import main
main()
"""


class Crash(Exception):
    """The worker gave no answer. The message is meant for the user."""


class Remote:
    """Not for use by two threads at once."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._start()

    def _start(self) -> None:
        # -P keeps the project, which is the working directory, off the worker's import path.
        command = [sys.executable, "-P", "-c", _WORKER]
        command += [f"--plugin={plugin}" for plugin in self.setup.options.plugins]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._known = Snapshot()
        self._send(self.setup)

    def _send(self, message: Any) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def ask(self, snapshot: Snapshot, method: Callable[..., R], *arguments: Any) -> R:
        """Brings the worker's `Session` up to date, and calls one of its methods."""
        if self._process.poll() is not None:
            with suppress(OSError), self._process:
                self._start()
        old, new = self._known.texts(), snapshot.texts()
        texts: dict[str, str | None] = dict.fromkeys(old.keys() - new.keys())
        texts |= {path: text for path, text in new.items() if old.get(path) != text}
        changes = Changes(texts, snapshot.folders, snapshot.disk_changes != self._known.disk_changes)
        self._known = snapshot
        assert self._process.stdout
        try:
            self._send((changes, method, arguments))
            answer: R
            answer, failure = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            failure = f"The process that was checking this file died (exit code {self._process.wait()})"
        if failure:
            raise Crash(failure)
        return answer
