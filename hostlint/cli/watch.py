"""`--watch`: checks again whenever something that the check read, or would now read, has changed."""

import sys
import time
from typing import NoReturn

import click

from hostlint.cli.session import Request, Session
from hostlint.cli.terminal import show_error, write
from hostlint.config.settings import Options
from hostlint.engine.checker import Checker
from hostlint.engine.run import Targets, find_targets
from hostlint.errors import HostlintError
from hostlint.resolve.dependencies import Dependencies
from hostlint.source.watch import Watch

_POLL_SECONDS = 0.25
_REST_PER_LOOK = 10
"""In a large project, looking for changes takes no more than a tenth of the time."""


class Watcher:
    def __init__(self, request: Request, options: Options) -> None:
        self.session = Session(request, options, self._note_inputs)
        self.inputs = Watch()
        self.targets: list[Targets] | str = find_targets(self.session.paths, options)
        """The files to check with their settings, or the reason why there are none."""

    def run(self) -> NoReturn:
        """Runs until it is interrupted."""
        while True:
            click.clear()
            try:
                self.session.run()
            except HostlintError as error:
                show_error(str(error))
            if not self.session.request.quiet:
                write(f"[{time.strftime('%X')}] Watching for file changes.\n", sys.stderr)
            start = time.monotonic()
            while not self._look():
                time.sleep(max(_POLL_SECONDS, (time.monotonic() - start) * _REST_PER_LOOK))
                start = time.monotonic()

    def _note_inputs(self, checker: Checker) -> None:
        self.inputs.add(checker.ledger.digests)
        self.inputs.add(Dependencies(checker.workspace).folders)  # for new installs
        self.inputs.add(filter(None, [self.session.baselines.path_for(checker.settings)]))

    def _look(self) -> bool:
        """Returns whether anything has changed since the last look."""
        before = self.targets
        try:
            self.targets = find_targets(self.session.paths, self.session.options)
        except HostlintError as error:
            self.targets = str(error)
        return bool(self.inputs.look()) or self.targets != before
