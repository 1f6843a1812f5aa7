"""Log lines for a terminal."""

import logging

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        """The use cases give ids as `extra`, which a plain formatter would drop."""
        extra = (f"{name}={value!r}" for name, value in vars(record).items() if name not in _STANDARD_FIELDS)
        return " ".join([super().formatMessage(record), *extra])


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s"))
    logger = logging.getLogger("wakeful")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
