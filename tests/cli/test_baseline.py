import json
import shutil
from pathlib import Path

import pytest

FUNCTION = "def load():\n    value = old('a', 1)\n"


@pytest.fixture
def recorded(project):
    project.write("hostlint.toml", 'baseline = "ci/baseline.json"')
    project.write("a.py", FUNCTION)
    project.write("b.py", "boom()\n")
    result = project.check("--update-baseline")
    assert result == (0, b"", "The baseline ci/baseline.json holds 2 findings (2 added, 0 removed).\n")
    return project


def entries(project):
    rows = json.loads(project.read("ci/baseline.json"))["findings"]
    return [f"{row['file'].removeprefix('../')} {row['code']} x{row['count']}" for row in rows]


def test_old_findings_are_hidden_and_counted(recorded):
    result = recorded.check()
    assert (result.code, result.out) == (0, "")
    assert "no new findings" in result.err and "hides 2 old findings" in result.err
    assert recorded.found("--no-baseline") == ["a.py:2 T001", "b.py:1 T002"]


@pytest.mark.parametrize(
    "source",
    [
        "import os\n\n\n" + FUNCTION,
        "def load():\n\tif x:\n\t\tvalue = old('a', 1)\n",
        'def load():\n    value = old(\n        "a",  # why\n        1,\n    )\n',
        "def load():\n    return [old('a', 1)]\n",
        "class Store:\n    def renamed(self):\n        value = old('a', 1)\n",
        FUNCTION.replace("\n", "\r\n"),
    ],
    ids=["moved down", "indented", "reformatted", "edited around", "in another scope", "crlf"],
)
def test_a_finding_stays_hidden(recorded, source):
    recorded.write("a.py", source)
    assert recorded.found() == recorded.found("a.py") == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (FUNCTION + "    value = old('a', 1)\n", "a.py:3 T001"),
        ("def load():\n    other = old('a', 1)\n    value = old('a', 1)\n", "a.py:2 T001"),
        (FUNCTION.replace("load", "copy") + FUNCTION, "a.py:2 T001"),
        ("def load():\n    value = old('a', 1) + boom()\n", "a.py:2 T002"),
        ("def load():\n    value = old('b', 1)\n", "a.py:2 T001"),
    ],
    ids=["copy", "copy above", "copy in another scope", "another rule on the line", "other code"],
)
def test_a_copy_or_another_fault_is_reported(recorded, source, expected):
    recorded.write("a.py", source)
    assert recorded.found() == recorded.found("a.py") == [expected]


@pytest.mark.parametrize("paths", [[], ["new.py"], ["a.py", "new.py"]])
def test_a_copy_in_another_file_is_reported_and_a_move_is_not(recorded, paths):
    recorded.write("new.py", FUNCTION)
    assert recorded.found(*paths) == ["new.py:2 T001"]
    recorded.write("a.py", "")
    assert recorded.found(*paths) == []


def test_a_new_block_with_an_old_header_has_not_moved(recorded):
    recorded.write("a.py", "while boom():\n    first()\n")
    recorded.check("--update-baseline")
    recorded.write("a.py", "while boom():\n    edited()\n")
    assert recorded.found() == []
    recorded.write("a.py", "")
    recorded.write("new.py", "while boom():\n    other()\n")
    assert recorded.found() == ["new.py:1 T002"]


def test_a_renamed_file_is_hidden_once(recorded):
    (recorded.root / "a.py").rename("renamed.py")
    assert recorded.found() == recorded.found("renamed.py") == []
    recorded.write("copy.py", FUNCTION)
    assert recorded.found("copy.py") == ["copy.py:2 T001"]
    assert len(recorded.found()) == 1


def test_a_copy_of_a_finding_in_an_excluded_file_is_reported(recorded):
    recorded.write("new.py", FUNCTION)
    assert recorded.found("--exclude", "a.py") == ["new.py:2 T001"]


def test_it_works_from_any_folder_and_in_another_checkout(recorded, monkeypatch, tmp_path_factory):
    clone = shutil.copytree(recorded.root, tmp_path_factory.mktemp("other") / "clone")
    monkeypatch.chdir(clone / "ci")
    assert recorded.found("..") == recorded.found("..", "--isolated", "--baseline", "baseline.json") == []


def test_the_project_may_be_named_through_a_link(recorded, tmp_path_factory):
    (link := tmp_path_factory.mktemp("other") / "link").symlink_to(recorded.root)
    assert recorded.found(link, "--baseline", "ci/baseline.json") == []
    assert recorded.found("--baseline", link / "ci/baseline.json") == []


def test_an_update_keeps_the_entries_of_code_that_cannot_be_read(recorded):
    recorded.write("a.py", FUNCTION + "    x = = 1\n")
    recorded.check("--update-baseline")
    recorded.write("a.py", FUNCTION)
    assert recorded.found() == []


def test_each_project_has_its_own(recorded):
    recorded.write("sub/hostlint.toml", 'baseline = "own.json"')
    recorded.write("sub/c.py", "old()\n")
    recorded.write("bare/hostlint.toml", "")
    recorded.write("bare/d.py", "old()\n")
    result = recorded.check("--update-baseline", "--output-format", "concise")
    assert (result.code, result.out) == (1, "bare/d.py:1:1: T001 [*] `old` is old\n")
    assert [row["file"] for row in json.loads(recorded.read("sub/own.json"))["findings"]] == ["c.py"]
    assert recorded.found() == ["bare/d.py:1 T001"]


def test_updating_some_files_or_rules_keeps_the_rest(recorded):
    recorded.write("a.py", "boom()\nboom()\nmeh()\n")
    recorded.write("b.py", "")
    recorded.check("--update-baseline", "--strict", "--ignore", "T001", "--exclude", "b.py")
    assert entries(recorded) == ["a.py T001 x1", "a.py T002 x2", "a.py T004 x1", "b.py T002 x1"]
    recorded.check("--update-baseline", "a.py")
    assert entries(recorded) == ["a.py T002 x2", "a.py T004 x1", "b.py T002 x1"]


def test_repaired_and_deleted_code_is_noted_and_dropped(recorded):
    recorded.write("a.py", "")
    (recorded.root / "b.py").unlink()
    result = recorded.check()
    assert result.code == 0 and "lists 2 findings that the code no longer has" in result.err
    assert "holds 0 findings (0 added, 2 removed)" in recorded.check("--update-baseline").err
    assert entries(recorded) == recorded.found() == []


def test_updating_a_renamed_file_moves_its_entries(recorded):
    (recorded.root / "a.py").rename("renamed.py")
    recorded.check("--update-baseline", "b.py")
    assert entries(recorded) == ["a.py T001 x1", "b.py T002 x1"]
    recorded.check("--update-baseline", "renamed.py")
    assert entries(recorded) == ["b.py T002 x1", "renamed.py T001 x1"]


def test_the_file_holds_no_positions(recorded):
    before = recorded.read("ci/baseline.json")
    recorded.write("a.py", "\n\n" + FUNCTION.replace("    ", "\t"))
    recorded.check("--update-baseline", "b.py", "a.py")
    assert recorded.read("ci/baseline.json") == before


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "damaged"),
        (b'{"version": 1, "findings": [\n<<<<<<< HEAD\n]}', "line 2"),
        (b"\xff\xfe\xfd", "damaged"),
        (b"[]", "no `version`"),
        (b'{"version": 1}', "no list of `findings`"),
        (b'{"version": 1, "findings": [{"file": "a.py"}]}', "entry 1"),
        (b'{"version": 2, "findings": []}', "upgrade hostlint"),
    ],
)
@pytest.mark.parametrize("flags", [[], ["--update-baseline", "--fix"]])
def test_a_damaged_baseline_is_left_alone(recorded, content, words, flags):
    recorded.write("ci/baseline.json", content)
    assert recorded.check(*flags).is_error("ci/baseline.json", words)
    assert (recorded.read("ci/baseline.json"), recorded.read("a.py")) == (content, FUNCTION.encode())


def test_a_missing_baseline_is_an_error(recorded):
    assert recorded.check("--baseline", "typo.json").is_error("typo.json", "--update-baseline")


def test_an_incomplete_run_records_nothing(recorded):
    before = recorded.read("ci/baseline.json")
    recorded.write("a.py", "")
    result = recorded.check("--update-baseline", "--plugin", recorded.write("broken.py", "1 / 0"))
    assert result.code == 2 and "left alone" in result.err
    assert recorded.read("ci/baseline.json") == before


def test_fixes_leave_hidden_findings_alone(recorded):
    recorded.write("a.py", FUNCTION + "old(2)\n")
    assert recorded.check("--fix").code == 0
    assert recorded.read("a.py").decode() == FUNCTION + "new(2)\n"
    recorded.check("--fix", "--no-baseline")
    assert b"old" not in recorded.read("a.py")


@pytest.mark.parametrize("saved_as", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
def test_a_baseline_of_format_1_still_hides_its_findings(project, saved_as):
    """Users have committed such files. Never regenerate this one: change the reader instead."""
    data = Path(__file__).parent / "data"
    project.write("pkg/legacy.py", (data / "baseline-1.source").read_bytes())
    project.write("baseline.json", saved_as((data / "baseline-1.json").read_bytes()))
    assert len(project.found("--strict")) == 6
    assert project.found("--strict", "--baseline", "baseline.json") == []
    project.write("pkg/legacy.py", project.read("pkg/legacy.py").replace(b"return", b"yield"))
    assert project.found("--strict", "--baseline", "baseline.json") == []  # by scope and source
    (project.root / "pkg/legacy.py").unlink()
    project.write("moved.py", (data / "baseline-1.source").read_bytes().replace(b"Store", b"Shop"))
    assert project.found("--strict", "--baseline", "baseline.json") == []  # by source and statement
