"""Tables in Markdown, verdicts on targets, and the failures of a run."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean

from benchmarks.checks import disagreements
from benchmarks.timing import Answer, Measurement, Status

START, END = "<!-- tables: start -->", "<!-- tables: end -->"
NOT_MEASURED = "not measured"


@dataclass
class Report:
    seed: int
    only: Sequence[str] = ()
    sections: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)

    def wants(self, name: str) -> bool:
        return not self.only or name in self.only

    def check(self, name: str, results: Mapping[str, Measurement], reference: Answer | None = None) -> None:
        """Compare all answers to one question with each other, and with the reference if there is one."""
        print(name, *(f"{who}: {duration(result)}" for who, result in results.items()), sep="; ", file=sys.stderr)
        answers = {who: result.answer for who, result in results.items() if result.answered}
        if reference is not None:
            answers["the reference"] = reference
        self.failures += [f"{name}: {text}" for text in disagreements(answers)]
        for who, result in results.items():
            if result.status in (Status.FAILED, Status.GAVE_UP):
                listed = self.failures if result.status is Status.FAILED else self.unanswered
                listed.append(f"{name}, {who}: {' '.join(result.reason.split())[:200]}")
        if len(answers) == 1 and any(answers.values()):
            self.unanswered.append(f"{name}: only {next(iter(answers))} has an answer, so nothing was compared")

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        if rows:
            lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows)]
            self.sections.append("\n".join([f"### {title}", "", *lines]))

    def markdown(self) -> str:
        lists = {"Without an answer or a check": self.unanswered, "Failures": self.failures}
        notes = [f"### {title}\n\n- " + "\n- ".join(items) for title, items in lists.items() if items]
        return "\n\n".join(self.sections + notes)


@dataclass(frozen=True)
class Ratio:
    """A peer's time over exactev's: 0 if exactev has no answer, and only a lower bound if the peer was cut off."""

    value: float
    is_lower_bound: bool = False

    def __str__(self) -> str:
        return f"{'> ' * self.is_lower_bound}{figure(self.value)}×"

    def verdict(self, least: float) -> str:
        return "not shown" if self.is_lower_bound and self.value < least else verdict(self.value >= least)


def speed_up(peer: Measurement, own: Measurement) -> Ratio | None:
    """None where the peer has no time, so that an absent peer is never a win."""
    if peer.status not in (Status.ANSWERED, Status.CUT_OFF):
        return None
    return Ratio(peer.seconds / own.seconds, peer.status is Status.CUT_OFF) if own.answered else Ratio(0)


def on_each(target: str, ratios: Mapping[str, Ratio], least: float) -> list[str]:
    if not ratios:
        return [target, f"{least:g}×", "", NOT_MEASURED]
    worst = min(ratios, key=lambda name: (ratios[name].verdict(least) != "missed", ratios[name].value))
    met = sum(ratio.value >= least for ratio in ratios.values())
    reached = f"worst {ratios[worst]} ({worst}); met on {met} of {len(ratios)}"
    return [target, f"{least:g}×", reached, ratios[worst].verdict(least)]


def in_the_mean(target: str, ratios: Mapping[str, Ratio], least: float) -> list[str]:
    if not ratios:
        return [target, f"{least:g}×", "", NOT_MEASURED]
    values = [ratio.value for ratio in ratios.values()]
    mean = Ratio(geometric_mean(values) if all(values) else 0, any(ratio.is_lower_bound for ratio in ratios.values()))
    return [target, f"{least:g}×", f"{mean} over {len(values)}", mean.verdict(least)]


def at_most(most: float, own: Measurement, base: Measurement, cost: Callable[[Measurement], float]) -> list[str]:
    """The cells for a ratio of two of exactev's own costs: ratio, target and verdict."""
    if not (own.answered and base.answered):
        return ["", f"{most:g}×", verdict(False)]
    ratio = cost(own) / cost(base)
    return [f"{figure(ratio)}×", f"{most:g}×", verdict(ratio <= most)]


def verdict(met: bool) -> str:
    return "met" if met else "missed"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def milliseconds(seconds: float) -> str:
    return f"{figure(1000 * seconds)} ms"


def duration(result: Measurement) -> str:
    if result.status is Status.CUT_OFF:
        return f"over {result.seconds:g} s"
    return milliseconds(result.seconds) if result.answered else result.status.value


def with_tables(page: str, tables: str) -> str:
    """The page, with the tables in place of whatever stands between its markers."""
    return f"{page[: page.index(START)]}{START}\n\n{tables}\n\n{page[page.index(END) :]}"
