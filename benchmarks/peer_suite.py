"""exactev beside the other solvers, on fresh data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks.checks import is_sharp
from benchmarks.families import FAMILIES, draw
from benchmarks.peers import PEERS, start_sollya
from benchmarks.problems import DIGITS
from benchmarks.report import Ratio, Report, duration, in_the_mean, on_each, speed_up
from benchmarks.timing import ENOUGH_SECONDS, Measurement, Status, measure

NAMES = list(FAMILIES)
OWN, WITH_EXACT = "exactev", "exactev with exact form"
QUICK_MAINGO = 0.03
TURNS = 4  # so that a slow spell of the machine falls on no one contestant alone

Results = dict[str, dict[str, Measurement]]


def run(report: Report) -> None:
    results = {name: _contest(report, name) for name in NAMES if report.wants(name)}
    if not results:
        return
    columns = [OWN, "MAiNGO", "Sollya", "scipy", WITH_EXACT, "sympy"]
    rows = [[name, *(_cell(who, result) for who in columns)] for name, result in results.items()]
    report.table("Beside the peers (in brackets, the peer's time over exactev's)", ["problem", *columns], rows)
    report.table("Targets against the peers", ["against", "at least", "reached", "verdict"], _targets(results))


def _contest(report: Report, name: str) -> dict[str, Measurement]:
    problem = draw(name, report.seed)
    turns = {OWN: partial(measure, problem.solve)} | {
        who: partial(peer.measure, problem) for who, peer in PEERS.items()
    }
    result = {who: turn() for who, turn in turns.items()}
    turns[WITH_EXACT] = partial(measure, partial(problem.solve, exact=True))
    result[WITH_EXACT] = turns[WITH_EXACT]() if result["sympy"].answered else Measurement(Status.UNSUITED)
    for who in list(result) * (TURNS - 1):
        if result[who].answered and result[who].seconds < ENOUGH_SECONDS:
            result[who] = min(result[who], turns[who](), key=lambda each: each.seconds if each.answered else -1)
    report.check(name, result)
    if not all(is_sharp(bounds, DIGITS) for bounds in result[OWN].answer):
        report.failures.append(f"{name}: exactev gives fewer than {DIGITS} digits")
    return result


def _ratio(who: str, result: dict[str, Measurement]) -> Ratio | None:
    if who == "sympy":
        return speed_up(result[who], result[WITH_EXACT]) if result[who].answered else None
    return speed_up(result[who], result[OWN]) if who in PEERS else None


def _cell(who: str, result: dict[str, Measurement]) -> str:
    ratio = _ratio(who, result)
    return duration(result[who]) + (f" ({ratio})" if ratio else "")


def _ratios(results: Results, who: str, keep: Callable[[Measurement], bool] = lambda _: True) -> dict[str, Ratio]:
    return {name: ratio for name, result in results.items() if keep(result[who]) and (ratio := _ratio(who, result))}


def _targets(results: Results) -> list[list[str]]:
    quick = _ratios(results, "MAiNGO", lambda peer: peer.seconds < QUICK_MAINGO)
    return [
        on_each("MAiNGO, on each", _ratios(results, "MAiNGO"), 2),
        in_the_mean("MAiNGO, geometric mean", _ratios(results, "MAiNGO"), 10),
        on_each("MAiNGO, where it takes under 30 ms", quick, 5),
        on_each("sympy, on each that it solves", _ratios(results, "sympy"), 50),
        in_the_mean("sympy, geometric mean of those", _ratios(results, "sympy"), 100),
        on_each("Sollya, on each", _ratios(results, "Sollya"), 5),
        *_sollya_without_start(results),
        on_each("scipy, on each concave problem", _ratios(results, "scipy"), 1),
    ]


def _sollya_without_start(results: Results) -> list[list[str]]:
    if not PEERS["Sollya"].is_installed():
        return []
    start = measure(start_sollya)
    net = {
        name: result | {"Sollya": replace(result["Sollya"], seconds=max(0, result["Sollya"].seconds - start.seconds))}
        for name, result in results.items()
    }
    return [on_each(f"Sollya less its start of {duration(start)}, on each", _ratios(net, "Sollya"), 5)]
