"""Turns outcomes, by the name of their entry, into lines to print."""

from collections import Counter
from collections.abc import Iterator, Mapping

from benchmarks.score.outcomes import Finding, Outcome, Verdict

Outcomes = Mapping[str, Outcome]


def _verdicts(outcomes: Outcomes) -> list[Verdict]:
    return [verdict for outcome in outcomes.values() for verdict in outcome.verdicts]


def _alarms(outcomes: Outcomes) -> list[str]:
    return [alarm for outcome in outcomes.values() for alarm in outcome.alarms]


def _described(verdict: Verdict) -> str:
    text = (
        f"{verdict.tally}: {verdict.subject}" if verdict.holds else f"not {verdict.tally}: {verdict.subject}"
    )
    return f"{text}: {verdict.detail}" if verdict.detail else text


def summary(outcomes: Outcomes) -> str:
    """One line of totals."""
    totals = Counter(verdict.tally for verdict in _verdicts(outcomes))
    held = Counter(verdict.tally for verdict in _verdicts(outcomes) if verdict.holds)
    parts = [f"{tally} {held[tally]}/{total}" for tally, total in sorted(totals.items())]
    if alarms := _alarms(outcomes):
        parts.append(f"false alarms {len(alarms)}")
    codes = Counter(finding.code[:3] for outcome in outcomes.values() for finding in outcome.findings)
    if codes:
        by_family = ", ".join(f"{family} {count}" for family, count in sorted(codes.items()))
        parts.append(f"findings {codes.total()} ({by_family})")
    if failed := sum(bool(outcome.error) for outcome in outcomes.values()):
        parts.append(f"ERRORS {failed}/{len(outcomes)}")
    return ", ".join(parts) or "no findings"


def errors(outcomes: Outcomes) -> Iterator[str]:
    """Each different error, once."""
    names_by_error: dict[str, list[str]] = {}
    for name, outcome in outcomes.items():
        if outcome.error:
            names_by_error.setdefault(outcome.error, []).append(name)
    for error, (first, *others) in names_by_error.items():
        yield f"error: {first} and {len(others)} more: {error}" if others else f"error: {first}: {error}"


def shortfalls(outcomes: Outcomes) -> Iterator[str]:
    """Each miss, unwanted finding and false alarm."""
    yield from (_described(verdict) for verdict in _verdicts(outcomes) if verdict.holds != verdict.wanted)
    yield from (f"false alarm: {alarm}" for alarm in _alarms(outcomes))


def changes(old: Outcomes, new: Outcomes) -> Iterator[str]:
    """The verdicts and findings that differ. Entries on which either version failed are left out."""
    for name, after in new.items():
        before = old[name]
        if before.error or after.error:
            continue
        for verdict in after.verdicts:
            is_wanted = verdict.holds == verdict.wanted
            if verdict not in before.verdicts:
                yield f"{'better' if is_wanted else 'WORSE '} {_described(verdict)}"
        yield from (f"WORSE  false alarm: {alarm}" for alarm in after.alarms if alarm not in before.alarms)
        yield from (f"better no false alarm: {alarm}" for alarm in before.alarms if alarm not in after.alarms)
        yield from (f"- {name} {finding}" for finding in _only_in(before.findings, after.findings))
        yield from (f"+ {name} {finding}" for finding in _only_in(after.findings, before.findings))


def _only_in(findings: list[Finding], others: list[Finding]) -> Iterator[Finding]:
    """The findings with no counterpart of the same rule on the same line. Wording is not compared."""
    unmatched = Counter((other.file, other.row, other.code) for other in others)
    for finding in findings:
        place = finding.file, finding.row, finding.code
        unmatched[place] -= 1
        if unmatched[place] < 0:
            yield finding
