"""Long formulas rewritten so that TeX can break them, which it never does inside a fraction or \\left( ... \\right)."""

import re

_WIDEST = 50  # printed characters
_TOKEN = re.compile(r"\\left\(|\\right\)|\\left|\\right|\\begin|\\end|\\[A-Za-z]+|\\.|\d{1,30}|.", re.DOTALL)
_OPENING, _CLOSING = ("{", r"\left(", r"\left", r"\begin"), ("}", r"\right)", r"\right", r"\end")
_BREAK = r"\penalty900 "  # dearer than a break after a sign


def breakable(latex: str) -> str:
    return _rewritten(_TOKEN.findall(latex))


def _is_wide(tokens: list[str]) -> bool:
    return sum(1 if token[0] == "\\" else len(token) for token in tokens if token not in "{}^_ ") > _WIDEST


def _end(tokens: list[str], start: int) -> int:
    """The place of the token that closes the one at the start."""
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place] in _OPENING) - (tokens[place] in _CLOSING)
        if not depth:
            return place
    return len(tokens) - 1


def _bracketed(tokens: list[str]) -> str:
    return tokens[0] if len(tokens) == 1 else rf"\Bigl({_rewritten(tokens)}\Bigr)"


def _rewritten(tokens: list[str]) -> str:
    written, place, is_wide = [], 0, _is_wide(tokens)
    while place < len(tokens):
        token, last = tokens[place], _end(tokens, place)
        text = "".join(tokens[place : last + 1])
        if token == r"\frac":
            middle = _end(tokens, place + 1)
            last = _end(tokens, middle + 1)
            sides = tokens[place + 2 : middle], tokens[middle + 2 : last]
            is_split = any(map(_is_wide, sides))
            text = rf"\Big/{_BREAK}".join(map(_bracketed, sides)) if is_split else "".join(tokens[place : last + 1])
        elif token == r"\left(" and _is_wide(tokens[place:last]):
            text = _bracketed(tokens[place + 1 : last])
        elif is_wide and (token == r"\ " or len(token) == 30 or token == " " and _ends_a_factor(tokens, place)):
            text += _BREAK
        written.append(text)
        place = last + 1
    return "".join(written)


def _ends_a_factor(tokens: list[str], place: int) -> bool:
    before, after = tokens[place - 1], tokens[place + 1 : place + 2]
    return before in (",", "}", r"\right)", r"\cdot") and after not in (["+"], ["-"], ["="], [r"\approx"])
