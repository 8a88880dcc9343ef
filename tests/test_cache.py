"""The cache changes no result, whatever happens between two runs."""

import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hostlint.config.settings import Options
from hostlint.engine.run import run
from tools.fuzz import mutate

FIXTURES = Path(__file__).parent / "fixtures"
CORE = "class Core:\n    def go(self): ...\n"
STATIC = "class Core:\n    @staticmethod\n    def go(): ...\n"
USER = "from core import Core\nCore.go()\n"
WRAPPER = "import weakref\ndef hold(action):\n    return weakref.ref(action)\n"
CALLER = "from {} import hold\nclass A:\n    def go(self):\n        self.r = hold(self.go)\n"


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "pyproject.toml").touch()
    return folder


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text)


def codes(folder, **options):
    cached = run([str(folder)], Options(cache=True, **options))
    assert cached[:2] == run([str(folder)], Options(**options))[:2]
    return [finding.code for finding in cached.findings]


def command(folder, *arguments, python=()):
    line = [sys.executable, *python, "-m", "hostlint", "check", "--output-format=concise", *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)


def test_an_alias_reaches_only_importers_and_only_while_it_lasts(project):
    broken = "def f():\n    Later(1, 2 3)\n"
    files = {"stranger.py": broken, "user.py": f"from names import Later\n{broken}"}
    write(project, files | {"names.py": "from threading import Timer as Later\n"})
    assert codes(project) == ["HL001"]
    write(project, {"stranger.py": f"{broken}x = 1\n"})
    assert codes(project) == ["HL001"]
    write(project, {"names.py": "Later = print\n"})
    assert codes(project) == []


@pytest.mark.parametrize(
    ("before", "change", "expected"),
    [
        ({"core.py": STATIC, "user.py": USER}, {"core.py": CORE}, ([], ["HL102"])),
        ({"user.py": USER}, {"core.py": CORE}, ([], ["HL102"])),
        ({"core.py": CORE, "user.py": USER}, {"core.py": None}, (["HL102"], [])),
        ({"core.py": CORE, "user.py": USER}, {"core/__init__.py": STATIC}, (["HL102"], [])),
        ({"core.py": CORE, "user.py": USER}, {"hostlint.toml": 'ignore = ["HL1"]'}, (["HL102"], [])),
        ({"wrap.py": WRAPPER}, {"new.py": CALLER.format("wrap")}, ([], ["HL104"])),
        ({"wrap.py": WRAPPER, "a.py": CALLER.format("wrap")}, {"a.py": ""}, (["HL104"], [])),
        (
            {"b.py": "", "a.py": CALLER.format("b")},
            {"b.py": "from weakref import ref as hold\n"},
            ([], ["HL104"]),
        ),
        (
            {"p/wrap.py": WRAPPER, "p/__init__.py": "", "a.py": CALLER.format("p")},
            {"p/__init__.py": "from .wrap import *\n"},
            ([], ["HL104"]),
        ),
    ],
    ids=[
        "import",
        "appears",
        "deleted",
        "shadowed",
        "config",
        "new-caller",
        "caller-gone",
        "alias",
        "re-export",
    ],
)
def test_a_change_is_seen(project, before, change, expected):
    write(project, before)
    assert codes(project) == codes(project) == expected[0]
    write(project, change)
    assert codes(project) == codes(project) == expected[1]


def test_a_change_that_keeps_size_and_time_is_seen(project, monkeypatch):
    monkeypatch.setattr("hostlint.engine.ledger._SETTLED_NS", -(10**9))
    write(project, {"core.py": CORE, "user.py": USER})
    assert codes(project) == ["HL102"]
    old = os.stat(project / "user.py")
    write(project, {"user.py": USER.replace("Core.go", "Core.no")})
    times = old.st_atime_ns, old.st_mtime_ns
    os.utime(project / "user.py", ns=times)
    while os.stat(project / "user.py").st_ctime_ns == old.st_ctime_ns:  # the file system's clock is coarse
        os.utime(project / "user.py", ns=times)
    assert codes(project) == []


def test_a_change_to_an_installed_host_is_seen(project):
    site = ".venv/lib/python3.11/site-packages"
    write(project, {"hostlint.toml": '[hosts.h]\napi = "core"', f"{site}/core.py": STATIC, "user.py": USER})
    assert codes(project) == []
    write(project, {f"{site}/core.py": CORE})
    assert codes(project) == ["HL102"]
    write(project, {f"{site}/core-stubs/__init__.pyi": STATIC})
    assert codes(project) == []


def test_a_change_to_a_plugin_is_seen(project, tmp_path):
    rule = "from hostlint import Rule\nclass R(Rule):\n code, name = 'X1', 'x'\n"
    rule += " def visit_Name(s, n): s.report(n, {!r})\n"
    write(project, {"a.py": "a\n"})
    for message in ("first", "other one"):
        write(tmp_path, {"plugin.py": rule.format(message)})
        assert message in command(project, "--plugin", str(tmp_path / "plugin.py")).stdout


def test_a_cached_run_imports_neither_libcst_nor_the_rules(project):
    write(project, {"core.py": CORE, "user.py": USER})
    cold, warm = (command(project, python=["-X", "importtime"]) for _ in range(2))
    assert "HL102" in warm.stdout and warm.stdout == cold.stdout
    assert "libcst" in cold.stderr and "libcst" not in warm.stderr and "hostlint_rules." not in warm.stderr


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"HL102", b"HL103")]
)
def test_a_damaged_cache_is_ignored(project, damage):
    write(project, {"core.py": CORE, "user.py": USER})
    codes(project)
    (file,) = (project / ".hostlint_cache").glob("*.json")
    file.write_bytes(damage(file.read_bytes()))
    assert codes(project) == ["HL102"]


def is_warm(folder):
    done = command(folder, python=["-X", "importtime"])
    assert "HL102" in done.stdout
    return "libcst" not in done.stderr


def check_out_again(project):
    """Gives every file a new inode and new times, as a fresh checkout with a restored cache does."""
    old = project.rename(project.with_name("old"))
    shutil.copytree(old, project, copy_function=shutil.copy)
    shutil.rmtree(old)


def forge_a_clean_cache(project):
    """Leaves a cache that is valid in every way, for today's files, but holds no finding."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hostlint.engine.rule.Rule.report", lambda *args, **kwargs: None)
        assert run([str(project)], Options(cache=True)).findings == []


def test_only_a_cache_with_the_users_signature_is_trusted(project, tmp_path, monkeypatch):
    write(project, {"core.py": CORE, "user.py": USER})
    forge_a_clean_cache(project)
    check_out_again(project)
    assert run([str(project)], Options(cache=True)).findings == []
    monkeypatch.setenv("HOSTLINT_CACHE_DIR", str(tmp_path / "another-user"))
    assert codes(project) == ["HL102"]
    assert (tmp_path / "another-user/secret").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("place", ["project/.cache", ".cache", "link/.cache"])
def test_a_secret_that_may_come_with_the_checkout_is_not_used(project, tmp_path, monkeypatch, place):
    write(project, {"core.py": CORE, "user.py": USER, "../.git/HEAD": ""})
    forge_a_clean_cache(project)
    (tmp_path / "link").symlink_to(project)
    shutil.copytree(os.environ["HOSTLINT_CACHE_DIR"], tmp_path / place)
    monkeypatch.setenv("HOSTLINT_CACHE_DIR", str(tmp_path / place))
    assert codes(project) == ["HL102"]


@pytest.mark.parametrize("secret", ["", "a secret that CI keeps"])
def test_a_kept_cache_serves_a_fresh_checkout(project, tmp_path, monkeypatch, secret):
    monkeypatch.setenv("HOSTLINT_CACHE_SECRET", secret)
    write(project, {"core.py": CORE, "user.py": USER})
    assert not is_warm(project)
    check_out_again(project)
    if secret:
        monkeypatch.setenv("HOSTLINT_CACHE_DIR", str(tmp_path / "empty"))
    assert is_warm(project)


def test_a_kept_cache_serves_a_fresh_install(project, tmp_path, monkeypatch):
    shutil.copytree(FIXTURES.parents[1] / "hostlint", tmp_path / "site/hostlint", copy_function=shutil.copy)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    write(project, {"core.py": CORE, "user.py": USER})
    assert not is_warm(project)
    check_out_again(tmp_path / "site")
    assert is_warm(project)
    with open(tmp_path / "site/hostlint/engine/walk.py", "a") as file:
        file.write("# another version\n")
    assert not is_warm(project)


def test_a_cache_that_cannot_be_written_is_ignored(project):
    write(project, {"core.py": CORE, "user.py": USER, ".hostlint_cache": "a file in the way"})
    assert codes(project) == ["HL102"]


def test_concurrent_runs_agree(project):
    write(project, {"core.py": CORE, "user.py": USER})
    with ThreadPoolExecutor(4) as pool:
        outputs = {(done.returncode, done.stdout) for done in pool.map(command, [project] * 6)}
    assert len(outputs) == 1 and "HL102" in outputs.pop()[1]


def test_random_edits_never_leave_it_stale(project):
    rng = random.Random(7)
    for case in sorted(FIXTURES.glob("HL[134]*/*/")):
        shutil.copytree(
            case, project / f"{case.parent.name[:5]}_{case.name}", ignore=shutil.ignore_patterns("*.toml")
        )
    originals = {file: file.read_text() for file in sorted(project.rglob("*.py"))}
    seen = set()
    for _ in range(30):
        file = rng.choice(list(originals))
        if rng.random() < 0.25:
            file.unlink(missing_ok=True)
        else:
            file.write_text(mutate(originals[file], rng) if rng.random() < 0.7 else originals[file])
        seen.add(tuple(codes(project, jobs=1)))
    assert len(seen) > 3
