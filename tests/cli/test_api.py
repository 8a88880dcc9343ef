import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

import hostlint


def codes(project, *paths, **keywords):
    return [finding.code for finding in hostlint.check(*paths, plugins=project.demo[1], **keywords)]


def test_findings_are_data_and_nothing_is_printed_or_written(project, capfdbinary):
    path = project.write("a.py", "\nold()\n")
    [finding] = hostlint.check(plugins=[project.demo[1]])
    assert (finding.code, finding.filename, finding.location, finding.fix.safe) == (
        "T001",
        str(path),
        (2, 1),
        True,
    )
    assert capfdbinary.readouterr() == (b"", b"") and gc.isenabled()
    assert sorted(os.listdir()) == ["a.py", "pyproject.toml"]


def test_paths_and_options(project):
    project.write("a.py", "old()\nmeh()\n")
    project.write("b.py", "boom()\n")
    assert codes(project, "b.py", Path("a.py")) == codes(project, ["a.py", "b.py"]) == ["T001", "T002"]
    assert codes(project, []) == []
    assert codes(project, select="T002") == codes(project, exclude=["a.py"]) == ["T002"]
    assert codes(project, strict=True, ignore=["T001", "T002"]) == ["T004"]


def test_sources_stand_in_for_files(project):
    project.write("a.py", "boom()\n")
    assert (
        codes(project, sources={"new.py": "old()"})
        == codes(project, ".", sources={"a.py": b"old()"})
        == ["T001"]
    )


def test_text_is_not_decoded_again_by_its_coding_line(project):
    [finding] = hostlint.check(
        sources={"a.py": "# coding: latin-1\n'é€'; boom('é')\n"}, plugins=project.demo[1]
    )
    assert (finding.location, finding.message) == ((2, 7), "é")


def test_the_baseline_applies_as_on_the_command_line(project):
    project.write("a.py", "old()\n")
    project.write("hostlint.toml", "baseline = 'b.json'")
    project.check("--update-baseline")
    assert codes(project) == codes(project, isolated=True, baseline=Path("b.json")) == []
    assert codes(project, baseline=False) == ["T001"]


def test_errors_are_raised(project):
    with pytest.raises(hostlint.HostlintError, match="missing.py"):
        hostlint.check("missing.py")
    project.write("a.py", "old()\n")
    with pytest.raises(hostlint.IncompleteCheck, match="broken.py:1") as caught:
        hostlint.check("a.py", plugins=[project.demo[1], project.write("broken.py", "1 / 0")])
    assert [finding.code for finding in caught.value.findings] == ["T001"]


def test_the_callers_process_is_left_as_it_was(tmp_path):
    (tmp_path / "a.py").write_text("import json\njson.loads(text)\n")
    state = "(sys.getrecursionlimit(), gc.isenabled(), dataclasses.dataclass, list(sys.meta_path))"
    program = f"import dataclasses, gc, sys, hostlint; a = {state}; hostlint.check('.'); assert a == {state}"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
