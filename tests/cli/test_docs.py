"""The manual says what the program does."""

import importlib
import inspect
import re
import shlex
from pathlib import Path

import hostlint
from hostlint.cli.check import check

DOCS = Path(__file__).parents[2] / "docs"


def section(page, title):
    return (DOCS / page).read_text(encoding="utf-8").partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def first_cells(text):
    return " ".join(re.findall(r"^\| (.*?) \|", text, re.MULTILINE))


def block(text):
    return re.search(r"^```\w+\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


def test_the_readme_shows_what_the_example_gives(project, monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    readme = Path("README.md").read_text(encoding="utf-8")
    assert block(readme) in project.run("check", "example", "--no-cache").out
    command = block(readme[readme.index("```sh") :])
    shown = project.run(*shlex.split(command.rpartition("hostlint ")[2]), "--no-cache").out
    assert shown.count("\n") == 4 and f"```text\n{shown}```" in readme


def test_every_flag_is_listed():
    listed = re.findall(r"`(-[\w-]+)", first_cells(section("cli.md", "Flags of `check`")))
    assert sorted(listed) == sorted(flag for one in check.params for flag in one.opts if flag != "paths")


def test_every_keyword_is_listed_and_the_example_runs(project):
    text = section("cli.md", "Python API")
    assert {"paths", *re.findall(r"`(\w+)`", first_cells(text))} == {
        *inspect.signature(hostlint.check).parameters
    }
    project.write(
        "src/a.py", "import threading\n\n\nasync def tick(): ...\n\n\nthreading.Timer(1, tick).start()\n"
    )
    result = project.process(python=("-c", block(text)))
    assert "a.py 7 HL303" in result.out, result.err


def test_the_public_names_exist():
    rows = re.findall(r"^\| `([\w.]+)` \| (.*) \|$", section("plugins.md", "Public names"), re.MULTILINE)
    names = [(module, name) for module, cell in rows for name in re.findall(r"`(\w+)`", cell)]
    assert names and [one for one in names if not hasattr(importlib.import_module(one[0]), one[1])] == []


def test_the_gitlab_commands_fail_the_job_and_leave_a_report(project):
    project.write("a.py", "x = 1  # hostlint: ignore[HL001]\n")
    setup = block(section("adopting.md", "GitLab"))
    commands = re.findall(r"^ *- hostlint (.*)", setup, re.MULTILINE)
    assert [project.run(*shlex.split(command)).code for command in commands] == [0, 1]
    assert b"HL002" in project.read("gl-code-quality.json") and ": gl-code-quality.json\n" in setup
