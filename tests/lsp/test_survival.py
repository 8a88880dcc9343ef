"""What must not stop the server, and what must."""

import asyncio
import subprocess
import sys

import pytest

from .driver import PLUGIN, codes, run_hostlint, started, until, write

pytestmark = pytest.mark.asyncio(loop_scope="session")


def is_gone(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", process], capture_output=True, text=True, check=False)
    return state.stdout.strip()[:1] in ("", "Z")


@pytest.mark.parametrize("text", ["x = " + "+".join("a" * 7300), "x = " + "[" * 2200 + "]" * 2200], ids=len)
async def test_code_that_would_crash_the_parser_costs_one_statement(editor, project, text):
    assert codes(await editor.pull(editor.open(project / "a.py", f"{text}, old\nold()\n"))) == [
        "HL001",
        "TOY1",
    ]


async def test_a_check_that_kills_its_process_costs_one_file(editor, project):
    other, uri = editor.open(project / "b.py", "old()\n"), editor.open(project / "a.py", "toy_die()\n")
    (death,) = await editor.pull(uri)
    assert (death.code, "died" in death.message) == ("HL001", True)
    assert codes(await editor.pull(other)) == ["TOY1"]
    assert await editor.hover(uri, "toy_die") is None
    editor.edit(uri, "old()\n")
    assert codes(await editor.pull(uri)) == ["TOY1"]


async def test_a_plugin_may_print_and_read(editor, project):
    (finding,) = await editor.pull(editor.open(project / "a.py", "toy_print()\n"))
    assert finding.message == "Read ''"


async def test_a_rule_that_crashes_is_named_and_hides_nothing(editor, project):
    assert codes(await editor.pull(editor.open(project / "a.py", "toy_raise(old)\n"))) == ["TOY1"]
    (message,) = editor.messages
    assert "TOY2" in message and "toy_rules.py" in message


async def test_no_code_is_loaded_without_the_flag(project, monkeypatch):
    trap = "open('ran', 'w')\n"
    write(project, {"toy_rules.py": trap, "libcst.py": trap, "a.py": "import toy_rules\nold()\n"})
    monkeypatch.chdir(project)
    async with started(folders=[project]) as editor:
        uri = editor.open(project / "a.py")
        assert await editor.pull(uri) == []
        assert editor.messages == []
        write(project, {"hostlint.toml": 'plugins = ["toy_rules.py"]'})
        assert await editor.pull(uri) == []
        assert "plugins" in editor.messages[0]
    assert not (project / "ran").exists()
    assert editor.process.returncode == 0


@pytest.mark.parametrize("how", ["pipe closed", "editor died", "server killed"])
async def test_nothing_is_left_running_even_in_mid_check(project, how):
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", "input()", stdin=subprocess.PIPE)
    async with started(*PLUGIN, pull=False, process_id=parent.pid) as editor:
        editor.open(project / "a.py", "toy_wait()\n")
        note = project / "a.waiting"
        worker = await until(lambda: note.exists() and note.read_text())
        if how == "pipe closed":
            editor.process.stdin.close()
        else:
            (parent if how == "editor died" else editor.process).kill()
        await until(lambda: editor.process.returncode is not None and is_gone(worker))
    await parent.communicate(b"\n")
    assert editor.process.returncode != 0


async def test_a_missing_plugin_is_refused_at_the_start(project):
    done = run_hostlint(project, "server", "--plugin", "gone.py")
    assert (done.returncode, done.stdout) == (2, "")
    assert "gone.py: no such file" in done.stderr


async def test_plugins_that_do_not_load_give_one_message_and_hide_nothing(project):
    write(project, {"rules/one.py": "import gone", "rules/two.py": "raise SystemExit"})
    async with started(*PLUGIN, "--plugin", str(project / "rules")) as editor:
        assert codes(await editor.pull(editor.open(project / "a.py", "old()\n"))) == ["TOY1"]
        (message,) = editor.messages
        assert "one.py:1" in message and "1 more" in message
        assert "two.py:1" in editor.client.log_messages[1].message
