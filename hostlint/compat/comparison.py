"""Checks a project against releases of one host, and keeps what is wrong in one and right in another."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import libcst as cst

from hostlint.analysis.hosts import is_for_type_checkers, is_guarded
from hostlint.compat.dropped import Dropped
from hostlint.compat.fitting import fit_of, receiver_classes
from hostlint.compat.sides import Side, asked
from hostlint.compat.triggers import pieces_with
from hostlint.compat.uses import advice_in
from hostlint.engine.checker import Progress
from hostlint.engine.merge import merge
from hostlint.engine.outcome import UNREADABLE, Outcome, Report
from hostlint.engine.places import identity, related_place, shown_range
from hostlint.findings import Finding
from hostlint.resolve.context import project
from hostlint.resolve.modules import all_imports
from hostlint.resolve.scopes import Module, function_of
from hostlint.source.syntax import dotted


class Result(NamedTuple):
    """What breaks with a release. `undecided` findings are in code that no other release could resolve."""

    report: Report
    undecided: int


def _module_names(module: Module) -> Iterator[cst.BaseExpression]:
    """Yields the names of the modules in absolute imports."""
    for node in (node for piece in pieces_with(module, "import") for node in piece.tree.nodes):
        if isinstance(node, cst.Import | cst.LazyImport):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, cst.ImportFrom | cst.LazyImportFrom) and node.module and not node.relative:
            yield node.module


def _lost_imports(side: Side, other: Side) -> list[Finding]:
    """Returns the imports of modules that another release has, and that are wholly missing from this one."""
    findings = []
    for module in map(project().module, side.files_importing(other.packages)):
        names = {imported.full or imported.module for imported in all_imports(module)}
        lost = {name for name in names if other.has_module(name) and not side.has_module(name)}
        for node in _module_names(module) if lost else ():
            name = dotted(node) or ""
            if name not in lost or side.is_supplied(name, module):
                continue
            if not is_for_type_checkers(node) and not is_guarded(node, "ImportError", "ModuleNotFoundError"):
                message = (
                    f"With {side.release}: There is no `{name}`: ModuleNotFoundError when this line runs"
                )
                help = f"{other.release} has it; use what replaces it"
                place = module.path, *shown_range(node)
                findings.append(
                    Finding(
                        "HL203",
                        "unknown-host-member",
                        "error",
                        message,
                        help,
                        *place,
                        identity=identity(node),
                    )
                )
    return findings


def _explained(finding: Finding, side: Side, other: Side) -> Finding | None:
    """Returns a finding with both declarations, if its code is known to fit the other release."""
    with side.active():
        classes = receiver_classes(finding)
    if (fit := fit_of(finding, classes, other.spelling)) is None:
        return None
    related = [side.labelled(place) for place in finding.related]
    if fit.declaration and (place := related_place("the code fits this", fit.declaration)):
        related.append(other.labelled(place))
    advice = advice_in(function_of(fit.declaration)) if type(fit.declaration) is cst.FunctionDef else None
    help = f"The host warned: {advice}" if advice else finding.help
    message = f"With {side.release}: {finding.message}"
    return finding._replace(message=message, help=help, related=tuple(related), fix=None)


def _compared(
    findings: Sequence[Finding], side: Side, other: Side, shared: Sequence[Finding]
) -> dict[Finding, Finding | None]:
    """Returns the findings that the other release does not share, each with its explained form."""
    places = {(finding.filename, finding.location, finding.severity) for finding in shared}
    return {
        finding: _explained(finding, side, other)
        for finding in findings
        if places.isdisjoint(
            (finding.filename, finding.location, level) for level in (finding.severity, "error")
        )
    }


def breaks(side: Side, others: Sequence[Side], earlier: Side | None, progress: Progress) -> Result:
    """Returns what is wrong with a release and right with one of `others`, and what only `earlier` used."""
    report = side.check(side.files, progress)
    checked, failures = report.projects[0], [*report.failures]
    found = [finding for finding in report.findings if finding.code == UNREADABLE]
    pending = [finding for finding in report.findings if finding.code != UNREADABLE]
    undecided: set[Finding] = set()
    unfiltered: list[Finding] = []
    for other in others:
        unfiltered += asked([side], partial(_lost_imports, side, other))
        if pending:
            theirs = other.check(sorted({finding.filename for finding in pending}))
            failures += theirs.failures
            compared = asked([other, side], partial(_compared, pending, side, other, theirs.findings))
            found += filter(None, compared.values())
            undecided.update(compared)
            pending = [finding for finding in pending if not compared.get(finding)]
    if earlier and side.release.files and "HL209" in checked.codes:
        unfiltered += asked([side, earlier], lambda: list(Dropped(earlier, side).findings()))
    found += merge(checked, report.rules, {"": Outcome(unfiltered)}, failed=True, texts={})
    distinct = {(finding.filename, finding.location, finding.code): finding for finding in found}
    report = report._replace(findings=sorted(distinct.values(), key=Finding.order), failures=failures)
    return Result(report, len(undecided.intersection(pending)))
