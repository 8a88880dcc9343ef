"""The fixes for stored and weakly held methods: each fixed program is run."""

import subprocess
import sys

import pytest

import hostlint
from hostlint.fixes.apply import fixed_text

MAIL = """\
class MailService:
    def send(self, text):
        print("first", text)

    async def deliver(self, text):
        print("delivered", text)


class Other:
    def send(self, text):
        print("second", text)


class Context:
    mail_service = MailService()


context = Context()
"""
PLUGIN = """
class Plugin:
    def __init__(self):
        {store}

    def run(self):
        {use}
"""


def plugin(store="self.send = context.mail_service.send", use="self.send('a')"):
    return MAIL + PLUGIN.format(store=store, use=use)


WEAK = """
class Ticket:
    def __init__(self):
        self.on_done = {ref}(self.settle)

    def settle(self):
        print("settled")


ticket = Ticket()
ticket.on_done()()
"""
FIXED = {
    "attribute": (plugin() + "made = Plugin()\ncontext.mail_service = Other()\nmade.run()\n", "second a"),
    "module": (
        MAIL + "send = context.mail_service.send\nContext.mail_service = Other()\nsend('a')\n",
        "second a",
    ),
    "module-async": (
        MAIL + "deliver = context.mail_service.deliver\nimport asyncio, inspect\nasyncio.run(deliver('a'))\n"
        "print(inspect.iscoroutinefunction(globals()['deliver']))\n",
        "delivered a True",
    ),
    "weak-by-module": ("import weakref\n" + WEAK.format(ref="weakref.ref"), "settled"),
    "weak-by-name": ("from weakref import ref\n" + WEAK.format(ref="ref"), "settled"),
    "weak-by-star": ("from weakref import *\n" + WEAK.format(ref="ref"), "settled"),
}
NOT_FIXED = {
    "async": plugin("self.send = context.mail_service.deliver", "return self.send('a')"),
    "awaited": "class Plugin:\n    def __init__(self, service):\n        self.send = service.send\n\n"
    "    async def run(self):\n        await self.send()\n",
    "inspected": plugin(use="print(self.send.__name__)\n        self.send('a')"),
    "tested": plugin(use="if self.send:\n            self.send('a')"),
    "passed-on": plugin(use="self.bus.subscribe(self.send)\n        self.send('a')"),
    "pickled": "import pickle\n" + plugin(),
    "probed": plugin(
        "try:\n            self.send = context.mail_service.send\n        except AttributeError:\n"
        "            self.send = print"
    ),
    "on-the-class": plugin().replace("def __init__(self)", "@classmethod\n    def bind(self)"),
    "module-passed-on": MAIL + "send = context.mail_service.send\nsend('a')\nprint(send.__self__)\n",
    "weak-owner-has-slots": "import weakref\n"
    + WEAK.format(ref="weakref.ref").replace("Ticket:\n", "Ticket:\n    __slots__ = ('on_done',)\n"),
    "weak-of-unknown-kind": "import weakref\nclass Timer:\n    def __init__(self, owner):\n"
    "        self.callback = weakref.ref(owner.on_timeout)\n\n"
    "    def fire(self):\n        self.callback()()\n",
}


def findings_in(program, folder):
    (folder / "pyproject.toml").touch()
    (folder / "app.py").write_text(program, encoding="utf-8")
    return hostlint.check(folder, select="HL1", strict=True, jobs=1)


@pytest.mark.parametrize("name", FIXED)
def test_what_a_fixed_program_prints(name, tmp_path):
    program, printed = FIXED[name]
    [finding] = findings_in(program, tmp_path)
    assert finding.fix is not None
    assert findings_in(fixed_text(program, [finding.fix]), tmp_path) == []
    done = subprocess.run(
        [sys.executable, "app.py"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.stdout.split() == printed.split(), done.stderr


@pytest.mark.parametrize("name", NOT_FIXED)
def test_no_fix_is_offered_that_could_do_harm(name, tmp_path):
    [finding] = findings_in(NOT_FIXED[name], tmp_path)
    assert finding.fix is None
