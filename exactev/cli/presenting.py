"""The options that add the working, a plot or a certificate to an answer."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactev.cli.arguments import add_text_option
from exactev.errors import ExactevError, InvalidInput

if TYPE_CHECKING:
    from exactev.evidence import Likelihood, Supremum, Weight
    from exactev.reports.report import Report

_PICTURES = (".png", ".pdf", ".svg")
_HANDOUTS = {".tex": "latex-document", ".md": "markdown", ".txt": "text"}
_DOTS_PER_INCH = 150


def add_presenting_options(parser: ArgumentParser, *, explains: bool) -> None:
    """A command that `explains` has no `--of` of its own, and gets one for its plot."""
    group = parser.add_argument_group("working, plot and certificate" if explains else "plot and certificate")
    parser.set_defaults(handout=None)
    if explains:
        group.add_argument("--explain", action="store_true", help="show the working after the answer")
        add_text_option(group, "--handout", "FILE", f"write the working as a document: {', '.join(_HANDOUTS)}")
        add_text_option(group, "--title", "TEXT", "the title of the handout")
    add_text_option(group, "--plot", "FILE", f"draw the likelihood: {', '.join(_PICTURES)}")
    if explains:
        add_text_option(group, "--of", "FORMULA", "plot the profile of this parameter, or function of them")
    add_text_option(group, "--certificate", "FILE", "write a proof of the answer, for exactev verify")


def check_presenting_options(options: Namespace) -> None:
    """Refuse a file that cannot be made before any time goes into the answer."""
    if options.plot is None and "explain" in options and options.of is not None:
        raise InvalidInput("--of chooses what a plot shows; add --plot FILE")
    if options.handout is None and getattr(options, "title", None) is not None:
        raise InvalidInput("--title is that of a handout; add --handout FILE")
    for flag, given, suffixes in (("--plot", options.plot, _PICTURES), ("--handout", options.handout, _HANDOUTS)):
        if given is not None and Path(given).suffix.lower() not in suffixes:
            raise InvalidInput(f"the name after {flag} must end in one of {', '.join(suffixes)}, not {given!r}")
    if options.plot is not None:
        from exactev.common.axes import matplotlib_module

        matplotlib_module("figure")


def with_working(report: Report, answer: Weight | Supremum, options: Namespace) -> Report:
    if not options.explain and options.handout is None:
        return report
    from exactev.presentation.explain import explain

    if options.explain:
        working = str(explain(answer, "latex" if options.format == "latex" else "text", digits=options.digits))
        report = replace(report, json={**report.json, "explanation": working}, appendix=working)
    if options.handout is not None:
        kind = _HANDOUTS[Path(options.handout).suffix.lower()]
        shown = {"digits": options.digits, "handout": True, "title": options.title}
        report = with_file(report, "handout", options.handout, lambda: f"{explain(answer, kind, **shown)}\n".encode())
    return report


def with_plot(report: Report, likelihood: Likelihood, options: Namespace, **shown: Any) -> Report:
    return with_picture(report, options, lambda ax: likelihood.plot(given=options.given, of=options.of, ax=ax, **shown))


def with_picture(report: Report, options: Namespace, draw: Callable[[Any], object]) -> Report:
    """`draw` is given the axes."""
    if options.plot is None:
        return report
    from exactev.common.axes import FIGURE, matplotlib_module

    def picture() -> bytes:
        figure, content = matplotlib_module("figure").Figure(**FIGURE), BytesIO()  # not pyplot: it may want a display
        draw(figure.subplots())
        figure.savefig(content, format=Path(options.plot).suffix[1:].lower(), dpi=_DOTS_PER_INCH)
        return content.getvalue()

    return with_file(report, "plot", options.plot, picture)


def with_certificate(report: Report, answer: Any, options: Namespace) -> Report:
    if options.certificate is None:
        return report
    from exactev.certificates import as_json, for_display

    return with_file(
        report, "certificate", options.certificate, lambda: as_json(for_display(answer, options.digits)).encode()
    )


def with_file(report: Report, kind: str, path: str, content: Callable[[], bytes]) -> Report:
    """The answer stands even if the file cannot be made. The report then says why, under "files"."""
    from exactev.common.outputs import Unwritable, replacing
    from exactev.reports.failures import failure_report

    outcome = {"status": "written"}
    try:
        with replacing(Path(path), binary=True) as file:
            file.write(content())
    except Unwritable as error:
        outcome = {"status": "unwritable", "reason": error.cause}
    except ExactevError as error:
        outcome = {key: failure_report(error, 1).json[key] for key in ("status", "reason")}
    files = [*report.json.get("files", []), {"kind": kind, "path": path, **outcome}]
    return replace(report, json={**report.json, "files": files})
