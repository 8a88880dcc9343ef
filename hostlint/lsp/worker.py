"""The process that holds the engine. It answers pickled questions from the server that started it."""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import Any, BinaryIO

from hostlint.engine.loading import describe, load_rules
from hostlint.lsp.session import Session

_ALLOCATIONS_PER_COLLECTION = 50_000


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the server's pipes out of the way of plugins that print, read or start programs."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


def _listen(pipe: BinaryIO, questions: SimpleQueue[Any]) -> None:
    """Ends the process when the server has gone, even in the middle of a check."""
    try:
        while True:
            questions.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    incoming, outgoing = _take_over_pipes()
    questions: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, questions), daemon=True).start()
    session = Session(questions.get())
    load_rules(tuple(session.setup.options.plugins))
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    while True:
        changes, method, arguments = questions.get()
        reply: tuple[object, str | None]
        try:
            session.update(changes)
            reply = method(session, *arguments), None
        except Exception as error:  # noqa: BLE001 - the user is told, and the other files are still served
            traceback.print_exc()
            session.forget_projects()
            reply = None, f"hostlint failed on this file: {describe(error)}"
        pickle.dump(reply, outgoing)
        outgoing.flush()
