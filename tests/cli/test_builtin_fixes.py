"""Every fix that a built-in rule offers in the fixtures is applied, and must hold up."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.fixes.passes import Repairs

FIXTURES = Path(__file__).parents[1] / "fixtures"
RULES = [
    path for path in sorted(FIXTURES.glob("HL*")) if path.name[:5] in ("HL101", "HL104", "HL301", "HL302")
]


def check(folder):
    return run([str(folder)], Options(strict=True, ignore=["HL002"], jobs=1))


def ruff(folder):
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--no-cache",
        "--output-format=json",
        folder,
    ]
    rows = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return Counter((row["filename"], row["code"]) for row in rows)


@pytest.mark.parametrize("cases", RULES, ids=lambda path: path.name)
def test_fixes_remove_their_findings_add_none_and_pass_ruff(cases, tmp_path):
    for case in cases.iterdir():
        folder = tmp_path / case.stem
        if case.is_dir():
            shutil.copytree(case, folder)
        else:
            folder.mkdir()
            shutil.copy(case, folder)
        if not (folder / "pyproject.toml").exists():
            (folder / "hostlint.toml").touch()
    before, style = check(tmp_path), ruff(tmp_path)
    repairs = Repairs(unsafe=True, shown=lambda report: report.findings)
    repairs.plan(before, {}, named=[str(tmp_path)])
    repairs.write()
    assert repairs.changes and repairs.failures == repairs.skipped == []
    after = check(tmp_path).findings
    unfixed = Counter((one.filename, one.code) for one in before.findings if not one.fix)
    assert not [one for one in after if one.fix]
    assert not Counter((one.filename, one.code) for one in after) - unfixed
    assert not ruff(tmp_path) - style
