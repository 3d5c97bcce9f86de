"""Putting numbers, formulas or samples for constants."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from exactev.analysis.places import at_point
from exactev.errors import InvalidInput
from exactev.evidence.value import Value
from exactev.formula import stated
from exactev.formula.algebra import NoValue
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.reading import canonical_name
from exactev.reading.names import observation
from exactev.region.first_cell import conjuncts
from exactev.symbolic.constants import Constants
from exactev.symbolic.definitions import is_observation, sample_of, text_with_observations
from exactev.writing.text import to_text

Values = dict[str, Node]


def substitution(
    constants: Constants, given: Any, keywords: Mapping[str, Any], timeout: float
) -> tuple[Values, Constants]:
    """What to put for which names, and the constants that are left. Values outside the domain are refused."""
    if given is not None and not isinstance(given, Mapping):
        raise InvalidInput(f"give the constants by name, as in subs({constants.names[0]}=1) or subs({{name: 1}})")
    values: Values = {}
    samples: dict[str, list[Node]] = {}
    for key, value in [*(given or {}).items(), *keywords.items()]:
        variable = canonical_name(getattr(key, "label", key))
        if variable in values or observation(variable) in samples:
            raise InvalidInput(f"{variable} is given twice; give it one value")
        try:
            if observation(variable) in constants.supports:
                samples[observation(variable)] = _read_sample(value, timeout)
            elif variable in constants.names:
                values[variable] = _read_value(constants, value, timeout)
            else:
                known = ", ".join([*constants.names, *map(sample_of, constants.supports)])
                raise LookupError(f"{variable} is not a constant here; the constants are {known}")
        except InvalidInput as error:
            raise InvalidInput(f"the value of {variable}: {error}") from None
        except LookupError as error:
            raise InvalidInput(str(error)) from None
    is_tied = all(x not in constants.statistics and not value.names for x, value in values.items())
    values |= statistics_of(constants, values, samples)
    return _without(constants if is_tied else _untied(constants, values), values)


def _read_value(constants: Constants, value: Any, timeout: float) -> Node:
    if (node := constants.read_number(value, timeout)).op == "infinity":
        raise InvalidInput("it is infinite; a constant is a finite number")
    return node


def _read_sample(sample: Any, timeout: float) -> list[Node]:
    is_list = isinstance(sample, Iterable) and not isinstance(sample, str | bytes | Mapping | set | frozenset)
    nodes = [Value(each, timeout=timeout).node for each in sample] if is_list else []
    if not nodes or any(node.op == "infinity" for node in nodes):
        raise InvalidInput("a sample is a list of one or more finite numbers")
    return nodes


def statistics_of(constants: Constants, numbers: Values, samples: Mapping[str, Sequence[Node]]) -> Values:
    """The sizes of the samples, and every statistic of them."""
    found: Values = {}
    for variable, statistic in constants.statistics.items():
        used = sorted(filter(is_observation, statistic.names))
        if not samples.keys() & used:
            continue
        if variable in numbers:
            raise InvalidInput(f"{variable} follows from the sample; give one or the other")
        count = number(len(samples[min(samples.keys() & used)]))
        if statistic.size.op == "name" and statistic.size.data not in numbers:
            found.setdefault(statistic.size.data, count)
        known = {x: value for x, value in (numbers | found).items() if not value.names}
        needed = statistic.names.union(*[constants.supports[x].names for x in used])
        if missing := sorted(needed - known.keys() - samples.keys()):
            raise InvalidInput(f"{variable} needs {', '.join(map(sample_of, missing))} too; give them together")
        size = at_point(known).value(statistic.size)
        for each in used:
            _check_sample(each, samples[each], size, constants.supports[each], known)
        rows = [dict(zip(used, row, strict=True)) for row in zip(*[samples[x] for x in used], strict=True)]
        try:
            found[variable] = statistic.substituted(known).value(rows)
        except NoValue as reason:
            raise InvalidInput(f"{variable}, {statistic.legend()}, has no value for this sample: {reason}") from None
    return found


def _check_sample(variable: str, sample: Sequence[Node], size: Node, support: Node, known: Values) -> None:
    if number(len(sample)) != size:
        raise InvalidInput(f"{sample_of(variable)} has {len(sample)} values, but its size is {to_text(size)}")
    for value in dict.fromkeys(sample):
        if not at_point({**known, variable: value}).holds(support):
            raise _outside({variable: value}, support)


def _untied(constants: Constants, values: Values) -> Constants:
    """Statistics are plain constants once one of them is set, or the size of a sample is changed by a formula."""
    changed = {x for x, value in values.items() if value.names or x in constants.statistics}
    depended = constants.statistics.keys() | {x for each in constants.statistics.values() for x in each.size.names}
    return replace(constants, statistics={}, supports={}) if changed & depended else constants


def _without(constants: Constants, values: Values) -> tuple[Values, Constants]:
    """A constant that a formula mentions stays in its own set, and the formula must lie in that of what it replaces."""
    mentioned = frozenset().union(*[value.names for value in values.values()])
    names = tuple(x for x in constants.names if x not in values or x in mentioned)
    # A relation holds only where its sides have a value.
    conditions = [stated.equal(value, value) for value in values.values() if value.names and not as_polynomial(value)]
    statistics = {x: each.substituted(values) for x, each in constants.statistics.items() if x in names}
    # The bounds on a sum of x^c do not hold for that of x^(2c), which takes over its name.
    unchanged = set(names) - {x for x, each in statistics.items() if each != constants.statistics[x]}
    conditions += [part for part in conjuncts(constants.domain) if part.names <= unchanged]
    changed = {key: each.substituted(values) for key, each in constants.derived.items()}
    numbers = {x: value for x, value in values.items() if not value.names}
    for condition in conjuncts(constants.domain):
        if condition.names <= numbers.keys() and not at_point(numbers).holds(condition):
            raise _outside({x: value for x, value in values.items() if x in condition.names}, condition)
    every = values | {key: name(each.key) if each.names else each.value() for key, each in changed.items()}
    conditions += [x for part in conjuncts(constants.domain) if (x := substitute(part, every, build=restate)).names]
    observed = frozenset().union(*[each.names for each in statistics.values()])
    left = replace(
        constants,
        names=names,
        domain=stated.all_of(*conditions),
        derived={each.key: each for each in changed.values() if each.names},
        statistics=statistics,
        supports={
            x: substitute(each, values, build=restate) for x, each in constants.supports.items() if x in observed
        },
    )
    if not left.cases():
        raise _outside(values, constants.domain)
    return every, left


def _outside(values: Mapping[str, Node], condition: Node) -> InvalidInput:
    shown = ", ".join(f"{constant} = {to_text(value)}" for constant, value in values.items())
    return InvalidInput(
        f"{shown} is outside what was declared, that {text_with_observations(condition)}; "
        "give other values, or widen `constants` and `assuming`"
    )
