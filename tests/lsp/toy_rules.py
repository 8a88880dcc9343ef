"""A plugin with predictable findings and fixes, and with every bad habit that the server must survive."""

import os
import signal
import sys
import time
from pathlib import Path

import libcst as cst

from hostlint import Fix, Rule, words
from hostlint.analysis.edits import replace

print("toy rules loaded")
RENAMES = {"ancient": ("old", True), "old": ("new", True), "risky": ("careful", False)}


class Renamed(Rule):
    """A function has a new name.

    ## What goes wrong

    The former name is about to go.
    """

    code = "TOY1"
    name = "renamed"

    @classmethod
    def triggers(cls, project):
        return words(*RENAMES, "toy_spread")

    def visit_Name(self, node):
        if node.value in RENAMES:
            name, safe = RENAMES[node.value]
            fix = Fix(f"Use {name}", safe, (replace(node, name),))
            self.report(node, f"`{node.value}` is renamed", f"Call `{name}` or <b>*", fix=lambda: fix)
        if node.value == "toy_spread":
            fix = Fix("Spread", True, (replace(node, "(\n    1\n)"),))
            self.report(node, "Too tight", fix=lambda: fix)


class Unruly(Rule):
    """Misbehaves on request."""

    code = "TOY2"
    name = "unruly"

    @classmethod
    def triggers(cls, project):
        return words("toy_print", "toy_raise", "toy_die", "toy_wait")

    def visit_Name(self, node: cst.Name):
        if node.value == "toy_print":
            print("Content-Length: 5\r\n\r\nnoise", flush=True)
            os.write(1, b"more noise")
            self.report(node, f"Read {sys.stdin.read()!r}")
        if node.value == "toy_raise":
            raise ValueError("as requested")
        if node.value == "toy_die":
            os.kill(os.getpid(), signal.SIGKILL)
        if node.value == "toy_wait":
            gate = Path(self.module.path)
            gate.with_suffix(".waiting").write_text(str(os.getpid()))
            while not gate.with_suffix(".go").exists():
                time.sleep(0.01)
