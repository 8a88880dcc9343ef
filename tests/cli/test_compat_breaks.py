"""What `hostlint compat` reports for a change in a host, and what it spares."""

import json
import textwrap

import pytest

SERVER = """
class Server:
    def run(self):
        self.install_signals()

    def install_signals(self):
        signal.signal(2, self.stop)
"""
RENAMED = SERVER.replace("install_signals", "capture_signals")
OVERRIDE = """
import host

class Quiet(host.Server):
    def install_signals(self): ...
"""
VIEW = """
class Deleting:
    def post(self):
        return self.delete()

    def delete(self):
        self.row.delete()

class Row:
    def delete(self): ...

class View(Deleting):
    def dispatch(self, verb):
        return getattr(self, verb)() if verb in ("post", "delete") else None
"""
SHADOW = """
    def post(self):
        if type(self).delete is not Deleting.delete:
            warnings.warn("move it")
        return self.form_valid()

    def form_valid(self):
        self.row.delete()
"""
BOT = """
class Bot:
    def dispatch(self, event):
        getattr(self, "on_" + event)()

    def listen(self, event, handler): ...

    def read(self):
        self.dispatch("ready")
        self.dispatch("raw_packet")
"""
LOADER = "def load(module):\n    return getattr(module, '{}', None)\n"
FIELD = "class Field:\n    {0} = 10\n\n    def clean(self):\n        return self.{0}\n"
SHORT = "from host import Field\n\nclass Short(Field):\n    limit = 3\n"
OPTIONS = "KNOWN = ({})\n\nclass Model: ...\n"

# The old host, the new host, the plugin, and the text of the line that is reported.
BREAKS = {
    "renamed": (SERVER, RENAMED, OVERRIDE, "def install_signals"),
    "still declared": (SERVER, SERVER.replace("self.install_signals()", "pass"), OVERRIDE, "def install_"),
    "called only by a dead method": (
        SERVER,
        SERVER.replace("def run(self):", "def run(self): ...\n    def _unused(self):"),
        OVERRIDE,
        "def install_signals",
    ),
    "looked for only to warn": (
        SERVER,
        RENAMED
        + "\ndef check(server):\n    if hasattr(server, 'install_signals'):\n        warnings.warn('x')\n",
        OVERRIDE,
        "def install_signals",
    ),
    "renamed by a metaclass": (
        "RENAMES = [('install_signals', 'capture_signals')]\n" + RENAMED,
        RENAMED,
        OVERRIDE,
        "def install_signals",
    ),
    "in a mixin": (
        SERVER,
        RENAMED,
        "import host\nclass Mute:\n    def install_signals(self): ...\nclass Quiet(Mute, host.Server): ...\n",
        "def install_signals",
    ),
    "patched": (
        SERVER,
        RENAMED,
        "import host\nserver = host.Server()\nserver.install_signals = print\n",
        "= print",
    ),
    "shadowed": (
        VIEW,
        VIEW + SHADOW,
        "import host\nclass Soft(host.View):\n    def delete(self): ...\n",
        "def delete",
    ),
    "class attribute": (FIELD.format("limit"), FIELD.format("size"), SHORT, "limit = 3"),
    "option": (
        OPTIONS.format("'ordering', 'together'"),
        OPTIONS.format("'ordering',"),
        "import host\nclass Book(host.Model):\n    class Meta:\n        ordering = 1\n        together = 2\n",
        "together",
    ),
    "module attribute": (LOADER.format("default_config"), "", "default_config = 'x'\n", "default_config"),
    "duck type": (
        LOADER.format("process_start"),
        "",
        "class Ware:\n    def process_start(self): ...\n",
        "def pro",
    ),
    "passed on by a namesake": (
        "class Manager:\n    def start(self):\n        getattr(self.ware, 'start')()\n",
        "class Manager: ...\n",
        "class Ware:\n    def start(self): ...\n",
        "def start",
    ),
    "setting": (
        "class Lazy:\n    def __getattr__(self, name): ...\nsettings = Lazy()\nstore = settings.STORAGE\n",
        "",
        "STORAGE = 'x'\n",
        "STORAGE",
    ),
    "handler": (
        BOT,
        BOT.replace('self.dispatch("raw_packet")', ""),
        "import host\nclass Mine(host.Bot):\n    def on_ready(self): ...\n    def on_raw_packet(self): ...\n",
        "on_raw_packet",
    ),
    "event": (
        BOT,
        BOT.replace("raw_packet", "raw"),
        "import host\nhost.Bot().listen('raw_packet', lambda: 1)\n",
        "listen",
    ),
    "key": (
        "class Config: ...\nconfig = Config()\nsorts = config.get('SORT_KEYS')\n",
        "class Config: ...\nconfig = Config()\n",
        "import host\nhost.config['SORT_KEYS'] = False\n",
        "SORT_KEYS",
    ),
    "property": (
        (
            "class App:\n    @property\n    def encoder(self): ...\n"
            "    @encoder.setter\n    def encoder(self, new): ...\n"
        ),
        "class App: ...\n",
        "import host\napp = host.App()\napp.encoder = 1\n",
        "app.encoder",
    ),
    "goes on to the host's method": (
        SERVER,
        SERVER.replace("self.install_signals()", "pass"),
        OVERRIDE.replace("...", "host.Server.install_signals(self)"),
        "def install_signals",
    ),
    "alias made at run time": (
        "def __getattr__(name):\n    return {'Text': str}[name]\n",
        "",
        "from host import Text\n",
        "Text",
    ),
    "a class that only the new release names": (
        "class Job:\n    def run(self, fast): ...\ndef job():\n    return eval('x')\n",
        "class Job:\n    def run(self): ...\ndef job() -> Job:\n    return eval('x')\n",
        "import host\nhost.job().run(1)\nhost.job().run(1, 2)\n",
        ".run(1)",
    ),
    "a callback to which the host used to adapt": (
        "import inspect\ndef on(run):\n    run() if inspect.ismethod(run) else run(1)\n",
        "def on(run):\n    run(1)\n",
        "import host\nclass Feed:\n    def tick(self): ...\nhost.on(Feed().tick)\n",
        "host.on",
    ),
    "only for the new release": (
        "__version__ = '1'\n",
        "__version__ = '2'\n",
        "import host\nif host.__version__ >= '2':\n    host.start()\n",
        "host.start",
    ),
}
HARMLESS = {
    "has the successor": (SERVER, RENAMED, OVERRIDE + "    def capture_signals(self): ...\n"),
    "calls it itself": (SERVER, RENAMED, OVERRIDE + "    def run(self):\n        self.install_signals()\n"),
    "under a version test": (
        SERVER + "__version__ = '1'\n",
        RENAMED + "__version__ = '2'\n",
        OVERRIDE.replace("    def", "    if host.__version__ < '2':\n        def"),
    ),
    "the call moved out of the class": (
        SERVER,
        SERVER.replace("self.install_signals()", "pass")
        + "\ndef run(server):\n    server.install_signals()\n",
        OVERRIDE,
    ),
    "the call moved to an unknown base": (
        SERVER,
        "import other\nclass Server(other.Server): ...\n",
        OVERRIDE,
    ),
    "the override goes on to the old method": (
        VIEW,
        VIEW + "\n    def post(self):\n        return super().post()\n",
        "import host\nclass Soft(host.View):\n    def delete(self): ...\n",
    ),
    "never used": (SERVER.replace("self.install_signals()", "pass"), RENAMED, OVERRIDE),
    "the host's own default": (FIELD.format("limit"), FIELD.format("size"), SHORT.replace("3", "10")),
    "a setting at its default": (LOADER.format("LOCALISE") + "LOCALISE = True\n", "", "LOCALISE = True\n"),
    "an attribute that other objects have": (
        "class Number: ...\nfirst = datetime.date.min\nKINDS = ['min']\n",
        "class Number: ...\n",
        "import host\nclass Byte(host.Number):\n    min = 0\n",
    ),
    "a namesake": (SERVER, RENAMED, "class Mine:\n    def install_signals(self): ...\n"),
    "a string that the host happened to use too": (
        "def tag(template): ...\n@tag('page.html')\ndef page(): ...\n",
        "def tag(template): ...\n",
        "import host\n@host.tag('page.html')\ndef page(): ...\n",
    ),
    "wrong in both": ("def f(): ...\n", "def f():\n    return 1\n", "import host\nhost.f(1)\nhost.g()\n"),
    "merely better annotated": (
        "class Job: ...\ndef job():\n    return eval('x')\n",
        "class Job:\n    def run(self): ...\ndef job() -> Job:\n    return eval('x')\n",
        "import host\nhost.job().extra\nhost.job().run(1)\n",
    ),
    "annotated with a base class": (
        "class Job: ...\nclass Batch(Job):\n    def size(self): ...\ndef job():\n    return Batch()\n",
        "class Job: ...\nclass Batch(Job):\n    def size(self): ...\ndef job() -> Job:\n    return Batch()\n",
        "import host\nhost.job().size()\n",
    ),
    "a callback that was unknown": (
        "def on(callback):\n    native.on(callback)\n",
        "from typing import Callable\ndef on(callback: Callable[[int], None]):\n    native.on(callback)\n",
        "import host\nhost.on(lambda: 1)\n",
    ),
}


@pytest.fixture
def upgrade(project, tmp_path_factory):
    def findings(old, new, plugin):
        folders = [tmp_path_factory.mktemp("release") for _ in (old, new)]
        for folder, source in zip(folders, (old, new), strict=True):
            (folder / "host.py").write_text("import warnings\n" + textwrap.dedent(source))
        project.write("plugin.py", plugin)
        result = project.run(
            "compat", "host", "--from", folders[0], "--to", folders[1], "--output-format=json"
        )
        assert result.code in (0, 1), result.err
        return json.loads(result.out)

    return findings


@pytest.mark.parametrize("name", BREAKS)
def test_a_break_is_reported_on_its_line(upgrade, name):
    old, new, plugin, text = BREAKS[name]
    (finding,) = upgrade(old, new, plugin)
    assert text in plugin.split("\n")[finding["location"]["row"] - 1]
    assert upgrade(old, old, plugin) == []


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_is_not(upgrade, name):
    assert upgrade(*HARMLESS[name]) == []


def test_a_silent_break_shows_the_old_use_and_the_successor(upgrade):
    (finding,) = upgrade(*BREAKS["shadowed"][:3])
    assert finding["code"] == "HL209" and "`View.post` no longer calls `delete`" in finding["message"]
    assert "`form_valid`" in finding["help"]
    assert [place["location"]["row"] for place in finding["related"]] == [5, 17, 22]


@pytest.mark.parametrize(
    "warning", ["warnings.warn('Use `new` instead')", "@warnings.deprecated('Use `new` instead')"]
)
def test_the_old_warning_is_the_advice(upgrade, warning):
    old = f"{warning}\ndef old(): ...\n" if warning[0] == "@" else f"def old():\n    {warning}\n"
    (finding,) = upgrade(old, "def new(): ...\n", "from host import old\n")
    assert finding["help"].endswith("warned: Use `new` instead")


def test_a_name_is_spared_where_the_host_finds_its_value_by_convention(upgrade, project):
    project.write("shop/__init__.py", "default_app_config = 'shop.apps.Shop'\n")
    releases = LOADER.format("default_app_config"), "", ""
    assert len(upgrade(*releases)) == 1
    project.write("shop/apps.py", "")
    assert upgrade(*releases) == []


def test_data_that_other_plugins_add_is_told_from_a_member_that_is_gone(upgrade, project):
    project.write("hostlint.toml", '[hosts.app]\napi = "host.App"\nextensible = ["host.App"]\n')
    plugin = "import host\ndef setup(app: host.App):\n    app.added\n    app.debug\n"
    (finding,) = upgrade("class App:\n    debug = False\n", "class App:\n    size = 0\n", plugin)
    assert "`debug`" in finding["message"]
