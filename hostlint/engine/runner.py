"""Runs a project's rules on one file at a time. Workers hold one of these each."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from hostlint.config.selection import selected_codes
from hostlint.config.settings import Settings
from hostlint.engine.handlers import runnable
from hostlint.engine.loading import describe, load_rules, place_of
from hostlint.engine.outcome import UNREADABLE, Job, Outcome
from hostlint.engine.places import code_digest
from hostlint.engine.rule import Rule
from hostlint.engine.triggers import Gate, Trigger
from hostlint.engine.walk import Walk
from hostlint.errors import HostlintError
from hostlint.findings import Finding, Identity, Location
from hostlint.resolve import inference  # noqa: F401 - it answers the questions in `resolve.queries`
from hostlint.resolve.context import Context, checking, viewing
from hostlint.resolve.declared import verify_hosts
from hostlint.resolve.modules import neighbours
from hostlint.resolve.pieces import Piece, Recut
from hostlint.resolve.projects import Project
from hostlint.resolve.scopes import Module
from hostlint.resolve.workspace import Workspace
from hostlint.source.damage import has_unclosed_token
from hostlint.source.discover import is_test_file
from hostlint.source.suppressions import MARK, read_suppressions
from hostlint.source.text import Source, Unreadable


def unreadable(source: Source, error: Unreadable) -> Finding:
    offset = min(error.offset, len(source.text))
    start = source.location(offset)
    end = Location(start.row, start.column + (offset < source.line_end(offset)))
    line = code_digest(source, source.line_start(offset), source.line_end(offset))
    help = "Repair it or exclude the file; until then this code is not checked"
    what = UNREADABLE, "unreadable-source", "error", error.reason, help
    return Finding(*what, source.path, start, end, identity=Identity("", line, line))  # type: ignore[arg-type]


def _rebuilt(settings: Settings, texts: Mapping[str, bytes], records: bool) -> "Runner":
    return Runner(Workspace(settings, texts), records)


class Runner:
    """`records`: outcomes say what they depend on, so that they can be kept."""

    def __init__(self, workspace: Workspace, records: bool) -> None:
        self.workspace = workspace
        self.records = records
        settings = workspace.settings
        self.loaded = load_rules(tuple(settings.options.plugins))
        self.failures = list(self.loaded.failures)
        self.project = Project(workspace, self.loaded.folders)
        codes = selected_codes(settings, [rule.info() for rule in self.loaded.rules], bool(self.failures))
        self.triggers: list[Trigger] = []
        self.rules: dict[type[Rule], frozenset[int] | None] = {}
        """Each selected rule with the indexes of its triggers, or None if it sees everything."""
        numbers: dict[Trigger, int] = {}
        for rule in (rule for rule in self.loaded.rules if rule.code in codes):
            try:
                with checking(view := self._view(rule)):
                    found = None if settings.options.eager else rule.triggers(view)
                    indexes = (numbers.setdefault(Trigger(*one), len(numbers)) for one in found or ())
                    self.rules[rule] = None if found is None else frozenset(indexes)
            except HostlintError:
                raise
            except Exception as error:  # noqa: BLE001 - reported as a failure
                self.failures.append(f"the triggers of {rule.code} crashed: {describe(error)}")
        self.triggers = list(numbers)

    def _view(self, rule: type[Rule]) -> Project:
        return self.project.with_dependencies if rule.sees_dependencies else self.project

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.workspace.settings, self.workspace.texts, self.records)

    @cached_property
    def gate(self) -> Gate:
        while True:
            try:
                return Gate(self.triggers)
            except ValueError as error:
                bad = {index for index, one in enumerate(self.triggers) if error.args[0] in one[:2]}
                for rule in [rule for rule, indexes in self.rules.items() if indexes and indexes & bad]:
                    self.failures.append(f"{place_of(rule)}: {rule.code} has a bad trigger: {error.args[0]}")
                    del self.rules[rule]
                self.triggers = [Trigger(r"\x00") if i in bad else one for i, one in enumerate(self.triggers)]

    def rules_for(self, job: Job) -> list[type[Rule]]:
        hits = {*job.hits, *(index for indexes in job.aliases.values() for index in indexes)}
        spared = is_test_file(job.path) and not self.workspace.settings.strict
        spared = spared and not self.workspace.mentions(job.path, MARK)
        return [
            rule
            for rule, indexes in self.rules.items()
            if (indexes is None or not indexes.isdisjoint(hits))
            and (rule.reaches_importers or not job.focus)
            and (rule.in_tests or not spared)
        ]

    def ask(self, path: str, work: Callable[[], Outcome]) -> Outcome:
        """Does some work with the resolver, and adds what was found unreadable and what was consulted."""
        while True:
            try:
                with checking(self.project, path) as context:
                    outcome = self._completed(work(), context)
            except Recut:
                continue
            self.project.trim()
            return outcome

    def _completed(self, outcome: Outcome, context: Context) -> Outcome:
        for path in filter(self.project.must_be_readable, context.damaged):
            self._parse_whole(path)
        broken = [
            (self.project.module(path).source, error)
            for (path, _), error in list(context.unreadable.items())
            if path == context.path or self.project.must_be_readable(path)
        ]
        findings = [*outcome.findings, *(unreadable(source, error) for source, error in broken)]
        outcome = outcome._replace(findings=findings, cut_searches=len(context.cut_searches))
        if not self.records:
            return outcome
        files = {path: self.workspace.digest(path) for path in context.files}
        return outcome._replace(files=files, probes=context.probes, searches=sorted(context.searches))

    def verify_hosts(self) -> Outcome:
        def work() -> Outcome:
            with viewing(self.project.with_dependencies, {}):
                verify_hosts()
            return Outcome()

        return self.ask("", work)

    def check_syntax(self, path: str) -> Outcome:
        def work() -> Outcome:
            self._parse_whole(path)
            return Outcome()

        return self.ask(path, work)

    def _parse_whole(self, path: str) -> None:
        for piece in self.project.module(path).pieces:
            piece.check_syntax()

    def neighbours(self, paths: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for path in paths if any(rule.reaches_importers for rule in self.rules) else ():
            with checking(self.project, path):
                found |= neighbours(self.project.module(path))
            self.project.trim()
        return found

    def check(self, job: Job) -> Outcome:
        self.workspace.focus = job.focus
        try:
            return self.ask(job.path, lambda: self._check(job))
        finally:
            self.workspace.focus = ()

    def _check(self, job: Job) -> Outcome:
        module = self.project.module(job.path)
        hit: dict[int, list[Piece]] = {}
        findings: list[Finding] = []
        failures = []
        rules = self.rules_for(job) if not module.is_stub else []
        if rules and has_unclosed_token(module.source):  # it may be the very reason why no trigger matches
            self._parse_whole(job.path)
        view_memo: dict[tuple[Any, ...], Any] = {}
        for rule in rules:
            visitor = None
            try:
                with viewing(self._view(rule), view_memo):
                    indexes = self.rules[rule]
                    wanted = None if indexes is None else self._pieces(module, job, indexes, hit)
                    if wanted is None or wanted:
                        Walk(visitor := runnable(rule)(module), wanted).run()
            except (Exception, SystemExit) as error:  # noqa: BLE001 - reported as a failure
                failures.append(f"the rule {rule.code} crashed on {job.path}: {describe(error)}")
            findings += visitor.findings if visitor else ()
        return Outcome(findings, read_suppressions(module.source), failures, job.focus)

    def _pieces(
        self, module: Module, job: Job, indexes: frozenset[int], hit: dict[int, list[Piece]]
    ) -> list[Piece]:
        """The pieces that some triggers hit. `hit` remembers them for the other rules."""
        aliased = {index for ones in job.aliases.values() for index in ones}
        found: list[Piece] = []
        for index in sorted(indexes & {*job.hits, *aliased}):
            if index not in hit:
                trigger = self.triggers[index]
                offsets = list(trigger.offsets(module)) if index in job.hits else []
                for word in (word for word, ones in job.aliases.items() if index in ones):
                    offsets += module.word_offsets(word, trigger.after)
                hit[index] = _without_imports(map(module.piece_at, offsets), trigger) if offsets else []
            found += hit[index]
        return found


def _without_imports(pieces: Iterable[Piece | None], trigger: Trigger) -> list[Piece]:
    """Importing a word is not using it."""
    return [
        piece
        for piece in dict.fromkeys(pieces)
        if piece and not (trigger.word and piece.cut.kind == "import")
    ]
