"""The `json` format."""

import json
from collections.abc import Iterable
from typing import Any

from hostlint.findings import Edit, Finding, Fix, Related
from hostlint.report.escapes import relative
from hostlint.report.view import View


def array(items: Iterable[object]) -> str:
    """JSON in ASCII, which survives any locale and any file name."""
    return json.dumps(list(items), indent=2) + "\n"


def _range(where: Finding | Related | Edit) -> dict[str, Any]:
    return {
        "cell": where.cell,
        "location": where.location._asdict(),
        "end_location": where.end_location._asdict(),
    }


def _fix(fix: Fix) -> dict[str, Any]:
    edits = [{"content": edit.content, **_range(edit)} for edit in fix.edits]
    return {"applicability": "safe" if fix.safe else "unsafe", "message": fix.message, "edits": edits}


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "code": finding.code,
        "name": finding.name,
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help,
        "filename": relative(finding.filename),
        **_range(finding),
        "related": [
            {"message": one.message, "filename": relative(one.filename), **_range(one)}
            for one in finding.related
        ],
        "fix": finding.fix and _fix(finding.fix),
    }


def findings(view: View) -> str:
    return array(map(_finding, view.report.findings))
