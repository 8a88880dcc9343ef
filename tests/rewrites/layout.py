"""Rewrites that leave the syntax tree as it is. Each takes a module and a source of random numbers."""

import ast
import itertools
import tokenize
from typing import NamedTuple

from rewrites.project import Edit, Token, insert

_LINE_ENDS = (tokenize.NEWLINE, tokenize.NL, tokenize.COMMENT)
_MISLEADING_COMMENTS = (
    "try:",
    "except Exception:",
    "while True: sleep(1)",
    "def __getattr__(self, name):",
    "was: self.{name} = None",
    "{name} = {name}.{name}",
    "def {name}(self, *args, **kwargs):",
    "class {name}(object):",
    "from other import {name}",
    'hasattr(self, "{name}")',
    "isinstance({name}, dict)",
    "{name}(",
    "it's ) ]",
    '"""',
    "C:\\",
)


class _Gap(NamedTuple):
    before: Token
    after: Token
    in_brackets: bool

    def filled(self, text):
        return Edit(self.before.end, self.after.start, text)


def _gaps(module):
    """The places between two tokens of one line."""
    depth = 0
    for before, after in itertools.pairwise(module.tokens):
        if before.kind == tokenize.OP:
            depth += (before.text in "([{") - (before.text in ")]}")
        if before.kind not in _LINE_ENDS and after.kind not in _LINE_ENDS:
            yield _Gap(before, after, depth > 0)


def spaces(module, random):
    """`self . send   = link . send (text )`"""
    return module.edited(gap.filled(random.choice([" ", " ", "  ", "     ", "\t"])) for gap in _gaps(module))


def no_spaces(module, random):
    """`if(ready):` and `x=f(a,b)`, indented with tabs."""
    edits = [
        gap.filled("")
        for gap in _gaps(module)
        if (gap.before.kind == tokenize.OP) != (gap.after.kind == tokenize.OP)
        and not (gap.before.kind == tokenize.NUMBER and gap.after.text == ".")
    ]
    for before, after in itertools.pairwise(module.tokens):
        if before.kind in (tokenize.NEWLINE, tokenize.NL):
            edits.append(Edit(before.end, after.start, "\t" * ((after.start - before.end) // 4)))
    return module.edited(edits)


def _parenthesized(module, nodes):
    spans = [(module.start(node), module.end(node)) for node in nodes]
    return module.edited(
        [*(insert(end, ")") for _, end in spans), *(insert(start, "(") for start, _ in spans)]
    )


def _with_values_in_parentheses(module):
    """Puts parentheses around the values of statements, so that lines may break inside them."""
    values = (
        getattr(statement, field, None)
        for statement in module.find(ast.stmt)
        for field in ("value", "test", "iter", "exc")
    )
    return _parenthesized(module, [node for node in values if node and not isinstance(node, ast.Constant)])


def parentheses(module, random):
    """`(link).send((text))`"""
    closed = [*module.find(ast.JoinedStr, ast.pattern), *(node.target for node in module.find(ast.AnnAssign))]
    left_alone = {node for root in closed for node in ast.walk(root)}
    nodes = [
        node
        for node in module.find(ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Lambda, ast.Await)
        if isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and node not in left_alone
    ]
    return _parenthesized(module, [node for node in nodes if random.random() < 0.5])


def line_breaks(module, random):
    """Breaks before every dot of a call chain, and between half of all other tokens in brackets."""
    module = _with_values_in_parentheses(module)
    return module.edited(
        gap.filled("\n" + " " * random.choice([0, 4, 12]))
        for gap in _gaps(module)
        if gap.in_brackets and (gap.after.text == "." or random.random() < 0.5)
    )


def backslashes(module, random):
    """Continues lines outside brackets: always after `=` and around dots, and at half of the other places."""
    return module.edited(
        gap.filled(" \\\n" + " " * random.choice([0, 4, 12]))
        for gap in _gaps(module)
        if not gap.in_brackets and (gap.before.text in "=." or gap.after.text == "." or random.random() < 0.5)
    )


def comments(module, random):
    """Comments that look like code and use the module's names, between lines and between tokens."""
    names = sorted(
        {node.attr for node in module.find(ast.Attribute)} | {node.id for node in module.find(ast.Name)}
    )

    def comment():
        return "# " + random.choice(_MISLEADING_COMMENTS).format(name=random.choice(names or ["value"]))

    edits = [
        gap.filled(f"  {comment()}\n    ")
        for gap in _gaps(module)
        if gap.in_brackets and random.random() < 0.3
    ]
    for token in module.tokens:
        if token.kind == tokenize.NEWLINE and token.text:
            indent = " " * random.choice([0, 4, 8])
            edits.append(insert(token.start, f"  {comment()}\n{indent}{comment()}"))
    edits.append(insert(len(module.text), "".join(f"\n# was: self.{name} = None" for name in names) + "\n"))
    return module.edited(edits)


def semicolons(module, random):
    """`if ready: link.open(); link.send(text)`"""
    edits = []
    for node in module.nodes:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if not isinstance(block, list) or not block:
                continue
            for first, second in itertools.pairwise(block):
                if _is_simple(first) and _is_simple(second):
                    edits.append(Edit(module.end(first), module.start(second), "; "))
            if node is not module.tree and all(map(_is_simple, block)):
                start = module.start(block[0])
                colon = [token for token in module.tokens if token.end <= start and token.text == ":"][-1]
                edits.append(Edit(colon.end, start, " "))
    return module.edited(edits)


def _is_simple(statement):
    return not hasattr(statement, "body") and not isinstance(statement, ast.Match)
