"""The table of commands, and the parser built from it."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter

from exactev.cli import batch, check, combine, design, interval, maximum, models, solve, verify, weigh
from exactev.cli.arguments import add_output_options

# A command is a module. Its docstring is its help, and it has EXAMPLE, `add_arguments(parser)` and `run(options)`,
# which returns a Report.
COMMANDS = {
    "weigh": weigh,
    "maximum": maximum,
    "interval": interval,
    "design": design,
    "models": models,
    "combine": combine,
    "check": check,
    "solve": solve,
    "batch": batch,
    "verify": verify,
}

EXIT_CODES = "exit codes: 0 answered, 1 a check failed, 2 invalid input, 3 undecided, 4 undefined"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="exactev",
        description="Exact and certified weights of statistical evidence.",
        epilog=f"example:\n  {weigh.EXAMPLE}\n\n{EXIT_CODES}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.__doc__,
            description=command.__doc__,
            epilog=f"example:\n  {command.EXAMPLE}\n\n{EXIT_CODES}",
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.add_arguments(subparser)
        add_output_options(subparser)
    return parser
