"""What the commands on problem files share."""

from pathlib import Path

from exactev.cli.arguments import text


def path(argument: str) -> Path:
    return Path(text(argument))
