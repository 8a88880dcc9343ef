"""Each format, read back as its consumers read it."""

import json
import os
import re
import textwrap
from urllib.parse import unquote

import pytest
from junitparser import Error, Failure, JUnitXml
from sarif_pydantic import Sarif

from hostlint.report.formats import FORMATS

NASTY_TEXT = '<a b="c">&amp; ]]> 100% \x1b[31m \x07 \r\n::error::x \u202e é {0} [a](1)'
NASTY_NAME = "a, b: 100%#é\x1b\n<&>.py"


@pytest.fixture
def faulty(project):
    project.write("lib.py", "def boom(*args):\n    pass\n")
    project.write("app/main.py", "from lib import boom\n\nx = 'é', old(1)\nboom()\n")
    return project


@pytest.fixture
def nasty(project):
    project.write(NASTY_NAME, f"boom({NASTY_TEXT!a})  # \x1b[2J \u202e\n")
    return project


def output(project, name, *flags):
    return project.check("--output-format", name, *flags).out


def test_full(faulty):
    assert output(faulty, "full") == textwrap.dedent("""\
        warning[T001]: [*] `old` is old
         --> app/main.py:3:10
          |
        3 | x = 'é', old(1)
          |          ^^^^^^
        4 | boom()
          |
        help: Call `new`
        fix: Rename it

        error[T002]: It explodes
         --> app/main.py:4:1
          |
        3 | x = 'é', old(1)
        4 | boom()
          | ^^^^^^
          |
         ::: lib.py:1:5
          |
        1 | def boom(*args):
          |     ---- defined here
          |

        """)


def test_full_joins_the_places_of_one_file_and_lines_up_under_tabs_and_wide_characters(project):
    project.write("a.py", "def boom(*a): ...\n" + "\n" * 8 + "if x:\n\t日本 = e\u0301, boom(1,\n\t\t2)\n")
    assert output(project, "full").splitlines()[1:] == [
        "  --> a.py:11:11",
        "   |",
        " 1 |   def boom(*a): ...",
        "   |       ---- defined here",
        "...",
        "10 |   if x:",
        "11 |       日本 = e\u0301, boom(1,",
        "   |  _______________^",
        "12 | |         2)",
        "   | |__________^",
        "   |",
        "",
    ]


def test_full_cuts_a_long_line_around_the_finding(project):
    project.write("a.py", "x = [" + "1, " * 500 + "boom(), " + "2, " * 500 + "]\n")
    source, carets = output(project, "full").splitlines()[3:5]
    assert len(source) < 200 and source.index("boom()") == carets.index("^^^^^^")


def test_concise(faulty):
    expected = "app/main.py:3:10: T001 [*] `old` is old\napp/main.py:4:1: T002 It explodes\n"
    assert output(faulty, "concise") == expected


def test_json(faulty):
    old, boom = json.loads(output(faulty, "json"))
    where = {"cell": None, "location": {"row": 3, "column": 10}, "end_location": {"row": 3, "column": 16}}
    assert old == {
        "code": "T001",
        "name": "old-call",
        "severity": "warning",
        "message": "`old` is old",
        "help": "Call `new`",
        "filename": "app/main.py",
        **where,
        "related": [],
        "fix": {"applicability": "safe", "message": "Rename it", "edits": [{"content": "new(1)", **where}]},
    }
    [related] = boom["related"]
    assert (related["message"], related["filename"], boom["fix"]) == ("defined here", "lib.py", None)


def test_sarif(faulty):
    log = Sarif.model_validate_json(output(faulty, "sarif"))
    [run] = log.runs
    old, boom = run.results
    rule = run.tool.driver.rules[old.rule_index]
    assert (log.version, rule.id, rule.name) == ("2.1.0", "T001", "old-call")
    assert "## What goes wrong" in rule.help.markdown
    place = old.locations[0].physical_location
    assert (place.artifact_location.uri, place.region.start_line, place.region.start_column) == (
        "app/main.py",
        3,
        10,
    )
    assert (old.level, boom.level) == ("warning", "error")
    assert boom.related_locations[0].physical_location.artifact_location.uri == "lib.py"


@pytest.mark.parametrize("text", ["list[str]", "[a[0]](1)", r"\[a](2)", "open [", "](http://a.test)", "a\\"])
def test_sarif_links_each_related_location_and_nothing_else(project, text):
    project.write("a.py", f"def boom(text): ...\nboom({text!r})\n")
    [result] = Sarif.model_validate_json(output(project, "sarif")).runs[0].results
    message, link = result.message.text.split("\n")
    assert link == f"[defined here]({result.related_locations[0].id})"
    assert re.sub(r"\\(.)", r"\1", message) == text
    assert not set(re.sub(r"\\.", "", message)) & set("[]\\")


def test_sarif_escapes_the_text_of_a_link(project):
    rule = """
        from hostlint import Rule

        class Linked(Rule):
            code, name = "X1", "linked"

            def visit_Call(self, node):
                self.report(node, "Bad", related=[("a[{0}](2)", node.func)])
    """
    project.write("a.py", "go()\n")
    log = json.loads(output(project, "sarif", "a.py", "--plugin", project.write("linked.py", rule)))
    assert log["runs"][0]["results"][0]["message"]["text"] == "Bad\n" + r"[a\[{{0}}\](2)](1)"


def test_github(faulty):
    assert output(faulty, "github").splitlines()[1] == (
        "::error title=hostlint T002 (boom-call),file=app/main.py,line=4,endLine=4,col=1,endColumn=7"
        "::app/main.py:4:1: T002 It explodes%0Alib.py:1:5: defined here"
    )


def test_gitlab(faulty):
    old, boom = json.loads(output(faulty, "gitlab"))
    assert (old["check_name"], old["severity"], boom["severity"]) == ("T001", "minor", "major")
    assert old["description"] == "T001: `old` is old. Call `new`"
    assert old["location"] == {"path": "app/main.py", "lines": {"begin": 3, "end": 3}}


@pytest.mark.parametrize(
    ("name", "variable"),
    [("github", "GITHUB_WORKSPACE"), ("sarif", "GITHUB_WORKSPACE"), ("gitlab", "CI_PROJECT_DIR")],
)
def test_ci_paths_start_at_the_checkout(faulty, monkeypatch, name, variable):
    expected = output(faulty, name)
    monkeypatch.chdir("app")
    assert "app/main.py" not in output(faulty, name)
    monkeypatch.setenv(variable, str(faulty.root))
    assert output(faulty, name) == expected


def test_junit(faulty):
    report = JUnitXml.fromstring(output(faulty, "junit").encode())
    [suite] = report
    assert (report.tests, report.failures, suite.name) == (2, 2, "app/main.py")
    results = [(type(result), result.message) for case in suite for result in case.result]
    assert results == [(Failure, "`old` is old"), (Failure, "It explodes")]


def test_a_clean_run_gives_valid_reports(project):
    project.write("a.py", "")
    assert output(project, "json") == output(project, "gitlab") == "[]\n"
    assert output(project, "github") == output(project, "concise") == ""
    assert Sarif.model_validate_json(output(project, "sarif")).runs[0].results == []
    assert [
        case.is_passed for suite in JUnitXml.fromstring(output(project, "junit").encode()) for case in suite
    ] == [True]


def test_a_failed_run_does_not_look_clean_in_a_report(project):
    project.write("a.py", "")
    broken = "--plugin", project.write("plugins/broken.py", "1 / 0\n")
    [run] = Sarif.model_validate_json(output(project, "sarif", "a.py", *broken)).runs
    assert run.invocations[0].execution_successful is False
    [[case]] = JUnitXml.fromstring(output(project, "junit", "a.py", *broken).encode())
    assert isinstance(case.result[0], Error) and "ZeroDivisionError" in case.result[0].message


def test_fingerprints_are_distinct_and_survive_reformatting(project):
    def fingerprints(source):
        project.write("a.py", source)
        results = json.loads(output(project, "sarif"))["runs"][0]["results"]
        found = [one["fingerprint"] for one in json.loads(output(project, "gitlab"))]
        assert found == [one["partialFingerprints"]["hostlint/v1"] for one in results]
        assert found == [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]
        return found

    before = fingerprints("old('a')\nold('a')\nold('b')\n")
    assert len(set(before)) == 3
    assert fingerprints('import os\nif os:\n    old(\n        "a",\n    )\nold("a")\nold("b")\n') == before


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_passes_control_characters_on(nasty, name):
    text = output(nasty, name)
    assert "T002" in text and text.replace("\n", "").isprintable()
    assert not any(line.lstrip().startswith("::error::") for line in text.splitlines())


def test_text_and_names_come_back_whole(nasty):
    [row] = json.loads(output(nasty, "json"))
    assert (row["message"], row["filename"]) == (NASTY_TEXT, NASTY_NAME)
    assert json.loads(output(nasty, "gitlab"))[0]["location"]["path"] == NASTY_NAME
    [result] = Sarif.model_validate_json(output(nasty, "sarif")).runs[0].results
    uri = result.locations[0].physical_location.artifact_location.uri
    assert unquote(uri) == NASTY_NAME and not set(uri) & set(" :#")
    assert result.message.text.endswith(r"{{0}} \[a\](1)")
    [[case]] = JUnitXml.fromstring(output(nasty, "junit").encode())
    assert case.result[0].message.startswith('<a b="c">&amp; ]]> 100% \\x1b[31m')
    [annotation] = output(nasty, "github").splitlines()
    assert ",file=a%2C b%3A 100%25#é\\x1b%0A<&>.py,line=1," in annotation and "]]> 100%25 " in annotation
    assert len(output(nasty, "concise").splitlines()) == 1


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_name_that_is_not_utf8(project, name):
    try:
        project.write(os.fsdecode(b"caf\xe9.py"), "boom()\n")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert project.check("--output-format", name, "--output-file", "out").code == 1
    assert "caf" in project.read("out").decode()


def test_colour_can_be_forced_and_forbidden(faulty, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;31merror[T002]" in output(faulty, "full")
    assert "\x1b" not in output(faulty, "github")
    faulty.check("--output-file", "out")
    assert b"\x1b" not in faulty.read("out")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in output(faulty, "full")
