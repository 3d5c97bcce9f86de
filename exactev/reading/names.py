"""Names of parameters: their one spelling, and advice on those that are not known."""

import sys
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches

from exactev.errors import InvalidInput

_SHOWN_CHARACTERS = 40
_SHOWN_NAMES = 12


def _letter_name(letter: str) -> str:
    word = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return word.capitalize() if letter.isupper() else word


_GREEK = {ord(letter): _letter_name(letter) for letter in "αβγδεζηθικλμνξοπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"}


def is_sympy(value: object) -> bool:
    """Tell without importing sympy, which is slow to load: whoever holds such an object has imported it."""
    module = sys.modules.get("sympy.core.basic")
    return isinstance(value, getattr(module, "Basic", ()))


def canonical_name(key: object) -> str:
    """The name of a Symbol, or the text itself, with Greek letters spelled out: μ₁ is mu1."""
    text = getattr(key, "name", None) if is_sympy(key) and getattr(key, "is_Symbol", False) else key
    if not isinstance(text, str):
        raise InvalidInput(f'a parameter is named by a sympy Symbol or by text such as "p", not by {kind_of(key)}')
    if not text.strip():
        raise InvalidInput('a parameter has an empty name; give it one, such as "p"')
    return str(text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_GREEK)).strip()


def observation(sample: str) -> str:
    """The name under which the general member of a sample is declared."""
    return f"{sample}[i]"


def kind_of(value: object) -> str:
    """Name an object by its type, since printing it could take any time."""
    return f"an object of type {type(value).__name__}"


def shorten(text: str) -> str:
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS + 3 else f"{text[:half]}...{text[-half:]}"


def listed(names: Collection[str]) -> str:
    return ", ".join([*map(shorten, list(names)[:_SHOWN_NAMES]), *["..."] * (len(names) > _SHOWN_NAMES)])


def did_you_mean(name: str, known: Collection[str]) -> str:
    """A sentence to append to a message, or nothing."""
    if len(name) > _SHOWN_CHARACTERS:
        return ""
    by_lower_case = {other.lower(): other for other in sorted(known)}  # the lower-case spelling wins
    products = [f"{name[:i]}*{name[i:]}" for i in range(1, len(name)) if name[:i] in known and name[i:] in known]
    close = products or [by_lower_case[match] for match in get_close_matches(name.lower(), by_lower_case, 1, 0.7)]
    return f". Did you mean {close[0]}?" if close else ""


def unknown_name(name: str, declared: Collection[str], built_in: Collection[str] = ()) -> InvalidInput:
    remedy = f"use one of {listed(declared)}, or declare it in the space" if declared else "a number is needed here"
    return InvalidInput(f"unknown name {shorten(name)!r}; {remedy}{did_you_mean(name, [*declared, *built_in])}")
