"""Installed packages are hosts with no settings."""

import shutil

import pytest

import hostlint

SITE = ".venv/lib/python3.11/site-packages"
MAILER = "class Mailer:\n    def send(self, to, body): ...\n"
BAD_CALL = "from mailer import Mailer\n\nMailer().send('to')\n"
SPHINX = {
    f"{SITE}/sphinx/__init__.py": "",
    f"{SITE}/sphinx/application.py": "class Sphinx:\n    def add_config_value(self, a, b, c): ...",
}


@pytest.fixture
def project(sandbox):
    sandbox.write({"pyproject.toml": "", f"{SITE}/mailer/__init__.py": MAILER, "app.py": BAD_CALL})
    return sandbox


def codes(sandbox, *arguments):
    return [(file, code) for file, _, code, _, _ in sandbox.findings(*arguments)]


def test_an_installed_package_is_a_host(project):
    assert codes(project) == codes(project, "app.py") == [("app.py", "HL201")]
    assert [finding.code for finding in hostlint.check(project.root)] == ["HL201"]


@pytest.mark.parametrize("setting", ["auto-hosts = false", 'ignore-hosts = ["mailer"]'])
def test_settings_switch_it_off_and_the_flag_on_again(project, setting):
    project.write({"hostlint.toml": setting})
    assert codes(project) == []
    assert "mailer" not in project.run("check").err
    assert codes(project, "--host", "mailer") == [("app.py", "HL201")]


def test_the_environment_of_hostlint_itself_counts_only_when_active(sandbox, monkeypatch):
    sandbox.write({"pyproject.toml": "", "app.py": "import click\n\nclick.no_such_thing()\n"})
    monkeypatch.setenv("PATH", "")
    result = sandbox.run("check")
    assert result.code == 0
    assert "Not installed, so calls into them were not checked: click." in result.err


def test_the_summary_names_what_is_not_installed_also_from_the_cache(project):
    source = '"""\nimport in_a_docstring\n"""\nimport os, app, fast, zebra\n\ndef f():\n    import yak.hair\n'
    project.write({"other.py": source, f"{SITE}/fast.cpython-311-x86_64-linux-gnu.so": b""})
    for _ in range(2):
        assert "were not checked: yak, zebra." in project.run("check").err
    assert "Not installed" not in project.run("check", "--select", "HL3").err


def test_the_cache_follows_the_environment(project):
    assert codes(project) == [("app.py", "HL201")]
    project.write({f"{SITE}/mailer/__init__.py": MAILER.replace("body", "body=''")})
    assert codes(project) == []
    shutil.rmtree(project.root / SITE / "mailer")
    assert "not checked: mailer." in project.run("check").err
    project.write({f"{SITE}/mailer.py": MAILER})
    assert codes(project) == [("app.py", "HL201")]


@pytest.mark.parametrize(
    "source", [b"class Mailer:\n    def send(self, to:\n", b"\xff\xfe\0", b"class Mailer(:\n"]
)
def test_a_package_that_cannot_be_read_fails_nothing_unless_it_is_declared(project, source):
    project.write({f"{SITE}/mailer/__init__.py": source})
    assert project.run("check").code == 0
    assert project.run("check", "--host", "mailer").code != 0


def test_a_pack_switches_itself_on_where_the_code_shows_its_host(project):
    extension = "def setup(app):\n    app.add_config_value('colour', 'green')\n"
    project.write(
        {**SPHINX, "app.py": "def setup(app):\n    app.on_startup.append(1)\n", "ext.py": extension}
    )
    assert codes(project) == [("ext.py", "HL201")]


def test_other_rules_know_a_library_by_name_whether_or_not_it_is_installed(project):
    timer = "import requests, threading\ndef f():\n    requests.get('x')\nthreading.Timer(1, f).start()"
    project.write({"app.py": timer})
    before = project.findings("--strict")
    project.write(
        {
            f"{SITE}/requests/__init__.py": "from .api import get",
            f"{SITE}/requests/api.py": "def get(url): ...",
        }
    )
    assert (
        [code for _, code in codes(project, "--strict")] == [code for _, _, code, _, _ in before] == ["HL301"]
    )


@pytest.mark.parametrize(("oldest", "expected"), [("3.11", [("app.py", "HL201")]), ("3.13", [])])
def test_a_standard_module_is_read_for_the_python_that_the_project_requires(
    sandbox, monkeypatch, oldest, expected
):
    monkeypatch.setenv("PATH", "")
    call = "import tempfile\n\ntempfile.TemporaryDirectory(delete=False)\n"
    sandbox.write({"pyproject.toml": f'[project]\nrequires-python = ">={oldest}"', "app.py": call})
    assert codes(sandbox) == []
    assert codes(sandbox, "--host", "tempfile") == expected


def test_an_own_package_is_a_host_on_request(sandbox):
    sandbox.write({"pyproject.toml": "", "mailer/__init__.py": MAILER, "app.py": BAD_CALL})
    assert codes(sandbox) == []
    assert codes(sandbox, "--host", "mailer") == [("app.py", "HL201")]
    result = sandbox.run("check", "--host", "absent")
    assert (result.code, "--host needs `absent`" in result.err) == (2, True)


@pytest.mark.parametrize("root", ["", '[tool.uv.workspace]\nmembers = ["packages/*"]'])
def test_a_service_is_followed_into_another_package_of_the_workspace(sandbox, root):
    sandbox.write(
        {
            "pyproject.toml": root,
            "packages/core/pyproject.toml": "",
            "packages/core/src/core/__init__.py": MAILER.replace("Mailer", "MailService"),
            "packages/web/pyproject.toml": "",
            "packages/web/src/web/__init__.py": "from core import MailService\n\nMailService().send('to')\n",
        }
    )
    expected = [("packages/web/src/web/__init__.py", "HL201")]
    assert codes(sandbox) == expected
    assert not root or codes(sandbox, "packages/web") == expected


def test_a_declared_class_is_followed_through_a_module_in_the_search_paths(project):
    settings = 'auto-hosts = false\nsearch-paths = ["../lib"]\nhosts.post = { api = "mailer.Mailer" }'
    project.write({"hostlint.toml": settings, "../lib/kit.py": "from mailer import Mailer as Sender"})
    project.write({"app.py": "from kit import Sender\n\nSender().send('to')\n"})
    assert codes(project) == [("app.py", "HL201")]


@pytest.mark.parametrize("name", ["mailer", "tempfile"])
def test_init_declares_a_named_host(project, name):
    assert project.run("init", name).code == 0
    assert f'api = "{name}"' in (project.root / "pyproject.toml").read_text()
    assert project.run("lock").code == 0
    assert project.run("init", "absent").code == 2


@pytest.mark.parametrize(
    "files",
    [
        {"setup.cfg": "[options.entry_points]\nmailer.plugins =\n    x = app:main\n"},
        {"setup.py": "raise SystemExit\nsetup(entry_points={'mailer.plugins': ['x = app']})"},
        {"setup.py": "POINTS = '''\n  [mailer.plugins]\n  x = app\n'''\nsetup(entry_points=POINTS)"},
        {"mailer_extras.py": ""},
        {"app.py": "import mailer\n\nclass Mine(mailer.Mailer): ..."},
    ],
)
def test_init_finds_what_the_project_plugs_into(project, files):
    project.write(files)
    assert 'api = "mailer"' in project.run("init").out


def test_init_and_hosts_name_the_hosts_that_need_no_settings(project):
    assert "checked with no settings: mailer." in project.run("init").out
    assert "mailer (installed)" in project.run("hosts").out
    assert "send(to, body)" in project.run("hosts", "mailer.Mailer").out
