"""Whatever an open file's findings depend on refreshes them when it changes."""

import pytest
from lsprotocol import types

from .driver import PLUGIN, codes, run_hostlint, started, until, write

pytestmark = pytest.mark.asyncio(loop_scope="session")
WEAK = "import weakref\n\n\ndef hold(callback):\n    return weakref.ref(callback)\n"
STRONG = "def hold(callback):\n    return callback\n"
CALLER = "from helper import hold\n\n\nclass A:\n    def go(self):\n        hold(self.go)\n"
HOST = "class Runtime:\n    def start(self, name): ...\n"
HOST_SETTINGS = 'search-paths = ["../host"]\n[hosts.runtime]\napi = "dsh.Runtime"\n'
HOST_CALL = "def setup(runtime):\n    runtime.start('a')\n"


async def test_an_unsaved_helper_counts_until_it_is_closed(listener, project):
    write(project, {"helper.py": STRONG, "caller.py": CALLER})
    caller, helper = listener.open(project / "caller.py"), listener.open(project / "helper.py")
    await listener.pushed(caller, [])
    listener.edit(helper, WEAK)
    await listener.pushed(caller, ["HL104"])
    listener.close(helper)
    await listener.pushed(caller, [])


async def test_an_editor_that_pulls_is_asked_to_pull_again(editor, project):
    write(project, {"helper.py": STRONG, "caller.py": CALLER})
    caller, helper = editor.open(project / "caller.py"), editor.open(project / "helper.py")
    assert await editor.pull(caller) == []
    editor.client.text_document_did_save(
        types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(caller))
    )
    asked = editor.client.diagnostic_refresh_count
    editor.edit(helper, WEAK)
    await until(lambda: editor.client.diagnostic_refresh_count > asked)
    assert codes(await editor.pull(caller)) == ["HL104"]


async def test_a_helper_that_comes_and_goes(editor, project):
    assert [one.method for one in editor.registered] == ["workspace/didChangeWatchedFiles"]
    caller = editor.open(project / "caller.py", CALLER)
    assert await editor.pull(caller) == []
    write(project, {"helper.py": WEAK})
    editor.report_change(project / "helper.py")
    assert codes(await editor.pull(caller)) == ["HL104"]
    (project / "helper.py").unlink()
    assert await editor.pull(caller) == []


async def test_a_host_outside_the_workspace_changes_unannounced(listener, tmp_path):
    write(tmp_path, {"host/dsh.py": HOST, "app/hostlint.toml": HOST_SETTINGS})
    uri = listener.open(tmp_path / "app/plugin.py", HOST_CALL)
    await listener.pushed(uri, [])
    write(tmp_path, {"host/dsh.py": HOST.replace("name", "name, request")})
    (finding,) = await listener.pushed(uri, ["HL201"])
    assert finding.related_information[0].location.uri == (tmp_path / "host/dsh.py").as_uri()
    host = listener.open(tmp_path / "host/dsh.py")
    listener.edit(host, HOST.replace("start", "launch"))
    await listener.pushed(uri, ["HL203"])


async def test_a_missing_host_is_a_message_until_it_is_installed(listener, tmp_path):
    write(tmp_path, {"host/README": "", "app/hostlint.toml": HOST_SETTINGS})
    uri = listener.open(tmp_path / "app/plugin.py", HOST_CALL + "old()\n")
    await listener.pushed(uri, [])
    write(tmp_path, {"host/dsh.py": HOST})
    await listener.pushed(uri, ["TOY1"])
    (message,) = listener.messages
    assert "dsh" in message


@pytest.mark.parametrize("bad", ["select = [", "selct = []", 'select = ["HL999"]', 'baseline = "gone.json"'])
async def test_bad_settings_are_shown_once_and_repaired_without_a_restart(listener, project, bad):
    uris = [listener.open(project / name, "old()\n") for name in ("a.py", "b.py")]
    for settings, expected in [("", ["TOY1"]), (bad, []), ("strict = true", ["TOY1"])]:
        write(project, {"hostlint.toml": settings})
        listener.report_change(project / "hostlint.toml")
        for uri in uris:
            await listener.pushed(uri, expected)
    (message,) = listener.client.messages
    assert message.type == types.MessageType.Error
    assert str(project) in message.message


async def test_a_nearer_settings_file_takes_over(editor, project):
    uri = editor.open(project / "part/a.py", "old()\n")
    assert codes(await editor.pull(uri)) == ["TOY1"]
    write(project, {"part/pyproject.toml": '[tool.hostlint]\nignore = ["TOY"]'})
    assert await editor.pull(uri) == []


async def test_the_baseline_hides_old_findings_only(listener, project):
    write(project, {"hostlint.toml": 'baseline = "known.json"', "a.py": "old(1)\n"})
    update = ["check", *PLUGIN, "--update-baseline", "--no-cache"]
    assert run_hostlint(project, *update).returncode == 0
    uri = listener.open(project / "a.py", "risky()\n\nold(1)\n")
    (new,) = await listener.pushed(uri, ["TOY1"])
    assert listener.marked(uri, new.range) == "risky"
    write(project, {"a.py": listener.texts[uri]})
    assert run_hostlint(project, *update).returncode == 0
    await listener.pushed(uri, [])


async def test_each_workspace_folder_is_a_project_of_its_own(tmp_path):
    one, two, bare = folders = [tmp_path / name for name in ("one", "two", "bare")]
    write(
        tmp_path, {"one/hostlint.toml": 'ignore = ["TOY"]', "two/hostlint.toml": "", "bare/helper.py": WEAK}
    )
    async with started(*PLUGIN, folders=folders[:2]) as editor:
        uris = [editor.open(file, "old()\n") for file in (one / "a.py", two / "a.py", "untitled:1")]
        assert [codes(await editor.pull(uri)) for uri in uris] == [[], ["TOY1"], []]
        write(bare, {"scripts/caller.py": CALLER})
        caller = editor.open(bare / "scripts/caller.py")
        assert await editor.pull(caller) == []
        event = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(bare.as_uri(), "bare")], [])
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        assert codes(await editor.pull(caller)) == ["HL104"]


async def test_a_package_becomes_a_host_when_it_is_installed(listener, tmp_path):
    site = "app/.venv/lib/python3.11/site-packages"
    write(tmp_path, {f"{site}/other.py": "", "app/pyproject.toml": ""})
    uri = listener.open(tmp_path / "app/plugin.py", "import dsh\n\ndsh.Runtime().start()\n")
    await listener.pushed(uri, [])
    write(tmp_path, {f"{site}/dsh.py": HOST})
    await listener.pushed(uri, ["HL201"])
