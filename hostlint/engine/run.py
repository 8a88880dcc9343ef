"""One run: from the paths that the user gave to a report."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from hostlint.config.settings import Locator, Options, Settings
from hostlint.engine.checker import Checker, Progress
from hostlint.engine.outcome import Report
from hostlint.engine.processes import imports_read_meanwhile
from hostlint.errors import HostlintError
from hostlint.findings import Finding

_MANY_FILES = 150


class Targets(NamedTuple):
    """The files to check in one project."""

    settings: Settings
    found: dict[str, list[str]]
    """The files under each folder."""
    named: set[str]


def find_targets(paths: Sequence[str], options: Options, unsaved: Iterable[str] = ()) -> list[Targets]:
    if options.only_included:
        options = options._replace(only_included=False)
        walked = find_targets([os.curdir], options)
        included = {path for targets in walked for files in targets.found.values() for path in files}
        paths = [path for path in paths if os.path.abspath(path) in included or not os.path.isfile(path)]
    locator = Locator(options)
    projects: dict[str, Targets] = {}

    def targets_for(folder: str) -> Targets:
        settings = locator.settings_for(folder)
        return projects.setdefault(settings.root, Targets(settings, {}, set()))

    if "" in paths:
        raise HostlintError("a path is empty; use `.` for the working folder")
    pending = sorted({os.path.abspath(path): path for path in paths}.items())
    for path, given in pending:
        if path not in unsaved and not os.path.exists(path):
            raise HostlintError(f"{given}: no such file or folder")
        is_folder = os.path.isdir(path)
        targets = targets_for(path if is_folder else os.path.dirname(path))
        finder = targets.settings.finder()
        if options.force_exclude and finder.is_excluded(path):
            continue
        if is_folder:
            targets.found[path], nested = finder.walk(path, locator.is_project)
            pending += [(folder, folder) for folder in nested]
        else:
            targets.named.add(path)
    return [projects[root] for root in sorted(projects)]


def run(
    paths: Sequence[str],
    options: Options,
    texts: Mapping[str, bytes] | None = None,
    progress: Progress | None = None,
    free: bool = True,
    observe: Callable[[Checker], None] | None = None,
) -> Report:
    """Checks files and folders. `texts` holds content, by absolute path, that wins over the disk's.

    Without `free`, parsed trees stay in memory: that saves time in a process that is about to exit.
    `observe` is shown each project's checker when that is done, and its ledger then says what was read.
    """
    for plugin in options.plugins:
        if not os.path.exists(plugin):
            raise HostlintError(f"--plugin: {plugin}: no such file or folder")
    reports = []
    projects = find_targets(paths, options, texts or ())
    for targets in projects:
        settings, found, named = targets
        checker = Checker(settings, texts or {}, records=observe is not None)
        if whole := settings.root in found:
            checker.workspace.files = found[settings.root]
        if options.cache and found and not texts and not options.eager:
            checker.open_cache()
        try:
            files = sorted(named.union(*found.values()))
            is_cold = len(files) - len(checker.ledger.outcomes) > _MANY_FILES
            with imports_read_meanwhile(checker.workspace) if is_cold else nullcontext():
                reports.append(checker.check(files, sorted(named), whole, progress))
        finally:
            if observe:
                observe(checker)
            if free or observe or targets is not projects[-1]:
                checker.close()
    return Report(
        sorted({finding for report in reports for finding in report.findings}, key=Finding.order),
        list(dict.fromkeys(failure for report in reports for failure in report.failures)),
        [checked for report in reports for checked in report.projects],
        reports[0].rules if reports else (),
    )
