"""Spreads jobs over processes. A worker that dies costs the one file that it was checking."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from hostlint.config.settings import cores
from hostlint.engine.outcome import Job, Outcome
from hostlint.engine.processes import interrupts_held, start_method
from hostlint.engine.runner import Runner, unreadable
from hostlint.source.text import Source, Unreadable

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_JOBS_PER_WORKER = 6
_LARGEST_BATCH = 24


def _serve(runner: Runner, connection: "Connection", inherited: Sequence["Connection"]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    sys.stdout = sys.stderr  # what a plugin prints must not end up among the findings
    for other in inherited:
        other.close()
    try:
        while True:
            for job in connection.recv():
                connection.send(runner.check(job))
    except (EOFError, OSError):
        os._exit(0)


def outcomes(runner: Runner, jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
    count = min(runner.workspace.settings.options.jobs or cores(), len(jobs) // _JOBS_PER_WORKER)
    if count > 1 and (method := start_method(runner.workspace.settings.options)):
        if runner.workspace.has_import_index:
            _ = runner.workspace.import_index  # once, before the workers inherit it
        yield from _Pool(runner, jobs, count, method).run()
    else:
        yield from ((job, runner.check(job)) for job in jobs)


class _Pool:
    def __init__(self, runner: Runner, jobs: Sequence[Job], count: int, method: str) -> None:
        self.runner = runner
        self.waiting = deque(jobs)
        self.count = count
        self.method = method
        self.workers: dict[Connection, tuple[Any, deque[Job]]] = {}

    def _start(self) -> None:
        import multiprocessing

        context: Any = multiprocessing.get_context(self.method)
        ours, theirs = context.Pipe()
        inherited = [ours, *self.workers] if self.method == "fork" else []
        process = context.Process(target=_serve, args=(self.runner, theirs, inherited), daemon=True)
        self.workers[ours] = process, deque()
        with interrupts_held():
            process.start()
        theirs.close()
        self._feed(ours)

    def _feed(self, connection: "Connection") -> None:
        """Neighbouring files go together, because they need the same modules."""
        size = min(_LARGEST_BATCH, len(self.waiting) // (self.count * 6) + 1, len(self.waiting))
        batch = [self.waiting.popleft() for _ in range(size)]
        self.workers[connection][1].extend(batch)
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            connection.send(batch)

    def run(self) -> Iterator[tuple[Job, Outcome]]:
        from multiprocessing.connection import wait

        try:
            for _ in range(self.count):
                self._start()
            while busy := [connection for connection, (_, jobs) in self.workers.items() if jobs]:
                for connection in busy if len(busy) == 1 else cast("list[Connection]", wait(busy)):
                    yield self._receive(connection)
        finally:
            started = [process for process, _ in self.workers.values() if process.pid]
            for process in started:
                process.kill()
            for process in started:
                process.join()
            for connection in self.workers:
                connection.close()

    def _receive(self, connection: "Connection") -> tuple[Job, Outcome]:
        process, jobs = self.workers[connection]
        job = jobs.popleft()
        try:
            outcome = connection.recv()
        except (EOFError, OSError):
            del self.workers[connection]
            process.join()
            self.waiting.extendleft(reversed(jobs))
            if self.waiting:
                self._start()
            reason = f"The process that was checking this file died (exit code {process.exitcode})"
            return job, Outcome([unreadable(Source(job.path, ""), Unreadable(reason))], lasting=False)
        if len(jobs) <= 1 and self.waiting:
            self._feed(connection)
        return job, outcome
