"""`wakeful serve`: run Wakeful on this machine until it is told to stop."""

import argparse
import signal
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# macOS starts a process with 256, fewer than the connections that a busy server holds.
OPEN_FILES = 4096


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser("serve", help="run Wakeful on this machine")
    add = parser.add_argument
    add(
        "--backend",
        choices=("sqlite", "moto"),
        default="sqlite",
        help="sqlite (default) is durable; moto runs the Lambda handlers on emulated AWS, in memory",
    )
    add("--data", type=Path, metavar="DIR", help="default: $WAKEFUL_DATA, else ~/.local/share/wakeful")
    add("--port", type=int, default=8787, help="default: 8787; 0 takes any free port")
    add("--bind", default="127.0.0.1", metavar="ADDRESS", help="default: 127.0.0.1")
    add("--public-url", metavar="URL", help="where targets reach this server, if not at its own address")
    add("--clock", metavar="ISO", help="freeze time at this instant; POST /dev/clock moves it")
    add("--no-sweep", action="store_true", help="turn off the sweeper of moto (sqlite has none)")
    add("--exec", metavar="COMMAND", help=argparse.SUPPRESS)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    if arguments.exec is not None:
        return _refuse("--exec: this version runs no commands. Register a webhook target instead.")

    from wakeful.domain.errors import Refusal
    from wakeful.domain.schedule import parse_instant
    from wakeful.local.errors import CannotStart
    from wakeful.local.folder import default_folder
    from wakeful.local.hostkey import KEY_VARIABLE
    from wakeful.local.logs import log_to_stderr
    from wakeful.local.server import Options, start

    log_to_stderr()
    _allow_open_files()
    signals = _catch_stop_signals()
    try:
        options = Options(
            backend=arguments.backend,
            data=(arguments.data or default_folder()).expanduser(),
            port=arguments.port,
            bind=arguments.bind,
            clock=None if arguments.clock is None else parse_instant(arguments.clock, "UTC", "--clock"),
            sweep=not arguments.no_sweep,
            public_url=arguments.public_url,
        )
        running = start(options)
    except (CannotStart, Refusal) as error:
        return _refuse(str(error))
    try:
        kept = options.data if options.backend == "sqlite" else "in memory, lost when the server stops"
        print(f"Wakeful is listening on {running.url} ({options.backend})")
        print(f"Data: {kept}")
        print(f"Host key: in {running.key_file or KEY_VARIABLE}", flush=True)
        _wait(signals)
        print("Stopping once the calls in flight have ended. Ctrl-C again stops now.", file=sys.stderr)
    finally:
        running.stop()
    return 0


def _refuse(message: str) -> int:
    print(f"wakeful serve: {message}", file=sys.stderr)
    return 2


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _catch_stop_signals() -> SimpleQueue[int]:
    """The first signal is queued, which is safe inside a handler. The second ends the process."""
    signals: SimpleQueue[int] = SimpleQueue()

    def catch(number: int, frame: object) -> None:
        for each in STOP_SIGNALS:
            signal.signal(each, signal.SIG_DFL)
        signals.put(number)

    for each in STOP_SIGNALS:
        signal.signal(each, catch)
    return signals


def _wait(signals: SimpleQueue[int]) -> None:
    # A signal that lands on another thread is handled only when this one next runs.
    while True:
        with suppress(Empty):
            signals.get(timeout=0.5)
            return
