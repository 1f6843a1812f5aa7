"""Removes the product's guards one at a time, and shows the seed that catches each.

No file is changed: a subprocess patches the module's source as it imports it.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import SourceFileLoader
from pathlib import Path

from tests.simulation.removals import GUARDS

ROOT = Path(__file__).parents[2]


def _import_without(guard):
    usual = SourceFileLoader.get_code

    # This goes round the bytecode cache, which is then neither read nor written for that module.
    def get_code(loader, name):
        if name != guard.module:
            return usual(loader, name)
        return compile(guard.removed_from(loader.get_source(name)), loader.path, "exec")

    SourceFileLoader.get_code = get_code


def _hunt(guard, seeds):
    """In a process that has not yet imported the product."""
    _import_without(guard)
    from tests.simulation.scenario import simulate

    for seed in seeds:
        result = simulate(seed)
        # A seed that fails anyway, or a patch that merely crashes, proves nothing.
        if result.failure and result.promise != "no error" and _passes_with_all_guards(seed):
            print(f"seed {seed} breaks {result.failure}")
            return True
    print(f"NOT CAUGHT by {len(seeds):,} seeds")
    return False


def _python(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def _passes_with_all_guards(seed):
    return _python("tests.simulation", "--seed", seed).returncode == 0


def main(argv=None):
    parser = argparse.ArgumentParser(prog="python -m tests.simulation.guards", description=__doc__)
    parser.add_argument("names", nargs="*", help="the guards to remove (all)")
    parser.add_argument("--seeds", type=int, default=5000, help="how many to try for each at most (5000)")
    parser.add_argument("--first", type=int, default=0, help="the first of them (0)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes (one a core)")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args(argv)
    if unknown := [name for name in given.names if name not in GUARDS]:
        parser.error(f"there is no guard {unknown[0]}. There are: {', '.join(GUARDS)}")
    if given.here:
        return int(not _hunt(GUARDS[given.names[0]], range(given.first, given.first + given.seeds)))

    def hunt(name):
        return _python(
            "tests.simulation.guards", name, "--here", "--seeds", given.seeds, "--first", given.first
        )

    names, caught = given.names or list(GUARDS), 0
    with ThreadPoolExecutor(given.jobs) as pool:
        for name, done in zip(names, pool.map(hunt, names), strict=True):
            print(f"{name:<22} {done.stdout.strip() or done.stderr}", flush=True)
            caught += done.returncode == 0
    print(f"The simulation catches {caught} of {len(names)}.")
    return int(caught < len(names))


if __name__ == "__main__":
    sys.exit(main())
