"""What only a real process shows: signals, pipes, terminals, imports."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")

ENDLESS_RULE = """\
    import os, time
    from hostlint import Rule

    class Slow(Rule):
        code, name = "X001", "slow"

        def visit_Module(self, node):
            os.write(2, b"!")
            while True:
                time.sleep(1)
"""
WITH_PATIENCE = """\
import runpy
from hostlint.cli import terminal
terminal._PATIENCE = {seconds}
runpy.run_module("hostlint", run_name="__main__")
"""
NOISY_RULE = """\
    import os, subprocess, sys
    from hostlint import Rule

    print("noise on import")
    subprocess.run([sys.executable, "-S", "-c", "print('noise from a child')"])

    class Noisy(Rule):
        code, name = "X001", "noisy"

        def visit_Module(self, node):
            print("noise")
            print("noise", file=sys.__stdout__)
            os.write(1, b"noise")
"""


def fill(project, source="x = 1\n"):
    for number in range(14):
        project.write(f"src/m{number}.py", source)


def on_terminal(project, *arguments, patience="float('inf')", **variables):
    """Returns what a terminal shows. The progress bar appears after `patience` seconds: by default never."""
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 60))
    env = os.environ | {"TERM": "xterm"} | variables
    python = "-c", WITH_PATIENCE.format(seconds=patience)
    process = project.start(*arguments, python=python, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 65536):
            shown += chunk
    process.wait()
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stops_everything(project, jobs):
    fill(project, "old()\n")
    slow = project.write("slow.py", ENDLESS_RULE)
    flags = "--plugin", slow, *project.demo, "--fix", "--jobs", jobs, "--output-file", "out"
    process = project.start(
        "check",
        "src",
        *flags,
        start_new_session=True,
    )
    assert os.read(process.stderr.fileno(), 1) == b"!"
    os.killpg(process.pid, signal.SIGINT)
    out, err = process.communicate(timeout=600)  # a worker that lived on would hold the pipes open
    assert (process.returncode, out, err.strip(b"!\n")) == (130, b"", b"")
    assert not (project.root / "out").exists() and project.read("src/m0.py") == b"old()\n"


@pytest.mark.parametrize("is_file", [False, True])
def test_output_file_may_be_standard_output(project, is_file):
    project.write("a.py", "old()\n")
    with open(project.root / "log", "w+b") as log:
        stdout = log if is_file else subprocess.PIPE
        result = project.process("check", *project.demo, "-o", "/dev/stdout", stdout=stdout)
        assert b"T001" in (log.read() if is_file else result.data)


def test_a_closed_pipe_is_no_error(project):
    project.write("a.py", "old()\n")
    reader, writer = os.pipe()
    os.close(reader)
    result = project.process("check", *project.demo, "--quiet", stdout=writer)
    os.close(writer)
    assert (result.code, result.err) == (1, "")


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_a_plugin_prints_stays_out_of_the_findings(project, jobs):
    fill(project)
    noisy = project.write("noisy.py", NOISY_RULE)
    result = project.process("check", "src", "--plugin", noisy, "--jobs", jobs, "--output-format", "json")
    assert (result.code, json.loads(result.out)) == (0, [])
    assert "noise from a child" in result.err


def test_a_cached_run_imports_neither_libcst_nor_the_rules(project):
    project.write("a.py", "old()\n")
    cold, warm = (
        project.process("check", *project.demo, python=("-X", "importtime", "-m", "hostlint"))
        for _ in range(2)
    )
    assert "T001" in warm.out and warm.out == cold.out
    assert "libcst" in cold.err and "libcst" not in warm.err and "hostlint_rules" not in warm.err
    assert "tomlkit" not in cold.err


def test_a_long_run_on_a_terminal_has_colour_and_a_bar_that_is_erased(project):
    fill(project, "old()\n")
    shown = on_terminal(project, "check", "src", *project.demo, "--jobs", 1, patience=0)
    bar, _, findings = shown.partition("\x1b[1;33mwarning[T001]")
    assert "/14 files" in bar and bar.endswith(" \r") and "Checking [" not in findings and findings


def test_a_run_that_is_already_over_draws_no_bar(project):
    project.write("a.py", "old()\n")
    assert on_terminal(project, "check", *project.demo, patience=0, NO_COLOR="1").startswith("warning[T001]")


def test_a_message_breaks_between_words_on_a_terminal(project):
    project.write("a.py", f"boom({'seven77 ' * 8!r})\n")
    lines = on_terminal(project, "check", *project.demo, NO_COLOR="1").splitlines()
    assert lines[:2] == ["error[T002]:" + " seven77" * 6, " " * 12 + " seven77" * 2]


def test_no_color_and_a_diff_on_a_terminal(project):
    project.write("a.py", "old()  # \x1b[2J\n")
    shown = on_terminal(project, "check", *project.demo, "--diff", NO_COLOR="1")
    assert "+new()  # \\x1b[2J" in shown and "\x1b" not in shown


def test_a_locale_without_unicode(project):
    project.write("a.py", "old('é')\n")
    result = project.process("check", *project.demo, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert result.code == 1 and "old('\\xe9')" in result.out


def test_closed_standard_streams(project):
    project.write("a.py", "old()\n")
    closing = ["sh", "-c", '"$@" >&- 2>&- <&-', "sh", sys.executable, "-m", "hostlint"]
    assert subprocess.run([*closing, "check", *project.demo, "-o", "out"], check=False).returncode == 1
    assert b"T001" in project.read("out")


def test_wildcards_are_expanded_on_windows(project):
    project.write("a.py", "old()\n")
    as_on_windows = (
        "import click.core, os, types, hostlint.cli.main\n"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})\n"
        "hostlint.cli.main.run()"
    )
    command = [sys.executable, "-c", as_on_windows, "check", *project.demo, "*.py"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "a.py:1:1" in done.stdout
