"""`wakeful serve` as a process of its own, for tests that send it signals."""

import re
import subprocess
import sys
from contextlib import contextmanager

from tests.support.server import Caller


@contextmanager
def serving(data, *flags, stderr=None):
    """Yields the process and a `Caller`, and kills the process if the test has not ended it."""
    command = [sys.executable, "-m", "wakeful", "serve", "--port", "0", "--data", str(data), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())
            assert url, "the server did not start"
            yield process, Caller(url[0], (data / "host-key").read_text().strip())
        finally:
            process.kill()
