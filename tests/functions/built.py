"""`python -m tests.functions.built`: the output of `sam build` answers each file in events/, on moto.

It downloads the layers' libraries, so it is not part of the test run.
"""

import sys

from tests.functions.samples import EVENTS, IS_RIGHT
from tests.support.aws import moto_stack
from tests.support.sam_build import Build

# Lambda's limit for a function with its layers, unzipped.
MAX_BYTES = 250 * 2**20


def check(build):
    """With the bytecode that docs/aws.md has one add, which is the larger of the two ways to deploy."""
    build.compile("CoreLayer")
    size = sum(path.stat().st_size for path in build.output.glob("*Layer/**/*") if path.is_file())
    print(f"both layers: {size / 2**20:.0f} MB of {MAX_BYTES / 2**20:.0f}")
    passed = size < MAX_BYTES
    with moto_stack() as stack:
        for name, event in sorted(EVENTS.items()):
            with build.runtime(stack.functions[name]) as runtime:
                failed, result = runtime.invoke(event)
                is_right = not failed and IS_RIGHT[name](result)
                print(f"{name}: ok" if is_right else f"{name}: FAILED with {result}\n{runtime.output}")
                passed &= is_right
    return passed


if __name__ == "__main__":
    sys.exit(0 if check(Build(*sys.argv[1:]).make()) else 1)
