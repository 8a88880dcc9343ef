"""`hostlint hosts` shows what the rules check against."""

from pathlib import Path

import pytest

HOST = Path(__file__).parent.parent / "fixtures" / "lock" / "host"
SETTINGS = f"""
    search-paths = [{HOST.as_posix()!r}]
    hosts.site = {{ api = "acme.Site", events.on.built = "(site, pages)" }}
    hosts.queue.methods.push = "(job, *, delay=0)"
"""


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ((), ["site (hostlint.toml)", f"  api        acme.Site (1.4) in {HOST / 'acme/site.py'}:11"]),
        (("site",), ["class Site(theme: 'Theme')", "  publish(page)", 'on("built", callback(site, pages))']),
        (("site.find",), ["find(title: str) -> parts.Page", "find(*, number: int) -> parts.Page"]),
        (("acme.parts.Router.add",), ["add(path: str, view)"]),
        (("acme.util.names",), ["slug(text, /, *, separator='-')"]),
        (("queue",), ["push(job, *, delay=0)"]),
    ],
)
def test_what_is_shown(sandbox, name, lines):
    sandbox.write({"hostlint.toml": SETTINGS})
    result = sandbox.run("hosts", *name)
    assert result.code == 0
    assert set(lines) <= set(result.out.splitlines())


@pytest.mark.parametrize(
    ("settings", "name", "message"),
    [
        (SETTINGS, ("sites",), "did you mean `site`?"),
        (SETTINGS, ("site..x",), "no host or member"),
        ("", (), "run `hostlint init`"),
        ('hosts.site.api = "nowhere.Site"', (), "needs `nowhere.Site`"),
    ],
)
def test_errors(sandbox, settings, name, message):
    sandbox.write({"hostlint.toml": settings})
    result = sandbox.run("hosts", *name)
    assert (result.code, message in result.err) == (2, True)
