"""What a dotted name stands for, where that can be told without parsing the function that uses it."""

from hostlint.resolve import queries
from hostlint.resolve.scopes import Module
from hostlint.resolve.values import Instance, Value
from hostlint.source.words import chain_start, occurrences


def glance(module: Module, at: int, spelling: str) -> list[Value | None]:
    """The value after each word of the name at an offset. Empty if it may start with a local variable."""
    root, *steps = spelling.split(".")
    piece = module.piece_at(at)
    if piece is None or not all(map(str.isidentifier, (root, *steps))):
        return []
    if root == "self" and piece.cls and "class " not in piece.masked:
        values: list[Value | None] = [Instance(piece.cls)]
    elif not _may_bind(piece.masked, root, at - piece.cut.start) and (value := queries.member(module, root)):
        values = [value]
    else:
        return []
    for step in steps:
        values.append(values[-1] and queries.member(values[-1], step))
    return values


def glance_at(module: Module, offset: int, word: str) -> Value | None:
    """What the word at an offset stands for, as the last of `Name.word` or `self.word`."""
    masked = module.source.masked
    start = chain_start(masked, offset)
    root, _, rest = masked[start:offset].partition(".")
    is_cheap = not rest and (root == "self" or root.lstrip("_")[:1].isupper())
    is_whole = not masked[max(0, start - 200) : start].rstrip().endswith(".")
    values = glance(module, start, f"{root}.{word}") if is_cheap and is_whole else []
    return values[-1] if values else None


def _may_bind(masked: str, word: str, use: int) -> bool:
    """False if, apart from one use, the word is only ever called or has a member taken."""
    return any(
        masked.endswith(("def ", "class "), 0, at) or not masked.startswith((".", "("), at + len(word))
        for at in occurrences(masked, word)
        if at != use and masked[at - 1] != "."
    )
