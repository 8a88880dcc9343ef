"""Paths, flags, exit codes, the summary and bad input."""

import json
import os

import pytest

from hostlint import __version__


def test_a_clean_run_says_what_was_not_looked_at(project):
    project.write("a.py", "x = 1\n")
    result = project.check()
    assert (result.code, result.out) == (0, "")
    assert result.err.startswith("Checked 1 file: no findings.\n")
    assert "--strict" in result.err
    project.write("hostlint.toml", "auto-hosts = false")
    assert "hostlint init" in project.check().err
    project.write("hostlint.toml", 'strict = true\n[hosts.bus]\nmethods = { send = "(a)" }\n')
    assert project.check().err == "Checked 1 file: no findings.\n"
    assert project.check("--ignore", "T").err.splitlines()[1].startswith("4 of the ")


def test_no_files_is_not_called_clean(project):
    assert project.check() == (0, b"", "No Python files found to check.\n")


def test_the_summary_counts_findings_and_fixes(project):
    project.write("a.py", "old()\nboom()\nshout()\n")
    assert project.check().err.splitlines() == [
        "Checked 1 file: 1 error and 2 warnings.",
        "[*] 1 fixable with `--fix`.",
        "1 more fixable with `--fix --unsafe-fixes`.",
    ]
    assert "[*] 2 fixable" in project.check("--unsafe-fixes").err
    assert project.check("--quiet") == (1, project.check().data, "")


@pytest.mark.parametrize(
    ("source", "flags", "code"),
    [
        ("old()", [], 1),
        ("old()", ["--fail-on", "error"], 0),
        ("boom()", ["--fail-on", "error"], 1),
        ("boom()", ["--exit-zero"], 0),
        ("meh()", [], 0),
        ("meh()", ["--strict"], 1),
    ],
)
def test_exit_codes(project, source, flags, code):
    project.write("a.py", source)
    assert project.check(*flags).code == code


@pytest.mark.parametrize(
    ("flags", "codes"),
    [
        (["--select", "T001, boom-call"], ["T001", "T002"]),
        (["--select", "T001", "--select", "T003"], ["T001", "T003"]),
        (["--select", "T001", "--extend-select", "T002"], ["T001", "T002"]),
        (["--select", "T", "--ignore", "T001,T002"], ["T003"]),
    ],
)
def test_selection(project, flags, codes):
    project.write("a.py", "old()\nboom()\nshout()\n")
    assert [row.split()[1] for row in project.found(*flags)] == codes


def test_settings_flags(project):
    project.write("a.py", "old()\nboom()\n")
    project.write("hostlint.toml", 'ignore = ["T001"]')
    project.write("other.toml", 'ignore = ["T002"]')
    assert project.found() == ["a.py:2 T002"]
    assert project.found("--config", "other.toml") == ["a.py:1 T001"]
    assert project.found("--isolated") == ["a.py:1 T001", "a.py:2 T002"]


def test_excluded_files_are_checked_when_named_unless_forced(project):
    project.write("gen/a.py", "old()\n")
    assert project.found("--exclude", "gen") == []
    assert project.found("--exclude", "gen", "gen/a.py") == ["gen/a.py:1 T001"]
    assert project.found("--exclude", "gen", "--force-exclude", "gen/a.py") == []


def test_the_order_of_paths_and_the_number_of_jobs_change_nothing(project):
    names = [project.write(f"m{number}.py", "old()\n").name for number in range(14)]
    expected = project.check("--jobs", "1")
    assert expected.out.count("T001") == 14
    assert project.process("check", *project.demo, "--jobs", "2", *reversed(names), "m3.py") == expected


def test_a_path_or_a_flag_stands_for_check(project):
    project.write("src/a.py", "old()\n")
    assert project.run("src", *project.demo) == project.run(*project.demo) == project.check()
    assert project.run("chek").is_error("did you mean `hostlint check`?")


def test_version_and_help(project):
    assert project.run("--version") == (0, f"hostlint {__version__}\n".encode(), "")
    listed = project.run("--help").out.partition("Commands:\n")[2].splitlines()
    assert [line.split()[0] for line in listed] == [
        "check",
        "compat",
        "rule",
        "init",
        "hosts",
        "lock",
        "server",
    ]


def test_standard_input_wins_over_the_file(project):
    project.write("a.py", "boom()\n")
    assert project.found("-", "--stdin-filename", "a.py", stdin=b"\nold()\n") == ["a.py:2 T001"]
    assert project.found("--stdin-filename", "new/b.py", stdin=b"old()\n") == ["new/b.py:1 T001"]
    assert project.found("--stdin-filename", "a.py", stdin=b"") == []
    assert "1 | old(1)" in project.check("-", stdin=b"old(1)").out


def test_output_file(project):
    project.write("a.py", "old('é')\n")
    result = project.check("--output-file", "reports/out.txt")
    assert (result.code, result.out) == (1, "")
    assert project.read("reports/out.txt") == project.check().data


def test_output_file_never_replaces_an_input_or_a_link(project):
    project.write("a.py", "old()\n")
    assert project.check("--output-file", "a.py").is_error("a.py is an input")
    assert project.check("--output-file", "a.py", project.write("b.py", "")).is_error("a.py is an input")
    assert project.read("a.py") == b"old()\n"
    (project.root / "link").symlink_to("target")
    project.check("--output-file", "link")
    assert (project.root / "link").is_symlink() and b"T001" in project.read("target")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    "target", ["a.py", "unnamed.py", "script", "pyproject.toml", "b.json", ".hostlint/hosts/lock.toml"]
)
def test_output_file_never_reaches_an_input_through_a_link(project, link, target):
    for name in ("a.py", "unnamed.py", "script", ".hostlint/hosts/lock.toml"):
        project.write(name, "old()\n")
    project.check("--baseline", "b.json", "--update-baseline")
    before = project.read(target)
    link(project.root / target, "second")
    os.symlink("second", "report")
    for name in ("second", "report"):
        result = project.check("a.py", "script", "--baseline", "b.json", "-o", name)
        assert project.read(target) == before
        if link is os.symlink or target in ("a.py", "script", "pyproject.toml", "b.json"):
            assert result.is_error(f"{name} is an input")


def test_output_file_is_not_a_baseline_that_is_yet_to_be_written(project):
    project.write("a.py", "old()\n")
    os.symlink(".", "here")
    result = project.check("--baseline", "b.json", "--update-baseline", "-o", "here/b.json")
    assert result.is_error("here/b.json is an input")


def test_output_file_is_not_a_configured_baseline_that_a_flag_replaces(project):
    project.write("hostlint.toml", 'baseline = "b.json"')
    assert project.check("--baseline", "other.json", "-o", "b.json").is_error("b.json is an input")


@pytest.mark.parametrize("name", ["a.py", "hostlint.toml"])
def test_the_baseline_is_never_written_over_an_input(project, name):
    project.write(name, "")
    os.symlink(name, "b.json")
    assert project.check("--baseline", "b.json", "--update-baseline").is_error("b.json")
    assert project.read(name) == b""


def test_statistics(project):
    project.write("a.py", "boom()\n" + "old()\n" * 10)
    result = project.check("--statistics")
    assert (result.code, result.out) == (1, "10  T001  old-call   [*] 10\n 1  T002  boom-call\n")
    assert json.loads(project.check("--statistics", "--output-format", "json").out) == [
        {"code": "T001", "name": "old-call", "count": 10, "fixable_count": 10},
        {"code": "T002", "name": "boom-call", "count": 1, "fixable_count": 0},
    ]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["missing.py"], "missing.py: no such file"),
        (["a.py", "missing.py", "--exit-zero"], "missing.py: no such file"),
        ([""], "path is empty"),
        (["--select", "HL999"], "unknown rule `HL999`"),
        (["--select", ""], "names no rule"),
        (["--ignore", "old-cal"], "did you mean `old-call`"),
        (["--config", "missing.toml"], "missing.toml: cannot read"),
        (["--config", "pyproject.toml", "--isolated"], "contradict"),
        (["--python", "missing"], "not a Python environment"),
        (["--plugin", "missing.py"], "--plugin: missing.py"),
        (["--jobs", "0"], "--jobs"),
        (["--output-format", "xml"], "'xml' is not one of"),
        (["--output-file", "."], "cannot write"),
        (["--colour"], "No such option"),
        (["-", "a.py"], "together with other paths"),
        (["--stdin-filename", "."], "is a folder"),
        (["--statistics", "--output-format", "sarif"], "--statistics works with"),
        (["--diff", "--output-format", "json"], "--diff"),
        (["--update-baseline"], "needs `--baseline FILE`"),
        (["--update-baseline", "--baseline", "b.json", "-"], "standard input"),
        (["--baseline", "b.json", "--no-baseline"], "contradicts"),
    ],
)
def test_bad_usage(project, flags, words):
    project.write("a.py", "old()\n")
    assert project.check(*flags).is_error(words)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("[tool.hostlint\n", "not valid TOML"),
        (b"[tool.hostlint]\n# \xff\n", "not valid TOML"),
        ("[tool.hostlint]\nselct = []\n", "did you mean `select`"),
        ("[tool.hostlint]\nstrict = 'yes'\n", "true or false"),
        ("[tool.hostlint]\nselect = ['HL9']\n", "unknown rule `HL9`"),
        ("[tool.hostlint]\npacks = ['sphynx']\n", "sphinx"),
        ("[tool.hostlint.hosts.bus]\nmethods = { send = '(a,,' }\n", "a signature in brackets"),
        ("[tool.hostlint.hosts.bus]\napi = 'nowhere.Bus'\n", "nowhere"),
    ],
)
def test_bad_settings(project, settings, words):
    project.write("a.py", "old()\n")
    project.write("pyproject.toml", settings)
    assert project.check().is_error("pyproject.toml", words)


@pytest.mark.parametrize("content", [b"def f(:\n", b"x = '\xff'\n", b"\0", "x = 1".encode("utf-16")])
def test_an_unreadable_file_does_not_stop_the_others(project, content):
    project.write("a.py", content)
    project.write("b.py", "old()\n")
    assert project.found("a.py", "b.py") == ["a.py:1 HL001", "b.py:1 T001"]
    assert project.check("a.py", "b.py").out.startswith("error[HL001]")


def test_a_deleted_working_folder(project):
    os.mkdir("gone")
    os.chdir("gone")
    os.rmdir(project.root / "gone")
    assert project.check().is_error("working folder has been deleted")


def test_an_internal_error_is_one_message(project, monkeypatch):
    monkeypatch.setattr("hostlint.cli.session.run", lambda *_, **__: 1 / 0)
    result = project.check()
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert "internal error" in result.err and "ZeroDivisionError" in result.err


def test_rule_lists_and_explains(project):
    listed = project.run("rule", *project.demo).out
    assert "HL001" in listed and "A call of `old`." in listed
    family = project.run("rule", "t0", *project.demo).out.splitlines()
    assert [line.split()[0] for line in family] == ["T001", "T002", "T003", "T004"]
    page = project.run("rule", "T001", *project.demo)
    assert page.out.startswith("# T001 old-call (warning)\n") and "It is old." in page.out
    assert (
        page == project.run("rule", "old-call", *project.demo) == project.run("rule", "t001", *project.demo)
    )
    [row] = json.loads(project.run("rule", "HL001", "--output-format", "json").out)
    assert (row["name"], row["severity"]) == ("unreadable-source", "error")
    assert project.run("rule", "unreadable-sorce").is_error("did you mean `unreadable-source`")
