"""`--add-ignore`, and the hints for comments that miss their finding."""

import json

import pytest


def test_one_comment_is_written_for_each_statement(project):
    source = """\
        def f():
            x = [old(),
                 boom('''a
        b''')]
            old()  # hostlint: ignore[T002, HL002] -- mine
            meh()
        """
    project.write("src/a.py", source)
    result = project.check("--add-ignore", "src")
    assert result.code == 0 and "Added 2 ignore comments in 1 file." in result.err
    assert project.read("src/a.py").decode().split("\n") == [
        "def f():",
        "    # hostlint: ignore[T001, T002]",
        "    x = [old(),",
        "         boom('''a",
        "b''')]",
        "    old()  # hostlint: ignore[T002, HL002, T001] -- mine",
        "    meh()",
        "",
    ]
    assert "Added" not in project.check("--add-ignore").err


def test_the_reason_is_written_in_the_encoding_and_line_ends_of_the_file(project):
    project.write("a.py", b"# coding: latin-1\r\nboom()\r\n")
    assert "+# hostlint: ignore[T002]" in project.check("--add-ignore", "--diff").out
    assert project.check("--add-ignore=d\xe9j\xe0 vu").code == 0
    assert (
        project.read("a.py")
        == b"# coding: latin-1\r\n# hostlint: ignore[T002] -- d\xe9j\xe0 vu\r\nboom()\r\n"
    )


def test_a_comment_goes_below_a_cell_magic(project):
    project.write("a.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": "%%time\n%time boom()"}]}))
    assert project.check("--add-ignore").code == 0
    (cell,) = json.loads(project.read("a.ipynb"))["cells"]
    assert cell["source"] == "%%time\n# hostlint: ignore[T002]\n%time boom()"


def test_what_needs_repair_or_is_in_the_baseline_gets_no_comment(project):
    files = {"a.py": b"boom()\n", "b.py": b"x = 1  # hostlint: ignore[T001]\n", "c.py": b"\0"}
    project.write("a.py", files["a.py"])
    project.check("--baseline", "b.json", "--update-baseline")
    for name, data in files.items():
        project.write(name, data)
    assert project.found("--baseline", "b.json", "--add-ignore") == ["b.py:1 HL002", "c.py:1 HL001"]
    assert {name: project.read(name) for name in files} == files


@pytest.mark.parametrize("flag", ["--fix", "--watch", "--update-baseline", "-", "--add-ignore=a\nimport b"])
def test_contradictions_are_refused(project, flag):
    assert project.check("--add-ignore", flag).is_error("--add-ignore")


def test_a_comment_on_a_related_line_is_told_where_to_go(project):
    project.write("lib.py", "def boom(): ...  # hostlint: ignore[boom-call]\n")
    project.write("main.py", "from lib import boom\n\nboom()\n")
    hint, _ = json.loads(project.check("--output-format", "json").out)
    assert hint["code"] == "HL002" and "`# hostlint: ignore[T002]`" in hint["help"]
    assert [(place["filename"], place["location"]["row"]) for place in hint["related"]] == [("main.py", 3)]


@pytest.mark.parametrize("comment", ["# noqa: E501, HL303", "#NOQA:HL303", "# ruff: ignore[HL303]"])
def test_another_linters_comment_is_told_what_to_say(project, comment):
    project.write(
        "a.py", f"import threading\nasync def tick(): ...\nthreading.Timer(1, tick).start()  {comment}\n"
    )
    project.write("b.py", f"x = 1  {comment}\ny = '{comment}'  # noqa: E501 - as for HL303\nz = 1  # noqa\n")
    for _ in ("cold", "warm"):
        finding, *hints = project.run("check", "--output-format", "concise").out.splitlines()
        assert "HL303" in finding and [hint[:6] for hint in hints] == ["a.py:3", "b.py:1"]
        assert all("write `# hostlint: ignore[HL303]`" in hint for hint in hints)


@pytest.mark.parametrize("flag", ["--fix", "--add-ignore"])
@pytest.mark.parametrize("settings", [False, True])
def test_a_file_behind_a_link_is_changed_only_if_named(project, tmp_path_factory, flag, settings):
    outside = tmp_path_factory.mktemp("outside")
    for name in ("pack/__init__.py", "single.py", *["pack/hostlint.toml"] * settings):
        (outside / name).parent.mkdir(exist_ok=True)
        (outside / name).write_text("old()\n" * name.endswith(".py"))
    for name in ("pack", "single.py"):
        (project.root / name).symlink_to(outside / name)
    project.write("own.py", "old()\n")
    result = project.check(flag)
    assert result.code == 1 and result.err.count("a link leads out of the project") == 2
    assert project.found() == ["pack/__init__.py:1 T001", "single.py:1 T001"]
    assert project.check(flag, "pack", "single.py").code == 0
    assert project.found() == []
