"""Small programs: `bad/` holds one marked fault, and `good/` its repair."""

import re
from collections.abc import Callable
from pathlib import Path

from benchmarks.score.outcomes import ADVICE, Bug, Finding, Outcome, Verdict

FOLDER = Path(__file__).parents[2] / "tests" / "fixtures" / "cases"
_MARKER = re.compile(r"# expect: (HL\d+)")


def all_cases() -> list[Path]:
    return sorted(path for path in FOLDER.iterdir() if (path / "good").is_dir())


def marked_bugs(project: Path) -> list[Bug]:
    """A bug for each line of the project that has an `# expect:` marker."""
    return [
        Bug(file.relative_to(project).as_posix(), [row], marker[1])
        for file in sorted(project.rglob("*.py"))
        for row, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1)
        if (marker := _MARKER.search(line))
    ]


def judge_case(case: Path, check: Callable[[Path], list[Finding]], *, strict: bool) -> Outcome:
    """Whether `check` catches the fault, and its false alarms: findings of that family in the repair.

    A case with no `bad/` must give no finding but advice. One named `noise-*` may give strict findings.
    """
    outcome = Outcome()
    if strict and case.name.startswith("noise-"):
        return outcome
    expected = "HL"
    if (case / "bad").exists():
        bugs = marked_bugs(case / "bad")
        expected = bugs[0].code
        findings = check(case / "bad")
        outcome.verdicts.append(Verdict(case.name, "caught", any(bug.caught_by(findings) for bug in bugs)))
    for finding in check(case / "good"):
        is_other_advice = finding.code in ADVICE and finding.code != expected
        if finding.code.startswith((expected[:3], "HL001")) and not is_other_advice:
            outcome.alarms.append(f"{case.name} {finding}")
    return outcome
