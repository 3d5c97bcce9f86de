"""Benchmarks of exactev. `python -m benchmarks --help` lists the options, and docs/speed.md gives the method."""
