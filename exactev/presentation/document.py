"""A short document of headings, sentences, formulas and lists, written as text, Markdown or LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from exactev.errors import InvalidInput
from exactev.reports.report import Line, in_math_mode, mixed, plain
from exactev.writing.latex import escape_latex, for_pdflatex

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
            return f"### {mixed(title, _escape_markdown)}"
        case Paragraph(line):
            return mixed(line, _escape_markdown)
        case Display(lines):
            return "\n\n".join(f"$${in_math_mode(line)}$$" for line in lines)
    return "\n".join(f"- {mixed(line, _escape_markdown)}" for line in block.lines)


def _latex(block: Block) -> str:
    match block:
        case Heading(title):
            return rf"\subsection*{{{mixed(title, escape_latex)}}}"
        case Paragraph(line):
            return mixed(line, escape_latex)
        case Display(lines):  # set in line, since TeX never breaks a displayed formula that is wider than the page
            rows = [mixed(line, escape_latex, r"\displaystyle ") + r"\par" for line in lines]
            return "\n".join([r"\begin{quote}\raggedright\lineskip=1ex", *rows, r"\end{quote}"])
    items = [r"\item{} " + mixed(line, escape_latex) for line in block.lines]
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
