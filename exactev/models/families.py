"""The likelihood of any family of `exactev.distributions`, from its record."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import fmpq

from exactev.distributions import record_of
from exactev.distributions.distribution import check_names, check_ranges, constant
from exactev.distributions.record import Family, at
from exactev.errors import InvalidInput
from exactev.evidence import Value
from exactev.formula import stated
from exactev.formula.graph import FALSE, ONE, PI, TRUE, ZERO, Node, is_integer, name, number
from exactev.formula.rewrite import restate, transform
from exactev.models.continuous import supported
from exactev.models.model import REAL, Model, build, holds, ready
from exactev.models.numbers import Numbers, read_numbers
from exactev.models.sample import Sample
from exactev.region.first_cell import conjuncts

_MOST_TERMS = 200
_X, _UPPER = name("x"), name("upper")


@ready
def distribution(
    family: str,
    x: Any = None,
    *,
    left: Any = None,
    right: Any = None,
    interval: Any = None,
    truncation: Any = None,
    counts: Any = None,
    **options: Any,
) -> Model:
    """Independent values from a family of scipy.stats, perhaps censored or truncated."""
    record = record_of(family)
    given = {key: value for key, value in options.items() if key not in ("timeout", "where")}
    check_names(record, given)
    usual = usually_held(record)
    held = {key: constant(f"{family}: {key}", each) for key, each in (usual | given).items() if each is not None}
    check_ranges(record, held)
    terms = _Terms(record, held)
    samples = _samples(x, left, right, interval, counts)
    for sample in samples.values() if record.discrete else ():
        for column in sample.columns.values():
            column.require(column.numerators.astype(object) % column.denominator == 0, "it must be a whole number")
    factors = [terms.factor(kind, sample) for kind, sample in samples.items()]
    if truncation is not None:
        factors.append(stated.power(terms.factor(*_truncation(truncation, samples)), number(-1)))
    parts = [part for _, condition in record.conditions.values() for part in conjuncts(condition)]
    if record.circular and "loc" not in held:
        parts += [stated.less(stated.negate(PI), name("loc")), stated.at_most(name("loc"), PI)]
    space: dict[str, Any] = {}
    for key in record.parameters:
        own = [part for part in parts if part.names == {key}]
        space[key] = stated.all_of(*own) if own else REAL
    finite = [key for key, value in held.items() if value.op != "infinity"]
    cuts = [terms.holding(part) for part in parts if len(part.names) > 1]
    space = {key: members for key, members in space.items() if key in finite or key not in held}
    settings = {key: options[key] for key in options.keys() - given.keys()} | {key: Value(held[key]) for key in finite}
    return build(stated.mul(*factors), space, settings, cuts=cuts, harmless=held)


def usually_held(record: Family) -> dict[str, Any]:
    """As in scipy's fits. Giving None for one frees it."""
    return {"loc": 0} if record.discrete else {"scale": 1} if record.circular else {}


def _is_empty(data: Any) -> bool:
    return data is None or (not isinstance(data, str) and np.size(data) == 0)


def _samples(x: Any, left: Any, right: Any, interval: Any, counts: Any) -> dict[str, Sample]:
    plain = {"x": x, "left": left, "right": right}
    columns = {kind: {"x": read_numbers(kind, data)} for kind, data in plain.items() if not _is_empty(data)}
    if not _is_empty(interval):
        pairs = np.asarray(interval, dtype=object)
        if pairs.ndim != 2 or pairs.shape[1] != 2:
            raise InvalidInput("interval is a list of pairs, such as [(1, 2), (2.5, 4)]")
        columns["interval"] = _between("interval", pairs[:, 0].tolist(), pairs[:, 1].tolist())
    if not columns:
        raise InvalidInput("there are no data; give x, or censored values as left=, right= or interval=")
    if counts is not None and len(columns) > 1:
        raise InvalidInput("counts= goes with one kind of data: x, left, right or interval; repeat the rows instead")
    return {kind: Sample.of(counts, **each) for kind, each in columns.items()}


def _between(label: str, lower: Any, upper: Any) -> dict[str, Numbers]:
    ends = Sample.of(x=read_numbers(label, lower), upper=read_numbers(f"{label}'s upper end", upper))
    ends["x"].require(_is_below(ends["x"], ends["upper"]), "it must lie below its upper end")
    return dict(ends.columns)


def _is_below(first: Numbers, second: Numbers, strictly: bool = True) -> Any:
    gap = second.numerators.astype(object) * first.denominator - first.numerators.astype(object) * second.denominator
    return np.asarray(gap > 0 if strictly else gap >= 0, dtype=bool)


def _truncation(truncation: Any, samples: Mapping[str, Sample]) -> tuple[str, Sample]:
    """The limits as censored data, whose chance is that of being seen at all."""
    if not isinstance(truncation, tuple | list) or len(truncation) != 2:
        raise InvalidInput("truncation is a pair (lower, upper); either may be None")
    is_open = [
        end is None or (isinstance(end, float) and end == way * math.inf)
        for end, way in zip(truncation, (-1, 1), strict=True)
    ]
    if all(is_open):
        raise InvalidInput("truncation has no finite end; leave it out")
    kind = "left" if is_open[0] else "right" if is_open[1] else "interval"
    if kind == "interval":
        columns = _between("truncation", *truncation)
    else:
        columns = {"x": read_numbers("truncation", truncation[is_open[0]])}
    counts = np.concatenate([sample.counts for sample in samples.values()])
    if (rows := len(columns["x"])) not in (1, len(counts)):
        raise InvalidInput(f"truncation has {rows} rows and the data have {len(counts)}; give one number, or one a row")
    limits = Sample({key: each.repeated(len(counts) // rows) for key, each in columns.items()}, counts)
    lower, upper, start = None if is_open[0] else "x", None if is_open[1] else list(columns)[-1], 0
    for label, sample in samples.items():
        if (label == "left" and lower) or (label == "right" and upper):
            raise InvalidInput(f"under this truncation a value in {label}= has two ends; give it in interval=")
        own = limits.only(slice(start, start := start + len(sample.counts)))
        first, last = sample["x"], sample.columns.get("upper", sample["x"])
        if lower:
            first.require(_is_below(own[lower], first, label == "x"), "it must lie above the truncation's lower end")
        if upper:
            last.require(_is_below(last, own[upper], False), "it lies above the truncation's upper end")
    return kind, limits


class _Terms:
    """A record's formulas in a datum x, for any loc and scale, with some parameters held."""

    def __init__(self, record: Family, held: Mapping[str, Node]) -> None:
        self._record, self._held = record, {"scale": ONE, **held} if record.discrete else dict(held)

    def holding(self, formula: Node) -> Node:
        return transform(at(formula, **self._held), _settled, build=restate)

    def factor(self, kind: str, sample: Sample) -> Node:
        """The chance or density of these rows."""
        if kind == "x":
            density = stated.divide(self._standardised(self._record.density_formula, _X), name("scale"))
            if self._record.circular:
                return self._product(sample, density)
            inside = [self._past(side, number(x), False) for side, x in enumerate(sample.extremes("x"))]
            covers = self.holding(stated.opposite(stated.any_of(*inside)))
            if covers == FALSE:
                self._refuse_outside(sample["x"])
            return _supported(covers, self._product(sample, density))
        if kind == "interval":
            return self._product(sample, stated.subtract(self._tail(0, _UPPER), self._tail(0, _X)))
        return self._product(sample, self._tail(int(kind == "right"), _X))

    def _refuse_outside(self, x: Numbers) -> None:
        def is_inside(value: fmpq) -> bool:
            return all(self.holding(self._past(side, number(value), False)) != TRUE for side in (0, 1))

        x.require(
            np.array([is_inside(x[row]) for row in range(len(x))]), f"it lies outside {self._record.name}'s support"
        )

    def _standardised(self, formula: Node, x: Node) -> Node:
        return at(formula, x=stated.divide(stated.subtract(x, name("loc")), name("scale")))

    def _past(self, side: int, x: Node, or_at: bool, end: Node | None = None) -> Node:
        """The condition that x is below the lower end (side 0) or above the upper (1)."""
        end = self.holding(self._record.ends[side]) if end is None else end
        if end.op == "infinity":
            return FALSE
        if end.op == "piecewise":
            conditions, found = end.args[::2], []
            for place, value in enumerate(end.args[1::2]):
                others = map(stated.opposite, conditions[:place])
                found.append(stated.all_of(*others, conditions[place], self._past(side, x, or_at, value)))
            return stated.any_of(*found)
        edge = name("loc") if end == ZERO else stated.add(name("loc"), stated.mul(name("scale"), end))
        return (stated.at_most if or_at else stated.less)(*((edge, x) if side else (x, edge)))

    def _tail(self, side: int, x: Node) -> Node:
        below, above = self._past(0, x, not self._record.discrete), self._past(1, x, True)
        inside = self._standardised(self._record.tails[side], x)
        return stated.piecewise((below, number(side)), (above, number(1 - side)), (TRUE, inside))

    def _product(self, sample: Sample, formula: Node) -> Node:
        formula = self.holding(formula)
        if not formula.has("series", "integral"):
            return sample.product(formula)
        factors = []
        for values, count in sample.distinct(*sample.columns):  # the length of a series may depend on the row
            term = transform(self.holding(at(formula, **values)), self._written_out, build=restate)
            factors.append(stated.power(term, number(count)))
        return stated.mul(*factors)

    def _written_out(self, node: Node) -> Node:
        if node.op not in ("series", "integral"):
            return node
        term, first, last = node.args[:3]
        if node.op == "series" and is_integer(first) and is_integer(last) and last.data - first.data < _MOST_TERMS:
            indices = range(int(first.data.p), int(last.data.p) + 1)
            return stated.add(*[self.holding(at(term, **{node.data: number(index)})) for index in indices])
        free = sorted(first.names | last.names) if node.op == "series" and last.op != "infinity" else []
        remedy = f"hold {' and '.join(free)} fixed" if free else "it can be evaluated, but not maximised"
        kind = "a sum" if node.op == "series" else "an integral"
        raise InvalidInput(f"this likelihood of {self._record.name} needs {kind} with no closed form; {remedy}")


def _supported(condition: Node, density: Node) -> Node:
    return density if condition == TRUE else supported(condition, density)


def _settled(node: Node) -> Node:
    """Without the conditions and cases that the held values settle."""
    if node.op in ("<", "<=", "==", "!=") and not node.names:
        return TRUE if holds(node) else FALSE
    if node.op in ("and", "or"):
        return (stated.all_of if node.op == "and" else stated.any_of)(*node.args)
    if node.op in ("min", "max") and all(each.op == "number" for each in node.args):
        return (min if node.op == "min" else max)(node.args, key=lambda each: each.data)
    if node.op != "piecewise":
        return node
    cases = [case for case in zip(node.args[::2], node.args[1::2], strict=True) if case[0] != FALSE]
    return cases[0][1] if cases and cases[0][0] == TRUE else stated.piecewise(*cases)
