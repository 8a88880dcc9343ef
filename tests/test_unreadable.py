"""Code that had to be read and could not be is never called clean."""

import ast
import os
import random
import threading
from pathlib import Path

import pytest

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.source.damage import looks_damaged
from hostlint.source.parse import parse_module
from hostlint.source.text import Source

ROOT = Path(__file__).parent.parent
HOST = "class Runtime:\n    def start(self, name, request)\n        pass\n"
HOSTED = {"host.py": HOST, "plugin.py": "def f(ctx):\n    ctx.rt.start({})\n"}
DECLARATION = '\n[hosts.rt]\napi = "host.Runtime"\n'
TIMER = '''\
"""Saves things later."""
LIMITS = {"low": 1, "high": [2, 3]}


def helper(values):
    """Adds up."""
    return sum(values, 1)


from threading import (Lock, Timer)
import os, sys


class Store:
    size = 0

    def name(self):
        return f"{self.size} items"

    def save(self):
        open("state").read()

    def start(self):
        self.timers = ["first", Timer(5, self.save), "last"]
        self.timers[1].start()
'''


def found(folder, files, **options):
    for name, text in {"hostlint.toml": "", **files}.items():
        (folder / name).write_text(text)
    report = run([str(folder)], Options(jobs=1, **options))
    assert report.failures == []
    return [(os.path.basename(finding.filename), finding.code) for finding in report.findings]


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ("", {"select": ["HL2"]}),
        ("", {"ignore": ["HL001"]}),
        ('select = ["HL201"]', {}),
        ('ignore = ["HL0"]', {}),
        ('per-file-ignores = { "host.py" = ["ALL"] }', {}),
        ('extend-exclude = ["host.py"]', {}),
    ],
)
def test_no_setting_hides_an_unreadable_host(tmp_path, settings, options):
    files = HOSTED | {"hostlint.toml": settings + DECLARATION}
    assert found(tmp_path, files, **options) == [("host.py", "HL001")]


@pytest.mark.parametrize("settings", ["", 'extend-exclude = ["host.py"]'])
def test_a_comment_accepts_a_broken_file_that_is_needed(tmp_path, settings):
    files = {"host.py": "# hostlint: ignore-file[HL001]\n" + HOST, "hostlint.toml": settings + DECLARATION}
    assert found(tmp_path, HOSTED | files) == []


def test_a_broken_file_can_be_excluded(tmp_path):
    files = {"template.py": TIMER.replace("1)", "1")}
    assert found(tmp_path, files, select=["HL3"]) == [("template.py", "HL001")]
    assert found(tmp_path, files, exclude=["template.py"]) == []


def damaged_texts():
    """Yields the text with one bracket, quote, colon or line end lost or added, or one line shifted."""
    rng = random.Random(5)
    for offset, character in enumerate(TIMER):
        if character in "()[]{}\"':,\n":
            yield TIMER[:offset] + TIMER[offset + 1 :]
        if character == "\n":
            for extra in ("(", "]", '"', '"""', "\\", " \\"):
                yield TIMER[:offset] + extra + TIMER[offset:]
            yield TIMER[: offset + 1] + rng.choice([" ", "\t", "  "]) + TIMER[offset + 1 :]
            yield TIMER[: offset + 1] + TIMER[offset + 1 :].removeprefix("  ")
    yield TIMER.replace("1)", "1").replace("sys", "sys)")
    yield TIMER.replace("threading import", "threading")


def is_valid(text):
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True


def test_no_damage_makes_a_faulty_file_clean(tmp_path):
    assert found(tmp_path, {"a.py": TIMER}) == [("a.py", "HL301")]
    broken = [text for text in dict.fromkeys(damaged_texts()) if not is_valid(text)]
    assert len(broken) > 200
    assert [text for text in broken if not found(tmp_path, {"a.py": text}, select=["HL301"])] == []


def test_damage_that_hides_a_definition_in_an_imported_file_is_reported(tmp_path):
    files = {
        "core.py": "x = 1\n class Core:\n    def go(self): ...\n",
        "user.py": "from core import Core\nCore.go()\n",
    }
    assert found(tmp_path, files, select=["HL102"]) == [("core.py", "HL001")]


def test_ordinary_code_does_not_look_damaged():
    sources = [Source(str(path), path.read_text()) for path in (ROOT / "hostlint").rglob("*.py")]
    assert [source.path for source in sources if looks_damaged(source)] == []


def test_valid_code_that_looks_damaged_is_not_reported(tmp_path):
    text = TIMER + "x = " + "[" * 30 + "]" * 30 + "\nif x:\n\f    pass\n"
    assert looks_damaged(Source("", text))
    assert found(tmp_path, {"a.py": text}) == [("a.py", "HL301")]


def test_deep_code_is_parsed_on_a_stack_that_windows_allows(monkeypatch):
    sizes, stack_size = [], threading.stack_size
    monkeypatch.setattr(threading, "stack_size", lambda size: sizes.append(size) or stack_size(size))
    assert len(parse_module("x = " + "+".join("a" * 2900)).body) == 1
    assert 0 < max(sizes) < 256 << 20
