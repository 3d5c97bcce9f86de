"""The command line. Nothing here imports the engine until a command runs, so that `--help` is quick."""

from exactev.cli.running import main

__all__ = ["main"]
