"""Spots the syntax errors that can make the mask or the outline lose code, without parsing.

A statement that an open bracket, an open string or a wrong indentation has swallowed is never looked up, so
no parser would meet the error. Nor are import statements ever parsed.
"""

import re

from hostlint.source.imports import count_valid_imports
from hostlint.source.outline import has_closed_brackets
from hostlint.source.text import Source

_BRACKET_DEPTH = 12


def _bracket_pattern(depth: int) -> str:
    inner = f"|{_bracket_pattern(depth - 1)}" if depth else ""
    return rf"[(\[{{](?:[^()\[\]{{}}]++{inner})*+[)\]}}]"


_BRACKETED = re.compile(_bracket_pattern(_BRACKET_DEPTH))
_DEFINITION_KEYWORDS = [re.compile(rf"{word}(?<!\w{word})\b") for word in ("def", "class")]
_IMPORT_KEYWORD = re.compile(r"import(?<!\wimport)\b")
_DEFINITION = re.compile(r"\n[ \t\f]*+(?:async[ \t]++)?(?:def|class)[ \t]++\w")
_FROM_WITHOUT_IMPORT = re.compile(r"from(?<=\nfrom)\b(?!.*import)")
_BLOCK_START = re.compile(r":\s*\n")
_INDENT = re.compile(r"\n(:?)([ \t]*+)(?=\S)")


def has_unclosed_token(source: Source) -> bool:
    """Returns whether a quote or a bracket lacks its partner, which is the cheapest damage to spot."""
    return source.has_unclosed_string or not has_closed_brackets(source.masked)


def looks_damaged(source: Source) -> bool:
    """Returns whether the text may have such an error. A few unusual but valid texts look damaged too."""
    if source.has_unclosed_string:
        return True
    masked = source.masked.replace("\\\n", " ")
    statements = "\n" + _BRACKETED.sub("_", masked)
    definitions = sum(len(keyword.findall(masked)) for keyword in _DEFINITION_KEYWORDS)
    imports = len(_IMPORT_KEYWORD.findall(masked))
    return (
        any(character in statements for character in "()[]{}\\")
        or definitions != len(_DEFINITION.findall(statements))
        or imports != len(_IMPORT_KEYWORD.findall(statements))
        or imports != count_valid_imports(masked)
        or _FROM_WITHOUT_IMPORT.search(statements) is not None
        or _is_misindented(statements)
    )


def _is_misindented(statements: str) -> bool:
    """Returns whether Python would refuse the indentation of these statements, which have a line each."""
    levels = [""]
    for colon, indent in _INDENT.findall(_BLOCK_START.sub("\n:", statements)):
        if colon:
            if len(indent) <= len(levels[-1]) or not indent.startswith(levels[-1]):
                return True
            levels.append(indent)
        while indent != levels[-1]:
            if len(indent) >= len(levels.pop()):
                return True
    return False
