"""Time `exactev batch` on a table of two-binomial problems, on one process and on two.

    python benchmarks/batch.py [ROWS]

Times are wall-clock seconds, start-up included, so run it on an idle machine with two cores or more. Memory is the peak
of the largest process. The exit code is 1 if a target is missed or an answer is wrong.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

ROWS, MOST_SECONDS = 10_000, 30
LEAST_SPEED_UP = 1.6
MOST_MEMORY_GROWTH = 1.25  # from a quarter of the rows to all of them
PROBLEM = """version = 1
[[problems]]
id = "$gene"
model = "two_binomials"
arguments = { k1 = "$k1", n1 = "$n1", k2 = "$k2", n2 = "$n2" }
questions = [{ ask = "weight", for = "p1 > p2" }]
"""


def table(rows):
    rng = random.Random(1)
    for row in range(rows):
        n1, n2 = rng.randint(20, 200), rng.randint(20, 200)
        yield f"gene{row}", rng.randint(0, n1), n1, rng.randint(0, n2), n2


def expected_weight(k1, n1, k2, n2):
    """One side holds the MLE, and the other peaks at the pooled rate."""

    def peak(k, n):
        return Fraction(k, n) ** k * Fraction(n - k, n) ** (n - k)

    ratio = peak(k1, n1) * peak(k2, n2) / peak(k1 + k2, n1 + n2)
    return ratio if k1 * n2 > k2 * n1 else 1 / ratio


def is_right(record, gene, *counts):
    weight = record["answers"][0]["weight"] if record["status"] == "exact" else None
    return (
        record["id"] == gene
        and weight is not None
        and Fraction(weight["lower"]) <= expected_weight(*counts) <= Fraction(weight["upper"])
    )


def run(rows, jobs):
    """Seconds, megabytes, and the number of wrong rows."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "gene.toml").write_text(PROBLEM)
        with open(Path(folder, "genes.csv"), "w", newline="") as file:
            csv.writer(file).writerows([("gene", "k1", "n1", "k2", "n2"), *table(rows)])
        line = f"-m exactev batch gene.toml --table genes.csv --output out.jsonl --jobs {jobs}"
        started = time.perf_counter()
        with subprocess.Popen([sys.executable, *line.split()], cwd=folder, stdout=subprocess.DEVNULL) as process:
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - started
        with open(Path(folder, "out.jsonl")) as lines:  # without exactev: a child's peak memory starts at its parent's
            wrong = sum(not is_right(json.loads(line), *row) for line, row in zip(lines, table(rows), strict=True))
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    print(f"{rows:>7,}{jobs:>6}{seconds:>9.1f}{usage.ru_utime + usage.ru_stime:>8.1f}{megabytes:>6.0f}{wrong:>7}")
    return seconds, megabytes, wrong


def main(rows):
    print(f"load average before the run: {os.getloadavg()[0]:.1f}\n   rows  jobs  seconds     CPU    MB  wrong")
    small, two, one = run(rows // 4, 2), run(rows, 2), run(rows, 1)
    targets = {
        f"{ROWS:,} rows in {MOST_SECONDS} s": two[0] * ROWS / rows < MOST_SECONDS,
        f"speed-up {one[0] / two[0]:.2f}, at least {LEAST_SPEED_UP}": one[0] / two[0] >= LEAST_SPEED_UP,
        f"memory growth {two[1] / small[1]:.2f}, at most {MOST_MEMORY_GROWTH}": two[1] / small[1] <= MOST_MEMORY_GROWTH,
        "every answer right": not (small[2] or two[2] or one[2]),
    }
    for target, is_met in targets.items():
        print(f"{'met' if is_met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else ROWS))
