"""Sufficient statistics: sums and products over a sample of any size, as formulas in a few numbers of it.

Each term is multiplied out until every part is a factor in the parameters times a factor in the observations (Fisher
and Neyman's factorisation). A condition on every observation is one on the least or the greatest.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace as with_fields
from functools import reduce
from operator import or_
from typing import Any

from exactev.errors import InvalidInput, Unable
from exactev.formula import stated
from exactev.formula.algebra import NoValue, add, divide, exp, factors_of, mul, power, split_exponent, terms_of
from exactev.formula.derivative import derivative
from exactev.formula.forms import as_polynomial, singular_parts
from exactev.formula.graph import INFINITY, MINUS_INFINITY, ONE, TRUE, TWO, ZERO, Node, name, number
from exactev.formula.rational import Ring, factor, factored
from exactev.formula.resolve import Resolver
from exactev.formula.rewrite import replace, restate, substitute, transform
from exactev.formula.signs import NON_ZERO, NULL, SIGN_OF
from exactev.reading import canonical_name
from exactev.reading.builder import SAMPLE_OPS
from exactev.reading.names import is_sympy, observation
from exactev.region.constraint import sign_condition
from exactev.region.first_cell import conjuncts
from exactev.region.line import solve_condition
from exactev.region.spans import hull
from exactev.symbolic.case import Case, Fork, explore
from exactev.symbolic.constants import Constants, cases_of, over_reals, whole_names
from exactev.symbolic.definitions import Statistic, is_observation, sample_of, text_with_observations
from exactev.symbolic.intervals import Interval
from exactev.symbolic.logarithms import limit_in, normal_form, same

_INDEXED = re.compile(r"([^\W\d]\w*+)\[\s*+([^\W\d]\w*+)\s*+\]")
_OVER_ROWS = re.compile(r"\b(sum|prod|product)\s*\(", re.IGNORECASE)


def samples_in(formula: Any, declared: Collection[str]) -> list[str]:
    """The observations, such as x[i], that a formula holds. In text, a bracket around a declared name is a factor."""
    if isinstance(node := getattr(formula, "node", None), Node):
        return sorted(filter(is_observation, node.names))
    if is_sympy(formula):
        from sympy import Indexed  # it is loaded already

        return sorted({observation(canonical_name(each.base.label)) for each in formula.atoms(Indexed)})
    if not isinstance(formula, str) or not _OVER_ROWS.search(formula):
        return []
    found = [x for x, index in _INDEXED.findall(formula) if canonical_name(index) not in declared]
    return list(dict.fromkeys(observation(canonical_name(x)) for x in found))


class _NoFiniteValue(InvalidInput):
    def __init__(self, term: Node) -> None:
        self.observations = sorted(filter(is_observation, term.names))
        example = sample_of(self.observations[0])
        super().__init__(
            f"{text_with_observations(term)} has no finite value for some observations or parameters; narrow the "
            f'space, or the set of the sample among the constants, as in {{"{example}": "(0, oo)"}}'
        )


def reduced(formula: Node, space: Node, parameters: tuple[str, ...], constants: Constants) -> tuple[Node, Constants]:
    """The formula without observations, and the constants with the statistics that stand for them.

    A sample that was given no set has the widest of a few on which its terms have values.
    """
    narrower = {x: _usual_supports(name(x)) for x, support in constants.supports.items() if support == TRUE}
    while True:
        try:
            return _reduced(formula, space, parameters, constants)
        except _NoFiniteValue as failure:
            if not (open_ones := [x for x in failure.observations if narrower.get(x)]):
                raise InvalidInput(str(failure)) from None
            changed = {x: narrower[x].pop(0) for x in open_ones}
            constants = with_fields(constants, supports={**constants.supports, **changed})


def _usual_supports(x: Node) -> list[Node]:
    return [stated.at_most(ZERO, x), stated.less(ZERO, x), stated.all_of(stated.less(ZERO, x), stated.less(x, ONE))]


def _reduced(formula: Node, space: Node, parameters: tuple[str, ...], constants: Constants) -> tuple[Node, Constants]:
    reduction = _Reduction(space, frozenset(parameters), constants)
    node = transform(formula, reduction.of_sample, within=lambda part: part.has(*SAMPLE_OPS.values()), build=restate)
    if loose := sorted(filter(is_observation, node.names)):
        raise InvalidInput(f"{loose[0]} stands outside a Sum or Product; write Sum({loose[0]}, (i, 1, n))")
    node, statistics = reduction.centred(node)
    labels = {each: _label(each) for each in statistics}
    for label in labels.values():
        if label in (*constants.names, *parameters) or list(labels.values()).count(label) > 1:
            raise InvalidInput(f"{label} is the name of a statistic of the sample; rename what else is called so")
    names = {_placeholder(each): name(label) for each, label in labels.items()}
    bounds = [replace(part, names, build=restate) for part in reduction.bounds(statistics)]
    return replace(node, names, build=restate), with_fields(
        constants,
        names=(*constants.names, *labels.values()),
        domain=stated.all_of(constants.domain, *bounds),
        statistics={label: each for each, label in labels.items()},
    )


def _placeholder(statistic: Statistic) -> Node:
    return name(repr(statistic))


def _label(statistic: Statistic) -> str:
    """xbar, S_xy, x_max, sum_log_x, max_abs_x."""
    texts = [text_with_observations(term).replace("[i]", "") for term in statistic.terms]
    for sign, word in (("^2", "2"), ("-", " minus "), ("+", " plus "), ("/", " over "), ("^", " to ")):
        texts = [text.replace(sign, word) for text in texts]
    words = ["_".join(re.findall(r"\w+", text)) for text in texts]
    is_plain = all(term.op == "name" for term in statistic.terms)
    if statistic.kind == "products":
        return "S_" + ("" if is_plain else "_").join(words if is_plain else dict.fromkeys(words))
    if is_plain and statistic.kind in ("min", "max"):
        return f"{words[0]}_{statistic.kind}"
    return f"{words[0]}bar" if is_plain and statistic.kind == "mean" else f"{statistic.kind}_{words[0]}"


def _has_observations(node: Node) -> bool:
    return any(map(is_observation, node.names))


class _Reduction:
    def __init__(self, space: Node, parameters: frozenset[str], constants: Constants) -> None:
        self._space, self._parameters, self._constants = space, parameters, constants
        self._found: dict[Statistic, None] = {}

    def _statistic(self, kind: str, size: Node, *terms: Node) -> Node:
        self._found[statistic := Statistic(kind, terms, size)] = None
        return _placeholder(statistic)

    def of_sample(self, node: Node) -> Node:
        if node.op not in SAMPLE_OPS.values():
            return node
        term, size = node.args
        if not self._is_count(size):
            raise InvalidInput('the size of a sample is a whole number, 1 or more; declare it as in {"n": "1..oo"}')
        return (self._sum if node.op == SAMPLE_OPS["add"] else self._product)(term, size, TRUE)

    def _is_count(self, size: Node) -> bool:
        is_count = stated.all_of(stated.whole(size), stated.at_most(ONE, size))
        with suppress(Unable):
            verdicts = [
                x for case in self._constants.cases() for x in explore(case, lambda x: Resolver(x).holds(is_count))
            ]
            return size.names <= set(self._constants.names) and all(holds for _, holds in verdicts)
        return False

    def _product(self, term: Node, size: Node, given: Node) -> Node:
        """`given` is known to hold for every observation."""
        if not _has_observations(term):
            return stated.power(term, size)
        if term.op == "mul":
            return stated.mul(*[self._product(part, size, given) for part in term.args])
        if term.op == "exp":
            return stated.exp(self._sum(term.args[0], size, given))
        if term.op == "pow" and not _has_observations(term.args[0]):
            return stated.power(term.args[0], self._sum(term.args[1], size, given))
        if term.op == "piecewise" and len(term.args) == 4 and term.args[2] == TRUE and ZERO in term.args[1::2]:
            condition, value = term.args[:2] if term.args[3] == ZERO else (stated.opposite(term.args[0]), term.args[3])
            inside = self._product(value, size, stated.all_of(given, condition))
            return stated.piecewise((self._for_all(condition, size), inside), (TRUE, ZERO))
        return stated.exp(self._sum(stated.log(term), size, given))

    def _for_all(self, condition: Node, size: Node) -> Node:
        if not _has_observations(condition):
            return condition
        if condition.op == "and":
            return stated.all_of(*[self._for_all(part, size) for part in condition.args])
        variable, *others = filter(is_observation, condition.names)
        if (is_bound := condition.op in ("<", "<=")) and not others:
            slope = self._smooth(stated.subtract(*condition.args[::-1]), TRUE)
            if slope is not None and (rate := derivative(slope, variable)).op == "number" and rate != ZERO:
                extreme = self._statistic("min" if rate.data > 0 else "max", size, name(variable))
                return substitute(condition, {variable: extreme}, build=restate)
        for kind, sides in (("max", condition.args), ("min", condition.args[::-1])) if is_bound else ():
            term, bound = sides
            if not _has_observations(bound) and not term.names & self._parameters:
                self._values(term)
                return Node(condition.op, (self._statistic(kind, size, term), bound)[:: 1 if kind == "max" else -1])
        raise _no_statistic(condition)

    def _sum(self, term: Node, size: Node, given: Node) -> Node:
        if not _has_observations(term):
            return stated.mul(size, term)
        if term.op == "add":
            return stated.add(*[self._sum(part, size, given) for part in term.args])
        if term.op == "mul" and (shared := [part for part in term.args if not _has_observations(part)]):
            return stated.mul(*shared, self._sum(stated.mul(*filter(_has_observations, term.args)), size, given))
        value = self._smooth(term, given)
        if value is None and term.names & self._parameters:
            raise _no_statistic(term)
        parts = [(term, ONE)] if value is None else self._separated(value, term)
        return stated.add(
            *[stated.mul(weight, size if own == ONE else self._statistic("sum", size, own)) for own, weight in parts]
        )

    def _cases(self, node: Node, given: Node = TRUE) -> list[Case]:
        supports = [support for x, support in self._constants.supports.items() if x in node.names | given.names]
        space = self._space if (node.names | given.names) & self._parameters else TRUE
        return cases_of(stated.all_of(self._constants.domain, *supports, space, given))

    def _values(self, term: Node, given: Node = TRUE) -> list[tuple[Case, Node]]:
        """What the term is in each case in which it is read. It must be finite."""
        found = []
        with suppress(NoValue, Unable):
            found = [x for case in self._cases(term, given) for x in explore(case, lambda x: Resolver(x).value(term))]
        if not found or any(value.op == "infinity" for _, value in found):
            raise _NoFiniteValue(term)
        return found

    def _smooth(self, term: Node, given: Node) -> Node | None:
        """One formula that is the term wherever it is read, if there is one."""
        found = self._values(term, given)
        first, value = min(found, key=lambda pair: len(pair[0].values))
        if not all(same(case, value, other) for case, other in found):
            return None
        return normal_form(Case(first.prover, self._shared_facts([case for case, _ in found])), value)

    @staticmethod
    def _shared_facts(cases: list[Case]) -> dict[Node, int]:
        return {node: mask for node, mask in cases[0].facts.items() if all(x.facts.get(node) == mask for x in cases)}

    def _separated(self, value: Node, term: Node) -> list[tuple[Node, Node]]:
        """Factors without parameters and factors without observations, whose products add up to the value."""
        apart: dict[Node, Node] = {}

        def split(part: Node) -> Node:
            """The constructors would join the two halves of an exponential again."""
            if part.op != "exp" or not _has_observations(part):
                return part
            own = exp(add(*filter(_has_observations, terms_of(part.args[0]))))
            apart[stand_in := name(observation(repr(own)))] = own
            if own.names & self._parameters:
                raise _no_statistic(term)
            return mul(stand_in, divide(part, own))

        ring = Ring(value := transform(value, split))
        top, bottom = ring.fraction(value)
        content, below = factor(ring.node(bottom))
        weights: dict[Node, list[Node]] = {}
        for monomial in terms_of(ring.node(top)):
            parts = [*factors_of(monomial), *[power(base, -count) for base, count in below], number(1 / content)]
            own = mul(*filter(_has_observations, parts))
            if own.names & self._parameters:
                raise _no_statistic(term)
            weights.setdefault(replace(own, apart), []).append(mul(*[x for x in parts if not _has_observations(x)]))
        return [(own, factored(add(*each))) for own, each in weights.items()]

    def centred(self, formula: Node) -> tuple[Node, list[Statistic]]:
        """With the sum of t u as S + n tbar ubar where the sums of t and u are there too, as S has plainer bounds."""
        sums = {(each.terms[0], each.size): each for each in self._found if each.kind == "sum"}
        pairs = {
            key: pair
            for key in sums
            if (pair := _two_factors(key[0])) is not None and all((part, key[1]) in sums for part in pair)
        }
        centres = {(part, size) for (_, size), pair in pairs.items() for part in pair}
        self._found = {each: None for each in self._found if each.kind != "sum"}
        changes = {}
        for (term, size), old in sums.items():
            if term.op == "name" or (term, size) in centres:
                new = stated.mul(size, self._statistic("mean", size, term))
            elif (pair := pairs.get((term, size))) is not None:
                means = mul(*[self._statistic("mean", size, part) for part in pair])
                new = stated.add(self._statistic("products", size, *pair), stated.mul(size, means))
            else:
                new = self._statistic("sum", size, term)
            changes[_placeholder(old)] = new
        return replace(formula, changes, build=restate), sorted(self._found, key=lambda each: each.kind == "products")

    def bounds(self, statistics: list[Statistic]) -> Iterator[Node]:
        """What holds of them for every sample. It need not be all, since an answer is proved on the wider set."""
        squares = {(x.terms[0], x.size): x for x in statistics if x.kind == "products" and x.terms[0] == x.terms[1]}
        sums = {(x.terms[0], x.size): x for x in statistics if x.kind == "sum"}
        for each in statistics:
            if each.kind != "products":
                yield from self._range(each, statistics)
            elif each in squares.values():
                yield stated.at_most(ZERO, _placeholder(each))
        for each in statistics:  # Cauchy and Schwarz
            pair = (
                each.terms if each.kind == "products" else _two_factors(each.terms[0]) if each.kind == "sum" else None
            )
            if pair is not None and pair[0] != pair[1]:
                norms = [
                    squares.get((x, each.size)) if each.kind == "products" else sums.get((mul(x, x), each.size))
                    for x in pair
                ]
                if all(norms):
                    product = stated.mul(*[_placeholder(norm) for norm in norms if norm])
                    yield stated.at_most(stated.power(_placeholder(each), TWO), product)

    def _range(self, statistic: Statistic, others: list[Statistic]) -> Iterator[Node]:
        """The term's sign, and if it is monotone its values at the ends of the support and at the extremes."""
        (term,), own = statistic.terms, _placeholder(statistic)
        weight = statistic.size if statistic.kind == "sum" else ONE
        if statistic.kind in ("min", "max") and term.op == "name":
            yield from (stated.whole(own) for x in whole_names(self._constants.supports[term.data]) & term.names)
        try:
            found = self._values(term)
        except _NoFiniteValue:  # it is read only under a condition
            return
        signs = reduce(or_, [case.signs(value) for case, value in found])
        if signs & NON_ZERO in SIGN_OF:
            yield sign_condition(own, signs)
        variable, *more = filter(is_observation, term.names)
        cases, is_smooth = self._constants.cases(), all(value == term for _, value in found)
        for case in cases if is_smooth and not more and len(cases) == 1 else ():
            ends = self._ends(variable)
            line = Interval(case, variable, ends[0][0], ends[1][0])
            slope = SIGN_OF.get(line.signs(derivative(term, variable)), 0)
            if not slope or any(line.signs(part) & NULL for part in singular_parts(term)):
                return
            for (end, is_open), side, kind in zip(ends, (1, -1), ("min", "max"), strict=True):
                with suppress(Unable, NoValue, Fork):
                    if (bound := limit_in(case, term, variable, end, side)).op != "infinity":
                        yield _beyond(own, mul(weight, bound), side * slope, is_open)
                extreme = Statistic(kind, (name(variable),), statistic.size)
                if extreme in others and extreme != statistic:
                    at_extreme = substitute(term, {variable: _placeholder(extreme)})
                    yield _beyond(own, stated.mul(weight, at_extreme), side * slope, False)

    def _ends(self, variable: str) -> list[tuple[Node, bool]]:
        """A lower and an upper bound on an observation, each with whether it is strict."""
        ends = [(MINUS_INFINITY, True), (INFINITY, True)]
        for part in conjuncts(over_reals(self._constants.supports[variable])):
            if part.op in ("<", "<=") and name(variable) in part.args:
                side = part.args.index(name(variable))
                if variable not in part.args[1 - side].names and (end := as_polynomial(part.args[1 - side])):
                    ends[1 - side] = end, part.op == "<"
        own = over_reals(self._constants.supports[variable])
        if own.names == {variable} and (spans := solve_condition(own, variable)):
            span = hull(spans)
            ends = [(span.lower, span.lower_open), (span.upper, span.upper_open)]
        return ends


def _beyond(value: Node, bound: Node, side: int, strictly: bool) -> Node:
    return Node("<" if strictly else "<=", (bound, value)[::side])


def _two_factors(term: Node) -> tuple[Node, Node] | None:
    powers = list(map(split_exponent, factors_of(term)))
    if all(count in (1, 2) for _, count in powers) and sum(count for _, count in powers) == 2:
        first, second = sorted([base for base, count in powers for _ in range(int(count.p))], key=repr)
        return first, second
    return None


def _no_statistic(term: Node) -> Unable:
    return Unable(
        f"no sufficient statistic was found: {text_with_observations(term)} does not come apart into factors in the "
        "parameters and factors in the observations; put numbers in, as with models.iid"
    )
