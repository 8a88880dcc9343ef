"""What a dotted name stands for, where that can be told without parsing the function that uses it."""

from hostlint.analysis.hosts.shapes import occurrences
from hostlint.semantic import Instance, Module, Value, member


def glance(module: Module, at: int, spelling: str) -> list[Value | None]:
    """The value after each word of the name at an offset. Empty if it may start with a local variable."""
    root, *steps = spelling.split(".")
    piece = module.piece_at(at)
    if piece is None or not all(map(str.isidentifier, (root, *steps))):
        return []
    if root == "self" and piece.cls and "class " not in piece.masked:
        values: list[Value | None] = [Instance(piece.cls)]
    elif not _may_bind(piece.masked, root, at - piece.cut.start) and (value := member(module, root)):
        values = [value]
    else:
        return []
    for step in steps:
        values.append(values[-1] and member(values[-1], step))
    return values


def _may_bind(masked: str, word: str, use: int) -> bool:
    """False if, apart from one use, the word is only ever called or has a member taken."""
    return any(
        masked.endswith(("def ", "class "), 0, at) or not masked.startswith((".", "("), at + len(word))
        for at in occurrences(masked, word)
        if at != use and masked[at - 1] != "."
    )
