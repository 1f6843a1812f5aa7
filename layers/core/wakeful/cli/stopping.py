"""Running until a signal comes: the first lets work end, and the second does not."""

import signal
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

from wakeful.cli.execution import GRACE_SECONDS
from wakeful.cli.terminal import warn
from wakeful.cli.worker import Worker

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
STOPPING = "Stopping once the work in flight has ended. Ctrl-C again stops now."


class Signals:
    def __init__(self) -> None:
        # A handler may put into this queue, but may take no lock.
        self._news: SimpleQueue[int | Exception | None] = SimpleQueue()
        for each in STOP_SIGNALS:
            signal.signal(each, lambda number, frame: self._news.put(number))

    def wait(self, worker: Worker | None) -> None:
        """Until a signal has come and the worker has ended, or the worker ends by itself."""
        try:
            if worker is not None:
                thread = threading.Thread(target=self._work, args=(worker,), daemon=True)
                thread.start()
            if self._signalled():
                warn(STOPPING)
                if worker is not None:
                    worker.stopping.set()
                    if self._signalled():
                        worker.aborting.set()
                        thread.join(GRACE_SECONDS + 1)
                        raise KeyboardInterrupt
        finally:
            for each in STOP_SIGNALS:
                signal.signal(each, signal.SIG_DFL)

    def _work(self, worker: Worker) -> None:
        try:
            worker.work()
            self._news.put(None)
        except Exception as error:
            self._news.put(error)

    def _signalled(self) -> bool:
        # A signal that lands on another thread is handled only when this one next runs.
        while True:
            with suppress(Empty):
                news = self._news.get(timeout=0.5)
                break
        if isinstance(news, Exception):
            raise news
        return news is not None
