"""A short document of headings, sentences, formulas and lists, written as text, Markdown or LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from exactev.errors import InvalidInput
from exactev.formula.graph import Node
from exactev.presentation.line_breaks import breakable
from exactev.reports.report import Line, Math, Span, in_math_mode, mixed, plain
from exactev.writing.latex import escape_latex, for_pdflatex, to_latex
from exactev.writing.layout import Legend
from exactev.writing.text import to_text

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,color}
\usepackage[margin=2.5cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\makeatletter\@beginparpenalty=10000\makeatother
\begin{document}
\raggedright"""


@dataclass(frozen=True)
class Title:
    line: Line


@dataclass(frozen=True)
class Picture:
    """It is drawn only in LaTeX."""

    latex: str
    line: Line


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


Block = Title | Picture | Heading | Paragraph | Display | Bullets


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>$&|~#]", r"\\\g<0>", text)


def _text(block: Block) -> str:
    match block:
        case Heading(title):
            return f"{plain(title)}\n{'-' * len(plain(title))}"
        case Title(line):
            return f"{plain(line)}\n{'=' * len(plain(line))}"
        case Paragraph(line) | Picture(_, line):
            return plain(line)
    return "\n".join(("    " if isinstance(block, Display) else "  - ") + plain(line) for line in block.lines)


def _markdown(block: Block) -> str:
    match block:
        case Heading(title):
            return f"### {mixed(title, _escape_markdown)}"
        case Title(line):
            return f"# {mixed(line, _escape_markdown)}"
        case Paragraph(line) | Picture(_, line):
            return mixed(line, _escape_markdown)
        case Display(lines):
            return "\n\n".join(f"$${in_math_mode(line)}$$" for line in lines)
    return "\n".join(f"- {mixed(line, _escape_markdown)}" for line in block.lines)


def _prose(line: Line, style: str = "") -> str:
    return mixed(line, escape_latex, lambda latex: style + breakable(latex))


def _latex(block: Block) -> str:
    match block:
        case Heading(title):
            return rf"\subsection*{{{_prose(title)}}}"
        case Title(line):
            return rf"\begin{{center}}\LARGE {_prose(line)}\end{{center}}"
        case Picture(drawing, line):
            return rf"\begin{{center}}{drawing}\par\nopagebreak {_prose(line)}\end{{center}}"
        case Paragraph(line):
            return _prose(line)
        case Display(lines):  # set in line, since TeX never breaks a displayed formula that is wider than the page
            rows = [_prose(line, r"\displaystyle ") + r"\par" for line in lines]
            return "\n".join([r"\begin{quote}\raggedright\lineskip=1ex", *rows, r"\end{quote}"])
    items = [r"\item{} " + _prose(line) for line in block.lines]
    return "\n".join([r"\begin{itemize}\raggedright", *items, r"\end{itemize}"])


_WRITERS = {"text": _text, "markdown": _markdown, "latex": _latex, "latex-document": _latex}


def check_format(format: str) -> None:
    if not isinstance(format, str) or format not in _WRITERS:
        raise InvalidInput(f"format must be one of {', '.join(map(repr, _WRITERS))}, not {format!r}")


def _with_one_legend(blocks: Sequence[Block]) -> list[Block]:
    """Each column of data keeps one letter throughout, and is listed where it first appears."""
    lines = [line for block in blocks if isinstance(block, Display) for line in block.lines]
    taken = frozenset[str]().union(*[span.names for line in lines for span in line if isinstance(span, Node)])
    in_text, in_latex = Legend(taken), Legend(taken)

    def written(span: Span) -> Span:
        if not isinstance(span, Node) or not span.has("column"):
            return span
        return Math(to_text(span, legend=in_text), to_latex(span, legend=in_latex))

    return [
        replace(block, lines=[list(map(written, line)) for line in block.lines])
        if isinstance(block, Display | Bullets)
        else replace(block, line=list(map(written, block.line)))
        if isinstance(block, Paragraph)
        else block
        for block in blocks
    ]


def write(blocks: Sequence[Block], format: str) -> str:
    body = "\n\n".join(map(_WRITERS[format], _with_one_legend(blocks)))
    if format == "latex-document":
        body = "\n\n".join([_PREAMBLE, body, r"\end{document}"])
    return for_pdflatex(body) if format.startswith("latex") else body
