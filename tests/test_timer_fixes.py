"""The guards that the timer rules offer: each fixed program is run, and its steps are compared.

A plugin asks for the fixes, so that they are tested whatever the rules choose to report.
"""

import json
import subprocess
import sys
import textwrap

import pytest

import hostlint
from hostlint.fixes.apply import fixed_text

PLUGIN = """
import libcst as cst

from hostlint import Rule, words
from hostlint.analysis.timers.fixes import guard_callback, guard_chain, guard_loop
from hostlint.semantic import function_of
from hostlint.source.syntax import last_name
from hostlint.source.tree import enclosing, find


def calls(node, *names):
    return [call for call in find(node, cst.Call) if last_name(call.func) in names]


def fix_for(node):
    function, failing = function_of(node), calls(node.body, "work", "helper")
    if node.name.value == "poll":
        return guard_loop(enclosing(failing[0], cst.While), failing)
    if node.name.value == "chain":
        return guard_chain(function, failing, calls(node.body, "Timer"), is_delayed=True)
    return guard_callback(function, failing, repeats=True, by_result=node.name.value == "by_result")


class Guard(Rule):
    '''Offers a guard.'''

    code = "TEST001"
    name = "guard"

    @classmethod
    def triggers(cls, project):
        return words("poll", "chain", "tick", "by_result")

    def visit_FunctionDef(self, node):
        if node.name.value in ("poll", "chain", "tick", "by_result"):
            self.report(node, "unguarded", "Guard it", fix=lambda: fix_for(node))
"""
# Runs `app.main()` with no real waiting. `work` fails in the first of two rounds.
DRIVER = """
import json, logging, threading, time
import world

class Recorder(logging.Handler):
    def emit(self, record):
        world.steps.append("logged")

logging.getLogger().addHandler(Recorder())
time.sleep = lambda seconds: world.step("sleep")
import app
app.main()
print(json.dumps(world.steps))
"""
WORLD = """
import os

steps = []

def step(name):
    steps.append(name)
    if len(steps) > 50:
        os._exit(3)

def work(*given):
    if "fail" not in steps:
        step("fail")
        raise OSError("offline")
    step("work")
    return "reply"

def running():
    return "work" not in steps

class Spy:
    def __getattr__(self, name):
        return lambda *given: step(name)

def Timer(delay, callback):
    step("arm")
    return Spy()
"""
HEADER = "import time\n\nfrom world import Spy, Timer, running, step, work\n\n"


def loop(body, before="", around="{}", rest=""):
    """A program whose function `poll` has a loop with this body."""
    code = "while running():\n" + textwrap.indent(body, "    ")
    if around != "{}":
        code = around.format(textwrap.indent(code, "    "))
    function = textwrap.indent(f"{before}\n{code}", "    ")
    return f"def poll(lock, jobs):\n{function}\n\n\ndef main():\n    poll(Spy(), Spy())\n\n\n{rest}\n"


def callback(name, body, main=None, rest=""):
    """A program whose `main` runs a callback twice, as a timer would."""
    main = main or f"for due in [{name}] * 2:\n        step(str(due()))"
    function = textwrap.indent(body, "    ")
    return f"lock = Spy()\n\n\ndef {name}():\n{function}\n\n\ndef main():\n    {main}\n\n\n{rest}\n"


FIXED = {
    "what-follows-is-skipped": (
        loop("if jobs:\n    work()\njobs.clear()\ntime.sleep(1)"),
        "fail logged sleep work clear sleep",
    ),
    "a-result-is-not-used": (
        loop("reply = work()\nstep(reply)\ntime.sleep(1)"),
        "fail logged sleep work reply sleep",
    ),
    "pause-first": (loop("time.sleep(1)\nwork()\nstep('next')"), "sleep fail logged sleep work next"),
    "pause-in-the-middle": (
        loop("work()\ntime.sleep(1)\nstep('next')"),
        "fail logged sleep work sleep next",
    ),
    "pause-on-the-same-line": (loop("work(); time.sleep(1);"), "fail logged sleep work sleep"),
    "pause-in-a-branch": (loop("if not work():\n    time.sleep(1)"), "fail logged sleep work"),
    "pause-under-a-test": (loop("work()\nif not jobs:\n    time.sleep(1)"), "fail logged sleep work"),
    "pause-in-a-helper": (
        loop("work()\nrest()", rest="def rest():\n    time.sleep(1)"),
        "fail logged sleep work sleep",
    ),
    "pause-for-the-rest-of-a-period": (
        loop("start = time.time()\nwork()\nspent = time.time() - start\ntime.sleep(max(0, 5 - spent))"),
        "fail logged sleep work sleep",
    ),
    "pause-in-a-later-finally": (
        loop("work()\ntry:\n    step('next')\nfinally:\n    time.sleep(1)"),
        "fail logged sleep work next sleep",
    ),
    "pause-that-a-stop-ends": (
        loop("try:\n    lock.wait(5)\n    time.sleep(1)\nexcept KeyboardInterrupt:\n    break\nwork()"),
        "wait sleep fail logged wait sleep work",
    ),
    "release": (
        loop("lock.acquire()\nwork()\nstep('next')\nlock.release()\ntime.sleep(1)"),
        "acquire fail logged release sleep acquire work next release sleep",
    ),
    "release-in-a-helper": (
        loop("work()\ngive_back(lock)\ntime.sleep(1)", rest="def give_back(lock):\n    lock.release()"),
        "fail logged release sleep work release sleep",
    ),
    "task-done": (
        loop("job = jobs.get()\nwork(job)\nstep('next')\njobs.task_done()"),
        "get fail logged task_done get work next task_done",
    ),
    "own-finally": (
        loop("try:\n    work()\nfinally:\n    lock.release()\nstep('next')\ntime.sleep(1)"),
        "fail release logged sleep work release next sleep",
    ),
    "narrow-handler": (
        loop("try:\n    work()\nexcept KeyError:\n    pass\nstep('next')\ntime.sleep(1)"),
        "fail logged sleep work next sleep",
    ),
    "handler-that-leaves": (
        loop(
            "try:\n    reply = work()\nexcept Exception:\n    print()\n    break\nstep(reply)\ntime.sleep(1)"
        ),
        "fail sleep work reply sleep",
    ),
    "test-for-a-stop": (loop("work()\ntime.sleep(1)\nif jobs:\n    break"), "fail logged sleep"),
    "stop-by-the-result": (
        loop("reply = work()\nif not reply:\n    break\ntime.sleep(1)", before="reply = None"),
        "fail logged sleep work sleep",
    ),
    "count-of-successes": (
        loop("work()\ndone += 1\ntime.sleep(1)", before="done = 0", around="if lock:\n{}\nstep(str(done))"),
        "fail logged sleep work sleep 1",
    ),
    "cursor-from-the-reply": (
        loop("reply = work(cursor)\ncursor = reply\ntime.sleep(1)", before="cursor = None"),
        "fail logged sleep work sleep",
    ),
    "exit-passes-the-guard": (
        loop("if work() is None:\n    raise SystemExit(1)\ntime.sleep(1)"),
        "fail logged sleep work sleep",
    ),
    "outer-handler-only-logs": (
        loop("work()\ntime.sleep(1)", around="try:\n{}\nexcept Exception as error:\n    print(error)"),
        "fail logged sleep work sleep",
    ),
    "strings-keep-their-text": (
        loop("work()\nstep(repr('''a\nb''').replace(' ', '_'))\ntime.sleep(1)"),
        "fail logged sleep work 'a\\n________b' sleep",
    ),
    "chain": (
        callback("chain", "work()\nstep('next')\ntimer = Timer(1, chain)\ntimer.start()"),
        "fail logged arm start None work next arm start None",
    ),
    "chain-whose-handler-returns": (
        callback(
            "chain", "try:\n    work()\nexcept Exception:\n    print()\n    return\nTimer(1, chain).start()"
        ),
        "fail arm start None work arm start None",
    ),
    "chain-under-a-test": (
        callback("chain", "if lock:\n    work()\n    Timer(1, chain).start()"),
        "fail logged arm start None work arm start None",
    ),
    "callback": (
        callback("tick", "'Text.'\nlock.acquire()\nwork()\nstep('next')\nlock.release()"),
        "acquire fail logged release None acquire work next release None",
    ),
    "repeats-by-result": (
        callback("by_result", "work()\nstep('next')\nreturn True"),
        "fail logged True work next True",
    ),
    "repeats-by-an-early-result": (
        callback("by_result", "if work():\n    return 5\nstep('never')"),
        "fail logged 5 work 5",
    ),
}
PLAIN = loop("work()\ntime.sleep(1)")
LOGGERS = {
    "only-when-run": PLAIN
    + "if __name__ == '__main__':\n    import logging\n    log = logging.getLogger()\n",
    "only-for-types": "TYPE_CHECKING = False\nif TYPE_CHECKING:\n    import logging\n" + PLAIN,
    "set-by-a-function": "import logging\ndef set_up():\n    global log\n    log = logging.getLogger()\n"
    + PLAIN,
    "made-too-late": "import logging\n" + PLAIN + "main()\nmain = int\nlog = logging.getLogger()\n",
    "deleted": "import logging\nlog = logging.getLogger()\ndel log\n" + PLAIN,
    "rebound": "import logging\nlog = logging.getLogger()\nlog = []\n" + PLAIN,
    "alias-shadowed": "import logging as jobs\n" + PLAIN,
    "shadowed-further-out": "import logging\nlog = logging.getLogger()\ndef outer(log):\n"
    + textwrap.indent(PLAIN, "    ")
    + "    main()\ndef main():\n    outer([])\n",
}
FIXED |= {f"logger-{name}": (text, "fail logged sleep work sleep") for name, text in LOGGERS.items()}

PACED = "work()\ntime.sleep(1)"
NOT_FIXED = {
    "own-raise": loop("if not work():\n    raise LookupError\ntime.sleep(1)"),
    "own-assert": loop("assert work()\ntime.sleep(1)"),
    "raised-again": loop("try:\n    work()\nexcept Exception:\n    print()\n    raise\ntime.sleep(1)"),
    "signal-from-a-helper": loop(
        "helper()\ntime.sleep(1)",
        rest="class Done(Exception): ...\ndef helper():\n    if not work():\n        raise Done('all')",
    ),
    "iterator-runs-out": loop("work(next(jobs))\ntime.sleep(1)"),
    "finally-reconnects": loop(PACED, around="try:\n{}\nfinally:\n    lock.reconnect()"),
    "finally-drops-the-link": loop(PACED, around="try:\n{}\nfinally:\n    lock.link = None"),
    "handler-waits-for-the-error": loop(PACED, around="try:\n{}\nexcept OSError:\n    print()"),
    "handler-reconnects": loop(PACED, around="try:\n{}\nexcept Exception:\n    lock.reconnect()"),
    "reconnects-after-the-handler": loop(
        PACED, around="try:\n{}\nexcept Exception:\n    print()\nlock.open()"
    ),
    "connection-is-a-context": loop(PACED, around="with lock.connect():\n{}"),
    "caller-reconnects": loop(
        PACED, rest="def run(link):\n    try:\n        poll(1, 2)\n    finally:\n        link.open()"
    ),
    "decorator-retries": "def retried(function):\n    def run(*given):\n"
    "        try:\n            function(*given)\n"
    "        except OSError:\n            function(*given)\n    return run\n@retried\n" + PLAIN,
    "no-pause": loop("work()"),
    "only-yields": loop("work()\ntime.sleep(0)"),
    "pause-from-the-reply": loop("delay = work()\ntime.sleep(delay)"),
    "deadline-moves-on": loop("work()\ndue += 5\ntime.sleep(max(0, due - time.time()))", before="due = 0"),
    "deadline-moves-in-a-helper": loop(
        "helper(jobs)\ntime.sleep(max(0, jobs.due - time.time()))",
        rest="def helper(jobs):\n    work()\n    jobs.due += 5",
    ),
    "deadline-is-asked-for": loop("work()\ntime.sleep(jobs.idle_seconds())"),
    "event-stays-set": loop("lock.wait(5)\nwork()\nlock.clear()"),
    "index-moves-on": loop("work(jobs[index])\nindex += 1\ntime.sleep(1)", before="index = 0"),
    "rounds-are-counted": loop(
        "if left == 0:\n    break\nwork()\nleft -= 1\ntime.sleep(1)", before="left = 3"
    ),
    "flag-is-reset": loop("jobs.busy = True\nwork()\njobs.busy = False\ntime.sleep(1)"),
    "stop-is-skipped": loop("work()\nif jobs.closed:\n    jobs.finish()\n    return\ntime.sleep(1)"),
    "release-in-a-branch": loop("job = jobs.get()\nif job:\n    work(job)\n    jobs.task_done()"),
    "release-before-more-work": loop("lock.acquire()\nwork()\nlock.release()\nstep('next')\ntime.sleep(1)"),
    "release-may-not-be-held": loop("work()\nlock.acquire()\nwork()\nlock.release()\ntime.sleep(1)"),
    "released-by-another-task": loop("lock.acquire()\nwork(lock)\ntime.sleep(1)"),
    "release-of-a-result": loop("link = work()\nlink.release()\ntime.sleep(1)"),
    "release-in-the-failing-helper": loop(
        "helper(lock)\ntime.sleep(1)",
        rest="def helper(lock):\n    lock.acquire()\n    work()\n    lock.release()",
    ),
    "release-that-publishes": loop(
        "work()\nrelease()\ntime.sleep(1)", rest="def release():\n    step('publish')"
    ),
    "close-of-unknown-meaning": loop("work()\njobs.close()\ntime.sleep(1)"),
    "borrowed-and-given-back": loop("link = jobs.borrow()\nwork(link)\njobs.give(link)\ntime.sleep(1)"),
    "logging-is-shadowed": loop(PACED, before="logging = None"),
    "exception-is-shadowed": "from errors import Exception\n" + PLAIN,
    "chain-delay-from-the-reply": callback("chain", "delay = work()\nTimer(delay, chain).start()"),
    "chain-would-arm-twice": callback("chain", "work()\nTimer(1, chain).start()\nstep('next')"),
    "chain-raises-to-stop": callback(
        "chain", "if not work():\n    raise LookupError\nTimer(1, chain).start()"
    ),
    "caller-goes-on": callback("tick", "work()", rest="def close(spool):\n    tick()\n    spool.delete()"),
    "callers-caller-goes-on": callback(
        "tick", "work()", rest="def flush():\n    tick()\ndef close(spool):\n    flush()\n    spool.delete()"
    ),
    "module-goes-on": callback("tick", "work()", rest="tick()\nlock.delete()"),
    "caller-uses-the-result": callback("tick", "return work()", rest="def show():\n    print(tick())"),
    "caller-handles-the-error": callback(
        "tick", "work()", rest="def retry():\n    try:\n        tick()\n    except OSError:\n        print()"
    ),
    "result-from-the-reply": callback("by_result", "delay = work()\nreturn delay"),
}


def fix_of(program, folder):
    (folder / "pyproject.toml").touch()
    (folder / "app.py").write_text(HEADER + program, encoding="utf-8")
    plugin = folder.with_name(f"{folder.name}_plugin.py")
    plugin.write_text(PLUGIN, encoding="utf-8")
    [finding] = hostlint.check(folder, plugins=plugin, select="TEST001", jobs=1)
    return finding.fix


def run(folder):
    (folder / "world.py").write_text(WORLD, encoding="utf-8")
    command = [sys.executable, "-B", "-S", "-c", DRIVER]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", FIXED)
def test_the_steps_of_a_fixed_program(name, tmp_path):
    program, steps = FIXED[name]
    fix = fix_of(program, tmp_path)
    assert fix is not None
    (tmp_path / "app.py").write_text(fixed_text(HEADER + program, [fix]), encoding="utf-8")
    done = run(tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == steps.split()


@pytest.mark.parametrize("name", NOT_FIXED)
def test_no_fix_is_offered_that_could_do_harm(name, tmp_path):
    assert fix_of(NOT_FIXED[name], tmp_path) is None
