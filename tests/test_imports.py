"""`lint-imports` orders the packages. This orders the modules, counting the imports inside functions too."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOR_TYPES = re.compile(r"^if TYPE_CHECKING:\n(?:    .*\n|\n)*", re.MULTILINE)
IMPORT = re.compile(r"^ *from (exactev[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def test_the_modules_form_no_cycle():
    paths = {".".join(x.relative_to(ROOT).with_suffix("").parts): x for x in (ROOT / "exactev").rglob("*.py")}
    paths = {module.removesuffix(".__init__"): path for module, path in paths.items()}
    needs = {}
    for module, path in paths.items():
        found = IMPORT.findall(FOR_TYPES.sub("", path.read_text(encoding="utf-8")))
        names = [(source, name) for source, listed in found for name in re.findall(r"\w+", listed.split("#")[0])]
        sources = {f"{source}.{name}" if f"{source}.{name}" in paths else source for source, name in names}
        needs[module] = sources - {module}
    order = list(TopologicalSorter(needs).static_order())  # raises CycleError, with the cycle
    assert order.index("exactev.constants.ties") < order.index("exactev.constants.order")
