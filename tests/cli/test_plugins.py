"""Plugins that misbehave, and the plugin of the guide."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

GUIDE = Path(__file__).parents[2] / "docs" / "plugins.md"
HEAD = "from hostlint import Rule, Trigger\nclass Mine(Rule):\n"
NAMED = HEAD + "    code, name = 'X001', 'mine'\n"
VISIT = NAMED + "    def visit_Call(self, node):\n        "
TRIGGERS = NAMED + "    @classmethod\n    def triggers(cls, project):\n        "


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("\ndef f(:\n", 2, "SyntaxError"),
        ("\nimport not_installed\n", 2, "ModuleNotFoundError"),
        ("import json\njson.loads('')\n", 2, "JSONDecodeError"),
        ("raise SystemExit(0)\n", 1, "SystemExit"),
        (HEAD + "    code, name = 'HL001', 'mine'\n", 2, "reuses the code of HL001"),
        (HEAD + "    code, name = 'X001', 'unreadable-source'\n", 2, "reuses the name"),
        (HEAD + "    name = 'mine'\n", 2, "needs a `code`"),
        (NAMED + "    def visit_Cal(self, node): ...\n", 2, "`visit_Cal`"),
        (VISIT + "node.nothing\n", 5, "AttributeError"),
        (VISIT + "raise SystemExit(0)\n", 5, "SystemExit"),
        (VISIT + "self.visit_Call(node)\n", 5, "RecursionError"),
        (VISIT + "self.report('not a node', 'Found')\n", 5, "X001 crashed"),
        (VISIT + "self.report(node, None)\n", 5, "X001 crashed"),
        (VISIT + "self.report(node, 'Found', severity='fatal')\n", 5, "X001 crashed"),
        (VISIT + "self.report(node, 'Found', fix=lambda: 'new')\n", 5, "X001 crashed"),
        (TRIGGERS + "return 1 / 0\n", 6, "ZeroDivisionError"),
        (TRIGGERS + "return [Trigger('(')]\n", 2, "bad trigger"),
    ],
)
def test_a_bad_plugin_is_named_and_hides_nothing(project, source, line, words):
    project.write("src/a.py", "old()\n")
    project.write("src/b.py", "old()\n")
    result = project.check("src", "--exit-zero", "--plugin", project.write("mine.py", source))
    assert result.code == 2 and result.out.count("T001") == 2, result.err
    [error] = [one for one in result.err.splitlines() if one.startswith("error:")]
    assert f"mine.py:{line}" in error and words in error and "Traceback" not in result.err


def test_a_plugin_that_did_not_load_is_named_even_if_its_rule_is_selected(project):
    project.write("src/a.py", "old()\n")
    result = project.check("src", "--select", "X001,T001", "--plugin", project.write("mine.py", "\n1 / 0\n"))
    assert result.code == 2 and "mine.py:2" in result.err and "T001" in result.out


def test_a_crash_is_not_cached_as_clean(project):
    project.write("src/a.py", "old()\n")
    plugin = project.write("mine.py", VISIT + "node.nothing\n")
    assert [project.run("check", "src", "--plugin", plugin).code for _ in range(2)] == [2, 2]


def test_settings_cannot_load_code(project):
    project.write("mine.py", "open('loaded', 'w')\n")
    project.write("hostlint.toml", "plugins = ['mine.py']\n")
    assert project.check().is_error("unknown key `plugins`") and not os.path.exists("loaded")


@pytest.fixture
def guide(project):
    """Writes the guide's files, and returns the output that it shows."""
    text = GUIDE.read_text(encoding="utf-8")
    for name, content in re.findall(r"^```\w+\n# file: (\S+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        project.write(name, content)
    return re.search(r"^\$ hostlint check --plugin .*?\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


def test_the_guides_rule_prints_what_the_guide_shows_and_passes_its_test(project, guide):
    result = project.run("check", "--plugin", project.root / "acme-lint/acme_rules.py", "app.py")
    assert result.out + result.err == guide
    tests = project.process("-q", "-p", "no:cacheprovider", "acme-lint", python=("-m", "pytest"))
    assert tests.code == 0, tests.out


def test_the_guides_plugin_is_installed_and_run(project, guide, offline_pip):
    env = os.environ | offline_pip
    subprocess.run([sys.executable, "-m", "virtualenv", "-q", "build-env"], env=env, check=True)
    python = Path("build-env", "Scripts" if os.name == "nt" else "bin", "python")
    install = [python, "-m", "pip", "install", "-q", "--no-deps", "--target", "installed", "./acme-lint"]
    subprocess.run(install, env=env, check=True)
    assert project.run("check", "app.py").code == 0
    path = os.pathsep.join(filter(None, [os.path.abspath("installed"), os.environ.get("PYTHONPATH")]))
    result = project.process("check", "app.py", env=os.environ | {"PYTHONPATH": path})
    assert (result.code, result.out + result.err) == (1, guide)


def test_a_plugin_gets_libcst_as_it_is(tmp_path):
    (tmp_path / "a.py").write_text("work()\n")
    (tmp_path / "mine.py").write_text(VISIT + "node.func = None\n")
    command = [sys.executable, "-m", "hostlint", "check", "--plugin", "mine.py", "a.py"]
    assert (
        "FrozenInstanceError"
        in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    )
