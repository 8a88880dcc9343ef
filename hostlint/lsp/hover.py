"""The text of a hover: what a host declares, and why a finding matters."""

import re
from collections.abc import Sequence

from lsprotocol import types

from hostlint.findings import Finding, RuleInfo
from hostlint.lsp.messages import Declaration, Facts

_EXPLANATIONS = re.compile(r"(?ms)^## (What goes wrong|When to ignore it)\n(.*?)(?=^## |\Z)")
_CODE_OR_MARKUP = re.compile(r"(`[^`\n]+`)|[\\`*_\[\]<>&#|~]")


def _literal(text: str) -> str:
    """Markdown that shows a message as it is. Only its code spans keep their meaning."""
    return _CODE_OR_MARKUP.sub(lambda match: match[1] or f"\\{match[0]}", " ".join(text.split()))


def _declared(declaration: Declaration, markdown: bool) -> str:
    code = declaration.signature
    if not markdown:
        return f"{code}\n\n{declaration.place}"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}python\n{code}\n{fence}\n\n{_literal(declaration.place)}"


def _explained(rule: RuleInfo, findings: Sequence[Finding], markdown: bool) -> str:
    bold, shown = ("**", _literal) if markdown else ("", str)
    helps = dict.fromkeys(one.help for one in findings if one.code == rule.code and one.help)
    return "\n\n".join(
        [
            f"{bold}{rule.code} {rule.name}:{bold} {rule.summary}",
            *(f"{bold}Help:{bold} {shown(help)}" for help in helps),
            *(f"{bold}{title}:{bold} {text.strip()}" for title, text in _EXPLANATIONS.findall(rule.doc)),
        ]
    )


def contents(findings: Sequence[Finding], facts: Facts, markdown: bool) -> types.MarkupContent:
    """`findings` are those under the pointer."""
    codes = {finding.code for finding in findings}
    parts = [_declared(facts.declaration, markdown)] if facts.declaration else []
    parts += [_explained(rule, findings, markdown) for rule in facts.rules if rule.code in codes]
    if markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(parts))
    return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(parts))
