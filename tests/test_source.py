"""Reading, outlining and parsing, on the inputs that are known to be hard."""

import random
import re
from pathlib import Path

import pytest

from hostlint.config.settings import Options
from hostlint.engine.run import run
from hostlint.source.parse import MAX_BRACKETS, MAX_NESTING
from hostlint.source.text import MAX_BYTES
from hostlint.source.words import Word
from tools import fuzz

FAULT = "def start(service):\n    go = service.go\n    go(); KEPT[0] = go\n"
SEEDS = sorted((Path(__file__).parent / "fixtures").glob("HL*/*.py"))


def check(tmp_path, content, named=True):
    file = tmp_path / "module.py"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    report = run([str(file if named else tmp_path)], Options())
    assert report.failures == []
    return report.findings


def codes(findings):
    return [finding.code for finding in findings]


@pytest.mark.parametrize(
    "text",
    [
        'x = """\ndef not_one():\n"""\ny = 1\n',
        "x = [\n1,\n2]\nclass A:\n    y = (\n1)\n    def f(self): pass\n",
        "x = 1 + \\\n2\nif x: pass\nelse: pass\n",
        "@a\n# between\n@b(\n)\nasync def f(): pass\n",
        "class A: x = 1\nclass B(\n    A,\n):\n\tdef f(self):\n\t\tpass\n",
        'x = f"{a["k"]} {b!r:>{w}} # no comment"\ny = 2  # \' (\n',
        "import a\n\n\\\n\nclass A: pass\n",
        "match = 1\nmatch x:\n    case 1: pass\n",
        'def f(x):\n    return f"""\n{x.replace(\'"""\', "")}\nclass A: pass\n"""\ny = """\n"""\n',
        "\fdef f():\n    pass\n\f\ndef g(): pass",
        "class A:\n    def f(self):\n        pass\n  \f    def g(self): pass\n    \fx = 1\n",
        "try: pass\nexcept A : pass\nfinally: pass\nx = 1; y = 2;\n",
        "class A:\n# left\n    def f(self): pass\n  # odd\n    x = lambda: 1\n",
    ],
)
def test_the_outline_agrees_with_libcst(text):
    assert fuzz.outline_fault(text) == ""


def test_the_fuzzer_notices_a_wrong_outline(monkeypatch):
    monkeypatch.setattr(fuzz, "outline", lambda *_: [])
    assert fuzz.outline_fault("x = 1\n")


@pytest.mark.parametrize("seed", range(4))
def test_damaged_code_breaks_nothing(seed, tmp_path):
    rng = random.Random(seed)
    for _ in range(40):
        text = fuzz.mutate(rng.choice(SEEDS).read_text(encoding="utf-8"), rng)
        assert (fuzz.outline_fault(text) or fuzz.check_fault(text, tmp_path)) == "", text


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + FAULT.encode(),
        FAULT.replace("\n", "\r\n"),
        FAULT.replace("\n", "\r"),
        FAULT.replace("    ", "\t").replace("go =", "   go =").replace("\tgo()", "\t   go()"),
        FAULT.rstrip(),
        FAULT.replace("go", "gé"),
        "# coding: latin-1\ngé = service.gé\ngé()\n".encode("latin-1"),
    ],
)
def test_files_as_people_save_them(tmp_path, content, named):
    (finding,) = check(tmp_path, content, named)
    assert (finding.code, finding.location.row, finding.end_location.column - finding.location.column) == (
        "HL101",
        2,
        10,
    )


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"# \xff\nv = 1\n", "decode"),
        ("x = 1\n".encode("utf-16"), "UTF-16"),
        (b"#" * (MAX_BYTES + 1), "limit"),
    ],
    ids=["bad-bytes", "utf-16", "too-large"],
)
def test_an_unreadable_file_names_its_cause(tmp_path, content, cause, named):
    (finding,) = check(tmp_path, content, named)
    assert finding.code == "HL001" and cause in finding.message


def in_checked_function(expression):
    return f"def deep(service):\n    go = service.go\n    go(); KEPT[0] = go\n    x = {expression}\n"


@pytest.mark.parametrize(
    "expression",
    [
        "+".join("a" * 7300),
        "[" * 2150 + "]" * 2150,
        "a" + ".b()" * 3300,
        "1\n    if a: pass\n" + "    elif a: pass\n" * 8500,
        " ".join(['"s"'] * (MAX_NESTING + 200)),
        "-" * 9000 + "1",
        "lambda: " * 5000 + "1",
        "(" * (MAX_BRACKETS + 1) + "1" + ")" * (MAX_BRACKETS + 1),
        'f"{' + "+".join("a" * 7300) + '}"',
    ],
    ids=["sum", "lists", "calls", "elifs", "strings", "signs", "lambdas", "brackets", "f-string"],
)
def test_code_past_a_limit_costs_one_definition(tmp_path, expression):
    findings = check(tmp_path, FAULT + in_checked_function(expression))
    assert codes(findings) == ["HL101", "HL001"]
    assert "limit" in findings[1].message


@pytest.mark.parametrize(
    "expression",
    [
        "+".join("a" * 1000),
        "[" * 150 + "]" * 150,
        "a" + ".b()" * 400,
        " ".join(['"s"'] * 1000),
        "not(lambda:c)",
    ],
    ids=["sum", "lists", "calls", "strings", "tight-lambda"],
)
def test_deep_but_valid_code_is_checked(tmp_path, expression):
    assert codes(check(tmp_path, in_checked_function(expression))) == ["HL101"]


def test_valid_code_that_libcst_refuses_costs_one_definition(tmp_path):
    assert codes(check(tmp_path, FAULT + in_checked_function("1\n    (a): int = 1"))) == ["HL101", "HL001"]


def test_positions_survive_what_libcst_loses_in_printing(tmp_path):
    text = "def f(svc):\n    try: x = f'{a!r }'\n    except E   \\\n  : pass\n    A.b= svc.get\n"
    assert [finding.location for finding in check(tmp_path, text)] == [(5, 10)]


def test_only_a_named_file_is_read_whole(tmp_path):
    assert codes(check(tmp_path, "def f(:\n", named=True)) == ["HL001"]
    assert codes(check(tmp_path, "def f(:\n", named=False)) == []


def test_an_unclosed_bracket_does_not_stretch_an_ignore_comment(tmp_path):
    text = (
        "def typing():\n    foo(\n"
        + FAULT.replace("service.go", "service.go  # hostlint: ignore[HL101]")
        + FAULT
    )
    assert [(one.code, one.location.row) for one in check(tmp_path, text) if one.code != "HL001"] == [
        ("HL101", 7)
    ]


def test_a_word_is_found_alike_before_and_after_a_long_text_is_indexed():
    text = "go(a); ago(b); go_on(c); x.go\n" * 8_000
    expected = [match.start() for match in re.finditer(r"\bgo\(", text)][1:]
    for _ in range(150):
        assert Word("absent").search(text) is None
        assert Word("go", r"\(").search(text, 1).start() == expected[0]
    assert [match.start() for match in Word("go", r"\(").finditer(text, 1)] == expected
