"""The options that say how to read a data file."""

from argparse import BooleanOptionalAction, Namespace
from typing import Any

from exactev.cli.arguments import add_text_option

_MARKS = {"point": ".", "comma": ","}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


def add_table_options(group: Any) -> None:
    add_text_option(group, "--sheet", "NAME", "the sheet of a workbook that has several")
    add_text_option(
        group, "--delimiter", "CHARACTER", "between cells (default: tab, ; , | or space, as the file shows)"
    )
    add_text_option(group, "--decimal", "point|comma", "the decimal mark, where the file leaves it in doubt")
    group.add_argument("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add_text_option(group, "--encoding", "NAME", "of the file (default: UTF-8)")


def table_settings(options: Namespace) -> dict[str, Any]:
    """The keywords for `read_table`."""
    return {
        "delimiter": _DELIMITERS.get(options.delimiter, options.delimiter),
        "decimal": _MARKS.get(options.decimal, options.decimal),
        "encoding": options.encoding,
        "sheet": options.sheet,
        "header": options.header,
    }
