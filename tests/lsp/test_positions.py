import pytest

from .driver import PLUGIN, started, write

pytestmark = pytest.mark.asyncio(loop_scope="session")
LINES = [
    "a = '😀é\u2028', old()  # \x0c \x85",
    "\x0c",
    "def f():",
    "\tb = '😀😀', toy_spread, 1",
    "c = '中', old",
]
HELPER = "import weakref\n\n\ndef hold(callback):\n    return '😀é', weakref.ref(callback)\n"
CALLER = "from helper import hold\n\n\nclass A:\n    def go(self):\n        hold(self.go)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_ranges_edits_and_hovers(project, encoding):
    async with started(*PLUGIN, encoding=encoding) as editor:
        assert editor.offers.position_encoding == encoding
        for start, newline in [("", "\n"), ("", "\r\n"), ("", "\r"), ("\ufeff", "\r\n")]:
            text = start + newline.join(LINES)
            fixed = text.replace("old", "new").replace("toy_spread", f"({newline}    1{newline})")
            uri = editor.open(project / "a.py", text)
            found = await editor.pull(uri)
            assert [editor.marked(uri, one.range) for one in found] == ["old", "toy_spread", "old"]
            assert (await editor.hover(uri, "toy_spread")).range == found[1].range
            assert await editor.hover(uri, " toy_spread") is None
            assert editor.apply((await editor.actions(uri, "source.fixAll"))[0]) == fixed
            editor.edit(uri, text)
            for one in reversed(found):
                editor.apply((await editor.actions(uri, "quickfix", one.range))[0])
            assert editor.texts[uri] == fixed
            editor.close(uri)

        write(project, {"helper.py": HELPER, "caller.py": CALLER})
        (finding,) = await editor.pull(editor.open(project / "caller.py"))
        place = finding.related_information[0].location
        assert editor.open(project / "helper.py") == place.uri
        assert editor.marked(place.uri, place.range) == "callback"
