"""Plan an experiment: the outcomes that give strong evidence, their chances, and the least size."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from exactev.cli.arguments import add_text_option, text
from exactev.cli.likelihood_options import read_sets
from exactev.cli.presenting import check_presenting_options, with_picture
from exactev.errors import InvalidInput

if TYPE_CHECKING:
    from exactev.reports.report import Report

EXAMPLE = (
    'exactev design "binomial(n,k)*p^k*(1-p)^(n-k)" --space "p in [0,1]" --outcomes "k in 0..n" --size "n = 20" '
    '--for "p > 1/2" --at "p = 0.8"'
)
_PLOTTED_SIZES = 120


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("design")
    group.add_argument("formula", type=text, metavar="FORMULA", help="the chance or the density of the outcomes")
    for flag, example in (("--space", "p in [0,1]"), ("--outcomes", "k in 0..n")):
        group.add_argument(flag, type=text, action="append", required=True, help=f'such as "{example}"; repeat it')
    add_text_option(group, "--where", "CONDITION", 'cuts the space, such as "p + q <= 1"')
    add_text_option(group, "--assuming", "CONDITION", 'cuts the outcomes, such as "a + b <= n"')
    add_text_option(group, "--size", "SIZES", 'such as "n = 20" or "n = 20, m = 30"; a bare "n" is to be found')
    group = parser.add_argument_group("question")
    add_text_option(group, "--for", "H1", 'the hypothesis, such as "p > 1/2"', dest="hypothesis", required=True)
    add_text_option(group, "--against", "H2", "its rival (default: the complement of H1)")
    add_text_option(group, "--level", "K", "the weight that counts as strong (default: 8)")
    add_text_option(group, "--at", "POINT", 'give the chances at this point, such as "p = 0.8"')
    add_text_option(group, "--probability", "P", "find the least size with this chance of strong evidence at the point")
    group.add_argument("--largest", type=int, metavar="N", help="the last size to try (default: 20000)")
    add_text_option(parser.add_argument_group("plot"), "--plot", "FILE", "draw the chances: .png, .pdf, .svg")
    parser.set_defaults(handout=None)


def _assignments(given: str | None, flag: str) -> dict[str, str]:
    """Names with the text of their values, which is empty for a bare name."""
    pairs = [part.partition("=") for part in given.split(",")] if given else []
    found = {name.strip(): value.strip() for name, _, value in pairs}
    if len(found) < len(pairs) or not all(name.isidentifier() for name in found):
        raise InvalidInput(f'{flag} takes each name once, with its value, as in "n = 20" or "p = 0.8, q = 1/2"')
    return found


def run(options: Namespace) -> Report:
    from exactev.design import Design
    from exactev.design.design import LARGEST_SIZE
    from exactev.reports.designs import design_report

    check_presenting_options(options)
    sizes, at = _assignments(options.size, "--size"), _assignments(options.at, "--at") or None
    size: dict[str, Any] = {name: value for name, value in sizes.items() if value}
    free = [name for name in sizes if name not in size]
    if (options.probability is None) == bool(free) or (free and at is None):
        raise InvalidInput(
            'give the size, as in --size "n = 20", or ask for it, as in --size n --at "p = 0.8" --probability 0.8'
        )
    design = Design(
        options.formula,
        read_sets(options.space),
        outcomes=read_sets(options.outcomes),
        size=list(sizes),
        where=options.where,
        assuming=options.assuming,
        timeout=options.timeout,
    )
    asked = {"H1": options.hypothesis, "H2": options.against, "level": options.level or 8}
    shown, least = dict(size), None
    if free:
        largest = LARGEST_SIZE if options.largest is None else options.largest
        found = design.sample_size(**asked, at=at, probability=options.probability, largest=largest, **size)
        size[free[0]], least = found, free[0]
        step = 1 + 2 * found // _PLOTTED_SIZES
        near = range(found % step or step, 2 * found + 1, step)
        shown |= {"at": at, "sizes": near}
    report = design_report(design, asked, size, at, least, options.digits)
    return with_picture(report, options, lambda ax: design.plot(**asked, **shown, ax=ax))
