"""What every model is: a likelihood that knows its name, its kind and its usual hypotheses."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, wraps
from typing import Any, ParamSpec

from exactev.analysis.places import at_point
from exactev.budget import DEFAULT_TIMEOUT, answering, preparing
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.evidence.checks import checked_timeout
from exactev.evidence.frame import Frame
from exactev.formula import stated
from exactev.formula.forms import as_polynomial
from exactev.formula.graph import ONE, RELATIONS, TRUE, Node, name, number
from exactev.formula.rewrite import restate, substitute
from exactev.reading import Assumption, canonical_name, read_formula, read_hypothesis, read_number, read_space
from exactev.reading.data_read import noted, noting
from exactev.reading.limits import MAX_PARAMETERS
from exactev.reading.names import did_you_mean, listed
from exactev.writing.text import to_text

FULL, CONDITIONAL, PROFILE = "full", "conditional", "profile"
REAL, POSITIVE, NOT_NEGATIVE, PROBABILITY = "reals", "(0, oo)", "[0, oo)", "[0, 1]"
_Arguments = ParamSpec("_Arguments")
_VARIABLE = re.compile(r"\b(?!pi\b)[A-Za-z]\w*\b(?!\()")


class Model(Likelihood):
    """A likelihood with its normalising constant.

    `kind` is "full", "conditional" or "profile". `hypotheses` holds the names that stand for the usual hypotheses.
    `held` maps each parameter that is held fixed to its value.
    """

    kind: str
    held: dict[str, Node]
    design: Mapping[str, Any]
    _named: dict[str, Node]

    @property
    def hypotheses(self) -> dict[str, str]:
        return {label: to_text(condition) for label, condition in self._named.items()}

    def _condition(self, hypothesis: Any) -> Node:
        if isinstance(hypothesis, str) and (label := " ".join(hypothesis.lower().split())) in self._named:
            return self._named[label]
        return super()._condition(hypothesis)


def ready(constructor: Callable[_Arguments, Model]) -> Callable[_Arguments, Model]:
    """Marks a model's constructor. Its timeout then covers the building, and the model says what data it has read."""

    @wraps(constructor)
    def construct(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Model:
        started = time.monotonic()
        with preparing("the model was not built", checked_timeout(options.get("timeout", DEFAULT_TIMEOUT))), noting():
            model = constructor(*arguments, **options)
        model._count_building(time.monotonic() - started)
        return model

    return construct


@cache
def _template(text: str) -> Node:
    return read_formula(text, list(dict.fromkeys(_VARIABLE.findall(text)))).node


def formula(text: str, /, **values: Any) -> Node:
    """One of the models' own formulas, with nodes or exact numbers put for some of its names."""
    nodes = {key: value if isinstance(value, Node) else number(value) for key, value in values.items()}
    return substitute(_template(text), nodes, build=restate)


def all_equal(names: Sequence[str]) -> Node:
    return stated.all_of(*[stated.equal(name(names[0]), name(other)) for other in names[1:]])


def opposed(null: str, alternative: str, condition: Node) -> dict[str, Node]:
    """A usual hypothesis and its complement, by name."""
    return {null: condition, alternative: stated.opposite(condition)}


def holds(condition: Node) -> bool:
    """Whether a condition on constants is true."""
    with answering():
        return bool(at_point({}).holds(condition))


def check_parameter_count(count: int) -> None:
    if count > MAX_PARAMETERS:
        raise InvalidInput(f"the model would have {count:,} parameters, over the limit of {MAX_PARAMETERS:,}")


@lru_cache(maxsize=256)
def _membership(parameter: str, members: str) -> Node:
    return read_space({parameter: members}).conditions[0]


def build(
    likelihood: Node,
    space: Mapping[str, str | Node],
    options: Mapping[str, Any],
    *,
    kind: str = FULL,
    cuts: Iterable[Node] = (),
    named: Mapping[str, Node] | None = None,
    assumptions: tuple[Assumption, ...] | None = None,
    residual: Node | None = None,
    harmless: Iterable[str] = (),
) -> Model:
    """`space` maps each parameter to its set, or to the condition that it lies there.

    `options` are the caller's: `timeout`, `where`, and parameters to hold fixed. A formula that holds anything of the
    caller's comes with `assumptions`, and has its validity checked. `residual` is that of least squares, by rows.
    No value at which a `harmless` parameter is held can make the formula invalid.
    """
    check_parameter_count(len(space))
    fixed = {key: value for key, value in options.items() if value is not None}
    timeout, where = checked_timeout(options.get("timeout", DEFAULT_TIMEOUT)), fixed.pop("where", None)
    fixed.pop("timeout", None)
    conditions = {key: each if isinstance(each, Node) else _membership(key, each) for key, each in space.items()}
    values = {canonical_name(key): _fixed_value(key, value, conditions) for key, value in fixed.items()}
    names = tuple(key for key in space if key not in values)
    if not names:
        raise InvalidInput("every parameter is held fixed; leave one free, and ask for .at(...) to learn a value")
    readings = [] if where is None else [read_hypothesis(where, names)]

    def held(node: Node) -> Node:
        return substitute(node, values, build=_without_settled_parts)

    region = stated.all_of(*[conditions[key] for key in names], *map(held, cuts), *[each.node for each in readings])
    model = object.__new__(Model)
    model.kind, model._named = kind, {label: held(condition) for label, condition in (named or {}).items()}
    model.held = values
    assumed = (*(assumptions or ()), *[found for each in readings for found in each.assumptions])
    is_doubtful = bool(values.keys() - harmless or readings or assumptions is not None)
    frame = Frame(names, region, timeout, data=noted(), residual=None if residual is None else held(residual))
    model._start(held(likelihood), frame, assumed, is_doubtful)
    if not is_doubtful:
        model._unchecked = None  # a density at data in its support is a likelihood
    return model


def _without_settled_parts(node: Node, args: Sequence[Node]) -> Node:
    """`restate`, less what a fixed value settles, such as 0 <= 6/5 or 1^shape."""
    if node.op in RELATIONS and all(side.op == "number" for side in args) and holds(restate(node, args)):
        return TRUE
    if node.op == "pow" and args[0] == ONE and not args[1].rows and as_polynomial(args[1]) is not None:
        return ONE
    if node.op == "piecewise" and args[0] == TRUE:
        return args[1]
    return stated.all_of(*args) if node.op == "and" else restate(node, args)


def _fixed_value(key: str, value: Any, conditions: Mapping[str, Node]) -> Node:
    parameter = canonical_name(key)
    if parameter not in conditions:
        raise InvalidInput(
            f"this model has no argument or parameter {key!r}; its parameters are {listed(conditions)}"
            + did_you_mean(parameter, conditions)
        )
    try:
        node = read_number(value)
    except InvalidInput as error:
        raise InvalidInput(f"the fixed value of {key}: {error}") from None
    if not holds(substitute(conditions[parameter], {parameter: node}, build=restate)):
        raise InvalidInput(f"{key} cannot be held at {to_text(node)}; it needs {to_text(conditions[parameter])}")
    return node
