"""The options that state a likelihood."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from exactev.cli.arguments import add_text_option, text
from exactev.cli.files import STANDARD_INPUT
from exactev.cli.model_options import MODEL_OPTIONS, add_model_options, read_model
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.evidence import Likelihood


def add_likelihood_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("likelihood")
    group.add_argument(
        "formula", nargs="?", type=text, metavar="FORMULA", help='such as "p^9*(1-p)^8", or - to read standard input'
    )
    add_text_option(group, "--formula-file", "PATH", "read the formula from a UTF-8 file")
    group.add_argument("--log", action="store_true", help="the formula is the log-likelihood")
    group.add_argument(
        "--space",
        type=text,
        action="append",
        help='the range of each parameter, such as "p in [0,1]"; repeat it, or use commas',
    )
    group.add_argument(
        "--where", type=text, action="append", metavar="CONDITION", help='cuts the space, such as "p + q <= 1"'
    )
    add_model_options(parser)


def read_likelihood(options: Namespace, **declared: Any) -> Likelihood:
    """`declared` holds `constants` and `assuming`, for an answer in symbols."""
    if options.model is not None:
        return read_model(options, _model_arguments(options))
    if stray := [key for key in MODEL_OPTIONS if getattr(options, key) is not None]:
        raise InvalidInput(f"--{stray[0]} needs a model, as in --model normal; `exactev models` lists them")
    if not options.space:
        raise InvalidInput('there is no default space; give the range of each parameter, as in --space "p in [0,1]"')
    formula, space = _formula(options), read_sets(options.space)
    return typed_likelihood(formula, space, options, where=_conjunction(options.where or []), **declared)


def typed_likelihood(formula: str, space: dict[str, str], options: Namespace, **settings: Any) -> Likelihood:
    from exactev.evidence import Likelihood

    build = Likelihood.from_log if options.log else Likelihood
    return build(formula, space, timeout=options.timeout, **settings)


def read_sets(uses: list[str]) -> dict[str, str]:
    """The set of each name, from every use of an option such as --space."""
    from exactev.reading import read_space_text

    return read_space_text(", ".join(uses))


def _model_arguments(options: Namespace) -> dict[str, Any]:
    arguments = {
        "density": None if options.formula is options.formula_file is None else _formula(options),
        "log": options.log or None,
        "space": options.space and read_sets(options.space),
        "where": _conjunction(options.where or []),
    }
    return {key: value for key, value in arguments.items() if value is not None}


def _conjunction(conditions: list[str]) -> str | None:
    if len(conditions) < 2:
        return conditions[0] if conditions else None
    return " and ".join(f"({condition})" for condition in conditions)


def _formula(options: Namespace) -> str:
    if (options.formula is None) == (options.formula_file is None):
        raise InvalidInput(f"give one formula: as an argument, with --formula-file, or as {STANDARD_INPUT} to pipe it")
    if options.formula in (None, STANDARD_INPUT):
        return _read(options.formula or options.formula_file)
    return str(options.formula)


def _read(path: str) -> str:
    from exactev.reading.limits import MAX_CHARACTERS

    piped = path == STANDARD_INPUT
    source = "standard input" if piped else repr(path)
    try:
        with open(0 if piped else path, encoding="utf-8-sig", closefd=not piped) as file:
            formula = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read the formula from {source}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InvalidInput(f"{source} is not UTF-8 text; save the formula as UTF-8") from None
    if len(formula) > MAX_CHARACTERS:
        raise InvalidInput(f"{source} is longer than the limit of {MAX_CHARACTERS:,} characters; shorten the formula")
    return formula
