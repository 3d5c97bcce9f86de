"""The grammar of text: tokens to a syntax tree, by precedence climbing. What reads two ways is refused here."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from exactev.errors import InvalidInput
from exactev.reading.limits import MAX_DEPTH, TOO_DEEP, check_members
from exactev.reading.names import observation, shorten
from exactev.reading.tokens import Cursor
from exactev.reading.vocabulary import CONDITION_CALLS, FUNCTIONS, SET_CALLS, SETS


class Syntax(NamedTuple):
    """By kind, `text` is:

    number, name      the token
    call              the function, under sympy's name; operators such as `and`, `!` and `∪` are calls too
    indexed           the name of an observation, such as x[i]; the part is the index as typed
    brackets          the opening and the closing one
    chain             the relations between the parts, with spaces between
    add, mul, pow, negative, reciprocal, range      empty
    """

    kind: str
    start: int
    text: str = ""
    parts: tuple["Syntax", ...] = ()


_OR, _AND, _NOT, _RELATION, _SET, _RANGE, _SUM, _PRODUCT = range(1, 9)
_RELATIONS = ("<", "<=", ">", ">=", "==", "!=")
_SET_OPERATORS = {"∪": "Union", "∩": "Intersection", "\\": "Complement"}
_AFTER_A_SET = {"U": "∪", "u": "∪", "union": "∪", "intersect": "∩", "x": "*"}
_CLOSERS = {"(": ")]", "[": ")]", "{": "}"}
_OPERAND_STARTS = ("number", "name", *_CLOSERS)
_LEVELS = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys((*_RELATIONS, "in", "not", "∉", "is"), _RELATION),
    **dict.fromkeys(_SET_OPERATORS, _SET),
    "..": _RANGE,
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys(("*", "/", *_OPERAND_STARTS), _PRODUCT),
}
_ANY_COUNT = ("FiniteSet", "Min", "Max", "Range")
_BETWEEN_DIGITS = re.compile(r"(?<=[0-9]),(?:(0[0-9])|[0-9])")
_COMMA = (
    "this comma reads two ways, as part of a number and as parting two; leave out thousands separators, write "
    "decimals with a point, and put a space after each comma of a list"
)
_SUBSCRIPT = (
    "{0}[...] reads two ways, as a subscript and as a product; write {0}*(...) for the product, and for a subscript "
    "declare each parameter by name, as in piecewise((m1, g = 1), (m2, g = 2))"
)
_BARS = 'these bars read two ways, as in |a|*b*|c| and |a*|b|*c|; write abs(...), or put "*" between the factors'


def parse(text: str, declared: Collection[str]) -> Syntax:
    parser = _Parser(text, declared)
    tree = parser.expression()
    if parser.kind != "end":
        raise parser.unexpected("an operator or the end of the text")
    return tree


def _placed(tree: Syntax, start: int) -> Syntax:
    return tree._replace(start=start, parts=tuple([_placed(part, start) for part in tree.parts]))


class _Parser(Cursor):
    kind: str

    def __init__(self, text: str, declared: Collection[str]) -> None:
        super().__init__(text)
        self.declared = declared
        self.depth = 0
        self.inside_bars = self.seen_bars = self.in_hyper = False

    def expression(self, floor: int = 0) -> Syntax:
        """Read on while the operators bind tighter than `floor`."""
        left = self.operand()
        while (level := self.level_after(left)) > floor:
            left = _INFIX[level](self, left)
        return left

    def level_after(self, left: Syntax) -> int:
        """How tightly the current token binds. A bar, a `U` and an `x` are settled by what stands before them."""
        if self.kind == "|" and not self.inside_bars:
            if not self.is_set_or_condition(left):
                return _PRODUCT
            self.kind = "or"
        elif self.kind == "name" and self.word in _AFTER_A_SET and self.is_set_or_condition(left):
            self.kind = _AFTER_A_SET[self.word]
        elif self.word == "is" and "is" not in self.declared:
            self.kind = "is"
        return _LEVELS.get(self.kind, 0)

    def is_set_or_condition(self, tree: Syntax) -> bool:
        if tree.kind == "brackets":
            return len(tree.parts) != 1 or tree.text == "{}" or self.is_set_or_condition(tree.parts[0])
        if tree.kind == "name":
            return tree.text in SETS and tree.text not in self.declared
        return tree.kind in ("chain", "range") or tree.text in CONDITION_CALLS or tree.text in SET_CALLS

    def connective(self, left: Syntax) -> Syntax:
        keyword, parts = self.kind, [left]
        while self.kind == keyword:
            self.advance()
            parts.append(self.expression(_LEVELS[keyword]))
        return Syntax("call", left.start, keyword.capitalize(), tuple(parts))

    def relation(self, left: Syntax) -> Syntax:
        tree = self.chain(left) if self.kind in _RELATIONS else self.membership(left)
        if _LEVELS.get(self.kind) == _RELATION:
            raise self.error('"in" cannot be chained with another relation; join the two with "and"')
        return tree

    def chain(self, left: Syntax) -> Syntax:
        signs: list[str] = []
        parts = [left]
        while self.kind in _RELATIONS:
            if self.kind == "!=" and signs[-1:] == ["!="]:
                raise self.error('a != b != c reads two ways, with or without a != c; join the pairs with "and"')
            signs.append(self.kind)
            self.advance()
            parts.append(self.expression(_RELATION))
        return Syntax("chain", left.start, " ".join(signs), tuple(parts))

    def membership(self, left: Syntax) -> Syntax:
        """x in S, x not in S, and x is an integer or x is not an integer, as answers write it."""
        verb = self.kind
        self.advance()
        negated = verb in ("not", "∉") or (verb == "is" and self.kind == "not")
        if verb == "is":
            self.expect(*["not"] * negated, "an", "integer")
            members = Syntax("name", left.start, "Integers")
        else:
            self.expect(*["in"] * (verb == "not"))
            members = self.expression(_RELATION)
        tree = Syntax("call", left.start, "Contains", (left, members))
        return Syntax("call", left.start, "Not", (tree,)) if negated else tree

    def set_operation(self, left: Syntax) -> Syntax:
        sign, parts = self.kind, [left]
        while self.kind in _SET_OPERATORS:
            if self.kind != sign:
                one, other = f"(A {sign} B) {self.kind} C", f"A {sign} (B {self.kind} C)"
                raise self.error(f"this reads two ways, as {one} and as {other}; add brackets")
            self.advance()
            parts.append(self.expression(_SET))
        return Syntax("call", left.start, _SET_OPERATORS[sign], tuple(parts))

    def range(self, left: Syntax) -> Syntax:
        self.advance()
        tree = Syntax("range", left.start, "", (left, self.expression(_RANGE)))
        if self.kind == "..":
            raise self.error("a range has two ends; for a step, write Range(start, stop, step)")
        return tree

    def sum(self, left: Syntax) -> Syntax:
        terms = [left]
        while self.kind in ("+", "-"):
            sign, start = self.kind, self.start
            self.advance()
            term = self.expression(_SUM)
            terms.append(term if sign == "+" else Syntax("negative", start, "", (term,)))
        return Syntax("add", left.start, "", tuple(terms))

    def product(self, left: Syntax) -> Syntax:
        factors = [left]
        while self.level_after(factors[-1]) == _PRODUCT:
            sign, start = self.kind, self.start
            if sign in ("*", "/"):
                self.advance()
                factor = self.operand()
                factors.append(factor if sign == "*" else Syntax("reciprocal", start, "", (factor,)))
            else:
                factors.append(self.unsigned_factor(factors))
        return Syntax("mul", left.start, "", tuple(factors))

    def unsigned_factor(self, factors: list[Syntax]) -> Syntax:
        """A factor that follows the others with no `*` between."""
        last, start = factors[-1], self.start
        if self.kind == "number":
            raise self.error(f"an operator is missing before {shorten(self.word)}; write * or ^, or remove the gap")
        if self.kind == "|" and self.seen_bars and self.text[self.end : self.end + 1] in ("+", "-", "−"):
            raise self.error(_BARS)
        touches = self.kind == "name" and start == self.previous_end
        factor = self.operand()
        if last.kind == "reciprocal":
            raise self.two_readings(factors[0].start, last.start, start, "/")
        while last.kind == "negative":
            last = last.parts[0]
        if touches and last.kind == "pow" and self.is_exponential(*last.parts):
            raise self.two_readings(last.start, last.parts[1].start, start, "^")
        return factor

    def is_exponential(self, base: Syntax, exponent: Syntax) -> bool:
        """Whether this is like e^2 or 2^-3, where a name that follows is often meant for the exponent."""
        constant = base.kind == "number" or (base.text in ("e", "E") and base.text not in self.declared)
        unbracketed = (exponent.parts[0] if exponent.kind == "negative" else exponent).kind in ("number", "name")
        return constant and unbracketed and exponent.start > base.start

    def two_readings(self, start: int, middle: int, last: int, sign: str) -> InvalidInput:
        left = self.source(start, middle).rstrip("^* ")
        right, factor = self.source(middle, last).lstrip("/÷∕ "), self.source(last)
        readings = f"({left}{sign}{right})*{factor} and as {left}{sign}({right}*{factor})"
        return self.error(f"{self.source(start)} reads two ways, as {readings}; write the one that you mean", last)

    def operand(self) -> Syntax:
        """Signs, then an atom with its factorial and exponent."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(TOO_DEEP)
        kind, start = self.kind, self.start
        if kind in ("-", "+"):
            self.advance()
            tree = self.operand() if kind == "+" else Syntax("negative", start, "", (self.operand(),))
        elif kind == "not":
            self.advance()
            tree = Syntax("call", start, "Not", (self.expression(_NOT),))
        else:
            tree = self.atom()
            if self.kind in ("!", "raised", "^"):
                tree = self.suffixed(tree)
        self.depth -= 1
        return tree

    def suffixed(self, tree: Syntax) -> Syntax:
        if self.kind == "!":
            self.advance()
            if self.kind == "!":
                raise self.error("n!! reads two ways, as (n!)! and as the double factorial; write it with gamma")
            tree = Syntax("call", tree.start, "factorial", (tree,))
        if self.kind == "raised":
            exponent = self.superscript(tree.start)
            self.advance()
        elif self.kind == "^":
            self.advance()
            exponent = self.operand()
        else:
            return tree
        return Syntax("pow", tree.start, "", (tree, exponent))

    def superscript(self, start: int) -> Syntax:
        if self.word.isdigit():
            return Syntax("number", start, self.word)
        try:
            return _placed(parse(self.word, self.declared), start)
        except InvalidInput:
            raise self.error("this superscript is no whole exponent; write it as ^(...)") from None

    def atom(self) -> Syntax:
        kind, word, start = self.kind, self.word, self.start
        if kind in _CLOSERS:
            return self.brackets()
        if kind == "|":
            return self.bars()
        if kind not in ("number", "name"):
            raise self.unexpected("a number, a name or a bracket")
        self.advance()
        if self.kind == "[" and observation(word) in self.declared:
            return Syntax("indexed", start, observation(word), self.brackets().parts)
        if kind == "name" and self.kind in ("[", "{") and self.start == self.previous_end and word not in FUNCTIONS:
            raise self.error(_SUBSCRIPT.format(shorten(word)), start)
        if self.kind != "(" or word not in FUNCTIONS:
            return Syntax(kind, start, word)
        outer, self.in_hyper = self.in_hyper, word == "hyper"
        arguments, self.in_hyper = self.brackets(FUNCTIONS[word] in _ANY_COUNT), outer
        if word in self.declared:
            raise self.error(self.name_or_function(word, self.source(arguments.start)), start)
        if arguments.text != "()":
            raise self.error(f'the arguments of {word} must end with ")"', self.previous_end - 1)
        return Syntax("call", start, FUNCTIONS[word], arguments.parts)

    def name_or_function(self, word: str, arguments: str) -> str:
        others = [name for name in FUNCTIONS if FUNCTIONS[name] == FUNCTIONS[word] and name not in self.declared]
        for_function = f"write {others[0]}{arguments}" if others else "rename the parameter"
        return (
            f"{word} is declared, so this reads two ways, as the product {word}*{arguments} and as the function "
            f"{word}{arguments}; write the * for the first, or {for_function} for the second"
        )

    def brackets(self, takes_any_count: bool = False) -> Syntax:
        opener, start, outer = self.kind, self.start, self.inside_bars
        self.inside_bars = False
        self.advance()
        items = [] if self.kind in (")", "}") else [self.expression()]
        commas = []
        while self.kind == ",":
            commas.append(self.start)
            self.advance()
            if self.kind == ")" and self.in_hyper:  # as in (a,)
                break
            items.append(self.expression())
            check_members(len(items))
        self.check_commas(commas, takes_any_count or opener == "{")
        if self.kind == "end":
            raise self.error(f'this "{opener}" is never closed; add the closing bracket', start)
        pair = opener + self.kind
        if self.kind not in _CLOSERS[opener] or (pair in ("(]", "[)") and len(items) != 2):
            raise self.unexpected("an operator or a closing bracket")
        self.inside_bars = outer
        self.advance()
        return Syntax("brackets", start, pair, tuple(items))

    def check_commas(self, commas: list[int], takes_any_count: bool) -> None:
        """A comma between digits may lie inside a number: if a leading zero follows it, as in 1,000, or if the list's
        other commas have a space and no count of items tells, as in {500, 1,500}."""
        is_doubtful = takes_any_count and any(self.text[place + 1 : place + 2].isspace() for place in commas)
        for place in commas:
            if (match := _BETWEEN_DIGITS.match(self.text, place)) and (is_doubtful or match[1]):
                raise self.error(_COMMA, place)

    def bars(self) -> Syntax:
        start, outer = self.start, self.inside_bars
        self.inside_bars = True
        self.advance()
        inner = self.expression(_RANGE)
        if self.kind != "|":
            raise self.error('this "|" is never closed; write |x| or abs(x), and "or" between conditions', start)
        self.inside_bars, self.seen_bars = outer, True
        self.advance()
        if self.kind in _OPERAND_STARTS and self.text.find("|", self.start) >= 0:
            raise self.error(_BARS)
        return Syntax("call", start, "Abs", (inner,))


_INFIX: dict[int, Callable[[_Parser, Syntax], Syntax]] = {
    _OR: _Parser.connective,
    _AND: _Parser.connective,
    _RELATION: _Parser.relation,
    _SET: _Parser.set_operation,
    _RANGE: _Parser.range,
    _SUM: _Parser.sum,
    _PRODUCT: _Parser.product,
}
