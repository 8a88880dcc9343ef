"""Each case's proof shows the fault in `bad/`, and none in `good/` or in `bad/` after hostlint's fixes."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from benchmarks.score.cases import FOLDER, all_cases, marked_bugs
from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.fixes.passes import Repairs

LIBRARIES = {
    "hl3-loopingcall-wrapper": "twisted",
    "hl3-qtimer-slot": "PyQt5",
    "hl3-schedule-closure-in-pool": "schedule",
}
# These are plain enough that a fix must be offered.
FIXABLE = {
    "hl3-asyncio-try-outside-loop",
    "hl3-thread-subclass-poll",
    "hl3-timer-rearm-narrow-guard",
    "origin-floating-timer-task",
}


def cases():
    for case in all_cases():
        if (case / "bad").exists():
            library = LIBRARIES.get(case.name)
            is_missing = library is not None and find_spec(library) is None
            skip = pytest.mark.skipif(is_missing, reason=f"{case.name} needs {library}")
            yield pytest.param(case, id=case.name, marks=skip)


def assert_proof(case, side, exit_code):
    command = [sys.executable, "proof.py", side]
    environment = {**os.environ, "TMPDIR": str(case.parent)}
    done = subprocess.run(command, cwd=case, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == exit_code, f"proof.py {side}:\n{done.stdout}{done.stderr}"


def fix_the_fault(project):
    """Applies the fixes of the fault's family, if one is offered on a marked line."""
    bugs = marked_bugs(project)
    (project / "pyproject.toml").touch()
    report = run([str(project)], Options(select=[bugs[0].code[:3]], strict=True, jobs=1))
    marked = {(str(project / bug.file), bug.rows[0]) for bug in bugs}
    if not any(found.fix and (found.filename, found.location.row) in marked for found in report.findings):
        return False
    repairs = Repairs(unsafe=True, shown=lambda report: report.findings)
    repairs.plan(report, {}, named=[str(project)])
    repairs.write()
    assert repairs.changes and repairs.failures == []
    return True


@pytest.mark.parametrize("case", list(cases()))
def test_proof(case, tmp_path):
    shutil.copy(FOLDER / "waiting.py", tmp_path)
    copy = shutil.copytree(case, tmp_path / case.name)
    assert_proof(copy, "bad", 1)
    assert_proof(copy, "good", 0)
    if fix_the_fault(copy / "bad"):
        assert_proof(copy, "bad", 0)
    else:
        assert case.name not in FIXABLE


def test_the_tables_name_cases():
    assert {*LIBRARIES, *FIXABLE} <= {case.name for case in all_cases()}
