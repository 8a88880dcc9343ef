import shutil
import sysconfig
import venv

import pytest

import hostlint
from hostlint.flow import Verdict, covers, error_class, escaping_errors, handling, handling_anywhere

YES, NO, UNKNOWN = Verdict


@pytest.mark.parametrize(
    ("caught", "error", "verdict"),
    [
        ("socket.error", "ConnectionResetError", YES),
        ("IOError", "urllib.error.URLError", YES),
        ("asyncio.TimeoutError", "TimeoutError", YES),
        ("ValueError", "json.JSONDecodeError", YES),
        ("json.decoder.JSONDecodeError", "json.JSONDecodeError", YES),
        ("json.JSONDecodeError", "UnicodeDecodeError", NO),
        ("json.JSONDecodeError", "ujson.JSONDecodeError", NO),
        ("Exception", "asyncio.CancelledError", NO),
        ("ConnectionError", "OSError", NO),
        ("absent.Error", "OSError", NO),
        ("absent.Error", "absent.Timeout", UNKNOWN),
    ],
)
def test_the_hierarchy(program, caught, error, verdict):
    program()
    assert covers(error_class(caught), error_class(error)) is verdict


GUARDS = """
import contextlib, functools, library
from loguru import logger

def guard(function):
    @functools.wraps(function)
    def wrapper(*args):
        try:
            return function(*args)
        except OSError:
            pass
    return wrapper

def timed(label):
    def decorate(function):
        return lambda: function()
    return decorate

@contextlib.contextmanager
def quiet():
    try:
        yield
    except Exception:
        pass

class Lock:
    def __exit__(self, *details):
        pass
"""


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("def f():\n try: risky()\n except OSError: pass", YES),
        ("def f():\n try: risky()\n except KeyError: pass", NO),
        ("def f():\n try: risky()\n except OSError: log(); raise\n except Exception: pass", NO),
        ("def f():\n try: risky()\n except OSError as e:\n  if fatal: raise e", YES),
        ("def f():\n with contextlib.suppress(OSError): risky()", YES),
        ("def f():\n with quiet(): risky()", YES),
        ("def f():\n with Lock(): risky()", NO),
        ("@guard\ndef f(): risky()", YES),
        ("@timed('f')\ndef f(): risky()", NO),
        ("@library.retry\ndef f(): risky()", UNKNOWN),
        ("@logger.catch\ndef f(): risky()", YES),
        ("@logger.catch(reraise=True)\ndef f(): risky()", NO),
        ("@logger.catch(KeyError)\ndef f(): risky()", NO),
    ],
)
def test_handling(program, code, verdict):
    p = program(GUARDS + code)
    assert handling(p.node("risky()"), error_class("OSError")).verdict is verdict


@pytest.mark.parametrize(("last", "verdict"), [("", YES), ("step9()", NO), ("library.keep(step9)", UNKNOWN)])
def test_callers_handle_an_error_at_any_distance(program, last, verdict):
    chain = "".join(f"def step{n + 1}(): step{n}(); step9()\n" for n in range(9))
    guarded = "try: step9()\nexcept OSError: pass\n"
    p = program(f"import library\ndef step0(): risky()\n{chain}{guarded}{last}")
    assert handling_anywhere(p.node("risky()"), error_class("OSError")).verdict is verdict


def test_errors_escape_by_class_from_any_depth(program):
    chain = "".join(f"def step{n + 1}(): step{n}(); step9()\n" for n in range(9))
    p = program(
        "import asyncio, json\n"
        "class Refused(KeyError): ...\n"
        "def step0():\n"
        "    try: json.loads(open('f').name)\n"
        "    except OSError as error: raise Refused from error\n"
        f"{chain}"
        "def apply(function): function()\n"
        "def fine(): pass\n"
        "async def work():\n"
        "    step9(); apply(fine)\n"
        "    reader, writer = await asyncio.open_connection()\n"
        "    await writer.drain()\n"
    )
    found = escaping_errors(p.function("work").node.body)
    assert sorted((raised.error.name, p.text(raised.node), len(raised.path)) for raised in found) == [
        ("ConnectionError", "writer.drain()", 1),
        ("OSError", "asyncio.open_connection()", 1),
        ("Refused", "step9()", 11),
        ("json.JSONDecodeError", "step9()", 11),
    ]


def test_an_installed_library_is_read_for_its_errors(tmp_path):
    (tmp_path / "libs/weather").mkdir(parents=True)
    (tmp_path / "libs/weather/__init__.py").write_text(
        "from urllib.request import urlopen\n"
        "class Offline(Exception): ...\n"
        "def forecast():\n"
        "    try: return urlopen('http://localhost')\n"
        "    except OSError as error: raise Offline from error\n"
        "def fetch_quietly():\n"
        "    try: return urlopen('http://localhost')\n"
        "    except OSError: return None\n"
    )
    environment = tmp_path / "app/.venv"
    venv.create(environment, with_pip=False)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(environment)})
    shutil.copytree(tmp_path / "libs", packages, dirs_exist_ok=True)
    loop = "def {0}():\n    while True:\n        weather.{0}(); time.sleep(1)\nthreading.Thread(target={0})\n"
    source = "import threading, time, weather\n" + loop.format("forecast") + loop.format("fetch_quietly")
    (tmp_path / "app/main.py").write_text(source)
    (tmp_path / "app/hostlint.toml").write_text("")
    [finding] = hostlint.check(tmp_path / "app", select=["HL3"])
    assert "`weather.forecast()` raises `Offline`" in finding.message
