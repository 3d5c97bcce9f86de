"""Text as a stream of tokens, and errors that point into it."""

import re
import unicodedata
from collections.abc import Iterator

from exactev.errors import InvalidInput
from exactev.reading.limits import MAX_CHARACTERS
from exactev.reading.literals import DECIMAL
from exactev.reading.names import canonical_name

Token = tuple[str, str, int, int]  # the kind, the text in its one spelling, and where it starts and ends

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"[\s\u200b\ufeff]*+(?:(?P<number>{DECIMAL})"
    rf"|(?P<name>Interval\.[LR]?open\b|[^\W\d{_RAISED}][^\W{_RAISED}]*+|[∞∅√])"
    rf"|(?P<raised>⁻?[{_RAISED}]+)"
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
    "and": ["&", "&&", "∧", "AND"],
    "or": ["∨", "OR"],
    "not": ["~", "¬", "NOT"],
    "\\": "∖",
    "...": "…",
    "oo": "∞",
    "EmptySet": "∅",
    "sqrt": "√",
}
_USUAL = {other: usual for usual, others in _SPELLINGS.items() for other in others}
_KEYWORDS = ("and", "or", "not", "in")
_CONTEXT = 35


def tokenize(text: str) -> Iterator[Token]:
    """The kind is "number", "name", "raised" or "end", and for a sign or keyword its text."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"the text is longer than {MAX_CHARACTERS:,} characters; give the data to a model instead")
    for match in _TOKEN.finditer(text):
        kind = str(match.lastgroup)
        word = match[kind]
        start, end = match.span(kind)
        word = _USUAL.get(word, word)
        if kind == "sign" or word in _KEYWORDS:
            kind = word
        elif kind == "raised":
            word = unicodedata.normalize("NFKC", word)
        elif kind == "name" and not word.isascii():
            word = canonical_name(word)
        yield kind, word, start, end


def located(message: str, text: str, index: int) -> InvalidInput:
    """The error with its position, counted from 1, and a caret under that place."""
    start = max(0, index - _CONTEXT)
    before = "..." * (start > 0) + text[start:index]
    shown = before + text[index : index + _CONTEXT] + "..." * (index + _CONTEXT < len(text))
    line = "".join(character if character.isprintable() else " " for character in shown)
    return InvalidInput(f"at position {index + 1}: {message}\n    {line}\n    {' ' * len(before)}^")
