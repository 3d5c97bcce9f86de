"""The likelihood that a problem states: a formula, a table, or a model with its data."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from exactev.budget import preparing
from exactev.errors import InvalidInput
from exactev.evidence import Likelihood
from exactev.evidence.checks import checked_timeout
from exactev.models.binding import find_model
from exactev.problems.data import read_table
from exactev.problems.parsing import at
from exactev.problems.placeholders import PLACEHOLDER, column_of, columns_in, map_texts
from exactev.reading import read_space, read_space_text

_signature = cache(inspect.signature)


def likelihood_of(problem: Mapping[str, Any], timeout: float | None, folder: Path) -> Likelihood:
    if "model" in problem:
        with preparing("the model was not built", checked_timeout(timeout)):
            return _model(problem, timeout, folder)
    if "table" in problem:
        with at("table"):
            return Likelihood.from_table(problem["table"], timeout=timeout)
    with at("space"):
        space = read_space_text(problem["space"]) if isinstance(problem["space"], str) else problem["space"]
        read_space(space)
    # A fault may lie in the formula or in the cut; the message quotes the text in which it does.
    build: Callable[..., Likelihood] = Likelihood if "likelihood" in problem else Likelihood.from_log
    formula = problem.get("likelihood", problem.get("log_likelihood"))
    return build(formula, space, where=problem.get("where"), timeout=timeout)


def _model(problem: Mapping[str, Any], timeout: float | None, folder: Path) -> Likelihood:
    name, arguments = problem["model"], problem["arguments"]
    with at("model"):
        model = find_model(name)
    if "data" in problem:
        with at("data"):
            arguments = _with_columns(arguments, problem["data"], folder, timeout)
    with at("arguments"):
        signature = _signature(model)
        try:
            signature.bind(**arguments, timeout=timeout)
        except TypeError as error:
            known = ", ".join(key for key, part in signature.parameters.items() if part.kind is not part.VAR_KEYWORD)
            cause = "the timeout is an option of the command" if "timeout" in arguments else error
            raise InvalidInput(f"{cause}; {name} takes {known}, and parameters to hold fixed") from None
        return model(**arguments, timeout=timeout)


def data_files(problems: Iterable[Any], folder: Path) -> set[Path]:
    """The files that these problems read, whether or not they are valid."""
    return {_data_path(each["data"], folder) for each in problems if isinstance(each, Mapping) and "data" in each}


def _data_path(data: Any, folder: Path) -> Path:
    return folder / str(data.get("file") if isinstance(data, Mapping) else data)


def _with_columns(arguments: Mapping[str, Any], data: Any, folder: Path, timeout: float | None) -> Any:
    path, columns = _data_path(data, folder), columns_in(arguments)
    if not columns:
        raise InvalidInput('no argument uses the data; name a column as in x = "$weight"')
    if not os.path.isfile(path):  # a pipe or a device could be read for ever
        raise InvalidInput(f"there is no file {str(path)!r}; the path is read from the problem file's folder")
    options = {} if isinstance(data, str) else {key: value for key, value in data.items() if key != "file"}
    table = read_table(path.absolute(), columns=columns, timeout=timeout, **options)
    table = replace(table, source=str(_data_path(data, Path())))  # results do not depend on where the folder is
    return map_texts(
        arguments, lambda text: table[column_of(match)] if (match := PLACEHOLDER.fullmatch(text)) else text
    )
