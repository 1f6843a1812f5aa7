"""The `wakeful` command.

Each command is a module with `register(commands)`. It imports what it needs only when it runs, so
that `--help` and the other commands start quickly.
"""

import argparse
import sys
from collections.abc import Sequence

from wakeful.cli import serve
from wakeful.version import VERSION

COMMANDS = (serve,)
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="wakeful", description="Lets AI agents do work later.")
    parser.add_argument("--version", action="version", version=f"wakeful {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in COMMANDS:
        command.register(commands)
    arguments = parser.parse_args(argv)
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return 2
    try:
        return int(arguments.run(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
