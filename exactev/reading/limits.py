"""How much input is read. Each limit is far above real use, and docs/input.md lists them all."""

from exactev.errors import InvalidInput
from exactev.formula.graph import Node

MAX_CHARACTERS = 5_000_000
MAX_DEPTH = 100  # the engine walks formulas recursively, a few frames to a level
MAX_PARAMETERS = 1_000
MAX_TERMS = 1_000_000
MAX_DIGITS = 100_000
MAX_CONSTANT_BITS = 1 << 20
MAX_FOLDED_BITS = 1 << 27  # of all the long constants of one formula together
MAX_EXPONENT_DIGITS = 30
MAX_ANGLE_DIGITS = 10_000
MAX_UNROLLED_TERMS = 100_000
MAX_UNROLLED_STEPS = 1_000_000
MAX_RELATIONS = 200_000
MAX_REPEATED_RELATIONS = 2_000  # under Xor, Equivalent or ITE, each of which doubles them
MAX_ROOT_DEGREE = 1_000

TOO_DEEP = f"the input is nested more than {MAX_DEPTH} levels deep; write it flatter, with long sums and products"


def check_depth(node: Node) -> None:
    level = [node]
    for _ in range(MAX_DEPTH):
        level = list({id(part): part for parent in level for part in parent.args if part.args}.values())
        if not level:
            return
    raise InvalidInput(TOO_DEEP)


def count_relations(condition: Node, count: int = 0, most: int = MAX_RELATIONS) -> int:
    """Add to `count`. A shared part counts each time that it is used, since negation writes each use out."""
    pending = [condition]
    while pending:
        part = pending.pop()
        if part.op in ("and", "or"):
            pending.extend(part.args)
        else:
            count += 1
            check_members(count, most)
    return count


def check_members(count: int, most: int = MAX_RELATIONS) -> None:
    if count > most:
        raise InvalidInput(
            f"written out, a condition has more than {most:,} relations; use ranges or intervals, and fewer cases"
        )
