"""Equal forms of a smooth formula that suit one method better."""

from flint import fmpq

from exactev.arithmetic.rationals import common_measure
from exactev.formula.algebra import (
    add,
    exp,
    factors_of,
    log,
    mul,
    negate,
    power,
    scale,
    split_coefficient,
    split_exponent,
    subtract,
    terms_of,
    total,
)
from exactev.formula.functions import FUNCTIONS, apply, margins
from exactev.formula.graph import MINUS_ONE, ONE, RELATIONS, ZERO, Node, is_integer, kept_on_node, number, walk
from exactev.formula.grouping import SMALLEST_SMOOTH_GROUP, group_smooth
from exactev.formula.rational import atoms_of, cancel, factored
from exactev.formula.rewrite import rebuild, transform
from exactev.formula.rows import unroll
from exactev.formula.sums import distributed

LinearForm = tuple[dict[str, fmpq], Node]


@kept_on_node
def linear_form(node: Node) -> LinearForm | None:
    """The rational slope in each name and the constant term, if the formula is written as such a sum."""
    if node.op == "name":
        return {node.data: fmpq(1)}, ZERO
    if node.op != "add" and node.op != "mul" and (node.names or node.rows):
        return None
    slopes, constants = {}, []
    for term in terms_of(node):
        coefficient, rest = split_coefficient(term)
        if rest.op == "name":
            slopes[rest.data] = coefficient
        elif term.names or term.rows:
            return None
        else:
            constants.append(term)
    return slopes, add(*constants) if constants else ZERO


def solved_for(line: Node, variable: str) -> Node:
    """The value of the variable at which a linear form is zero."""
    slopes, _ = linear_form(line) or ({}, ZERO)
    rest = [term for term in terms_of(line) if variable not in term.names]
    return scale(-1 / slopes[variable], add(*rest)) if rest else ZERO


@kept_on_node
def zero_of(line: Node) -> Node:
    """The same, for a form with one name."""
    return solved_for(line, *line.names)


@kept_on_node
def as_polynomial(node: Node) -> Node | None:
    """The smooth form of a polynomial, or the gap of a relation between two, which is the same in every place."""
    if not node.args:
        return node if node.op in ("name", "number", "column") else None
    if node.has("log", "exp"):
        return None
    is_power = node.op == "pow" and is_integer(node.args[1]) and node.args[1].data > 0
    if not is_power and node.op not in ("add", "mul", *RELATIONS):
        return None
    args = []
    for argument in node.args:
        if (smooth := as_polynomial(argument)) is None:
            return None
        args.append(smooth)
    result = subtract(args[1], args[0]) if node.op in RELATIONS else rebuild(node, args)
    return node if result == node else result


def with_sufficient_statistics(node: Node) -> Node:
    """Sum out the rows of each total that is a polynomial in its columns."""

    def summed(part: Node) -> Node:
        if part.op != "total" or not part.names:
            return part
        if part.data < SMALLEST_SMOOTH_GROUP:
            return unroll(part)
        terms = terms_of(distributed(part.args[0]))
        plain = {term: None for term in terms if _is_polynomial_in_rows(term)}
        if len(plain) < len(terms) and not any(term.names for term in plain):
            return part
        return total(add(*[_multiplied_out(term) if term in plain else term for term in terms]), part.data)

    return transform(node, summed, within=lambda part: part.names and part.has("total"))


def summed_out(body: Node, rows: int) -> Node:
    """The total of a formula without parameters, multiplied out so that its rational parts are numbers."""
    return total(add(*map(_multiplied_out, terms_of(body))), rows)


def _is_polynomial_in_rows(term: Node) -> bool:
    """Whether its parts that differ between rows and hold parameters are only added and multiplied."""
    inside = walk(term, into=lambda part: part.rows)
    is_quotient = any(part.op == "pow" and part.rows and part.names and part.args[1].data < 0 for part in inside)
    return not is_quotient and not any(atom.rows and atom.names for atom in atoms_of(term))


def _multiplied_out(term: Node) -> Node:
    """Only the factors that differ between rows, and with a denominator given to each term."""
    mixed = [factor for factor in factors_of(term) if factor.rows]
    if not mixed:
        return term
    expanded = factors_of(cancel(mul(*mixed)))
    top = next((factor for factor in expanded if factor.op == "add" and factor.rows), ONE)
    others = [factor for factor in factors_of(term) if factor not in mixed] + [x for x in expanded if x is not top]
    weights, shared = [x for x in others if x.rows], [x for x in others if not x.rows]
    return mul(*shared, add(*[mul(*weights, part) for part in terms_of(top)]))


@kept_on_node
def with_shared_factors_out(node: Node) -> Node:
    if node.op != "add":
        return node
    first, *others = map(factors_of, node.args)
    shared = [part for part in first if part.names and all(part in factors for factors in others)]
    if not shared:
        return node
    return mul(*shared, add(*[mul(*[part for part in factors if part not in shared]) for factors in (first, *others)]))


def simplified(node: Node) -> Node:
    """Factor the arguments of logarithms and cancel in the rational part, as is due after a substitution."""

    def factored_log(part: Node) -> Node:
        is_nonlinear_log = part.op == "log" and not part.rows and linear_form(part.args[0]) is None
        return log(factored(part.args[0])) if is_nonlinear_log and _is_algebraic(part.args[0]) else part

    terms = terms_of(transform(node, factored_log, within=lambda part: part.names and part.has("log")))
    rational = [term for term in terms if term.names and _is_algebraic(term)]
    return add(cancel(add(*rational)), *[term for term in terms if term not in rational])


def expanded_arguments(node: Node) -> Node:
    """Multiply out the terms of the formula, and the argument of each function and power in it."""

    def opened(part: Node) -> Node:
        if part.op in ("add", "mul") or not part.args:
            return part
        if part.op == "total" and not _is_polynomial_in_rows(part.args[0]):  # a weight such as 1 - d keeps its sign
            weights = [factor for factor in factors_of(part.args[0]) if not factor.names]
            varying = cancel(mul(*[factor for factor in factors_of(part.args[0]) if factor.names]))
            return total(add(*[mul(*weights, term) for term in terms_of(varying)]), part.data)
        return rebuild(part, [cancel(part.args[0]), *part.args[1:]])

    terms = terms_of(transform(node, opened))
    return add(*[_term_by_term(cancel(term)) if term.op == "mul" else term for term in terms])


def _term_by_term(quotient: Node) -> Node:
    """With its denominator given to each term, so that those of different quotients can cancel."""
    top = next((factor for factor in factors_of(quotient) if factor.op == "add"), ONE)
    others = [factor for factor in factors_of(quotient) if factor is not top]
    return add(*[mul(*others, term) for term in terms_of(top)])


def _is_algebraic(node: Node) -> bool:
    return all(atom.op in ("name", "pow") or not atom.names for atom in atoms_of(node))


@kept_on_node
def for_intervals(node: Node) -> Node:
    """Group like terms into rows, and use the operations that have tight bounds and do not overflow."""
    return group_smooth(transform(node, _tightened, within=lambda part: part.names and part.has("exp", "erfc")))


def _tightened(node: Node) -> Node:
    if node.op != "log":
        return node
    coefficient, argument = split_coefficient(node.args[0])
    if argument.op == "erfc":
        return add(log(number(coefficient)), apply("logerfc", argument.args[0]))
    terms = terms_of(node.args[0])
    exponents = [exponent for term in terms if (exponent := as_exponent(term)) is not None]
    if len(terms) == len(exponents) == 2 and not all(exponent.names for exponent in exponents):
        first, second = sorted(exponents, key=lambda exponent: bool(exponent.names))
        return add(first, apply("softplus", subtract(second, first)))
    return node


def as_exponent(term: Node) -> Node | None:
    """The logarithm of a term that is a positive rational times an exponential."""
    coefficient, rest = split_coefficient(term)
    return log(term) if coefficient > 0 and (rest.op == "exp" or rest == ONE) else None


def as_product(node: Node) -> Node:
    """A sum with quotients in it, or 1 less a tanh or an erf, as a product, whose sign and shape are plain."""
    if node.op != "add" or not node.has("exp", "pow", "erf", "erfc", "tanh"):
        return node
    if all(term.names for term in node.args) and (gap := without_exponentials(node)) and linear_form(gap):
        return mul(next(term for term in node.args if as_exponent(term)), subtract(ONE, exp(negate(gap))))
    if node.has("erf", "erfc", "tanh"):
        return _without_complement(node)
    if not any(_is_quotient(term) for term in node.args) or (len(node.args) > 2 and node.has("exp", "column")):
        return node
    is_plain = all(
        part.op != "pow" or part.args[1] == MINUS_ONE or part.args[0].op == "name" and is_integer(part.args[1])
        for part in walk(node, into=lambda x: x.op != "exp")
    )
    denominators = {part for term in node.args for part in factors_of(term) if _is_quotient(part)}
    if is_plain and len(denominators) == 1 and all(atom.op in ("exp", "name", "column") for atom in atoms_of(node)):
        product = factored(node)
        is_residual = any(part.op == "add" and part.rows and part.names for part in factors_of(product))
        return node if is_residual else product
    return node


def _is_quotient(term: Node) -> bool:
    return any(base.op == "add" and base.names and k == -1 for base, k in map(split_exponent, factors_of(term)))


def _without_complement(node: Node) -> Node:
    (constant, one), (weight, rest), *others = sorted(map(split_coefficient, node.args), key=lambda x: x[1] != ONE)
    if one != ONE or others:
        return node
    if rest.op in ("erf", "tanh") and abs(weight) == abs(constant):
        x = scale(-weight / constant, rest.args[0])
        return scale(
            constant, apply("erfc", x) if rest.op == "erf" else scale(2, power(add(ONE, exp(scale(2, x))), -1))
        )
    if rest.op == "erfc" and 2 * weight == -constant:
        return scale(constant / 2, apply("erfc", negate(rest.args[0])))
    return node


@kept_on_node
def singular_parts(node: Node) -> list[Node]:
    """Formulas such that this one is analytic wherever none of them is zero (or changes sign)."""
    found = []
    for part in walk(node):
        if not part.names or not part.args:
            continue
        if part.op == "pow" and (part.args[1].data < 0 or part.args[1].data.q != 1):
            found.append(part.args[0])
        elif part.op in FUNCTIONS:
            found += [margin.formula for margin in margins(part.op, part.args, part.data) if margin.formula.names]
    return list(dict.fromkeys(found))


def regularity_checks(parts: list[Node]) -> list[Node]:
    """Formulas whose enclosures are finite only where none of these singular parts is zero, in any row."""
    return [total(power(part, -2), part.rows) if part.rows else power(part, -1) for part in parts]


def without_exponentials(node: Node) -> Node | None:
    """A formula of the same sign, if this one is the difference of two positive multiples of exponentials."""
    if node.op != "add" or len(node.args) != 2 or not node.has("exp"):
        return None
    for first, second in (node.args, node.args[::-1]):
        exponents = as_exponent(first), as_exponent(negate(second))
        if exponents[0] is not None and exponents[1] is not None:
            return subtract(exponents[0], exponents[1])
    return None


def without_logarithms(node: Node) -> Node | None:
    """A formula of the same sign, if this one is a few small rational multiples of logarithms plus a rest."""
    if not node.has("log"):
        return None
    logs = [(c, rest.args[0]) for c, rest in map(split_coefficient, terms_of(node)) if rest.op == "log" and rest.names]
    unit = common_measure(c for c, _ in logs)
    if not logs or node.rows or sum(abs(c / unit) for c, _ in logs) > 12:
        return None
    rest = subtract(node, add(*[scale(c, log(argument)) for c, argument in logs]))
    return subtract(mul(*[power(argument, c / unit) for c, argument in logs]), exp(scale(-1 / unit, rest)))
