import pytest

from hostlint.flow import always_follows, always_precedes, can_follow
from hostlint.semantic import reaching
from hostlint.source.syntax import assigned


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("first(); then()", True),
        ("then(); first()", False),
        ("if x: first()\n else: then()", False),
        ("while x:\n  then()\n  first()", True),
        ("while x:\n  then()\n  first()\n  break", False),
        ("if x:\n  first()\n  stop()\n then()", False),
        ("try:\n  first()\n  return\n finally: then()", True),
        ("try: first()\n except E: then()", True),
    ],
)
def test_can_follow(program, body, expected):
    p = program(f"import sys\ndef stop(): sys.exit(1)\ndef f(x):\n {body}")
    assert can_follow(p.node("first()"), p.node("then()")) is expected


def test_dominance(program):
    p = program("def f(x):\n if x: a()\n else: b()\n c()\n if x: return\n d()")
    a, b, c, d = (p.node(f"{name}()") for name in "abcd")
    assert always_precedes([a, b], c) and not always_precedes([a], c)
    assert always_follows(a, [c]) and not always_follows(a, [d])


@pytest.mark.parametrize("header", ["def f(c):", "if True:", "class C:"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("x = 1\n x = 2\n use(x)", "2"),
        ("x = 1\n if c: x = 2\n else: x = 3\n use(x)", "23"),
        ("x = 1\n if c:\n  x = 2\n  raise E\n use(x)", "1"),
        ("x = 1\n while c:\n  use(x)\n  x = 2", "12"),
        ("x = 1\n try: x = 2\n except E: use(x)", "1"),
        ("x = 1\n c and (x := 2)\n use(x)", "12"),
    ],
)
def test_reaching_definitions(program, header, body, expected):
    p = program(f"{header}\n {body}")
    use = p.node("use(x)").args[0].value
    assert "".join(assigned(target).value for target in reaching(use)) == expected
