"""Kinds of argument, and the options that every command takes."""

from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

DEFAULT_DIGITS, MOST_DIGITS = 15, 100_000
DEFAULT_TIMEOUT = 30.0  # as in exactev.budget, whose import would slow --help


def shield_minus_signs(arguments: Sequence[str]) -> list[str]:
    """Keep argparse from reading "-x^2" as an option, by a leading space. The only short option is -h."""
    return [f" {a}" if a.startswith("-") and not a.startswith("--") and a != "-h" else a for a in arguments]


def text(argument: str) -> str:
    """The argument as it was typed."""
    return argument[1:] if argument.startswith(" -") else argument


class _Once(Action):
    """Refuses a second use, which argparse would let replace the first without a word."""

    def __call__(self, parser: ArgumentParser, options: Namespace, value: Any, flag: str | None = None) -> None:
        if getattr(options, self.dest) is not None:
            raise ArgumentError(self, 'given twice; give it once, joining any conditions with "and" or "or"')
        setattr(options, self.dest, value)


def add_text_option(group: Any, flag: str, metavar: str, description: str, **settings: Any) -> None:
    """Add an option that takes a formula, a condition or an exact number to a parser or one of its groups."""
    group.add_argument(flag, type=text, action=_Once, metavar=metavar, help=description, **settings)


def add_given_option(group: Any) -> None:
    add_text_option(group, "--given", "R", "a condition that is taken as known")


def add_output_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--digits", type=_digits, default=DEFAULT_DIGITS, metavar="N", help="significant digits (default: %(default)s)"
    )
    group.add_argument(
        "--timeout",
        type=_seconds,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="time for the whole command, or for each question if it has many (default: %(default)g)",
    )
    group.add_argument("--format", choices=("text", "json", "latex"), default="text", help="(default: %(default)s)")


def _digits(argument: str) -> int:
    with suppress(ValueError):
        if 1 <= int(argument) <= MOST_DIGITS:
            return int(argument)
    raise ArgumentTypeError(f"expected a whole number from 1 to {MOST_DIGITS}, got {text(argument)!r}")


def _seconds(argument: str) -> float:
    with suppress(ValueError):
        if float(argument) > 0:
            return float(argument)
    raise ArgumentTypeError(f"expected a positive number of seconds, got {text(argument)!r}")
