import pytest

from .driver import PLUGIN, codes, started, write

pytestmark = pytest.mark.asyncio(loop_scope="session")
FIX_ALL = "source.fixAll.hostlint"


async def test_a_finding_offers_its_fix_and_an_ignore_comment(editor, project):
    uri = editor.open(project / "a.py", "old()\nrisky()\n")
    safe, unsafe = await editor.pull(uri)
    fix, ignore = await editor.actions(uri, "quickfix", safe.range)
    assert (fix.title, fix.is_preferred, list(fix.diagnostics)) == ("TOY1: Use new", True, [safe])
    assert ignore.title == "TOY1: Ignore this finding"
    fix, _ = await editor.actions(uri, "quickfix", unsafe.range)
    assert (fix.title, fix.is_preferred) == ("TOY1: Use careful (changes behaviour)", False)
    assert editor.apply(fix) == "old()\ncareful()\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a:\r\n\told(old)\r\n", "if a:\r\n\t# hostlint: ignore[TOY1]\r\n\told(old)\r\n"),
        ("x = f'''\n{old}\n'''", "# hostlint: ignore[TOY1]\nx = f'''\n{old}\n'''"),
        ("x = 1 + \\\n    old\n", "# hostlint: ignore[TOY1]\nx = 1 + \\\n    old\n"),
        ("f(\n    old,  # why\n)\n", "# hostlint: ignore[TOY1]\nf(\n    old,  # why\n)\n"),
        ("@wraps\ndef f(a=old): ...\n", "@wraps\n# hostlint: ignore[TOY1]\ndef f(a=old): ...\n"),
        (
            "old(toy_print)  # hostlint: ignore[unruly] -- why\n",
            "old(toy_print)  # hostlint: ignore[unruly, TOY1] -- why\n",
        ),
        (
            "# hostlint: ignore-file[TOY2]\nold(toy_print)\n",
            "# hostlint: ignore-file[TOY2]\n# hostlint: ignore[TOY1]\nold(toy_print)\n",
        ),
    ],
)
async def test_the_ignore_comment_hides_the_finding(editor, project, before, after):
    uri = editor.open(project / "a.py", before)
    (ignore,) = [one for one in await editor.actions(uri) if "Ignore" in one.title]
    assert editor.apply(ignore) == after
    assert await editor.pull(uri) == []


async def test_a_syntax_error_cannot_be_ignored(editor, project):
    uri = editor.open(project / "a.py", "def f(:\n")
    assert codes(await editor.pull(uri)) == ["HL001"]
    assert not await editor.actions(uri)


async def test_fix_all_repeats_safe_fixes_and_leaves_other_lines_alone(editor, project):
    text = "ancient()\nrisky()\nold()  # hostlint: ignore[TOY1]\nold()\n"
    uri = editor.open(project / "a.py", text)
    before = await editor.pull(uri)
    (action,) = await editor.actions(uri, FIX_ALL)
    assert await editor.pull(uri) == before
    assert (action.kind, [one.range.start.line for one in action.edit.changes[uri]]) == (FIX_ALL, [0, 3])
    assert editor.apply(action) == "new()\nrisky()\nold()  # hostlint: ignore[TOY1]\nnew()\n"
    assert not await editor.actions(uri, FIX_ALL)


async def test_unsafe_fixes_on_request_and_plain_text_hovers(project):
    async with started(*PLUGIN, "--unsafe-fixes", markdown=False) as editor:
        uri = editor.open(project / "a.py", "risky()\n")
        shown = (await editor.hover(uri, "risky")).contents
        assert shown.kind == "plaintext"
        assert shown.value.startswith(
            "TOY1 renamed: A function has a new name.\n\nHelp: Call `careful` or <b>*"
        )
        assert editor.apply((await editor.actions(uri, FIX_ALL))[0]) == "careful()\n"


async def test_hover_on_a_finding_explains_the_rule(editor, project):
    uri = editor.open(project / "a.py", "x = 1, old()\n")
    assert (await editor.hover(uri, "old")).contents.value.split("\n\n") == [
        "**TOY1 renamed:** A function has a new name.",
        r"**Help:** Call `new` or \<b\>\*",
        "**What goes wrong:** The former name is about to go.",
    ]
    assert await editor.hover(uri, "x") is None


HOST = """
    class Job:
        def __init__(self, name, *, retries=3): ...

    class Runtime:
        def start(self, name: str, request: dict) -> Job: ...
"""
SETTINGS = """
    [hosts.job]
    api = "host.Job"

    [hosts.runtime]
    api = "host.Runtime"

    [hosts.clock]
    methods = { tick = "(seconds, /)" }
"""
PLUGIN_CODE = """\
from host import Job

def local(a): ...

def setup(ctx, clock):
    ctx.runtime.start("a", {})
    clock.tick(1)
    local(Job("b", retries=1))
    ctx.other.begin()
"""


@pytest.mark.parametrize(
    ("word", "signature"),
    [
        ("start", "start(name: str, request: dict)"),
        ("tick", "tick(seconds, /)"),
        ('Job("', "Job(name, *, retries=3)"),
        ("retries", "Job(name, *, retries=3)"),
    ],
)
async def test_hover_on_a_host_call_shows_the_signature(editor, project, word, signature):
    write(project, {"hostlint.toml": SETTINGS, "host.py": HOST})
    uri = editor.open(project / "plugin.py", PLUGIN_CODE)
    shown = await editor.hover(uri, word)
    assert signature in shown.contents.value
    assert editor.marked(uri, shown.range) == word.removesuffix('("')
    assert await editor.hover(uri, "begin") is None
    assert await editor.hover(uri, "local(J") is None
