"""Published wheels: those with a reported bug, upgrades of their hosts, and labelled findings."""

import ast
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.fetch import unpacked
from benchmarks.score.linter import Linter
from benchmarks.score.outcomes import Bug, Finding, Outcome, Verdict

Entry = dict[str, Any]


def judge_release(release: Entry, linter: Linter, check: Sequence[str], *, bare: bool) -> Outcome:
    """Whether the bug is caught and, if so, whether the finding is gone from the release that fixed it."""
    hosts = [str(unpacked(release["host"]))] if "host" in release else []
    settings = f"search-paths = {json.dumps(hosts)}\n"
    if not bare:
        settings += release.get("config", "")
    bug = Bug(release["file"], release["lines"], release["code"])
    subject = f"{bug.code} {release['wheel']} {bug.file}:{bug.rows[0]}"
    project = unpacked(release["wheel"])
    findings = linter.run(project, [*check, bug.file], settings)
    catches = bug.caught_by(findings)
    outcome = Outcome([Verdict(subject, "caught", bool(catches))], findings=findings)
    if catches and "fixed" in release:
        fixed = unpacked(release["fixed"])
        later = linter.run(fixed, [*check, bug.file], settings) if (fixed / bug.file).exists() else []
        before, after = _count_by_place(project, findings), _count_by_place(fixed, later)
        is_gone = all(after[place] < before[place] for place in _count_by_place(project, catches))
        outcome.verdicts.append(Verdict(subject, "gone once fixed", is_gone, detail=release["fixed"]))
    return outcome


def _count_by_place(project: Path, findings: Iterable[Finding]) -> Counter[tuple[str, ...]]:
    """How many findings each rule has in each function. Unlike rows, these last between releases."""
    return Counter(
        (finding.code, finding.file, *_definitions_around(project / finding.file, finding.row))
        for finding in findings
    )


def _definitions_around(file: Path, row: int) -> list[str]:
    return [
        node.name
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        and node.lineno <= row <= (node.end_lineno or node.lineno)
    ]


def judge_upgrade(upgrade: Entry, linter: Linter) -> Outcome:
    """Whether `hostlint compat` catches the break. In a harmless upgrade, each file it names is an alarm."""
    subject = f"{upgrade['wheel']} {upgrade['old']} to {upgrade['new']} ({upgrade['kind']})"
    host = upgrade["old"].partition("==")[0]
    versions = ["--from", str(unpacked(upgrade["old"])), "--to", str(unpacked(upgrade["new"]))]
    findings = linter.run(unpacked(upgrade["wheel"]), ["compat", host, *versions], "")
    if upgrade["kind"] == "none":
        real = upgrade.get("real", [])
        files = {finding.file for finding in findings if f"{finding.file}:{finding.row}" not in real}
        return Outcome(alarms=[f"{subject} {file}" for file in sorted(files)], findings=findings)
    catches = Bug(upgrade["file"], upgrade["lines"], "HL2").caught_by(findings)
    return Outcome([Verdict(subject, "caught", bool(catches))], findings=findings)


def judge_project(pin: str, labels: Iterable[Entry], linter: Linter, check: Sequence[str]) -> Outcome:
    """All findings in a wheel, and which of its labelled findings are among them."""
    outcome = Outcome(findings=linter.run(unpacked(pin), [*check, "."], ""))
    for label in labels:
        is_shown = bool(Bug(label["file"], [int(label["line"])], label["code"]).caught_by(outcome.findings))
        subject = f"{label['code']} {pin} {label['file']}:{label['line']}"
        tally = f"`{label['label']}` shown"
        outcome.verdicts.append(Verdict(subject, tally, is_shown, label["label"] == "fix", label["reason"]))
    return outcome
