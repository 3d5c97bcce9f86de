"""Formulas and conditions as LaTeX for math mode. It needs amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Sequence

from exactev.formula.functions.record import Function
from exactev.formula.graph import Node
from exactev.writing.layout import SHOWN_ROWS, Binding, Layout, Legend, Piece

_GREEK = re.compile(
    "alpha|beta|(var)?epsilon|zeta|eta|vartheta|iota|kappa|mu|nu|rho|tau|varphi|chi"
    "|[Gg]amma|[Dd]elta|[Tt]heta|[Ll]ambda|[Xx]i|[Pp]i|[Ss]igma|[Uu]psilon|[Pp]hi|[Pp]si|[Oo]mega"
)
_SUBSCRIPTED = re.compile(r"([^\W\d_]+)(?:_?([0-9]+)|_([^\W_]+))")
_INDEXED_TWICE = re.compile(r"[A-Za-z](?:_[^\W_]{2,}|_[0-9]){2}")  # a cell of a table
_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_LATIN = re.compile("[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț–—‘’“”]")
_SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "±": r"\pm", "×": r"\times", "−": "-", "∞": r"\infty"}
_HEADS = {"min": r"\min", "max": r"\max", "exp": r"\exp", "gamma": r"\Gamma"}
SHORT_EXPONENT = 24  # characters; a longer argument of exp is too small to read as a superscript


def to_latex(node: Node, *, rows: int | None = SHOWN_ROWS, legend: Legend | None = None) -> str:
    """Write a node as LaTeX. Each data column is listed after it, cut to `rows` entries unless that is None."""
    return _Latex(node, rows, legend).write()


def escape_latex(text: str) -> str:
    """Text that LaTeX's text mode prints as it is."""
    return "".join(_ESCAPES.get(character, character) if character.isprintable() else " " for character in text)


def for_pdflatex(latex: str) -> str:
    """The same LaTeX with only characters that pdflatex has. Any other is named by its code point, as [U+4E2D]."""
    return re.sub(r"[^\x00-\x7f]", lambda match: _portable(match[0]), unicodedata.normalize("NFC", latex))


def _portable(character: str) -> str:
    if _LATIN.fullmatch(character):
        return character
    symbol = _SIGNS.get(character) or _word(character)
    return f"{{[}}U+{ord(character):04X}]" if symbol.startswith(r"\text") else rf"\ensuremath{{{symbol}}}"


def decimal_latex(text: str) -> str:
    """A result of `decimal_text` for math mode."""
    figures, _, exponent = text.replace("inf", r"\infty").partition("e")
    return rf"{figures} \times 10^{{{exponent.lstrip('+')}}}" if exponent else figures


def _word(text: str) -> str:
    if len(text) == 1 and (spelled := unicodedata.name(text, "")).startswith("GREEK"):
        letter = spelled.split()[-1].replace("LAMDA", "LAMBDA")
        letter = letter.title() if text.isupper() else letter.lower()
        text = letter if _GREEK.fullmatch(letter) else text
    if _GREEK.fullmatch(text):
        return "\\" + text
    return text if re.fullmatch("[A-Za-z]", text) else rf"\text{{{escape_latex(text)}}}"


class _Latex(Layout):
    forms = {
        "brackets": r"\left(%s\right)",
        "pi": r"\pi",
        "infinity": r"\infty",
        "entry": "{%s}_{%s}",
        "lookup": r"{\left[%s\right]_{%s}}",
        "data": r"%s = \left(%s\right)",
        "elided": r"%s, \ldots, %s",
        "where": r"%s \quad\text{where } %s",
        "<": " < ",
        "<=": r" \le ",
        ">": " > ",
        ">=": r" \ge ",
        "==": " = ",
        "!=": r" \ne ",
        "integer": r"%s \in \mathbb{Z}",
        "not": r"%s \notin \mathbb{Z}",
        "and": r" \text{ and } ",
        "or": r" \text{ or } ",
        "true": r"\text{true}",
        "false": r"\text{false}",
    }

    def symbol(self, text: str) -> str:
        if _INDEXED_TWICE.fullmatch(text):
            head, *indices = map(_word, text.split("_"))
            return f"{head}_{{{','.join(indices)}}}"
        match = _SUBSCRIPTED.fullmatch(text)
        return f"{_word(match[1])}_{{{match[2] or _word(match[3])}}}" if match else _word(text)

    def decimal(self, text: str) -> Piece:
        figures, mark, exponent = text.partition("e")
        written = decimal_latex(rf"{figures}\ldots{mark}{exponent}")
        return Piece(self.forms["brackets"] % written if mark or text.startswith("-") else written)

    def call(self, function: str, arguments: Sequence[str]) -> Piece:
        match function, arguments:
            case "sqrt", (x,):
                return Piece(rf"\sqrt{{{x}}}", Binding.POWER)
            case "binomial", (top, bottom):
                return Piece(rf"\binom{{{top}}}{{{bottom}}}")
            case "factorial", (x,):
                return Piece((x if x.isalnum() else self.forms["brackets"] % x) + "!", Binding.POWER)
            case "abs", (x,):
                return Piece(rf"\left|{x}\right|")
            case "exp", (x,) if len(x) <= SHORT_EXPONENT:
                return Piece(f"e^{{{x}}}", Binding.POWER)
        applied = self._applied(_HEADS.get(function, rf"\operatorname{{{function}}}"), arguments)
        return Piece(applied.text) if function == "gamma" else applied

    def _applied(self, head: str, arguments: Sequence[str]) -> Piece:
        # log(x)^2 could be read as the logarithm of x^2
        return Piece(head + self.forms["brackets"] % ", ".join(arguments), Binding.POWER)

    def function(self, facts: Function, function: str, arguments: Sequence[str | list[str]]) -> Piece:
        if callable(facts.latex):
            return self._applied(*facts.latex(*arguments))
        texts = list(map(str, arguments))
        return self._applied(facts.latex, texts) if facts.latex else self.call(function, texts)

    def derivative(self, formula: Piece, orders: Sequence[int], variables: list[str], values: list[str]) -> Piece:
        steps = [rf"\partial_{{{x}}}" + f"^{{{n}}}" * (n > 1) for x, n in zip(variables, orders, strict=True)]
        point = ", ".join(map(" = ".join, zip(variables, values, strict=True)))
        body = self.bracketed(formula, Binding.POWER)
        return Piece(rf"\left.{' '.join(steps)} {body}\right|_{{{point}}}", Binding.QUOTIENT)

    def times(self, factors: Sequence[str]) -> str:
        return factors[0] + "".join(_separator(*pair) + pair[1] for pair in zip(factors, factors[1:], strict=False))

    def quotient(self, numerator: Piece, denominator: Piece) -> Piece:
        return Piece(rf"\frac{{{numerator.text}}}{{{denominator.text}}}", Binding.QUOTIENT)

    def raised(self, base: Piece, exponent: Piece) -> Piece:
        return Piece(f"{self.bracketed(base, Binding.ATOM)}^{{{exponent.text}}}", Binding.POWER)

    def over_rows(self, op: str, body: Piece, index: str, rows: int) -> Piece:
        head = r"\sum" if op == "total" else r"\prod"
        return Piece(f"{head}_{{{index}=1}}^{{{rows}}} {self.bracketed(body, Binding.QUOTIENT)}", Binding.QUOTIENT)

    def cases(self, cases: Sequence[tuple[str | None, str]]) -> Piece:
        lines = [value + (rf" & \text{{if }} {test}" if test else r" & \text{otherwise}") for test, value in cases]
        return Piece(r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}", Binding.QUOTIENT)


def _separator(left: str, right: str) -> str:
    """Side by side, two numbers or words would read as one."""
    is_word = re.fullmatch(r"\\text\{[^{}]*\}", left) or right.startswith(r"\text{")
    return r" \cdot " if right[0].isdigit() or is_word else " "
