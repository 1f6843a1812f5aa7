"""Log lines for a terminal."""

import logging
import traceback
from typing import Any

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        """The use cases give ids as `extra`, which a plain formatter would drop."""
        extra = (f"{name}={value!r}" for name, value in vars(record).items() if name not in _STANDARD_FIELDS)
        return " ".join([super().formatMessage(record), *extra])

    def formatException(self, ei: Any) -> str:
        """Without the exception's own text, which may quote an intent or a secret."""
        kind, _, trace = ei
        return f"{''.join(traceback.format_tb(trace))}{getattr(kind, '__name__', '')}"


def log_to_stderr() -> None:
    # What the format does not show need not be looked up, as the logging manual advises.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter("%(asctime)s %(levelname)s %(message)s"))
    logger = logging.getLogger("wakeful")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
