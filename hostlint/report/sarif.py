"""The `sarif` format, version 2.1.0."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from hostlint import __version__
from hostlint.findings import Edit, Finding, Fix, Related, RuleInfo
from hostlint.report.entries import fingerprints
from hostlint.report.escapes import checkout, relative
from hostlint.report.view import View

Json = dict[str, Any]
_GITHUB_FINGERPRINT = "primaryLocationLineHash"
"""The only fingerprint by which GitHub recognises an alert in a later run."""
_LINK_SYNTAX = re.compile(r"[\\\[\]]")


def _escaped(text: str) -> str:
    """Returns text in which no bracket can start or end a link."""
    return _LINK_SYNTAX.sub(r"\\\g<0>", text)


def _message(text: str, related: Sequence[Related] = ()) -> Json:
    """Returns a message that links to each related location, since GitHub shows no others.

    In SARIF, braces mark placeholders and `[text](id)` is a link. Text that is near no link keeps its
    brackets as they are, for viewers that know no escapes.
    """
    lines = [_escaped(text) if related or "](" in text else text]
    for number, place in enumerate(related, 1):
        label = " ".join(place.message.split()) or "related code"
        lines.append(f"[{_escaped(label)}]({number})")
    return {"text": "\n".join(lines).replace("{", "{{").replace("}", "}}")}


def _region(where: Finding | Related | Edit) -> Json:
    start, end = where.location, where.end_location
    return {"startLine": start.row, "startColumn": start.column, "endLine": end.row, "endColumn": end.column}


def _artifact(path: str, base: str) -> Json:
    return {"uri": quote(os.fsencode(relative(path, base))), "uriBaseId": "%SRCROOT%"}


def _location(where: Finding | Related, base: str) -> Json:
    return {
        "physicalLocation": {"artifactLocation": _artifact(where.filename, base), "region": _region(where)}
    }


def _fix(fix: Fix, artifact: Json) -> Json:
    edits = [{"deletedRegion": _region(one), "insertedContent": {"text": one.content}} for one in fix.edits]
    return {
        "description": _message(fix.message),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": edits}],
        "properties": {"safe": fix.safe},
    }


def _rule(rule: RuleInfo) -> Json:
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(rule.summary),
        "help": {"text": rule.doc, "markdown": rule.doc},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, fingerprint: str, rule_index: int, base: str) -> Json:
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(finding.message + f".\n{finding.help}" * bool(finding.help), finding.related),
        "locations": [_location(finding, base)],
        "relatedLocations": [
            {"id": number, "message": _message(one.message), **_location(one, base)}
            for number, one in enumerate(finding.related, 1)
        ],
        "partialFingerprints": {"hostlint/v1": fingerprint, _GITHUB_FINGERPRINT: fingerprint},
    }
    if finding.fix and finding.fix.edits:
        result["fixes"] = [_fix(finding.fix, _artifact(finding.filename, base))]
    return result


def render(view: View) -> str:
    report, base = view.report, checkout("GITHUB_WORKSPACE")
    ran = {code for one in report.projects for code in one.codes}
    rules = [rule for rule in report.rules if rule.code in ran]
    indexes = {rule.code: index for index, rule in enumerate(rules)}
    notifications = [{"level": "error", "message": _message(failure)} for failure in report.failures]
    run = {
        "tool": {"driver": {"name": "hostlint", "version": __version__, "rules": list(map(_rule, rules))}},
        "invocations": [
            {"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, fingerprint, indexes[finding.code], base)
            for finding, fingerprint in zip(report.findings, fingerprints(report.findings, base), strict=True)
        ],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"
