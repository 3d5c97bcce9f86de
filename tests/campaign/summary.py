"""The shares of each verdict, and the commonest causes of each kind of note."""

import re
from collections import Counter

_VERDICTS = ("exact", "certified", "undefined", "invalid", "undecided")
_MOST_CAUSES = 8


def _shares(label, reports):
    counts = Counter(report.verdict for report in reports)
    valid = len(reports) - counts["invalid"]
    decided = 1 - counts["undecided"] / valid if valid else 1
    cells = "".join(f"{counts[verdict] / len(reports):>11.1%}" for verdict in _VERDICTS)
    return f"{label:<16}{len(reports):>9}{cells}{decided:>18.1%}"


def _general(cause):
    return re.sub(r"-?\d[\d./e+-]*", "#", cause)[:110]


def summary(reports):
    lines = [
        f"{'parameters':<16}{'problems':>9}{''.join(f'{name:>11}' for name in _VERDICTS)}{'decided, of valid':>18}"
    ]
    for count in sorted({report.parameters for report in reports}):
        group = [report for report in reports if report.parameters == count]
        lines.append(_shares(str(count), group))
        for style in sorted({report.style for report in group}):
            lines.append(_shares(f"  {style}", [report for report in group if report.style == style]))
    causes = Counter(key for r in reports for key in {(kind, r.parameters, _general(why)) for kind, why, _ in r.notes})
    for kind in sorted({key[0] for key in causes} - {"undecided hurried"}):
        lines.append(f"\n{kind} (problems, parameters, cause)")
        own = [(key, count) for key, count in causes.most_common() if key[0] == kind]
        lines += [f"{count:>7} {key[1]:>2}  {key[2]}" for key, count in own[:_MOST_CAUSES]]
    lines.append(f"\n{sum(bool(report.faults) for report in reports)} of {len(reports)} problems show a fault")
    return "\n".join(lines)
