from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "name",
    ["neovim/hostlint.lua", "helix/languages.toml", "emacs/hostlint.el", "sublime/LSP.sublime-settings"],
)
def test_the_documented_snippet_is_the_file(name):
    page, snippet = (
        path.read_text(encoding="utf-8") for path in (ROOT / "docs/editors.md", ROOT / "editors" / name)
    )
    assert f"\n{snippet}```" in page
