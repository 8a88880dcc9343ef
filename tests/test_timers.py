"""The catalogue of timers, its keys, and the analysis as a plugin uses it."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import hostlint
from hostlint.testing import assert_source

DOCS = Path(__file__).parents[1] / "docs" / "timers.md"
# A timer's import and call, what an error in `work` gives, and whether an `async def` is dropped.
TIMERS = [
    ("threading", "threading.Timer(1, work)", "HL301 warning", True),
    ("threading", "threading.Thread(None, work)", "", True),
    ("sched", "sched.scheduler().enterabs(1, 1, action=work)", "HL301 error", True),
    ("asyncio", "asyncio.get_event_loop().call_at(1, work)", "HL301 warning", True),
    ("asyncio", "asyncio.get_event_loop().call_soon_threadsafe(work)", "", True),
    ("asyncio", "asyncio.get_event_loop().run_in_executor(None, work)", "", True),
    ("concurrent.futures", "concurrent.futures.ThreadPoolExecutor().submit(work)", "", True),
    ("signal", "signal.signal(signal.SIGALRM, work)", "", True),
    ("asyncio", "task.add_done_callback(work)", "", True),
    ("atexit", "atexit.register(work)", "", True),
    ("tkinter", "tkinter.Tk().after(1, work)", "HL301 warning", True),
    ("tkinter", "tkinter.Tk().after_idle(work)", "", True),
    ("PyQt6.QtCore", "PyQt6.QtCore.QTimer.singleShot(1, kind, work)", "HL301 error", True),
    ("PyQt5.QtCore", "PyQt5.QtCore.QTimer().timeout.connect(work)", "HL301 error", True),
    ("PySide6.QtCore", "PySide6.QtCore.QTimer(timeout=work)", "HL301 strict", True),
    ("tornado.ioloop", "tornado.ioloop.IOLoop.current().call_later(1, work)", "HL301 strict", False),
    ("tornado.ioloop", "tornado.ioloop.PeriodicCallback(work, 1)", "HL301 strict", False),
    ("twisted.internet.reactor", "twisted.internet.reactor.callLater(1, work)", "HL301 strict", True),
    ("twisted.internet.task", "twisted.internet.task.LoopingCall(work)", "HL302", False),
    ("twisted.internet.task", "twisted.internet.task.LoopingCall.withCount(work)", "HL302", False),
    ("twisted.internet.task", "twisted.internet.task.deferLater(clock, 1, work)", "HL301 strict", True),
    ("apscheduler.schedulers.asyncio as a", "a.AsyncIOScheduler().add_job(work)", "HL301 strict", False),
    ("apscheduler.schedulers.background as a", "a.BackgroundScheduler().add_job(work)", "HL301 strict", True),
    ("schedule", "schedule.every(5).minutes.do(work)", "", True),
    ("gevent", "gevent.spawn_later(1, run=work)", "HL301 strict", True),
    ("trio", "nursery.start_soon(work)", "", False),
    ("gi.repository", "gi.repository.GLib.timeout_add(1, work)", "HL302", True),
    ("kivy.clock", "kivy.clock.Clock.schedule_once(work)", "HL301 error", True),
    ("textual.app", "textual.app.App().set_timer(1, work)", "HL301 error", False),
    ("homeassistant.helpers.event as e", "e.async_call_later(hass, 1, work)", "HL301 strict", False),
    ("homeassistant.helpers.event as e", "e.async_track_time_interval(hass, work, 1)", "HL301 strict", False),
    ("sublime", "sublime.set_timeout_async(work, 1)", "HL301 strict", False),
    ("bpy", "bpy.app.timers.register(work)", "HL302", True),
]


def program(module, call, header, body, marker):
    comment = f"  # expect: {marker}" if marker else ""
    return f"import {module}\n\n{header} work(*given):\n    {body}\n    return True\n\n{call}{comment}\n"


def test_each_timer_is_judged_by_what_an_error_does():
    files = {
        f"timer_{number}.py": program(module, call, "def", "open('reading.txt')", marker)
        for number, (module, call, marker, _) in enumerate(TIMERS)
    }
    assert len(assert_source(files, select=["HL3"])) == sum(bool(row[2]) for row in TIMERS)


def test_each_timer_awaits_or_drops_a_coroutine():
    files = {
        f"timer_{number}.py": program(module, call, "async def", "pass", "HL303" * drops)
        for number, (module, call, _, drops) in enumerate(TIMERS)
    }
    assert len(assert_source(files, select=["HL3"])) == sum(row[3] for row in TIMERS)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('names = ["a.b"]\non-error = "dies"', 'timers.mine.on-error` must be one of "exits"'),
        ('names = ["a.b"]\nrepeat = true', "repeats"),
        ("callback = 1", "needs one of these keys: names, methods"),
    ],
)
def test_a_bad_timer_is_refused(tmp_path, table, words):
    (tmp_path / "hostlint.toml").write_text(f"[timers.mine]\n{table}\n")
    (tmp_path / "app.py").touch()
    with pytest.raises(hostlint.HostlintError, match=re.escape(words)):
        hostlint.check(tmp_path)


def block(language):
    return re.search(rf"```{language}\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]


def test_the_documented_settings_work():
    app = """
        import acme.clock
        from acme.errors import logged

        @logged
        def guarded(feed):
            feed.poll()

        def start(feed):
            acme.clock.every(5, feed.poll)  # expect: HL302
            acme.clock.every(5, guarded, feed)
            acme.clock.every(5, acme.metrics.flush)
    """
    assert assert_source({"pyproject.toml": block("toml"), "app.py": app}, select=["HL3"])


def test_the_documented_plugin_works(tmp_path):
    plugin = tmp_path / "plugin.py"
    plugin.write_text(block("python"))
    source = """
        class Link:
            def __del__(self):  # expect: ACME002 "self.socket.send(...)"
                self.socket.send(b"bye")

        class Careful:
            def __del__(self):
                try:
                    self.socket.send(b"bye")
                except Exception:
                    pass
    """
    assert assert_source(source, plugins=[plugin], select=["ACME002"])


POLLER = """\
import threading
import time

rounds = []


def work():
    rounds.append(1)
    if len(rounds) == 1:
        raise OSError("offline")
    if len(rounds) == 3:
        stopped.set()


stopped = threading.Event()


def poll():
{body}


thread = threading.Thread(target=poll)
thread.start()
thread.join()
assert len(rounds) == 3
"""
LOOPS = {
    "bare": "work()\ntime.sleep(0.001)",
    "pause-on-the-same-line": "time.sleep(0.001); work()",
    "narrow": "try:\n    work()\nexcept KeyError:\n    print('no key')\ntime.sleep(0.001)",
    "finally": "try:\n    work()\nfinally:\n    time.sleep(0.001)",
    "leaves": "try:\n    work()\nexcept Exception as error:\n    print(error)\n    break\ntime.sleep(0.001)",
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_fixed_loop_survives_its_error(tmp_path, name):
    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode

    body = "    while not stopped.is_set():\n" + textwrap.indent(LOOPS[name], " " * 8)
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "poller.py").write_text(POLLER.format(body=body))
    assert run("poller.py") == 1
    assert run("-m", "hostlint", "check", "--fix", "--unsafe-fixes") == 0
    assert run("poller.py") == 0
    assert (tmp_path / "poller.py").read_text().count("try:") == 1
