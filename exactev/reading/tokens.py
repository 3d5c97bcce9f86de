"""Text as a stream of tokens, and errors that point into it."""

import re
import unicodedata
from collections.abc import Iterator

from exactev.budget import check_time
from exactev.errors import InvalidInput
from exactev.reading.limits import MAX_CHARACTERS, MAX_TERMS
from exactev.reading.literals import DECIMAL
from exactev.reading.names import canonical_name, shorten

Token = tuple[str, str, int, int]  # the kind, the text in its one spelling, and where it starts and ends

_RAISED = "⁰ⁱ⁴-ⁿ¹²³ʰ-ʸˠ-ˤᴬ-ᴮᴰ-ᴺᴼ-ᵍᵏ-ᵡᶛ-ᶿⱽ"  # digits, letters, signs and brackets
_TOKENS_BETWEEN_CHECKS = 1024
_TOKEN = re.compile(
    rf"[\s\u200b\ufeff]*+(?:(?P<number>{DECIMAL})"
    rf"|(?P<name>Interval\.[LR]?open\b|[^\W\d{_RAISED}][^\W{_RAISED}]*+|[∞∅√])"
    rf"|(?P<raised>[{_RAISED}]+)"
    r"|(?P<sign>\*\*|[<>=!]=|&&|\.\.\.?|.)|(?P<end>\Z))",
    re.DOTALL,
)
_SPELLINGS = {
    "^": ["**"],
    "*": "×·⋅∗",
    "/": "÷∕",
    "-": "−–",
    "==": "=",
    "<=": "≤⩽",
    ">=": "≥⩾",
    "!=": "≠",
    "in": "∈",
    "and": ["&", "&&", "∧"],
    "or": "∨",
    "not": "~¬",
    "\\": "∖",
    "...": "…",
    "oo": "∞",
    "EmptySet": "∅",
    "sqrt": "√",
}
_USUAL = {other: usual for usual, others in _SPELLINGS.items() for other in others}
KEYWORDS = ("and", "or", "not", "in")
_CONTEXT = 35
_ADVICE = {
    ",": 'join conditions with "and", write decimals with a point, and leave out thousands separators',
    "...": "a run of whole numbers is written 1..10 or 1..oo",
    "%": "write 5% as 0.05",
    "\\": "write exp(x) and a/b, not LaTeX",
    **dict.fromkeys(")]}", "check the brackets, and that nothing is missing before this one"),
}


def tokenize(text: str) -> Iterator[Token]:
    """The kind is "number", "name", "raised" or "end", and for a sign or keyword its text."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"the text is longer than {MAX_CHARACTERS:,} characters; give the data to a model instead")
    if sum(map(text.count, "+-*/")) >= MAX_TERMS:
        raise InvalidInput(f"the text has {MAX_TERMS:,} or more of the signs + - * /; give the data to a model instead")
    for count, match in enumerate(_TOKEN.finditer(text), 1):
        if count % _TOKENS_BETWEEN_CHECKS == 0:
            check_time()
        kind = str(match.lastgroup)
        word = match[kind]
        start, end = match.span(kind)
        word = _USUAL.get(word, word)
        if kind == "sign" or word in KEYWORDS:
            kind = word
        elif kind == "raised":
            word = unicodedata.normalize("NFKC", word)
        elif kind == "name" and not word.isascii():
            if unicodedata.decomposition(word[0]).startswith(("<sub>", "<super>")):
                raise located("a subscript or mark follows no name; write out what it stands for", text, start)
            word = canonical_name(word)
        yield kind, word, start, end


def located(message: str, text: str, index: int) -> InvalidInput:
    """The error with its position, counted from 1, and a caret under that place."""
    start = max(0, index - _CONTEXT)
    before = "..." * (start > 0) + text[start:index]
    shown = before + text[index : index + _CONTEXT] + "..." * (index + _CONTEXT < len(text))
    line = "".join(character if character.isprintable() else " " for character in shown)
    return InvalidInput(f"at position {index + 1}: {message}\n    {line}\n    {' ' * len(before)}^")


class Cursor:
    """A place in the text, with the token that stands there."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, tokenize(text)
        self.kind, self.word, self.start, self.end = next(self.tokens)
        self.previous_end = 0

    def advance(self) -> None:
        self.previous_end = self.end
        self.kind, self.word, self.start, self.end = next(self.tokens)

    def error(self, message: str, index: int | None = None) -> InvalidInput:
        return located(message, self.text, self.start if index is None else index)

    def unexpected(self, wanted: str) -> InvalidInput:
        if self.kind == "end":
            return self.error(f"the text ends where {wanted} should follow")
        found = shorten(self.text[self.start : self.end])
        return self.error(f"unexpected {found!r}; {_ADVICE.get(self.kind, f'expected {wanted}')}")

    def expect(self, *words: str) -> None:
        for word in words:
            if self.word != word:
                raise self.unexpected(f'"{word}"')
            self.advance()

    def source(self, start: int, end: int | None = None) -> str:
        return shorten(self.text[start : self.previous_end if end is None else end].strip())
