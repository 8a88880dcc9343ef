"""The examples in each rule's page are linted and run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from hostlint.config.settings import Options
from hostlint.engine.run import run
from tools.rule_pages import DOCS, built_in, pages, section

RULES = built_in()
# These give advice, or are about the check itself: their bad examples need not fail when run.
NOT_A_FAILURE = {"HL002", "HL207", "HL304", "HL305"}
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)


def write_example(rule, title, folder):
    (folder / "pyproject.toml").touch()
    text = section(rule, "Setup") + section(rule, title)
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        named = re.match(r"# file: (\S+)", block)
        if named or language == "python":
            path = folder / (named[1] if named else "example.py")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block)


def lint(folder):
    report = run([str(folder), *map(str, folder.glob("example.py"))], Options(strict=True))
    assert report.failures == []
    return {finding.code for finding in report.findings}


def fails(folder):
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=folder, capture_output=True, text=True, timeout=600, check=False
    )
    return bool(
        done.returncode or re.search("Traceback|RuntimeWarning|Exception ignored", done.stdout + done.stderr)
    )


@each_rule
def test_the_bad_example_is_reported_and_fails(rule, tmp_path):
    write_example(rule, "Bad", tmp_path)
    assert rule.code in lint(tmp_path)
    assert fails(tmp_path) or rule.code in NOT_A_FAILURE


@each_rule
def test_the_good_example_is_clean_and_runs(rule, tmp_path):
    write_example(rule, "Good", tmp_path)
    assert lint(tmp_path) == set()
    assert not fails(tmp_path)


@each_rule
def test_every_rule_has_its_sections_and_fixtures(rule):
    assert all(
        section(rule, title).strip() for title in ("What goes wrong", "Bad", "Good", "When to ignore it")
    )
    assert any((Path(__file__).parent / "fixtures" / f"{rule.code}-{rule.name}").iterdir())


def test_the_generated_pages_are_current():
    on_disk = {
        path: path.read_text(encoding="utf-8") for path in [*DOCS.glob("rules.md"), *DOCS.glob("rules/*")]
    }
    assert on_disk == pages(), "run `python -m tools.rule_pages`"
