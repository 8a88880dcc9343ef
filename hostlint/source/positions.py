"""Where nodes are in the original text.

LibCST's own positions measure the reprinted tree, which can lose characters. Here the tree is
printed token by token and each token is looked up in the original, so the offsets are always true.
"""

import re
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

from hostlint.source.text import Source

Span = tuple[int, int]
_CODE = re.compile(r"[^\s\\]")
_NOTHING = nullcontext()


class _Aligner(CodegenState):
    def __init__(self, source: Source, start: int) -> None:
        super().__init__(default_indent="", default_newline="\n")
        self.source = source
        self.cursor = start
        self.starts: list[int] = []
        self.open: list[int] = []
        self.in_comment = False
        self.spans: dict[int, Span] = {}

    def add_token(self, value: str) -> None:
        token = value.strip()
        if self.in_comment or not token.strip("\\ \t\n\f"):
            return
        code = _CODE.search(self.source.masked, self.cursor)
        start = self.source.text.find(token, code.start()) if code else -1
        if start >= 0:
            self.starts.append(start)
            self.cursor = start + len(token)

    def before_codegen(self, node: cst.CSTNode) -> None:
        self.in_comment = type(node) is cst.Comment
        self.open.append(len(self.starts))

    def after_codegen(self, node: cst.CSTNode) -> None:
        self.in_comment = False
        first = self.open.pop()
        if first < len(self.starts):
            self.spans[id(node)] = (self.starts[first], self.cursor)

    def record_syntactic_position(self, *_: Any, **__: Any) -> AbstractContextManager[None]:  # type: ignore[override]
        return _NOTHING


def spans(root: cst.CSTNode, source: Source, start: int) -> dict[int, Span]:
    """The offsets of `root`, which begins at `start`, and of every node below it, by node id."""
    aligner = _Aligner(source, start)
    root._codegen(aligner)
    return aligner.spans
