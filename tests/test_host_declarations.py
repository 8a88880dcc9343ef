"""How declared hosts are found, what is said when they are not, and what packs change."""

import textwrap

import pytest

import hostlint
from hostlint.testing import assert_source

CORE = """
    class HomeAssistant:
        def __init__(self):
            self.bus = EventBus()

    class EventBus:
        def fire(self, event: str, data: dict | None = None): ...
        def listen(self, event: str, listener: "Callable[[str], None]"): ...

    from collections.abc import Callable
"""
HELPERS = """
    class Registry:
        def get(self, key): ...

    def registry(hass) -> Registry: ...

    class Entity:
        def write_state(self): ...
        def update(self, force): ...
"""


def refusal(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))
    with pytest.raises(hostlint.HostlintError) as caught:
        hostlint.check(tmp_path)
    return str(caught.value)


@pytest.mark.parametrize(
    ("api", "files", "expected"),
    [
        ("nowhere.Site", {}, "cannot be found in the project, `search-paths` or the environment"),
        ("forge.Sight", {"forge.py": "class Site: ..."}, "has no `Sight`"),
        ("forge.Sites", {"forge.py": "class Site: ..."}, "did you mean `Site`?"),
        ("forge.Site", {"forge.py": "Site = make()[0]"}, "cannot be worked out"),
        ("forge.Site", {"forge.cpython-312-x86_64-linux-gnu.so": ""}, "`forge` is only a compiled module"),
        (
            "forge.Site",
            {"forge/__init__.py": "from ._native import Site", "forge/_native.abi3.so": ""},
            "`forge._native` is only a compiled module",
        ),
    ],
)
def test_a_host_that_cannot_be_read_is_refused_with_the_reason(tmp_path, api, files, expected):
    message = refusal(tmp_path, {"hostlint.toml": f'[hosts.site]\napi = "{api}"', **files})
    assert f"`hosts.site` needs `{api}`" in message
    assert expected in message


def test_a_pack_needs_its_package(tmp_path):
    message = refusal(tmp_path, {"hostlint.toml": 'packs = ["homeassistant"]'})
    assert "the pack `homeassistant` needs `homeassistant`" in message


def test_a_finding_points_to_the_declaration_and_through_a_forwarder():
    [finding] = assert_source(
        {
            "hostlint.toml": '[hosts.site]\napi = "forge.Site"',
            "forge.py": """\
                class Site:
                    def add(self, *args):
                        self._add(*args)
                    def _add(self, name): ...
            """,
            "plugin.py": "def setup(site):\n    site.add()  # expect: HL201",
        },
        select=["HL2"],
    )
    assert [(one.filename[-8:], one.location.row) for one in finding.related] == [
        ("forge.py", 2),
        ("forge.py", 4),
    ]


def test_a_namespace_package_can_be_a_host():
    files = {
        "hostlint.toml": '[hosts.forge]\napi = "forge"',
        "forge/core.py": "def build(target): ...",
        "plugin.py": "from forge import core\ncore.build()  # expect: HL201",
    }
    assert len(assert_source(files, select=["HL2"])) == 1


def test_an_injected_name_is_a_host_only_in_the_functions_named():
    files = {
        "hostlint.toml": """
            [hosts.runner]
            api = "runner.Request"
            receivers = []
            injected = ["request"]
            injected-into = ["@fixture", "test_*"]
        """,
        "runner.py": "class Request:\n    def add(self, finalizer): ...",
        "checks.py": """
            from elsewhere import fixture

            @fixture(scope="module")
            def server(request):
                request.add()  # expect: HL201

            def test_it(request):
                request.add()  # expect: HL201

            def view(request):
                request.add()
        """,
    }
    assert len(assert_source(files, select=["HL2"])) == 2


def test_of_two_hosts_with_one_receiver_the_imported_one_counts():
    files = {
        "hostlint.toml": """
            hosts.first = { api = "first.App", receivers = ["app"] }
            hosts.second = { api = "second.App", receivers = ["app"] }
        """,
        "first.py": "class App:\n    def run(self): ...",
        "second.py": "class App:\n    def run(self, port): ...",
        "decided.py": "import second\ndef go(app):\n    app.run()  # expect: HL201",
        "undecided.py": "def go(app):\n    app.run(1, 2)",
    }
    assert len(assert_source(files, select=["HL2"])) == 1


def test_faults_are_found_inside_a_packs_own_host():
    files = {
        "hostlint.toml": 'packs = ["homeassistant"]',
        "homeassistant/__init__.py": "",
        "homeassistant/core.py": CORE,
        "homeassistant/helpers/__init__.py": "",
        "homeassistant/helpers/tools.py": HELPERS,
        "homeassistant/components/lamp.py": """
            from homeassistant.core import EventBus
            from homeassistant.helpers import tools
            from homeassistant.helpers.tools import Entity, registry

            def count(hass):
                hass.bus.fire()  # expect: HL201

            def member(hass):
                hass.bus.fir("on")  # expect: HL203

            def literal(hass):
                hass.bus.fire({"event": "on"})  # expect: HL202

            def callback(hass):
                hass.bus.listen("on", nothing)  # expect: HL204

            def nothing(): ...

            def function(hass):
                registry(hass, 1)  # expect: HL201

            def result(hass):
                found = tools.registry(hass)
                found.get()  # expect: HL201

            def annotated(bus: EventBus):
                bus.fire("on", dat={})  # expect: HL201

            class Lamp(Entity):
                def update(self): ...  # expect: HL205 strict

                def on(self):
                    self.write_state(True)  # expect: HL201

                def off(self):
                    self.write_stat()  # expect: HL203
        """,
    }
    assert len(assert_source(files, select=["HL2"])) == 10


def test_an_optional_parameter_that_a_packs_host_never_passes_is_strict():
    files = {
        "hostlint.toml": 'packs = ["python-markdown"]',
        "markdown/__init__.py": """
            class Extension:
                def extend(self, md, again=False): ...
                def reset(self, hard=False): ...

            def run(extension):
                extension.extend(None, again=True)
        """,
        "mine.py": """
            import markdown

            class Mine(markdown.Extension):
                def extend(self, md): ...  # expect: HL205 warning
                def reset(self): ...  # expect: HL205 strict
        """,
    }
    assert len(assert_source(files, select=["HL2"])) == 2
