"""Decides, from bytes alone, which files need a closer look."""

from collections.abc import Callable, Iterable, Mapping

from hostlint.engine.aliases import FileAliases
from hostlint.engine.ledger import Ledger
from hostlint.engine.outcome import Aliases, Job, Outcome
from hostlint.engine.runner import Runner
from hostlint.engine.triggers import plain
from hostlint.source.suppressions import may_have_suppressions
from hostlint.source.text import Unreadable, decode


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
        self.renewed: set[str] = set()

    def run(self, paths: Iterable[str]) -> list[Job]:
        """The jobs for these files, and for those that a new alias in them reaches. The rest are settled."""
        _ = self.runner.gate
        pending = [path for path in paths if self._read(path)]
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

    def _read(self, path: str) -> bool:
        """Makes a file's job, and says whether the aliases that it exports may have changed."""
        try:
            data = self.workspace.read(path)
            if not data.isascii() or b"\0" in data or path in self.workspace.texts:
                decode(data)
        except Unreadable:
            data = b""
            self.always.add(path)
        if may_have_suppressions(data):
            self.always.add(path)
        seen: Aliases = {}
        for exporter in self.ledger.exports:
            _merge(seen, self._taken(path, exporter))
        job = self.jobs[path] = Job(path, self.runner.gate.hits(plain(data)), seen, self.wanted[path])
        return bool(job.hits or seen) or path in self.ledger.exports

    def _spread(self, path: str) -> list[str]:
        """Learns the aliases that a file makes, and returns the importers to which they are news."""
        job, triggers = self.jobs[path], self.runner.triggers
        aliases = FileAliases(path, self.workspace.data(path))
        exported: Aliases = {}
        hits: Aliases = {}
        for index in job.hits:
            hits.setdefault(triggers[index].word, []).append(index)
        words = [(word, indexes) for word, indexes in (*hits.items(), *job.aliases.items()) if word]
        for word, indexes in words:
            for alias in set(aliases.of(word, word in job.aliases)):
                _merge(exported, {alias: indexes})
                if alias != word and _merge(job.aliases, {alias: indexes}):
                    words.append((alias, indexes))
        old = self.ledger.exports.pop(path, {})
        if path in self.renewed:  # from here on it only grows, so that a cycle of imports comes to rest
            _merge(exported, old)
        self.renewed.add(path)
        if exported:
            self.ledger.exports[path] = exported
        news = [word for word in old | exported if old.get(word) != exported.get(word)]
        reached = []
        for importer in self.importers(path) if news else ():
            if not any(self.workspace.mentions(importer, word) for word in news):
                continue
            self.ledger.drop(importer)
            if importer in self.jobs:
                is_news = _merge(self.jobs[importer].aliases, self._taken(importer, path))
            else:
                is_news = importer in self.wanted and self._read(importer)
            if is_news:
                reached.append(importer)
        return reached

    def _taken(self, importer: str, exporter: str) -> Aliases:
        """Returns the aliases of one file that another may use."""
        workspace, exported = self.workspace, self.ledger.exports.get(exporter, {})
        spelt = {word: indexes for word, indexes in exported.items() if workspace.mentions(importer, word)}
        return spelt if spelt and workspace.imports(importer, exporter) else {}


def _merge(into: Aliases, more: Aliases) -> bool:
    """Adds aliases, and says whether any was new."""
    changed = False
    for word, indexes in more.items():
        if not set(indexes).issubset(old := into.get(word, ())):
            into[word], changed = sorted({*old, *indexes}), True
    return changed
