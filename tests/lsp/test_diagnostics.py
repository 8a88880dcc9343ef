import asyncio
import json
import shutil
import tokenize
from pathlib import Path

import pytest
from lsprotocol import types

from .driver import codes, run_hostlint, started, until, write

pytestmark = pytest.mark.asyncio(loop_scope="session")
FIXTURES = Path(__file__).parents[1] / "fixtures"


def as_json(diagnostic):
    """A diagnostic in UTF-32, in the terms of `--output-format json`."""

    def place(position):
        return {"row": position.line + 1, "column": position.character + 1}

    related = [
        (one.message, one.location.uri, place(one.location.range.start))
        for one in diagnostic.related_information or ()
    ]
    severity = types.DiagnosticSeverity(diagnostic.severity).name.lower()
    ends = place(diagnostic.range.start), place(diagnostic.range.end)
    return diagnostic.code, severity, diagnostic.message, *ends, related


async def test_every_fixture_gets_what_the_command_line_gives_it(tmp_path):
    for case in FIXTURES.glob("HL*/*"):
        folder = tmp_path / case.parent.name / case.name.removesuffix(".py")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copytree(case, folder, dirs_exist_ok=True) if case.is_dir() else shutil.copy(case, folder)
        (folder / "pyproject.toml").touch()
    files = sorted(tmp_path.glob("**/*.py"))
    found = {}
    async with started("--strict", encoding="utf-32") as editor:
        for file in files:
            with tokenize.open(file) as text:
                uri = editor.open(file, text.read())
            found[file] = [as_json(one) for one in await editor.pull(uri)]
            editor.close(uri)
        assert editor.messages == []
    flags = "--strict", "--force-exclude", "--no-cache", "--output-format=json"
    rows = json.loads(run_hostlint(tmp_path, "check", *flags, *files).stdout)
    expected = {file: [] for file in files}
    for row in rows:
        related = [
            (one["message"], (tmp_path / one["filename"]).as_uri(), one["location"]) for one in row["related"]
        ]
        fields = [row[key] for key in ("code", "severity", "message", "location", "end_location")]
        expected[tmp_path / row["filename"]].append((*fields, related))
    assert len(rows) > 50
    assert found == expected


async def test_unsaved_text_is_pushed_and_cleared_on_close(listener, project):
    write(project, {"a.py": "new()\n"})
    uri = listener.open(project / "a.py")
    await listener.pushed(uri, [])
    listener.edit(uri, "new()\nold()\n")
    (one,) = await listener.pushed(uri, ["TOY1"])
    assert (one.source, one.severity, listener.marked(uri, one.range)) == ("hostlint", 2, "old")
    listener.close(uri)
    await until(lambda: listener.published[-1].uri == uri and not listener.published[-1].diagnostics)


async def test_an_editor_that_pulls_gets_nothing_twice(editor, project):
    assert editor.offers.diagnostic_provider.inter_file_dependencies
    uri = editor.open(project / "new file é.py", "old()\n")
    assert codes(await editor.pull(uri)) == ["TOY1"]
    asked = editor.client.diagnostic_refresh_count
    editor.edit(uri, "old()\nold()\n")
    await until(lambda: editor.client.diagnostic_refresh_count > asked)  # where others get a push
    assert editor.published == []


@pytest.mark.parametrize(
    "typed", ["def half(a, ", "def half():\n    x = [call(", 'def half():\n    x = "ab', "def"]
)
async def test_a_half_typed_function_costs_only_itself(editor, project, typed):
    text = f"def before():\n    old()\n\n\n{typed}\n\n\ndef after():\n    old()\n"
    ignored = "def last():\n    old()  # hostlint: ignore[TOY1]\n"
    found = await editor.pull(editor.open(project / "a.py", text + ignored))
    assert codes(found) == ["TOY1", "HL001", "TOY1"]


@pytest.mark.parametrize("docstring", ['"""', '"""Half (of it', '"""Nearly.""'])
async def test_a_half_typed_docstring_costs_one_function(editor, project, docstring):
    whole = 'def whole():\n    """It\'s done."""\n    old()\n\n\n'
    found = await editor.pull(
        editor.open(project / "a.py", f"{whole}def half():\n    {docstring}\n\n\n{whole * 2}")
    )
    assert codes(found) == ["TOY1", "HL001", "TOY1", "TOY1"]


async def test_a_burst_of_edits_is_checked_once(listener, project):
    uri = listener.open(project / "a.py", "toy_wait()\n")
    await until((project / "a.waiting").exists)
    for count in range(1, 31):
        listener.edit(uri, "old()\n" * count)
    await listener.actions("file:///not/open.py")  # answered after the edits have been taken in
    (project / "a.go").touch()
    await listener.pushed(uri, ["TOY1"] * 30)
    assert [one.version for one in listener.published if one.uri == uri] == [31]


async def test_a_pull_that_an_edit_overtakes_answers_for_the_new_text(editor, project):
    uri = editor.open(project / "a.py", "toy_wait()\n")
    pull = asyncio.create_task(editor.pull(uri))
    await until((project / "a.waiting").exists)
    editor.edit(uri, "old()\n")
    await editor.actions("file:///not/open.py")
    (project / "a.go").touch()
    assert codes(await pull) == ["TOY1"]


@pytest.mark.parametrize("coding", ["latin-1", "ascii", "utf-8"])
async def test_the_editors_text_agrees_with_its_coding_line(editor, project, coding):
    uri = editor.open(project / "a.py", f"# coding: {coding}\nx = 'é😀', old()\n")
    assert [editor.marked(uri, one.range) for one in await editor.pull(uri)] == ["old"]


@pytest.mark.parametrize("text", ["# coding: nonsense\n", "# coding: rot13\n", "a = 1\0\n"])
async def test_text_that_python_cannot_decode_is_a_finding(editor, project, text):
    assert codes(await editor.pull(editor.open(project / "a.py", text))) == ["HL001"]
    assert editor.messages == []


async def test_buffers_and_scripts_without_a_suffix_are_checked(editor, project):
    for file in ("untitled:Untitled-1", project / "script"):
        assert codes(await editor.pull(editor.open(file, "old()\n"))) == ["TOY1"]


async def test_what_is_not_the_projects_python_is_left_alone(editor, tmp_path):
    write(tmp_path, {"app/hostlint.toml": 'extend-exclude = ["vendor"]'})
    for name in ("app/vendor/a.py", "app/.venv/a.py", "env/site-packages/library/a.py"):
        assert await editor.pull(editor.open(tmp_path / name, "old()\n")) == []
    assert await editor.pull(editor.open(tmp_path / "app/notes.txt", "old(", "plaintext")) == []
