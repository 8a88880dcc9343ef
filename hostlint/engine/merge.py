"""From the outcomes of files to the findings that are shown: selection, duplicates, suppressions."""

from collections.abc import Iterable, Mapping, Sequence

from hostlint.config.selection import per_file_ignores
from hostlint.engine.comments import Comments
from hostlint.engine.outcome import UNREADABLE, UNUSED_SUPPRESSION, Checked, Outcome
from hostlint.findings import Finding, RuleInfo
from hostlint.source.suppressions import Suppression, read_suppressions
from hostlint.source.text import NOTEBOOK, Source, Unreadable, decode, read


def merge(
    project: Checked,
    rules: Sequence[RuleInfo],
    outcomes: Mapping[str, Outcome],
    failed: bool,
    texts: Mapping[str, bytes],
) -> list[Finding]:
    """`failed`: a rule did not load or crashed, so a comment that hides nothing proves nothing."""
    settings, checked, codes = project.settings, set(project.files), project.codes
    by_file: dict[str, list[Finding]] = {}
    for path, outcome in outcomes.items():
        if outcome.suppressions and path in checked:
            by_file.setdefault(path, [])
        for finding in outcome.findings:
            # Unreadable code matters to the files that needed it, wherever it is.
            if (path if finding.code == UNREADABLE else finding.filename) in checked or not path:
                by_file.setdefault(finding.filename, []).append(finding)
    ignored = per_file_ignores(settings, rules, failed)
    everything = [finding for outcome in outcomes.values() for finding in outcome.findings]
    shown: list[Finding] = []
    for path, findings in by_file.items():
        active = codes - ignored(path)
        is_complete = not any(finding.code == UNREADABLE for finding in findings)
        findings = _distinct(finding for finding in findings if finding.code in active)
        comments = Comments(
            outcomes[path].suppressions if path in outcomes else _suppressions_in(path), rules
        )
        kept = [one for one in findings if not comments.hide(one) and (settings.strict or not one.strict)]
        if UNUSED_SUPPRESSION in active and path in checked and not failed:
            unused = list(comments.unused(path, active if is_complete else frozenset(), everything))
            kept += [one for one in unused if not comments.hide(one)]
        if path.endswith(NOTEBOOK) and any(finding.fix for finding in kept):
            kept = _with_fixes_that_fit(kept, path, texts)
        shown += kept
    return shown


def _with_fixes_that_fit(findings: list[Finding], path: str, texts: Mapping[str, bytes]) -> list[Finding]:
    """Returns a notebook's findings, without the fixes that would span cells or rewrite a magic."""
    from hostlint.source.notebook import Notebook

    try:
        notebook = Notebook(texts[path] if path in texts else read(path))
    except Unreadable:
        return findings
    return [
        finding._replace(fix=None)
        if finding.fix and not all(map(notebook.can_take, finding.fix.edits))
        else finding
        for finding in findings
    ]


def _suppressions_in(path: str) -> list[Suppression]:
    """Returns the ignore comments of an unreadable file that was needed but is not checked itself."""
    try:
        return read_suppressions(Source(path, decode(read(path))))
    except Unreadable:
        return []


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each fault and for each place. One that is always shown wins over a strict one."""
    seen: set[object] = set()
    kept = []
    for finding in sorted(findings, key=lambda one: (one.strict, one.order())):
        keys = {
            (finding.code, finding.location, finding.end_location),
            (finding.code, finding.fault or finding),
        }
        if seen.isdisjoint(keys):
            kept.append(finding)
        seen |= keys
    return kept
