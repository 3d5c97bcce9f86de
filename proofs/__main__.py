"""`python -m proofs`: run the Python proofs and print the table. Exits with 1 if one fails."""

import io
import sys
import textwrap
import traceback
from collections.abc import Callable

from exactev import ExactevError
from proofs.table import claims, python_proofs


def passes(proof: Callable[[], None]) -> bool:
    try:
        proof()
    except (AssertionError, ExactevError):
        traceback.print_exc()
        return False
    return True


def main() -> int:
    if not __debug__:
        sys.exit("The proofs are assert statements, which -O and PYTHONOPTIMIZE remove. Run without them.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    passed = {name: passes(proof) for name, proof in python_proofs().items()}
    for row in claims():
        ran = ", ".join(f"{name} {'passed' if passed[name] else 'FAILED'}" for name in row.python)
        print(row.claim)
        for heading, text in ("verdict", row.verdict), ("true", row.truth), ("backing", row.backing), ("ran", ran):
            if text:
                print(textwrap.fill(text, 110, initial_indent=f"  {heading:9}", subsequent_indent=" " * 11))
        print()
    print(f"{sum(passed.values())} of {len(passed)} Python proofs passed. Lean was not run: see proofs/README.md.")
    return 0 if all(passed.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
