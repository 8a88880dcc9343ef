"""The `junit` format: a test suite for each file, and a failed test for each finding."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hostlint.report.escapes import printable, relative
from hostlint.report.view import View, position, story


def _counts(failures: int = 0, errors: int = 0, passed: int = 0) -> dict[str, str]:
    return {"tests": str(failures + errors + passed), "failures": str(failures), "errors": str(errors)}


def _add_run(root: Element, failures: Sequence[str]) -> None:
    """What went wrong with the run itself; or one passed test, because CI rejects an empty report."""
    suite = SubElement(root, "testsuite", _counts(0, len(failures), not failures), name="hostlint")
    for number, failure in enumerate(failures, 1):
        case = SubElement(suite, "testcase", name=f"failure {number}", classname="hostlint")
        SubElement(case, "error", message=printable(failure))
    if not failures:
        SubElement(suite, "testcase", name="no findings", classname="hostlint")


def render(view: View) -> str:
    findings, failures = view.report.findings, view.report.failures
    clean = not findings and not failures
    root = Element("testsuites", _counts(len(findings), len(failures), clean), name="hostlint")
    for path, group in groupby(findings, key=lambda one: one.filename):
        name, own = printable(relative(path)), list(group)
        suite = SubElement(root, "testsuite", _counts(len(own)), name=name)
        for finding in own:
            title = f"{finding.code} {finding.name} at {position(finding)}"
            case = SubElement(suite, "testcase", name=title, classname=name, file=name)
            if not finding.cell:
                case.set("line", str(finding.location.row))
            failure = SubElement(case, "failure", message=printable(finding.message), type=finding.severity)
            failure.text = story(finding)
    if clean or failures:
        _add_run(root, failures)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'
