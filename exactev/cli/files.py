"""The options that name files, and the rule that no output is an input or another output."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from exactev.cli.arguments import text

STANDARD_INPUT = "-"
INPUTS = ("file", "table", "data", "formula_file")
OUTPUTS = ("output", "csv", "plot", "handout", "certificate")


def path(argument: str) -> Path:
    return Path(text(argument))


def check_outputs(options: Namespace, named_inside: Iterable[Path] = ()) -> None:
    """Every command is checked before it runs. One whose input names further files checks again, with those."""
    from exactev.common.outputs import File, check_destination

    outputs = _named(options, OUTPUTS)
    in_use: list[File] = [*_named(options, INPUTS), *(named_inside if outputs else ())]
    if reads_standard_input(options):
        in_use.append(0)
    for output in outputs:
        check_destination(output, in_use)
        in_use.append(output)


def reads_standard_input(options: Namespace) -> bool:
    return any(str(getattr(options, key, None)) == STANDARD_INPUT for key in (*INPUTS, "formula"))


def _named(options: Namespace, keys: Iterable[str]) -> list[Path]:
    return [Path(given) for key in keys if (given := getattr(options, key, None)) is not None]
