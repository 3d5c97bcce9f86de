"""The manual lists the rules as they are declared. `python -m tests.solver.test_strategy` rewrites its table."""

import re
from pathlib import Path

from exactev.solver.strategy import STRATEGY

GUARANTEES = Path(__file__).parents[2] / "docs" / "guarantees.md"
TABLE = re.compile(r"^\| rule \| theorem \|\n(?:\|.*\n)*", re.MULTILINE)
RULES = list(dict.fromkeys(rule for rules in STRATEGY.values() for rule in rules))


def declared():
    return "| rule | theorem |\n|---|---|\n" + "".join(f"| {rule.name} | {rule.theorem} |\n" for rule in RULES)


def test_the_manual_has_each_rule_with_its_theorem():
    assert TABLE.findall(GUARANTEES.read_text(encoding="utf-8")) == [declared()]


def test_no_two_rules_share_a_name():
    assert len({rule.name for rule in RULES}) == len(RULES)


if __name__ == "__main__":
    GUARANTEES.write_text(TABLE.sub(lambda _: declared(), GUARANTEES.read_text(encoding="utf-8")), encoding="utf-8")
