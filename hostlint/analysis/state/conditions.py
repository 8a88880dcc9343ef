"""What comparisons, type tests and `match` patterns tell about the document."""

import libcst as cst

from hostlint.analysis.state.facts import (
    ANY,
    EVERY,
    EXTRA,
    LIST,
    MISSING,
    NULL,
    OBJECT,
    TRUSTED,
    Computed,
    Facts,
    Key,
    both,
    either,
)
from hostlint.analysis.state.frames import Frame
from hostlint.analysis.state.shapes import literal_of, tested_kinds
from hostlint.analysis.state.values import (
    FALSE,
    TRUE,
    UNDECIDED,
    Constant,
    Keys,
    Operand,
    Pack,
    Raw,
    Verdict,
    raws,
    verdict,
)
from hostlint.resolve.constants import constant_number
from hostlint.source.syntax import SEQUENCES, is_name, one_line, string


def constant(operand: Operand) -> cst.BaseExpression | None:
    node, value = operand
    if isinstance(value, Constant):
        return literal_of(value.node) or value.node
    return None if value is not None and not isinstance(value, Verdict) else literal_of(node)


def key_of(operand: Operand) -> Key:
    if isinstance(operand[1], Keys):
        return EVERY
    literal = constant(operand)
    if type(literal) is cst.Integer:
        return literal.evaluated_value
    text = string(literal)
    return Computed(one_line(operand[0])) if text is None else text


def elements(operand: Operand) -> list[cst.BaseExpression] | None:
    """What iterating over a constant gives."""
    literal = constant(operand)
    if isinstance(literal, cst.Dict) and all(type(entry) is cst.DictElement for entry in literal.elements):
        return [entry.key for entry in literal.elements if type(entry) is cst.DictElement] or None
    if isinstance(literal, SEQUENCES) and all(type(element) is cst.Element for element in literal.elements):
        return [element.value for element in literal.elements] or None
    return None


def type_test(raw: Raw, types: Operand) -> Verdict:
    node, value = types
    kinds = tested_kinds(value.node if isinstance(value, Constant) else node)
    if kinds is None:
        return Verdict(raw.being(TRUSTED), {})
    return Verdict(raw.being(kinds), raw.being(ANY & ~MISSING & ~kinds))


def subset_facts(small: Operand, large: Operand) -> Facts:
    """What follows when one collection of keys holds all of another."""
    if isinstance(holder := large[1], Keys | Raw) and holder.path is not None:
        names = elements(small)
        keys = [key_of((name, None)) for name in names] if names else [EVERY]
        return {(*holder.path, key): ANY & ~MISSING for key in keys}
    if isinstance(held := small[1], Keys | Raw) and held.path is not None:
        return {(*held.path, EXTRA): TRUSTED}
    return {}


def _membership(item: Operand, container: Operand) -> Verdict:
    value, holder = item[1], container[1]
    if isinstance(holder, Raw | Keys) and holder.path is not None:
        key = key_of(item)
        path = (*holder.path, key)
        return Verdict({path: ANY & ~MISSING}, {} if key == EVERY else {path: MISSING})
    if isinstance(holder, Pack) and is_name(item[0], "None"):
        return Verdict({}, {raw.path: ANY & ~NULL & ~MISSING for raw in raws(holder)})
    if isinstance(value, Keys) and value.path is not None:
        return Verdict(closed := {(*value.path, EXTRA): TRUSTED}, closed)
    if not isinstance(value, Raw):
        return UNDECIDED
    if any(is_name(element, "None") for element in elements(container) or ()):
        return Verdict(value.being(NULL), value.being(ANY & ~NULL & ~MISSING))
    closed = {(*value.path[:-1], EXTRA): TRUSTED} if value.path[-1:] == (EVERY,) else {}
    return Verdict(both(value.being(TRUSTED), closed), closed)


def _equality(left: Operand, right: Operand) -> Verdict:
    if is_name(left[0], "None") or (isinstance(right[1], Raw) and not isinstance(left[1], Raw)):
        left, right = right, left
    value = left[1]
    is_none = is_name(right[0], "None")
    if isinstance(value, Raw):
        if is_none:
            return Verdict(value.being(NULL), value.being(ANY & ~NULL & ~MISSING))
        return Verdict(value.being(TRUSTED), {})
    if isinstance(value, Constant) and None not in (texts := (string(value.node), string(constant(right)))):
        return TRUE if texts[0] == texts[1] else FALSE
    if isinstance(value, Keys) or isinstance(right[1], Keys):
        return Verdict(both(subset_facts(left, right), subset_facts(right, left)), {})
    if_true, if_false = verdict(value) if isinstance(value, Verdict | Pack) else UNDECIDED
    if is_none or is_name(right[0], "False") or constant_number(right[0]) == 0:
        return Verdict(
            if_false, either([if_true, None if if_true is not None and if_false is not None else {}])
        )
    return Verdict(if_true, if_false) if is_name(right[0], "True") else UNDECIDED


def compared(operator: cst.BaseCompOp, left: Operand, right: Operand) -> Verdict:
    if left[1] is None and right[1] is None:
        return UNDECIDED
    if isinstance(operator, cst.In | cst.NotIn):
        found = _membership(left, right)
    elif isinstance(operator, cst.Is | cst.IsNot | cst.Equal | cst.NotEqual):
        found = _equality(left, right)
    elif isinstance(left[1], Keys) or isinstance(right[1], Keys):
        is_less = isinstance(operator, cst.LessThan | cst.LessThanEqual)
        return Verdict(subset_facts(left, right) if is_less else subset_facts(right, left), {})
    elif (
        isinstance(left[1], Verdict)
        and isinstance(operator, cst.GreaterThan)
        and constant_number(right[0]) == 0
    ):
        return left[1]
    else:
        return UNDECIDED
    return found.negated() if isinstance(operator, cst.NotIn | cst.IsNot | cst.NotEqual) else found


def matched(frame: Frame, pattern: cst.MatchPattern, raw: Raw) -> Verdict:
    """What a pattern tells when it matches and when it does not. Its names are bound in the frame."""
    if isinstance(pattern, cst.MatchAs):
        if pattern.name:
            frame.state = frame.state.binding(pattern.name.value, raw)
        return matched(frame, pattern.pattern, raw) if pattern.pattern else Verdict({}, None)
    if isinstance(pattern, cst.MatchOr):
        options = [matched(frame, inner.pattern, raw) for inner in pattern.patterns]
        failed: Facts = {}
        for option in options:
            failed = both(failed, option.if_false or {})
        return Verdict(either(option.if_true for option in options), failed)
    if isinstance(pattern, cst.MatchClass):
        for inner in pattern.patterns:
            matched(frame, inner.value, raw)
        return type_test(raw, (pattern.cls, None))
    if isinstance(pattern, cst.MatchMapping):
        facts = raw.being(OBJECT)
        for entry in pattern.elements:
            child = raw.child(key_of((entry.key, None)))
            facts = both(
                both(facts, {child.path: ANY & ~MISSING}), matched(frame, entry.pattern, child).if_true or {}
            )
        return Verdict(facts, {} if pattern.elements else raw.being(ANY & ~OBJECT))
    if isinstance(pattern, cst.MatchSingleton) and is_name(pattern.value, "None"):
        return Verdict(raw.being(NULL), raw.being(ANY & ~NULL & ~MISSING))
    return Verdict(raw.being(LIST if isinstance(pattern, cst.MatchSequence) else TRUSTED), {})
