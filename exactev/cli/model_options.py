"""The options that state a likelihood as a model and its data."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from exactev.cli.arguments import add_text_option, text
from exactev.cli.table_options import add_table_options, table_settings
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.models import Model
    from exactev.problems.data import Table

_FILE_OPTIONS = ("column", "select", "sheet", "delimiter", "decimal", "encoding", "header")
MODEL_OPTIONS = ("values", "fix", "cell", "data", *_FILE_OPTIONS)
_NAMED = re.compile(r"\s*([^\W\d]\w*)\s*=(.*)", re.DOTALL)


def add_model_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("or a ready model")
    add_text_option(group, "--model", "NAME", "one of those that `exactev models` lists")
    group.add_argument(
        "--values",
        "--counts",
        type=text,
        nargs="+",
        action="extend",
        metavar="[ARG=]NUMBERS",
        help='typed data, such as 9 17, k=9 n=17, x=1.2,3.4 or the table "2,7;8,2"',
    )
    for flag, metavar, description in (
        ("--fix", "PARAMETER=NUMBER", "hold a parameter fixed"),
        ("--cell", "FORMULA", "the probability of a multinomial's next category; needs --space"),
        ("--column", "[ARG=]NAME", "the column for the model's next argument, or for ARG"),
        ("--select", "NAME=LABEL", "keep only the rows with this label in this column"),
    ):
        group.add_argument(flag, type=text, action="append", metavar=metavar, help=f"{description}; may be repeated")
    add_text_option(group, "--data", "PATH", "a CSV, TSV or xlsx file, or - to read standard input")
    add_table_options(group)


def read_model(options: Namespace, stated: dict[str, Any]) -> Model:
    """`stated` holds the arguments that come from the options for a formula."""
    from exactev.models.binding import arguments_of, call_model, find_model

    arguments = arguments_of(find_model(options.model))
    known = [each.name for each in arguments]
    stated = stated | ({"cells": options.cell} if options.cell else {})
    if "formula" in known and "density" in stated:
        stated["formula"] = stated.pop("density")
    flags = {"density": "a formula", "log": "--log", "space": "--space", "cells": "--cell"}
    if unused := [flag for key, flag in flags.items() if key in stated and key not in known]:
        raise InvalidInput(
            f"{options.model} does not take {unused[0]}; --where narrows its space, and --fix holds a parameter"
        )
    needed = [each.name for each in arguments if each.default is each.empty and each.name not in stated]
    given = [*_columns(options), *_typed_values(options.values or [], needed or known[:1])]
    given += [name_and_value("--fix", "scale=1", each) for each in options.fix or []]
    if not given:
        raise InvalidInput(f"give the data with --values or --data; `exactev models {options.model}` shows how")
    return call_model(options.model, [*given, *stated.items(), ("timeout", options.timeout)])


def name_and_value(flag: str, example: str, argument: str) -> tuple[str, str]:
    key, equals, value = argument.partition("=")
    if not (equals and key.strip() and value.strip()):
        raise InvalidInput(f"{flag} takes a name, = and a value, as in {flag} {example}; got {argument!r}")
    return key.strip(), value.strip()


def _split(argument: str) -> tuple[str | None, str]:
    named = _NAMED.fullmatch(argument)
    return (named[1], named[2].strip()) if named else (None, argument.strip())


def _typed_values(arguments: list[str], slots: list[str]) -> list[tuple[str | None, Any]]:
    """`9 17` and `9,17` both fill two slots, and `1 2 3` and `1,2,3` both fill one."""
    given = [(key, _typed(value)) for key, value in map(_split, arguments)]
    named, loose = [pair for pair in given if pair[0]], [value for key, value in given if key is None]
    slots = [slot for slot in slots if slot not in dict(named)]
    if len(slots) == 1 and len(loose) > 1 and all(isinstance(value, str) for value in loose):
        loose = [loose]
    elif len(loose) == 1 and isinstance(loose[0], list) and len(loose[0]) == len(slots) > 1:
        loose = loose[0]
    if slots == ["table"] and len(loose) == 1 and len(loose[0]) == 4 and isinstance(loose[0], list):
        loose = [[loose[0][:2], loose[0][2:]]] if isinstance(loose[0][0], str) else loose
    return [*[(None, value) for value in loose], *named]


def _typed(value: str) -> Any:
    if ";" in value:
        return [re.split(r"\s*,\s*|\s+", row.strip()) for row in value.split(";")]
    entries = re.split(r"\s*,\s*|\s+", value)
    return entries if len(entries) > 1 else value


def _columns(options: Namespace) -> list[tuple[str | None, Any]]:
    if options.data is None:
        if stray := [key for key in _FILE_OPTIONS if getattr(options, key) is not None]:
            raise InvalidInput(f"--{stray[0]} is for a data file; give one with --data")
        return []
    wanted = [_split(each) for each in options.column or []]
    selections = [name_and_value("--select", "group=1", each) for each in options.select or []]
    table = _table(options, [name for _, name in wanted] + [name for name, _ in selections])
    for name, label in selections:
        table = table.select(name, label)
    if not wanted and len(table.names) > 1:
        from exactev.reading.names import listed

        raise InvalidInput(f"choose among the columns of {table.source} with --column: {listed(table.names)}")
    return [(key, table[name]) for key, name in wanted or [(None, table.names[0])]]


def _table(options: Namespace, columns: list[str]) -> Table:
    from exactev.problems.data import read_table

    if options.data == options.formula == "-":
        raise InvalidInput("standard input cannot hold both the formula and the data; put one in a file")
    return read_table(options.data, columns=columns, timeout=options.timeout, **table_settings(options))
