"""Argument binding agrees with what Python does when it really makes the call."""

import itertools
import random

import libcst as cst

from hostlint.lock.call_shapes import call_shape
from hostlint.resolve.signatures import Arguments, arguments_of, matched, mismatch, parameters_of, remaining

NAMES = "abcdef"
PAIRS = 10_000
CALLS_EACH = 20


def random_parameters(dice):
    names = dice.sample(NAMES, dice.randint(0, 5))
    only, either = sorted(dice.randint(0, len(names)) for _ in range(2))
    only *= dice.random() < 0.5
    first_default = dice.randint(0, either + 1)
    parts = [name + "=None" * (index >= first_default) for index, name in enumerate(names[:either])]
    if only:
        parts.insert(only, "/")
    if dice.random() < 0.25:
        parts.append("*rest")
    elif names[either:]:
        parts.append("*")
    parts += [name + "=None" * (dice.random() < 0.5) for name in names[either:]]
    return ", ".join(parts + ["**more"] * (dice.random() < 0.25))


def random_arguments(dice, parameters):
    known = [
        name
        for name in NAMES
        if name in parameters.replace("None", "").replace("rest", "").replace("more", "")
    ]
    pool = known if dice.random() < 0.8 else NAMES
    keywords = dice.sample(pool, dice.randint(0, min(3, len(pool))))
    return Arguments(dice.randint(0, 3), tuple(keywords))


def defined(parameters):
    source = f"def f({parameters}): return locals()"
    scope = {}
    exec(source, scope)  # noqa: S102 - the real function is the oracle
    return scope["f"], parameters_of(cst.parse_statement(source).params)


def accepts(function, count, keywords):
    try:
        function(*range(count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def generated(seed, pairs):
    dice = random.Random(seed)
    for _ in range(pairs // CALLS_EACH):
        parameters = random_parameters(dice)
        function, signature = defined(parameters)
        for _ in range(CALLS_EACH):
            yield parameters, function, signature, random_arguments(dice, parameters)


def test_binding_agrees_with_real_calls():
    outcomes = []
    for parameters, function, signature, given in generated(1, PAIRS):
        text = ", ".join(
            [*map(str, range(given.positional)), *(f"{name}='{name}'" for name in given.keywords)]
        )
        call = cst.parse_expression(f"f({text})")
        problem = mismatch(signature, arguments_of(call.args))
        assert (problem is None) == accepts(function, *given[:2]), (parameters, text)
        outcomes.append(problem and problem.kind)
        if problem is None:
            bound = function(*range(given.positional), **{name: name for name in given.keywords})
            for arg, parameter in matched(signature, call.args):
                held = bound[parameter.name]
                held = held if parameter.kind in ("rest", "keywords") else [held]
                assert arg.value.evaluated_value in held, (parameters, text)
    assert len(outcomes) == PAIRS
    assert set(outcomes) == {None, "too-many", "unknown", "repeated", "positional-only", "missing"}
    assert outcomes.count(None) > PAIRS // 10


def test_a_call_with_stars_is_refused_only_if_nothing_they_hold_can_save_it():
    dice = random.Random(2)
    for parameters, function, signature, given in generated(3, 2000):
        more, more_keywords = dice.choice([(True, False), (False, True), (True, True)])
        free = [name for name in NAMES if name not in given.keywords] if more_keywords else []
        extras = [one for size in range(len(free) + 1) for one in itertools.combinations(free, size)]
        possible = any(
            accepts(function, given.positional + count, given.keywords + extra)
            for count in range(6 if more else 1)
            for extra in extras
        )
        starred = given._replace(more=more, more_keywords=more_keywords)
        assert (mismatch(signature, starred) is None) == possible, (parameters, starred)


def test_what_remains_after_a_forwarder_agrees_with_real_calls():
    dice = random.Random(4)
    for parameters, function, signature, first in generated(5, 2000):
        opened = first._replace(more=True, more_keywords=True)
        second = random_arguments(dice, parameters)
        if mismatch(signature, opened) is None and set(first.keywords).isdisjoint(second.keywords):
            works = accepts(function, first.positional + second.positional, first.keywords + second.keywords)
            assert not works or mismatch(remaining(signature, opened), second) is None, (
                parameters,
                first,
                second,
            )


def test_shapes_read_from_text_bind_like_parsed_ones():
    for *_, given in generated(6, 2000):
        text = ", ".join(
            ["[1, (2, 3)]"] * given.positional + [f"{name} = g(1, b=2)" for name in given.keywords]
        )
        assert call_shape(f"({text})", 0) == given
