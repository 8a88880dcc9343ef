"""Discovery, settings, workers and the walk."""

import os
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest

from hostlint import HostlintError
from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.testing import assert_source

ROOT = Path(__file__).parent.parent
FAULT = "def start(service):\n    go = service.go\n    go(); KEPT[0] = go\n"


def write(folder, files):
    for name, text in {"pyproject.toml": "", **files}.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))


def reported(folder, *paths, **options):
    report = run([str(folder / path) for path in paths or ["."]], Options(**options))
    assert report.failures == []
    return [Path(finding.filename).relative_to(folder).as_posix() for finding in report.findings]


def test_ignored_and_usual_folders_are_skipped_unless_named(tmp_path):
    names = [
        "a.py",
        "made.py",
        "sub/made.py",
        "sub/keep.py",
        "build/x.py",
        "env/x.py",
        "pkg/build/__init__.py",
    ]
    ignores = {".gitignore": "made.py\nkeep.py\n", "sub/.gitignore": "!keep.py\n", "env/pyvenv.cfg": ""}
    write(tmp_path, dict.fromkeys(names, FAULT) | ignores)
    assert reported(tmp_path) == ["a.py", "pkg/build/__init__.py", "sub/keep.py"]
    assert reported(tmp_path, "made.py", "build") == ["build/x.py", "made.py"]


def test_excludes_bind_named_files_only_when_forced(tmp_path):
    write(tmp_path, {"hostlint.toml": 'extend-exclude = ["old"]', "old/a.py": FAULT, "b.py": FAULT})
    assert reported(tmp_path) == ["b.py"]
    assert reported(tmp_path, "old/a.py") == ["old/a.py"]
    assert reported(tmp_path, "old/a.py", force_exclude=True) == []


def test_the_nearest_settings_govern(tmp_path):
    inner = '[tool.hostlint]\nper-file-ignores = { "quiet_*.py" = ["detached-method"] }'
    files = dict.fromkeys(["a.py", "inner/b.py", "inner/quiet_c.py"], FAULT)
    write(tmp_path, files | {"hostlint.toml": 'ignore = ["HL1"]', "inner/pyproject.toml": inner})
    assert reported(tmp_path) == ["inner/b.py"]
    assert reported(tmp_path, "a.py", extend_select=["HL101"]) == ["a.py"]
    assert len(reported(tmp_path, isolated=True)) == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("strict = ", "not valid TOML"),
        ("stirct = true", "did you mean `strict`"),
        ('strict = "yes"', "true or false"),
        ('select = ["HL999"]', "unknown rule `HL999`"),
        ('packs = ["sphynx"]', "did you mean `sphinx`"),
        ('search-paths = ["gone"]', "not a folder"),
        ('[hosts.a]\nmethods = { go = "(x, x)" }', "a signature in brackets"),
        ('[hosts.a]\napi = "nowhere.Thing"', "nowhere"),
    ],
)
def test_bad_settings_are_refused(tmp_path, settings, message):
    write(tmp_path, {"hostlint.toml": settings, "a.py": ""})
    with pytest.raises(HostlintError, match=message):
        reported(tmp_path)


def test_odd_files_neither_hang_nor_crash(tmp_path):
    write(tmp_path, {"a.py": FAULT})
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "self.py").symlink_to(tmp_path / "self.py")
    findings = run([str(tmp_path)], Options(cache=True)).findings
    assert [(Path(one.filename).name, one.code) for one in findings] == [
        ("a.py", "HL101"),
        ("pipe.py", "HL001"),
    ]


def test_cyclic_imports_and_inheritance_end():
    assert_source(
        {
            "a.py": "from b import *\nfrom b import B, alias\nclass AService(B):\n    def go(self): ...\n",
            "b.py": """
                from a import *
                from a import AService, alias
                class B(AService): ...
                def start(mailer: AService):
                    go = mailer.go  # expect: HL101
                    alias.kept = go
            """,
        },
        select=["HL1"],
    )


@pytest.mark.parametrize("prefix", ["", "src/"])
@pytest.mark.parametrize("init", [{"pkg/__init__.py": ""}, {}], ids=["package", "namespace"])
def test_imports_resolve_in_every_layout(prefix, init):
    files = {
        prefix + name: text
        for name, text in {**init, "pkg/core.py": "class Core:\n    def go(self): ...\n"}.items()
    }
    user = "from {} import Core\nCore.go()  # expect: HL102\n"
    assert_source(files | {"tools/x.py": user.format("pkg.core"), f"{prefix}pkg/y.py": user.format(".core")})


def test_aliases_of_trigger_words_reach_importers():
    held = "class A:\n    def go(self):\n        self.r = {}(self.go)  # expect: HL104\n"
    assert_source(
        {
            "pkg/compat.py": "import weakref\nloosely = weakref.ref\n",
            "pkg/__init__.py": "from .compat import loosely\n",
            "one.py": "from pkg import loosely as hold\n" + held.format("hold"),
            "two.py": "import pkg.compat\n" + held.format("pkg.compat.loosely"),
        }
    )


def plugin(tmp_path, body):
    head = "import os\nfrom hostlint import Rule\nclass Probe(Rule):\n    code, name = 'X1', 'probe'\n"
    (path := tmp_path / "plugin.py").write_text(head + textwrap.indent(textwrap.dedent(body), "    "))
    return str(path)


def test_visitors_are_entered_and_left_in_order(tmp_path):
    path = plugin(
        tmp_path,
        """
        def visit_Module(self, node): self.seen = [len(node.body)]
        def visit_ClassDef(self, node): self.seen.append(f"{node.name.value}:{len(node.body.body)}")
        def leave_ClassDef(self, node): self.seen.append("/")
        def visit_FunctionDef(self, node): return node.name.value != "skipped"
        def visit_Integer(self, node): self.seen.append(node.value)
        def leave_Module(self, node): self.report(node.body[-1], repr(self.seen))
        """,
    )
    source = "class A(B[1]):\n  def skipped(self): 2\n  def f(self):\n    class C: 3\n4  # expect: X1\n"
    (finding,) = assert_source(source, plugins=[path], select=["X1"])
    assert finding.message == "[2, 'A:2', '1', 'C:1', '3', '/', '/', '4']"


def test_the_harness_fails_on_missing_and_unexpected_findings():
    with pytest.raises(AssertionError, match="unexpected HL101"):
        assert_source(FAULT)
    with pytest.raises(AssertionError, match="missing HL101"):
        assert_source("x = 1  # expect: HL101\n")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_agree_with_one_process_and_a_death_costs_one_file(tmp_path, method):
    write(tmp_path / "project", {f"m{number:02}.py": FAULT for number in range(30)} | {"m07.py": "die()\n"})
    path = plugin(tmp_path, "def visit_Name(self, node): node.value == 'die' and os.abort()")
    script = f"""
        import multiprocessing, hostlint.engine.run as engine
        multiprocessing.set_start_method({method!r})
        alone = engine.run(["."], engine.Options(jobs=1)).findings
        shared = engine.run(["."], engine.Options(jobs=2, plugins=[{path!r}])).findings
        print(len(alone), [(one.code, one.filename[-6:]) for one in shared if one not in alone], len(shared))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, cwd=tmp_path / "project", capture_output=True, text=True, check=True)
    assert done.stdout == "29 [('HL001', 'm07.py')] 30\n"


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    inits = [
        path.parent.relative_to(ROOT)
        for top in ("hostlint", "rules")
        for path in (ROOT / top).rglob("__init__.py")
    ]
    assert sorted(listed) == sorted(
        ".".join(path.parts).replace("rules", "hostlint_rules", 1) for path in inits
    )


def test_unsaved_text_gets_findings_that_a_helper_causes(tmp_path):
    write(tmp_path, {"helper.py": "import weakref\ndef hold(action):\n    return weakref.ref(action)\n"})
    path, text = (
        str(tmp_path / "new.py"),
        b"from helper import hold\nclass A:\n  def go(self): hold(self.go)\n",
    )
    assert [one.code for one in run([path], Options(), {path: text}).findings] == ["HL104"]


def test_any_number_of_star_imports_is_followed(tmp_path):
    stars = 200
    (tmp_path / "pyproject.toml").touch()
    (package := tmp_path / "parts").mkdir()
    for number in range(stars):
        (package / f"m{number}.py").write_text(f"class Part{number}:\n    def go(self): ...\n")
    (package / "__init__.py").write_text("".join(f"from .m{number} import *\n" for number in range(stars)))
    (tmp_path / "user.py").write_text("from parts import Part7\nPart7.go()\n")
    assert [finding.code for finding in run([str(tmp_path)], Options()).findings] == ["HL102"]
