"""Hosts are found in every kind of environment, as files."""

import json
import os
import venv

import pytest

HOST = "class Site:\n    def add(self, name, value): ...\n"
NEWER = "class Site:\n    def add(self, name): ...\n"
PLUGIN = {
    "hostlint.toml": 'hosts.site.api = "acme.Site"\n',
    "plugin.py": "def setup(site):\n    site.add('a')\n",
}
SITE = "lib/python3.12/site-packages"


def codes(sandbox, *flags):
    return [code for _, _, code, *_ in sandbox.findings(*flags)]


def installed(site, version="1.0", source=HOST):
    metadata = f"Name: acme\nVersion: {version}\n"
    return {f"{site}/acme/__init__.py": source, f"{site}/acme-{version}.dist-info/METADATA": metadata}


@pytest.mark.parametrize(
    ("site", "given"),
    [
        (SITE, "."),
        (SITE, "bin/python"),
        (SITE, SITE),
        ("lib64/python3.12/site-packages", "."),
        ("lib/python3.13t/site-packages", "."),
        ("lib/pypy3.11/site-packages", "."),
        ("Lib/site-packages", "Scripts/python.exe"),
        ("Lib/site-packages", "python.exe"),
        ("lib/python3/dist-packages", "bin/python"),
        ("local/lib/python3.12/dist-packages", "bin/python"),
        ("target", "target"),
    ],
)
def test_layouts(sandbox, site, given):
    interpreter = {f"../e[1]/{given}": "#!/bin/sh\ntouch ran\n"} if given.endswith(("python", ".exe")) else {}
    sandbox.write(PLUGIN | installed(f"../e[1]/{site}") | interpreter)
    assert codes(sandbox, "--python", f"../e[1]/{given}") == ["HL201"]
    assert "acme.Site (1.0)" in sandbox.run("hosts", "--python", f"../e[1]/{given}").out
    assert not (sandbox.root / "ran").exists()


def test_a_real_venv_and_its_linked_interpreter(sandbox):
    venv.create("env", symlinks=os.name != "nt")
    site = next((sandbox.root / "env").rglob("site-packages"))
    sandbox.write(PLUGIN | installed(site))
    assert codes(sandbox, "--python", next((sandbox.root / "env").glob("[bS]*/python*"))) == ["HL201"]


def test_an_interpreter_on_the_path_picks_its_own_version(sandbox, monkeypatch):
    sandbox.write(PLUGIN | installed("../usr/lib/python3.11/site-packages", "2.0", NEWER))
    sandbox.write(installed(f"../usr/{SITE}") | {"../usr/bin/python3.12": ""})
    (sandbox.root / "../usr/bin/python3.12").chmod(0o755)
    monkeypatch.setenv("PATH", str(sandbox.root.parent / "usr/bin"))
    assert codes(sandbox, "--python", "python3.12") == ["HL201"]


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_active_environment_is_used_unless_the_project_has_one(sandbox, monkeypatch, variable):
    sandbox.write(PLUGIN | installed(f"../active/{SITE}"))
    (sandbox.root / "../active/lib/python3.1").symlink_to("python3.12")
    monkeypatch.setenv(variable, str(sandbox.root.parent / "active"))
    assert codes(sandbox) == ["HL201"]
    assert SITE in sandbox.run("hosts").out
    sandbox.write(installed(f".venv/{SITE}", "2.0", NEWER))
    assert codes(sandbox) == []
    assert codes(sandbox, "--python", "../active") == ["HL201"]


def test_under_pre_commit_the_users_environment_is_next_on_the_path(sandbox, monkeypatch):
    hook, user = (sandbox.root.parent / name for name in ("hook", "user"))
    sandbox.write(PLUGIN | installed(user / SITE) | installed(hook / SITE, "2.0", NEWER))
    sandbox.write({hook / "bin/python": "", user / "bin/python": ""})
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("VIRTUAL_ENV", str(hook))
    monkeypatch.setenv("PATH", os.pathsep.join([str(hook / "bin"), str(user / "bin")]))
    assert codes(sandbox) == ["HL201"]


def test_system_site_packages(sandbox):
    home = f"home = {sandbox.root.parent / 'base/bin'}\r\n"
    sandbox.write(
        PLUGIN | installed(f"../base/{SITE}") | {f".venv/{SITE}/x.py": "", ".venv/pyvenv.cfg": home}
    )
    assert sandbox.run("check").code == 2
    sandbox.write({".venv/pyvenv.cfg": f"{home}include-system-site-packages = true\r\n"})
    assert codes(sandbox) == ["HL201"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("acme.pth", "# a comment\nimport os; os.abort()\n{source}\n"),
        ("__editable___acme_3_0_finder.py", "MAPPING: dict[str, str] = {{'acme': '{source}/acme'}}\n"),
        ("_editable_impl_acme.py", "F.map_module('acme', '{source}/acme/__init__.py')\n"),
    ],
)
def test_editable_installs(sandbox, name, text):
    tree, info = sandbox.root.parent / "my acme", f".venv/{SITE}/acme-3.0.dist-info"
    sandbox.write(PLUGIN | {tree / "src/acme/__init__.py": HOST, f"{info}/METADATA": "Version: 3.0\n"})
    sandbox.write({f"{info}/direct_url.json": json.dumps({"url": tree.as_uri()})})
    sandbox.write({f".venv/{SITE}/{name}": text.format(source=(tree / "src").as_posix())})
    assert codes(sandbox) == ["HL201"]
    assert "acme.Site (3.0)" in sandbox.run("hosts").out


@pytest.mark.parametrize("folder", [".", "src", "packages/one/src"])
def test_an_editable_install_of_the_project_is_still_checked(sandbox, folder):
    sandbox.write(installed(f".venv/{SITE}") | {f".venv/{SITE}/own.pth": f"{sandbox.root / folder}\n"})
    sandbox.write({"hostlint.toml": PLUGIN["hostlint.toml"], f"{folder}/own/plugin.py": PLUGIN["plugin.py"]})
    assert codes(sandbox) == ["HL201"]


def test_a_stubs_package_wins_over_the_source(sandbox):
    sandbox.write(PLUGIN | installed(f".venv/{SITE}", source=NEWER))
    sandbox.write({f".venv/{SITE}/acme-stubs/__init__.pyi": HOST})
    assert codes(sandbox) == ["HL201"]
    assert "acme.Site (1.0)" in sandbox.run("hosts").out


def test_for_a_pack_the_source_wins_over_a_stubs_package(sandbox):
    sandbox.write(
        {"hostlint.toml": 'packs = ["django"]', f".venv/{SITE}/django/__init__.py": "def _f(a): ...\n"}
    )
    sandbox.write({f".venv/{SITE}/django-stubs/__init__.pyi": "", "app.py": "import django\ndjango._f()\n"})
    assert codes(sandbox) == ["HL201"]


def test_the_version_of_a_distribution_with_another_name(sandbox):
    info = f".venv/{SITE}/python_acme-4.1.dist-info"
    sandbox.write(PLUGIN | {f".venv/{SITE}/acme.py": HOST, f"{info}/METADATA": "Version: 4.1\r\n"})
    sandbox.write({f"{info}/RECORD": "acme.py,sha256=x,1\r\n"})
    assert "acme.Site (4.1)" in sandbox.run("hosts").out


def test_an_upgrade_is_seen_through_the_cache(sandbox):
    sandbox.write(PLUGIN | installed(f".venv/{SITE}"))
    assert codes(sandbox) == ["HL201"]
    sandbox.write(installed(f".venv/{SITE}", "2.0", NEWER))
    assert codes(sandbox) == []


@pytest.mark.parametrize("given", ["nowhere", "plugin.py", "."])
def test_what_is_no_environment_is_refused(sandbox, given):
    sandbox.write(PLUGIN)
    result = sandbox.run("check", "--python", given)
    assert result.code == 2
    assert f"--python: {given} is not a Python environment" in result.err


@pytest.fixture
def locked(sandbox):
    """A project that is clean against its lock, which has acme 1.0."""
    sandbox.write(PLUGIN | installed(f"../old/{SITE}", source=NEWER))
    assert sandbox.run("lock", "--python", "../old").code == 0
    return sandbox


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
@pytest.mark.parametrize("project_files", [{}, {f".venv/{SITE}/other.py": ""}])
def test_the_active_environment_wins_over_the_lock(locked, monkeypatch, variable, project_files):
    locked.write(project_files | installed(f"../active/{SITE}", "2.0"))
    assert codes(locked) == []
    monkeypatch.setenv(variable, str(locked.root.parent / "active"))
    assert codes(locked) == ["HL201"]
    assert locked.run("lock").code == 0
    assert "warning" not in locked.run("check", "-q").err


def test_the_lock_serves_an_active_environment_that_lacks_the_host(locked, monkeypatch):
    locked.write({f"../active/{SITE}/acme/__pycache__/old.pyc": ""})
    monkeypatch.setenv("VIRTUAL_ENV", str(locked.root.parent / "active"))
    assert locked.run("check", "-q") == (0, "", "")
    assert "(1.0, locked)" in locked.run("hosts").out


def test_a_version_that_differs_from_the_lock_is_named_on_every_run(locked):
    locked.write(installed(f".venv/{SITE}", "2.0", NEWER))
    for command in (["check", "-q"], ["check", "-q"], ["hosts"]):
        result = locked.run(*command)
        assert result.code == 0
        assert f"acme 2.0 is installed in .venv/{SITE}, but .hostlint/hosts has 1.0; 2.0 was" in result.err
    assert locked.run("check", "-q", "--python", ".venv").err == ""


def test_hostlints_own_environment_wins_over_the_lock_only_if_active(locked, monkeypatch):
    own = locked.root.parent / "own"
    locked.write(installed(own / SITE, "2.0") | {own / "bin/python": ""})
    monkeypatch.syspath_prepend(own / SITE)
    monkeypatch.setenv("PATH", "")
    result = locked.run("check")
    assert (result.code, "has 1.0; the lock was used" in result.err) == (0, True)
    monkeypatch.setenv("PATH", str(own / "bin"))
    assert codes(locked) == ["HL201"]


@pytest.mark.parametrize("members", ['["packages/*"]', '["./packages/one/"]', '["**"]'])
def test_a_member_of_a_uv_workspace_uses_the_roots_environment(sandbox, monkeypatch, members):
    sandbox.write({f"packages/one/{name}": text for name, text in PLUGIN.items()})
    sandbox.write(installed(f".venv/{SITE}") | installed(f"../active/{SITE}", "2.0", NEWER))
    sandbox.write({"pyproject.toml": f"[tool.uv.workspace]\nmembers = {members}\n"})
    assert codes(sandbox) == ["HL201"]
    monkeypatch.setenv("VIRTUAL_ENV", str(sandbox.root.parent / "active"))
    assert codes(sandbox, "packages/one") == ["HL201"]
    sandbox.write({"pyproject.toml": f'[tool.uv.workspace]\nmembers = {members}\nexclude = ["packages/one"]'})
    assert codes(sandbox) == []


def test_an_environment_above_the_project_counts_only_in_its_repository(sandbox):
    sandbox.write(PLUGIN | installed(f"../.venv/{SITE}"))
    assert sandbox.run("check").code == 2
    sandbox.write({"../.git/HEAD": ""})
    assert codes(sandbox) == ["HL201"]


@pytest.fixture
def pyenv(sandbox, monkeypatch):
    """Only 3.12.10 and the system's Python have the host that refuses the plugin's call."""
    root, system = sandbox.root.parent / "pyenv", sandbox.root.parent / "usr"
    hosts = {root / "versions/3.12.9": NEWER, root / "versions/3.12.10": HOST, system: HOST}
    for prefix, source in hosts.items():
        sandbox.write(installed(prefix / SITE, source=source))
    for program in (root / "shims/python3", *(prefix / "bin/python3" for prefix in hosts)):
        sandbox.write({program: "#!/bin/sh\n: > ran\n"})
        program.chmod(0o755)
    sandbox.write(PLUGIN | {root / "version": "3.12.9\n"})
    monkeypatch.setenv("PATH", os.pathsep.join([str(root / "shims"), str(system / "bin")]))
    monkeypatch.delenv("PYENV_VERSION", raising=False)
    return sandbox


@pytest.mark.parametrize("text", ["3.12.10", "# ours\r\n3.12\r\n3.12.9\r\n", "python-3.12.10\n", "system\n"])
def test_a_pyenv_shim_stands_for_the_selected_version(pyenv, monkeypatch, text):
    assert codes(pyenv, "--python", "python3") == []
    pyenv.write({"../.python-version": text})
    assert codes(pyenv, "--python", "python3") == ["HL201"]
    monkeypatch.setenv("PYENV_VERSION", "3.12.9")
    assert codes(pyenv, "--python", "python3") == []
    assert not (pyenv.root / "ran").exists()


def test_a_shim_that_cannot_be_followed_is_refused(pyenv):
    pyenv.write({".python-version": "3.99\n", "../asdf/shims/python3": ""})
    assert "`3.99`, which is not installed" in pyenv.run("check", "--python", "python3").err
    assert "name the interpreter behind it" in pyenv.run("check", "--python", "../asdf/shims/python3").err
