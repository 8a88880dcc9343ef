"""Decides, from bytes alone, which files need a closer look."""

from collections.abc import Callable, Iterable, Mapping

from hostlint.engine.ledger import Ledger
from hostlint.engine.outcome import Aliases, Job, Outcome
from hostlint.engine.runner import Runner
from hostlint.engine.triggers import aliases, plain
from hostlint.source.suppressions import MARK
from hostlint.source.text import Unreadable, decode

_MARK = MARK.encode()


class Scan:
    """`wanted` maps each file of this run to its job's focus."""

    def __init__(
        self,
        runner: Runner,
        ledger: Ledger,
        wanted: Mapping[str, tuple[str, ...]],
        importers: Callable[[str], Iterable[str]],
    ) -> None:
        self.runner = runner
        self.workspace = runner.workspace
        self.ledger = ledger
        self.wanted = wanted
        self.importers = importers
        self.jobs: dict[str, Job] = {}
        self.always: set[str] = set()
        self.known: Aliases = {}
        for exported in ledger.exports.values():
            _merge(self.known, exported)

    def run(self, paths: Iterable[str]) -> list[Job]:
        """The jobs for these files, and for those that a new alias in them reaches. The rest are settled."""
        gate, pending = self.runner.gate, []
        for path in paths:
            if self._read(path, gate.hits):
                pending.append(path)
        for path in pending:
            pending += self._spread(path)
        sees_all = None in self.runner.rules.values()
        jobs = []
        for path, job in self.jobs.items():
            if path in self.always or ((sees_all or job.hits or job.aliases) and self.runner.rules_for(job)):
                jobs.append(job)
            else:
                self.ledger.add(path, Outcome(focus=job.focus))
        return sorted(jobs)

    def _read(self, path: str, hits: Callable[[bytes], list[int]]) -> bool:
        try:
            data = self.workspace.read(path)
            if not data.isascii() or b"\0" in data or path in self.workspace.texts:
                decode(data)
        except Unreadable:
            data = b""
            self.always.add(path)
        if _MARK in data:
            self.always.add(path)
        seen = {word: list(indexes) for word, indexes in self.known.items() if word.encode() in data}
        job = self.jobs[path] = Job(path, hits(plain(data)), seen, self.wanted[path])
        return bool(job.hits or seen)

    def _spread(self, path: str) -> list[str]:
        """Learns the aliases that a file makes, and returns the importers to which they are news."""
        job, triggers = self.jobs[path], self.runner.triggers
        data = plain(self.workspace.data(path))
        exported: Aliases = {}
        words = [(triggers[index].word, [index]) for index in job.hits if triggers[index].word]
        words += job.aliases.items()
        for word, indexes in words:
            for alias, is_global in set(
                aliases(data, word, path.endswith("__init__.py") or b"__all__" in data)
            ):
                _merge(exported, {alias: indexes} if is_global else {})
                if alias != word and _merge(job.aliases, {alias: indexes}):
                    words.append((alias, indexes))
        if not exported or not _merge(self.ledger.exports.setdefault(path, {}), exported):
            return []
        reached = []
        for importer in self.importers(path):
            seen = {
                word: indexes for word, indexes in exported.items() if self.workspace.mentions(importer, word)
            }
            if seen:
                self.ledger.drop(importer)
                if importer in self.wanted:
                    is_new = importer not in self.jobs and self._read(importer, self.runner.gate.hits)
                    reached += [importer] * (_merge(self.jobs[importer].aliases, seen) or is_new)
        return reached


def _merge(into: Aliases, more: Aliases) -> bool:
    """Adds aliases, and says whether any was new."""
    changed = False
    for word, indexes in more.items():
        if not set(indexes).issubset(old := into.get(word, ())):
            into[word], changed = sorted({*old, *indexes}), True
    return changed
