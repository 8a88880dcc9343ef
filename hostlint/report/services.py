"""The formats of CI services: GitHub's workflow commands and GitLab's code quality report."""

from hostlint.findings import Finding
from hostlint.report.data import array
from hostlint.report.entries import fingerprints
from hostlint.report.escapes import checkout, printable, relative
from hostlint.report.view import View, story

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _annotation(finding: Finding, base: str) -> str:
    start, end = finding.location, finding.end_location
    properties: dict[str, object] = {
        "title": f"hostlint {finding.code} ({finding.name})",
        "file": relative(finding.filename, base),
        "line": start.row,
        "endLine": end.row,
    }
    if start.row == end.row:  # GitHub takes no columns for a range of several lines
        properties |= {"col": start.column, "endColumn": end.column}
    listed = ",".join(
        f"{key}={printable(str(value).translate(_IN_PROPERTY))}" for key, value in properties.items()
    )
    return f"::{finding.severity} {listed}::{story(finding, base).translate(_IN_MESSAGE)}\n"


def github(view: View) -> str:
    base = checkout("GITHUB_WORKSPACE")
    return "".join(_annotation(finding, base) for finding in view.report.findings)


def gitlab(view: View) -> str:
    base, findings = checkout("CI_PROJECT_DIR"), view.report.findings
    return array(
        {
            "check_name": finding.code,
            "description": f"{finding.code}: {finding.message}" + f". {finding.help}" * bool(finding.help),
            "severity": "major" if finding.severity == "error" else "minor",
            "fingerprint": fingerprint,
            "location": {
                "path": relative(finding.filename, base),
                "lines": {"begin": finding.location.row, "end": finding.end_location.row},
            },
        }
        for finding, fingerprint in zip(findings, fingerprints(findings, base), strict=True)
    )
