"""The table in README.md, and the proofs that it cites."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

FOLDER = Path(__file__).parent
LEAN = FOLDER / "lean"
MODULES = ("bickel", "seidenfeld")


@dataclass(frozen=True)
class Claim:
    claim: str
    verdict: str
    truth: str
    backing: str

    @property
    def lean(self) -> list[str]:
        return re.findall(r"`Evidence\.(\w+)`", self.backing)

    @property
    def python(self) -> list[str]:
        return re.findall(r"`((?!Evidence\.)\w+\.\w+)`", self.backing)


def claims() -> list[Claim]:
    lines = (FOLDER / "README.md").read_text(encoding="utf-8").splitlines()
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if line.startswith("|")]
    return [Claim(*(cell.strip().replace(r"\|", "|") for cell in row)) for row in rows[2:]]


def python_proofs() -> dict[str, Callable[[], None]]:
    """Each public function of the proof modules. It raises `AssertionError` if its claim fails."""
    modules = {name: import_module(f"proofs.{name}") for name in MODULES}
    return {
        f"{paper}.{name}": function
        for paper, module in modules.items()
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }


def lean_claims() -> list[str]:
    files = sorted((LEAN / "Evidence" / "Claims").rglob("*.lean"))
    return [name for file in files for name in re.findall(r"^theorem (\w+)", file.read_text(encoding="utf-8"), re.M)]
