"""Every way in which LibCST lets a visitor ask for nodes either works in a rule or is refused by name."""

import textwrap

import pytest

from hostlint.testing import assert_source

HEAD = "import libcst as cst, libcst.matchers as m\nfrom hostlint import Rule\n"
CODE = """\
print(1){outside}
class A:
    def f(self):
        print(2){inside}
"""
MARKER = "  # expect: X1"
REPORT = "(self, node): self.report(node, 'Found')"


def check(tmp_path, body, source, bases="Rule"):
    rule = f"class Probe({bases}):\n    code, name = 'X1', 'probe'\n" + textwrap.indent(body, "    ")
    (plugin := tmp_path / "plugin.py").write_text(HEAD + rule)
    return assert_source(source, plugins=[plugin], select=["X1"])


@pytest.mark.parametrize("bases", ["Rule", "Rule, m.MatcherDecoratableVisitor"])
@pytest.mark.parametrize(
    ("body", "outside", "inside"),
    [
        (f"@m.visit(m.Call(func=m.Name('print')))\ndef _print{REPORT}", True, True),
        (f"@m.leave(m.Integer('2') | m.Float())\ndef leave_two{REPORT}", False, True),
        (f"@m.call_if_inside(m.ClassDef())\ndef visit_Call{REPORT}", False, True),
        (f"@m.call_if_not_inside(m.FunctionDef())\ndef leave_Call{REPORT}", True, False),
        (f"@m.call_if_inside(m.ClassDef(m.Name('B')))\n@m.visit(m.Call())\ndef _call{REPORT}", False, False),
        (
            (
                "def on_visit(self, node):\n"
                "    if isinstance(node, cst.Call): self.report(node, 'Found')\n"
                "    return not isinstance(node, cst.ClassDef)"
            ),
            True,
            False,
        ),
        ("def on_leave(self, node): isinstance(node, cst.Call) and self.report(node, 'Found')", True, True),
        (f"def on_visit(self, node): return super().on_visit(node)\ndef visit_Call{REPORT}", True, True),
    ],
)
def test_decorators_and_generic_methods_are_called(tmp_path, bases, body, outside, inside):
    source = CODE.format(outside=MARKER * outside, inside=MARKER * inside)
    assert len(check(tmp_path, body, source, bases)) == outside + inside


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (f"def visit_Call_args{REPORT}", "`visit_Call_args`, but attribute visitors are not supported"),
        ("def on_leave_attribute(self, node, name): ...", "`on_leave_attribute`, but attribute visitors"),
        (f"@m.visit(m.Call() | m.Comment())\ndef _note{REPORT}", "`_note` match Comment"),
        (
            "def visit_Call(self, node): self.report(node.whitespace_after_func, 'x')",
            "not new ones, white space",
        ),
    ],
)
def test_what_cannot_work_is_refused_by_name(tmp_path, body, words):
    with pytest.raises(AssertionError, match=words):
        check(tmp_path, body, "print(1)\n")


@pytest.mark.parametrize("method", ["visit_Module", "leave_Module"])
@pytest.mark.parametrize("source", [f"x = 1{MARKER}\ndef f(): ...\n", f"{MARKER}\n"])
def test_a_module_is_reported_on_its_first_line(tmp_path, method, source):
    (finding,) = check(tmp_path, f"def {method}{REPORT}", source)
    assert finding.location == (1, 1)
