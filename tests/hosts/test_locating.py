"""Which of several folders with a host's name is the host."""

import shutil

import pytest

SITE = ".venv/lib/python3.12/site-packages"
HOST = "class Site:\n    def add(self, name, value): ...\n"
CALL = "def setup(site):\n    site.add('a')\n"
SPHINX = {
    f"{SITE}/sphinx/__init__.py": "",
    f"{SITE}/sphinx/application.py": "class Sphinx:\n    def add_config_value(self, name, default): ...\n",
}
NAMESPACES = [
    "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\n",
    "from pkgutil import extend_path as extend\n__path__ = extend(__path__, __name__)\n",
    "__import__('pkg_resources').declare_namespace(__name__)\n",
]


def codes(sandbox):
    return [code for _, _, code, *_ in sandbox.findings()]


@pytest.mark.parametrize(
    "namesake", ["sphinx/conf.py", "sphinx/index.rst", "sphinx/__init__.py", "src/sphinx.py"]
)
def test_what_only_has_the_name_of_a_pack_is_not_its_host(sandbox, namesake):
    plugin = "def setup(app):\n    app.add_config_value('a')\n"
    sandbox.write({"hostlint.toml": 'packs = ["sphinx"]', "plugin.py": plugin, f"{SITE}/other.py": ""})
    sandbox.write({namesake: ""})
    result = sandbox.run("check")
    assert (result.code, "needs `sphinx`, but it cannot be found" in result.err) == (2, True)
    sandbox.write(SPHINX)
    assert codes(sandbox) == ["HL201"]


@pytest.mark.parametrize("namesake", ["acme/conf.py", "acme/index.rst", f"{SITE}/acme/__pycache__/old.pyc"])
@pytest.mark.parametrize(
    "plugin", ["from acme.core import Site\nSite().add(1)\n", "import acme\nacme.run()\n"]
)
def test_a_plain_folder_is_not_a_declared_host(sandbox, namesake, plugin):
    sandbox.write({"hostlint.toml": 'hosts.acme.api = "acme"', "plugin.py": plugin, namesake: ""})
    result = sandbox.run("check")
    assert (result.code, "needs `acme`, but it cannot be found" in result.err) == (2, True)


@pytest.mark.parametrize("folder", [".", SITE])
def test_a_namespace_package_that_the_project_imports_is_a_host(sandbox, folder):
    plugin = "from acme.core import Site\nSite().add(1)\n"
    sandbox.write({"hostlint.toml": 'hosts.acme.api = "acme"', "plugin.py": plugin})
    sandbox.write({f"{folder}/acme/core.py": HOST})
    assert codes(sandbox) == ["HL201"]


def test_a_regular_package_wins_over_a_plain_folder_before_it(sandbox):
    sandbox.write(
        {"hostlint.toml": 'hosts.site.api = "acme.core.Site"', "plugin.py": CALL, "acme/core.py": ""}
    )
    sandbox.write({f"{SITE}/acme/__init__.py": "", f"{SITE}/acme/core.py": HOST})
    assert codes(sandbox) == ["HL201"]


@pytest.mark.parametrize("init", NAMESPACES)
@pytest.mark.parametrize("first", [".", "../sibling"])
@pytest.mark.parametrize("namespace", ["acme", "acme/cloud"])
def test_a_host_in_a_namespace_that_extends_its_path(sandbox, init, first, namespace):
    settings = f'search-paths = ["../sibling"]\nhosts.site.api = "{namespace.replace("/", ".")}.core.Site"'
    sandbox.write({"hostlint.toml": settings, "plugin.py": CALL, "../sibling/other.py": ""})
    for folder in (first, SITE):
        sandbox.write({f"{folder}/acme/__init__.py": init, f"{folder}/{namespace}/__init__.py": init})
    sandbox.write({f"{SITE}/{namespace}/core.py": HOST})
    assert codes(sandbox) == ["HL201"]
    assert sandbox.run("lock").code == 0
    shutil.rmtree(sandbox.root / ".venv")
    assert codes(sandbox) == ["HL201"]


@pytest.mark.parametrize(
    "statement", ["from . import core", "from acme import core", "import acme.core as core"]
)
def test_the_projects_part_of_a_namespace_imports_the_hosts(sandbox, statement):
    sandbox.write({"hostlint.toml": 'hosts.site.api = "acme.core.Site"', f"{SITE}/acme/core.py": HOST})
    sandbox.write({"acme/__init__.py": NAMESPACES[0], "acme/plugin.py": f"{statement}\ncore.Site().add(1)\n"})
    assert codes(sandbox) == ["HL201"]


def test_a_regular_package_hides_later_copies_until_it_extends_its_path(sandbox):
    sandbox.write({"hostlint.toml": 'hosts.site.api = "acme.core.Site"', "plugin.py": CALL})
    sandbox.write({"acme/__init__.py": NAMESPACES[0], f"{SITE}/acme/core.py": HOST})
    assert codes(sandbox) == ["HL201"]
    sandbox.write({"acme/__init__.py": f"# {NAMESPACES[0]}"})
    assert sandbox.run("check").code == 2
