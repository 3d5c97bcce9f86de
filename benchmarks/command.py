"""Time exactev beside other solvers, check every answer, and print tables in Markdown."""

import argparse
import compileall
import os
import platform
import secrets
import sys
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path

import sympy

from benchmarks import growth_suite, peer_suite, wide_suite
from benchmarks.peers import PEERS
from benchmarks.report import Report, with_tables
from exactev import models

SUITES = {"peers": peer_suite, "growth": growth_suite, "wide": wide_suite}
PAGE = Path(__file__).parent.parent / "docs" / "speed.md"
LIBRARIES = ("sympy", "python-flint", "numpy", "scipy", "maingopy")


def read_options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one, which is printed"
    )
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="the problems or comparisons to run")
    parser.add_argument("--suite", choices=[*SUITES, "all"], default="all")
    parser.add_argument("--write-docs", action="store_true", help="put the tables of a whole run into docs/speed.md")
    options = parser.parse_args(arguments)
    options.suites = [suite for name, suite in SUITES.items() if options.suite in (name, "all")]
    names = dict.fromkeys(name for suite in options.suites for name in suite.NAMES)
    if unknown := [name for name in options.only if name not in names]:
        parser.error(f"unknown name {unknown[0]}; choose from {', '.join(names)}")
    if options.seed < 0:
        parser.error("the seed is negative; give a whole number from 0 up")
    if options.write_docs and (options.only or options.suite != "all"):
        parser.error("--write-docs replaces every table; leave out --only and --suite")
    return options


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())


def _setting(seed: int) -> str:
    installed = {package.name: package.version for package in metadata.distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in LIBRARIES if name in installed)
    missing = "".join(f" {name} is missing." for name, peer in PEERS.items() if not peer.is_installed())
    missing += ' Install the peers with pip install ".[bench]" and apt-get install sollya.' * bool(missing)
    return (
        f"`python -m benchmarks --seed {seed}` on {_processor()}, {os.cpu_count()} cores, {platform.system()}, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, {versions}.{missing}"
    )


def _warm_up() -> None:
    """Load what is imported on first use, so that a task slow enough to get only one run does not pay for it."""
    compileall.compile_dir(Path(models.__file__).parents[1], quiet=2)  # as pip does, for the command line's start
    models.cauchy([0, 1, 5], scale=1).supremum().value.bounds()
    x = sympy.Symbol("x", real=True)
    sympy.maximum(sympy.log(x) - x, x, sympy.Interval(1, 2))
    if find_spec("scipy"):
        import_module("scipy.optimize")


def main(arguments: list[str] | None = None) -> int:
    options = read_options(arguments)
    report = Report(options.seed, options.only, [_setting(options.seed)])
    print(f"seed {options.seed}", file=sys.stderr)
    _warm_up()
    for suite in options.suites:
        suite.run(report)
    print(report.markdown())
    if report.failures:
        return 1
    if options.write_docs:
        PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), report.markdown()), encoding="utf-8")
    return 0
