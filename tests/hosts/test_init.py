"""`hostlint init` declares what it finds and changes nothing else."""

import tomllib

import pytest

PYTEST_PLUGIN = {"plugin.py": "import pytest\n"}
RUNTIME = "class SubagentRuntime:\n    def start(self, name, request): ...\n"
ROSTER = {
    "dsh/__init__.py": "",
    "dsh/runtime.py": RUNTIME,
    "roster.py": "def go(ctx):\n    ctx.subagents.start({})\n",
}
SITE = ".venv/lib/python3.12/site-packages"


def settings(sandbox, name="hostlint.toml"):
    table = tomllib.loads((sandbox.root / name).read_text("utf-8-sig"))
    return table["tool"]["hostlint"] if "tool" in table else table


def test_from_nothing_to_a_finding(sandbox):
    sandbox.write(ROSTER)
    assert sandbox.run("init").code == 0
    assert settings(sandbox) == {"hosts": {"subagents": {"api": "dsh.runtime.SubagentRuntime"}}}
    assert [found[:3] for found in sandbox.findings()] == [("roster.py", 2, "HL201")]


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("pyproject.toml", ""),
        ("pyproject.toml", '[project]\nname = "café"  # no line end'),
        ("pyproject.toml", "\ufeff[tool.hostlint]\r\nstrict = true  # why\r\n\r\n[tool.ruff]\r\n"),
        ("pyproject.toml", "[ tool . 'hostlint' ]  # ours"),
        ("pyproject.toml", '[tool.hostlint.per-file-ignores]\n"a.py" = ["HL3"]\n'),
        ("pyproject.toml", 'x = """\n[tool.hostlint]\n"""\nwhen = 2020-01-01\n[tool.hostlint]\n'),
        ("hostlint.toml", '# Ours.\n[hosts.other]\nmethods = { go = "()" }\n'),
        ("hostlint.toml", "[tool.hostlint]\nstrict = true\n"),
        ("hostlint.toml", 'hosts.other.methods.go = "()"\nstrict = true\n'),
        ("pyproject.toml", '[tool.hostlint]\nhosts.other.methods.go = "()"\nstrict = true\n'),
        ("pyproject.toml", "[tool]\nhostlint.strict = true\nother = 1\n"),
    ],
)
def test_every_line_of_the_file_is_kept(sandbox, name, before):
    sandbox.write(ROSTER | PYTEST_PLUGIN | {name: before.encode()})
    assert sandbox.run("init").code == 0
    after = (sandbox.root / name).read_bytes()
    lines = iter(after.splitlines())
    assert all(line in lines for line in before.encode().splitlines())
    assert after.count(b"\r\n") == (after.count(b"\n") if "\r" in before else 0)
    assert settings(sandbox, name)["packs"] == ["pytest"]
    assert "subagents" in settings(sandbox, name)["hosts"]
    assert "Nothing to add" in sandbox.run("init").out
    assert (sandbox.root / name).read_bytes() == after


def test_a_comment_stays_with_the_table_below_it(sandbox):
    sandbox.write(
        PYTEST_PLUGIN | {"pyproject.toml": "[tool.hostlint]\nstrict = true\n\n# Ruff\n[tool.ruff]\n"}
    )
    sandbox.run("init")
    assert 'true\npacks = ["pytest"]\n\n# Ruff\n[tool.ruff]' in (sandbox.root / "pyproject.toml").read_text()


def test_an_inline_table_grows_in_place(sandbox):
    sandbox.write(ROSTER | PYTEST_PLUGIN | {"pyproject.toml": "tool = { hostlint = { strict = true } }\n"})
    assert sandbox.run("init").code == 0
    assert settings(sandbox, "pyproject.toml").keys() == {"strict", "packs", "hosts"}


def test_existing_settings_are_never_changed(sandbox):
    before = 'packs = []\nhosts.subagents.methods.start = "(a)"\n'
    sandbox.write(ROSTER | PYTEST_PLUGIN | {"hostlint.toml": before})
    assert 'add "pytest" to `packs`' in sandbox.run("init").out
    assert (sandbox.root / "hostlint.toml").read_text() == before


@pytest.mark.parametrize(
    ("before", "message"),
    [("tool = 1\n", 'packs = ["pytest"]'), ("[tool", "not valid TOML")],
)
def test_a_file_that_cannot_be_added_to_is_left_alone(sandbox, before, message):
    sandbox.write(PYTEST_PLUGIN | {"pyproject.toml": before})
    result = sandbox.run("init")
    assert (result.code, message in result.err) == (2, True)
    assert (sandbox.root / "pyproject.toml").read_text() == before


def test_tests_and_docs_do_not_make_a_host(sandbox):
    sandbox.write({"app.py": "", "tests/test_app.py": "import pytest\n", "docs/conf.py": "import sphinx\n"})
    assert "No host was found" in sandbox.run("init").out
    assert not (sandbox.root / "hostlint.toml").exists()


def test_a_host_that_is_not_installed_is_named_but_not_declared(sandbox):
    sandbox.write({"ext.py": "from sphinx.util import logging\n", f"{SITE}/other.py": ""})
    assert "sphinx, which is not installed" in sandbox.run("init").out
    assert not (sandbox.root / "hostlint.toml").exists()


@pytest.mark.parametrize(
    ("pack", "package", "files"),
    [
        ("sphinx", "sphinx", {"ext.py": "def setup(app):\n    app.add_config_value('a', 1, 'env')\n"}),
        ("pytest", "pytest", {"ext.py": "def pytest_addoption(parser): ...\n"}),
        ("flask", "flask", {"ext.py": "class Ext:\n    def init_app(self, app): ...\n"}),
        ("python-markdown", "markdown", {"ext.py": "from markdown import Extension\n"}),
        ("django", "django", {"app/models.py": "from django.db import models\n"}),
        ("mkdocs", "mkdocs", {"hooks.py": "def on_page_markdown(markdown, **kwargs): ...\n"}),
        ("homeassistant", "homeassistant", {"c/__init__.py": "async def async_setup(hass, config): ...\n"}),
    ],
)
def test_each_pack_is_recognised(sandbox, pack, package, files):
    sandbox.write(files | {f"{SITE}/{package}/__init__.py": ""})
    sandbox.run("init")
    assert settings(sandbox) == {"packs": [pack]}


def test_a_host_is_found_by_the_entry_point_group(sandbox):
    sandbox.write({"pyproject.toml": '[project.entry-points."acme.plugins"]\nmine = "mine"\n', "mine.py": ""})
    specs = "@hookspec\ndef startup(site): ...\n"
    site = SITE.removeprefix(".")
    sandbox.write({f"{site}/acme/__init__.py": "", f"{site}/acme/specs.py": specs})
    sandbox.run("init", "--python", "venv")
    host = {"api": "acme", "receivers": [], "hooks": "acme.specs"}
    assert settings(sandbox, "pyproject.toml") == {"python": "venv", "hosts": {"acme": host}}


def test_a_name_that_only_looks_like_a_service_is_no_host(sandbox):
    sandbox.write(ROSTER | {"roster.py": "def go(subagents):\n    subagents.append(1)\n"})
    assert "No host was found" in sandbox.run("init").out
