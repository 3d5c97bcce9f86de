"""Reading masses, which may be symbolic, and checking that they make a mass function."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from operator import and_
from typing import Any

from exactev import constants
from exactev.belief.discernment import Discernment, members
from exactev.belief.focal import FocalSets, gather, moebius_inverse
from exactev.belief.symbolic_mass import SymbolicMass
from exactev.belief.weights import Weight, in_proportion, node_of
from exactev.constants.identities import vanishes
from exactev.errors import InvalidInput, Undecided
from exactev.evidence import Likelihood, Value
from exactev.evidence.hypothesis import Hypothesis
from exactev.formula import stated
from exactev.formula.algebra import divide, subtract
from exactev.formula.graph import ONE, ZERO, Node, number
from exactev.formula.rational import cancel
from exactev.formula.rewrite import rebuilt
from exactev.reading import canonical_name, read_formula, read_rational
from exactev.reading.names import is_sympy, shorten
from exactev.writing.text import to_text

Symbols = dict[str, Any]  # the user's own sympy symbols, by name
_SECONDS_FOR_SYMBOLS = 2


def read_mass(given: Any, symbols: Symbols) -> Node:
    """A smooth formula. The symbols that it holds are added to `symbols`."""
    if type(given) in (int, Fraction):
        return number(read_rational(given))
    given = given.exact if isinstance(given, SymbolicMass) else given
    if is_sympy(given) and given.free_symbols:
        own = {canonical_name(symbol): symbol for symbol in given.free_symbols}
        if len(own) < len(given.free_symbols):
            raise InvalidInput("two different symbols have one name; use the same symbol throughout")
        symbols.update(joined_symbols(symbols, own))
        node = read_formula(given, sorted(own)).node
        return cancel(rebuilt(node))
    node = Value(given).node
    if node.op == "infinity":
        raise InvalidInput("an infinity stands where a number from 0 to 1 is needed")
    return node


def joined_symbols(first: Symbols, second: Symbols) -> Symbols:
    for name in first.keys() & second.keys():
        if first[name] != second[name]:
            raise InvalidInput(f"two different symbols are named {name}; use the same symbol throughout")
    return first | second


def read_table(table: Any, frame: Any, kind: str) -> tuple[Discernment, list[tuple[int, Weight]], Weight, Symbols]:
    """The frame, each set with the weight of its number, the weight that stands for 1, and the symbols."""
    if not isinstance(table, Mapping) or not table:
        raise InvalidInput(f'give a mapping from sets of labels to the {kind} of each, such as {{("a", "b"): 1}}')
    subsets = [members(key) for key in table]
    met = tuple(dict.fromkeys(label for subset in subsets for label in subset))
    discernment = Discernment(met, declared=False) if frame is None else Discernment.declaring(frame)
    symbols: Symbols = {}
    values = []
    for key, given in table.items():
        try:
            values.append(read_mass(given, symbols))
        except InvalidInput as error:
            raise InvalidInput(f"the {kind} of {shorten(repr(key))}: {error}") from None
    unit, *weights = in_proportion([ONE, *values])
    return discernment, list(zip(map(discernment.mask, subsets), weights, strict=True)), unit, symbols


def from_masses(table: Any, frame: Any) -> tuple[Discernment, FocalSets, Symbols]:
    discernment, shares, unit, symbols = read_table(table, frame, "mass")
    return discernment, _checked(shares, unit, discernment, symbols), symbols


def by_inversion(table: Any, frame: Any, kind: str) -> tuple[Discernment, FocalSets, Symbols]:
    """From a table of belief, plausibility or commonality, each of which is a sum of masses over subsets."""
    discernment, shares, unit, symbols = read_table(table, frame, kind)
    if len(dict(shares)) < len(shares):
        raise InvalidInput(f"a set is listed twice; give the {kind} of each set once")
    everything = discernment.everything
    if kind == "belief":
        sums = {everything: unit} | dict(shares)
    elif kind == "plausibility":  # Bel(A) = 1 - Pl(not A)
        sums = {everything: unit} | {everything ^ mask: unit - weight for mask, weight in shares}
    else:  # Q(A) sums over the sets whose complements lie in the complement of A
        sums = {everything: unit} | {everything ^ mask: weight for mask, weight in shares}
    flipped = everything if kind == "commonality" else 0
    masses = [(mask ^ flipped, weight) for mask, weight in moebius_inverse(sums, len(discernment.labels)).items()]
    try:
        return discernment, _checked(masses, unit, discernment, symbols), symbols
    except InvalidInput as error:
        raise InvalidInput(f"this is not the {kind} of a mass function: by Moebius inversion, {error}") from None


def _checked(shares: list[tuple[int, Weight]], unit: Weight, frame: Discernment, symbols: Symbols) -> FocalSets:
    def described(mask: int) -> str:
        return f"the mass of {frame.shown(mask)}"

    focal = FocalSets.of(gather(without_zeros(shares, unit, described, symbols)), unit)
    if 0 in focal.weights:
        raise InvalidInput("the empty set has mass; give all mass to sets of one or more labels")
    total = sum(focal.weights.values())
    if total != focal.total and not is_zero(subtract(node_of(total), node_of(focal.total))):
        raise InvalidInput(
            f"the masses sum to {_shown(total, focal.total)}, not 1; give what is left to the whole frame, "
            'and write a fraction as text ("1/3"), since a float is read as the decimal that it prints as'
        )
    return focal


def is_zero(node: Node) -> bool:
    return vanishes(node) if node.names else constants.sign(node) == 0


def without_zeros(
    shares: Iterable[tuple[int, Weight]], unit: Weight, described: Callable[[int], str], symbols: Symbols
) -> list[tuple[int, Weight]]:
    """The shares that are not zero. Raises `InvalidInput` for a negative one."""
    kept = []
    symbolic: dict[frozenset[str], list[Node]] = defaultdict(list)
    for mask, weight in shares:
        node = node_of(weight)
        if not node.names and constants.sign(node) < 0:
            raise InvalidInput(f"{described(mask)} is {_shown(weight, unit)}, which is negative; use 0 or more")
        if not is_zero(node):
            kept.append((mask, weight))
            symbolic[node.names].append(node)
    for names, nodes in symbolic.items():
        if names:
            _check_possible(nodes, [symbols[name] for name in sorted(names)])
    return kept


def _check_possible(masses: list[Node], symbols: list[Any]) -> None:
    """Symbolic answers hold wherever no mass is negative. Refuse masses for which that is proved to be nowhere."""
    with suppress(Undecided):
        anywhere = Likelihood(1, dict.fromkeys(symbols, "reals"), timeout=_SECONDS_FOR_SYMBOLS)
        if anywhere.is_empty(reduce(and_, [Hypothesis(stated.at_most(ZERO, m), anywhere.frame) for m in masses])):
            shown = shorten(", ".join(map(to_text, masses)))
            raise InvalidInput(f"whatever values the symbols take, one of {shown} is negative; correct the masses")


def _shown(weight: Weight, unit: Weight) -> str:
    return shorten(to_text(cancel(divide(node_of(weight), node_of(unit)))))
