"""Whether work may go to other processes, and the one process that is not a worker."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hostlint.config.settings import Options, cores
from hostlint.resolve.workspace import Workspace

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


@contextmanager
def interrupts_held() -> Iterator[None]:
    """A new process inherits the mask, so Ctrl-C cannot reach it before it ignores that signal."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def start_method(options: Options) -> str | None:
    """Returns how `multiprocessing` should start processes, or None if it should start none."""
    import multiprocessing

    if (options.jobs or cores()) == 1:
        return None
    if chosen := multiprocessing.get_start_method(allow_none=True):
        return chosen if chosen == "fork" or options.jobs else None
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    # Spawning runs the caller's main module again, so it is done only on request.
    return "spawn" if options.jobs else None


def _send_index(workspace: Workspace, ours: "Connection", theirs: "Connection") -> None:
    ours.close()
    try:
        theirs.send_bytes(workspace.import_index.to_bytes())
    finally:
        os._exit(0)


@contextmanager
def imports_read_meanwhile(workspace: Workspace) -> Iterator[None]:
    """Has another core index the project's imports, while this one loads the rules and runs their gate."""
    if workspace.has_import_index or start_method(workspace.settings.options) != "fork":
        yield
        return
    import multiprocessing

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_send_index, args=(workspace, ours, theirs), daemon=True)
    with interrupts_held():
        process.start()
    theirs.close()

    def receive() -> bytes:
        try:
            return ours.recv_bytes()
        except (EOFError, OSError):
            return b""

    workspace.stored_index = receive
    try:
        yield
    finally:
        workspace.stored_index = None
        process.kill()
        process.join()
        ours.close()
