"""Each folder under fixtures/<code>-<name>/ is a project, and so is each loose file there."""

import shutil
from pathlib import Path

import pytest

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.testing import assert_findings

FIXTURES = Path(__file__).parent / "fixtures"
CASES = sorted(path for path in FIXTURES.glob("HL*/*") if path.name != "__pycache__")


@pytest.fixture(params=CASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def case(request, tmp_path):
    """A copy of the case, and the rule family that it is about."""
    if request.param.is_dir():
        shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    else:
        shutil.copy(request.param, tmp_path)
    (tmp_path / "pyproject.toml").touch()
    code = request.param.parent.name[:5]
    return tmp_path, ["ALL"] if code.startswith("HL0") else [code, "HL0"]


def test_findings_match_the_markers(case):
    folder, select = case
    assert assert_findings(folder, select=select) == assert_findings(folder, select=select, eager=True)


def test_a_file_alone_gets_what_the_project_run_gives_it(case):
    folder, _ = case
    options = Options(strict=True, ignore=["HL001"])
    whole = run([str(folder)], options)
    assert whole.failures == []
    for file in whole.projects[0].files:
        assert run([file], options).findings == [one for one in whole.findings if one.filename == file]


def test_line_ends_and_a_bom_change_nothing(case):
    folder, _ = case
    before = run([str(folder)], Options(strict=True)).findings
    for file in folder.rglob("*.py"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert run([str(folder)], Options(strict=True)).findings == before
