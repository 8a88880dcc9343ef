"""A lock gives the findings of the installed host, and is written safely."""

import ast
import shutil
from pathlib import Path

import pytest

from hostlint.testing import assert_findings

FIXTURES = Path(__file__).parent.parent / "fixtures"
LOCK = FIXTURES / "lock"
HOST = "../acme-checkout"


@pytest.fixture
def plugin(sandbox):
    shutil.copytree(LOCK / "format-1", sandbox.root, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
    shutil.copytree(LOCK / "host", sandbox.root / HOST)
    return sandbox


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_committed_lock_of_format_1_is_still_read():
    """Never write this lock again: it stands for those that users have committed."""
    assert assert_findings(LOCK / "format-1", select=["HL2"])


def test_the_lock_gives_the_findings_of_the_host(plugin):
    assert_findings(plugin.root, select=["HL2"])
    installed = plugin.findings("--strict")
    assert "(acme 1.4)" in plugin.run("lock").out
    shutil.rmtree(plugin.root / HOST)
    assert plugin.findings("--strict") == installed
    assert "(1.4, locked)" in plugin.run("hosts").out


def test_a_lock_of_the_real_pytest(sandbox):
    source = """
        import pytest

        def pytest_configure(config, no_such_parameter):
            config.addinivalue_line("markers")
            config.pluginmanager.registr(object())
            pytest.param(idd=1)
    """
    sandbox.write({"hostlint.toml": 'packs = ["pytest"]', "plugin.py": source})
    installed = sandbox.findings()
    assert [code for _, _, code, *_ in installed] == ["HL204", "HL201", "HL203", "HL201"]
    sandbox.run("lock")
    sandbox.write({"hostlint.toml": 'packs = ["pytest"]\npython = "gone"'})
    assert sandbox.findings() == installed


def test_the_host_is_locked_whole_and_its_libraries_as_far_as_signatures_lead(plugin):
    plugin.run("lock")
    files = plugin.lock()
    assert "vendor/__init__.pyi" in files
    assert "acme/extras.pyi" in files
    assert not {"unrelated.pyi", "vendor/disk.pyi"} & files.keys()
    assert b"starting" not in files["acme/site.pyi"]
    assert all(ast.parse(data) for name, data in files.items() if name.endswith(".pyi"))


def test_a_crowded_subpackage_is_locked_only_where_it_is_used(plugin, monkeypatch):
    monkeypatch.setattr("hostlint.lock.remainder.CROWD", 2)
    addon = "from acme.parts import Router\nclass Fast(Router):\n    def warm_up(self): ...\n"
    plugin.write({f"{HOST}/acme/addons/{name}.py": addon for name in ("one", "two")})
    plugin.write({f"{HOST}/acme/addons/__init__.py": "", f"{HOST}/acme/_speedups.abi3.so": ""})
    plugin.run("lock")
    source = """
        import acme.addons.two, acme._speedups, acme.gone
        def later(site):
            site.router.warm_up()
    """
    plugin.write({"later.py": source})
    installed = plugin.findings("later.py")
    assert "acme/addons/two.pyi: not locked" in plugin.run("lock", "--check").out
    shutil.rmtree(plugin.root / HOST)
    assert plugin.findings("later.py") == installed
    assert not any(word in str(installed) for word in ("warm_up", "two", "_speedups"))


def test_check_fails_on_drift_and_writes_nothing(plugin):
    assert plugin.run("lock", "--check").code == 1
    assert not (plugin.root / ".hostlint").exists()
    plugin.run("lock")
    before = plugin.lock()
    assert plugin.run("lock", "--check").code == 0
    edit(plugin.root / HOST / "acme/parts.py", "path: str, view", "path: str")
    result = plugin.run("lock", "--check")
    assert result.code == 1
    assert "-    def add(self, path: str, view): ...\n+    def add(self, path: str): ..." in result.out
    assert plugin.lock() == before


def test_layout_comments_and_line_ends_are_no_drift(plugin):
    plugin.run("lock")
    site = plugin.root / HOST / "acme/site.py"
    edit(site, 'print("starting")', "self.start()  # early")
    edit(site, 'link(self, link: "Link")', "link(\n        self,  # me\n        link: 'Link',\n    )")
    site.write_bytes(b"\xef\xbb\xbf" + site.read_bytes().replace(b"\n", b"\r\n").replace(b"    ", b"\t"))
    plugin.write(
        {f".hostlint/hosts/{name}": data.replace(b"\n", b"\r\n") for name, data in plugin.lock().items()}
    )
    assert plugin.run("lock", "--check").code == 0


def test_stubs_that_are_no_longer_needed_go(plugin):
    plugin.run("lock")
    first = plugin.lock()
    plugin.write({f"{HOST}/acme/brief.py": ""})
    plugin.run("lock")
    assert "acme/brief.pyi" in plugin.lock()
    (plugin.root / HOST / "acme/brief.py").unlink()
    plugin.run("lock")
    assert plugin.lock() == first


@pytest.mark.parametrize(
    ("method", "error", "code"), [("write_bytes", OSError, 2), ("rename", KeyboardInterrupt, 130)]
)
def test_a_failed_write_leaves_the_old_lock(plugin, monkeypatch, method, error, code):
    plugin.run("lock")
    before, real, calls = plugin.lock(), getattr(Path, method), []
    edit(plugin.root / HOST / "acme/__init__.py", "(1, 4)", "(1, 5)")

    def fail_the_second_time(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise error
        return real(*arguments)

    monkeypatch.setattr(Path, method, fail_the_second_time)
    assert plugin.run("lock").code == code
    assert plugin.lock() == before
    assert [path.name for path in (plugin.root / ".hostlint").iterdir()] == ["hosts"]


def test_a_file_of_the_users_is_never_removed(plugin):
    plugin.write({".hostlint/hosts/mine.pyi": "x: int\n"})
    result = plugin.run("lock")
    assert (result.code, "mine.pyi was not written by" in result.err) == (2, True)
    assert list(plugin.lock()) == ["mine.pyi"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("format = 2", "upgrade"), ("<<<<<<< HEAD", "not valid TOML"), ("", "no valid `format`")],
)
def test_a_lock_that_cannot_be_read_is_refused_and_can_be_replaced(plugin, text, message):
    plugin.run("lock")
    edit(plugin.root / ".hostlint/hosts/lock.toml", "format = 1", text)
    result = plugin.run("check")
    assert (result.code, message in result.err) == (2, True)
    assert plugin.run("lock").code == 0
    assert plugin.run("check").code == 1


def test_without_the_host_the_lock_is_neither_changed_nor_called_current(plugin):
    plugin.run("lock")
    before = plugin.lock()
    shutil.rmtree(plugin.root / HOST)
    assert (plugin.run("lock").code, plugin.run("lock", "--check").code) == (2, 2)
    assert plugin.lock() == before


def test_a_definition_that_does_not_parse_is_locked_as_unknown(plugin):
    edit(plugin.root / HOST / "acme/parts.py", "def render(self, page): ...", "def render(self, page): 1 +")
    assert "acme/parts.py:26: Syntax error" in plugin.run("lock").err
    shutil.rmtree(plugin.root / HOST)
    rows = [row for _, row, *_ in plugin.findings()]
    assert 9 in rows and 10 not in rows


def test_types_in_handwritten_signatures_are_locked(sandbox):
    shutil.copytree(LOCK / "host", sandbox.root / "env")
    settings = 'python = "env"\nhosts.shop.methods.store = "() -> vendor.Store"'
    sandbox.write({"hostlint.toml": settings, "a.py": "def f(shop):\n    shop.store().put(1)\n"})
    (sandbox.root / "env/pyvenv.cfg").touch()
    sandbox.run("lock")
    shutil.rmtree(sandbox.root / "env")
    assert [found[:3] for found in sandbox.findings()] == [("a.py", 2, "HL201")]


def test_a_host_inside_the_project_needs_no_lock(sandbox):
    sandbox.write({"hostlint.toml": 'hosts.site.api = "acme.Site"', "acme.py": "class Site: ...\n"})
    assert "Nothing to lock" in sandbox.run("lock").out
    assert not (sandbox.root / ".hostlint").exists()
