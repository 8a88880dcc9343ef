"""What each pack adds, against a host that is cut down to the classes which the pack names."""

from pathlib import Path

import pytest

from hostlint.config.catalogue import read_data
from hostlint.testing import assert_findings, assert_source

PACKS = sorted((Path(__file__).parents[2] / "rules" / "packs").glob("*.toml"))


def packages(files):
    """Adds the `__init__.py` files, and puts everything in an environment."""
    folders = {f"{folder}/__init__.py": "" for name in files for folder in Path(name).parents[:-1]}
    return {f"site-packages/{name}": text for name, text in (folders | files).items()}


def check(pack, host, source):
    settings = f'packs = ["{pack}"]\npython = "site-packages"'
    assert assert_source(packages(host) | {"hostlint.toml": settings, "plugin.py": source}, select=["HL2"])


@pytest.mark.parametrize("path", PACKS, ids=lambda path: path.stem)
def test_every_receiver_holds_its_class(path):
    files, lines = {}, []
    for host in read_data(str(path))["hosts"].values():
        for receiver in host["receivers"]:
            module, _, name = host["api"].rpartition(".")
            file = f"{module.replace('.', '/')}/__init__.py"
            files[file] = f"{files.get(file, '')}class {name}:\n    def go(self): ...\n"
            lines += [f"def use({receiver.partition('.')[0]}):", f"    {receiver}.go(1)  # expect: HL201"]
    package = read_data(str(path))["package"]
    files[f"{package}/__init__.py"] = files.get(f"{package}/__init__.py", "") + "def go(): ...\n"
    check(path.stem, files, "\n".join([f"import {package}", f"{package}.go(1)  # expect: HL201", *lines]))


def test_sphinx_events_of_a_version_that_does_not_declare_them():
    host = {"sphinx/application.py": "class Sphinx:\n    def connect(self, event, callback): ...\n"}
    source = """
        def setup(app):
            app.connect("build-finished", lambda app: None)  # expect: HL204
            app.connect("build-finished", lambda sphinx, error: None)
            app.connect("an-extensions-own-event", lambda: None)
    """
    check("sphinx", host, source)


def test_django_adds_members_at_run_time():
    host = {
        "django/http/__init__.py": "class HttpRequest: ...\n",
        "django/db/models/base.py": "class Model: ...\n",
        "django/template/base.py": "class Token:\n    def split_contents(self): ...\n",
    }
    source = """
        from django.db.models.base import Model
        from django.http import HttpRequest

        def view(request: HttpRequest, book: Model):
            print(request.htmx, book.get_state_display())
            request.is_ajax()  # expect: HL203

        @register.tag
        def table(parser, token):
            token.split_contents(1)  # expect: HL201

        def authenticate(token):
            token.split_contents(1)
    """
    check("django", host, source)


def test_fixtures_of_the_real_pytest(sandbox):
    source = """
        import pytest

        @pytest.fixture
        def server(request, monkeypatch):
            request.addfinalizer()  # expect: HL201
            monkeypatch.setenv("A")  # expect: HL201
            return request.param, request.config.workerinput

        def handle(request):
            request.addfinalizer()
    """
    sandbox.write({"hostlint.toml": 'packs = ["pytest"]', "conftest.py": source})
    assert assert_findings(sandbox.root, select=["HL2"])


def test_a_method_that_django_calls_but_does_not_declare():
    source = """
        from django.db.models.fields import Field

        class Old(Field):
            def from_db_value(self, value, expression, connection, context): ...  # expect: HL205

        class New(Field):
            def from_db_value(self, raw, *_): ...
    """
    check("django", {"django/db/models/fields/__init__.py": "class Field: ...\n"}, source)


def test_discord_takes_the_event_from_the_name_of_the_function():
    host = {
        "discord/__init__.py": "class Message:\n    def reply(self, text): ...\n",
        "discord/ext/commands/__init__.py": """
            class Bot:
                def event(self, function): ...
            class Cog:
                @classmethod
                def listener(cls, name=None): ...
        """,
    }
    source = """
        from discord.ext import commands

        bot = commands.Bot()

        @bot.event
        async def on_member_update(member): ...  # expect: HL204

        class Greeter(commands.Cog):
            @commands.Cog.listener()
            async def on_message(self, message):
                message.reply()  # expect: HL201

            @commands.Cog.listener("on_ready")
            async def on_message_edit(self): ...
    """
    check("discord", host, source)


def test_a_listener_on_the_bus_of_home_assistant_gets_the_event():
    core = """
        class Event: ...
        class EventBus:
            def listen_once(self, event_type, listener): ...
        class HomeAssistant:
            def __init__(self):
                self.bus = EventBus()
    """
    source = """
        def setup(hass, config):
            hass.bus.listen_once("stop", lambda: None)  # expect: HL204
            hass.bus.listen_once("stop", lambda event: None)
    """
    check("homeassistant", {"homeassistant/core.py": core}, source)


def test_a_pack_supplies_the_result_type_that_datasette_leaves_out():
    host = {
        "datasette/app.py": "class Datasette:\n    def get_database(self, name): return self.known[name]\n",
        "datasette/database.py": "class Database:\n    def table_names(self): ...\n",
    }
    source = """
        def tables(datasette):
            return datasette.get_database("a").table_names(1)  # expect: HL201
    """
    check("datasette", host, source)
