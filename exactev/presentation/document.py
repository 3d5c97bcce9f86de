"""A short document of headings, sentences, formulas and lists, written as text, Markdown or LaTeX."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from exactev.errors import InvalidInput
from exactev.formula.graph import Node
from exactev.reports.report import Line, Math
from exactev.writing.latex import escape_latex, for_pdflatex, to_latex
from exactev.writing.text import to_text

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\usepackage[margin=2.5cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}"""


@dataclass(frozen=True)
class Heading:
    title: Line


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Display:
    """Formulas that are set apart, one to a line."""

    lines: list[Line]


@dataclass(frozen=True)
class Bullets:
    lines: list[Line]


Block = Heading | Paragraph | Display | Bullets


def plain(line: Line) -> str:
    return "".join(to_text(s) if isinstance(s, Node) else s.text if isinstance(s, Math) else s for s in line)


def in_math_mode(line: Line) -> str:
    """LaTeX for use between dollar signs."""
    return "".join(
        to_latex(s) if isinstance(s, Node) else s.latex if isinstance(s, Math) else rf"\text{{{escape_latex(s)}}}"
        for s in line
    )


def _mixed(line: Line, escape: Callable[[str], str], style: str = "") -> str:
    """Prose, with each run of mathematics between dollar signs."""
    runs = [(is_prose, list(run)) for is_prose, run in groupby(line, key=lambda span: isinstance(span, str))]
    return "".join(
        escape(plain(run)) if is_prose else f"${style}{in_math_mode(run).strip()}$" for is_prose, run in runs
    )


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>$&|~#]", r"\\\g<0>", text)


def _text(block: Block) -> str:
    match block:
        case Heading(title):
            return f"{plain(title)}\n{'-' * len(plain(title))}"
        case Paragraph(line):
            return plain(line)
    return "\n".join(("    " if isinstance(block, Display) else "  - ") + plain(line) for line in block.lines)


def _markdown(block: Block) -> str:
    match block:
        case Heading(title):
            return f"### {_mixed(title, _escape_markdown)}"
        case Paragraph(line):
            return _mixed(line, _escape_markdown)
        case Display(lines):
            return "\n\n".join(f"$${in_math_mode(line)}$$" for line in lines)
    return "\n".join(f"- {_mixed(line, _escape_markdown)}" for line in block.lines)


def _latex(block: Block) -> str:
    match block:
        case Heading(title):
            return rf"\subsection*{{{_mixed(title, escape_latex)}}}"
        case Paragraph(line):
            return _mixed(line, escape_latex)
        case Display(lines):  # set in line, since TeX never breaks a displayed formula that is wider than the page
            rows = [_mixed(line, escape_latex, r"\displaystyle ") + r"\par" for line in lines]
            return "\n".join([r"\begin{quote}\raggedright\lineskip=1ex", *rows, r"\end{quote}"])
    items = [r"\item{} " + _mixed(line, escape_latex) for line in block.lines]
    return "\n".join([r"\begin{itemize}\raggedright", *items, r"\end{itemize}"])


_WRITERS = {"text": _text, "markdown": _markdown, "latex": _latex, "latex-document": _latex}


def check_format(format: str) -> None:
    if not isinstance(format, str) or format not in _WRITERS:
        raise InvalidInput(f"format must be one of {', '.join(map(repr, _WRITERS))}, not {format!r}")


def write(blocks: Sequence[Block], format: str) -> str:
    body = "\n\n".join(map(_WRITERS[format], blocks))
    if format == "latex-document":
        body = "\n\n".join([_PREAMBLE, body, r"\end{document}"])
    return for_pdflatex(body) if format.startswith("latex") else body
