"""The open calls of one machine. Most are a socket on an event loop, and the rest hold a thread each."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import partial

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.local.event_loop import LoopThread
from wakeful.outbound.async_senders import async_senders
from wakeful.service.delivery.calls import OutgoingCall, send
from wakeful.service.ports.ports import AsyncSender, Ports

logger = logging.getLogger(__name__)

# The most calls at once through libraries that block: Apprise, boto3 and the built-in agent. The dispatcher
# starts no more than these.
MAX_THREADS = 400
# The turns of the event loop in which a call connects to a receiver nearby and writes its request.
TURNS_TO_SEND = 4

NO_THREAD = NoReply("The server could not start a thread for the call.", may_have_arrived=False)

OnAnswer = Callable[[OutgoingCall, Reply | NoReply], None]
# Asks for a call's claim to be committed. The future then says whether the call may go on.
AskForClaim = Callable[[OutgoingCall], Future[bool]]


class LoopSender:
    """Implements `Sender` with a sender on the event loop, which `OpenCalls` uses without a thread."""

    def __init__(self, loop: LoopThread, on_loop: AsyncSender) -> None:
        self._loop = loop
        self.on_loop = on_loop

    def send(self, endpoint: Endpoint, message_id: str, payload: bytes) -> Reply | NoReply:
        return self._loop.run(self.on_loop.send(endpoint, message_id, payload))


class _NotClaimed(Exception):
    """A call's connection stands, but its claim was not committed, so it must not be sent."""


class OpenCalls:
    """Makes calls side by side, and hands each answer to a function."""

    def __init__(self) -> None:
        self._loop = LoopThread("wakeful-calls")
        self._threads: list[threading.Thread] = []
        # The event loop itself holds its tasks only weakly.
        self._tasks: set[asyncio.Task[None]] = set()
        self.senders = self._loop.run(self._open_senders())

    def needs_thread(self, ports: Ports, call: OutgoingCall) -> bool:
        return not isinstance(ports.senders.get(call.kind), LoopSender)

    def start(
        self,
        ports: Ports,
        calls: Sequence[OutgoingCall],
        on_answer: OnAnswer,
        ask_for_claim: AskForClaim | None = None,
    ) -> None:
        """Start calls, and return once the event loop has had the time to write them to their sockets.

        With `ask_for_claim`, each is claimed when its connection stands, and is dropped if that is refused.
        """
        on_loop = []
        for call in calls:
            sender = ports.senders.get(call.kind)
            if isinstance(sender, LoopSender):
                on_loop.append(partial(_call_on_loop, sender.on_loop, call, on_answer, ask_for_claim))
            else:
                self._start_on_thread(ports, call, on_answer, ask_for_claim)
        if on_loop:
            self._loop.run(self._start_on_loop(on_loop))

    def let_send(self) -> None:
        """Return once the event loop has had the time to write what is ready to be written."""
        self._loop.run(self._start_on_loop(()))

    def close(self) -> None:
        for thread in self._threads:
            thread.join()
        self._loop.run(self._close_senders())
        self._loop.close()

    def _start_on_thread(
        self, ports: Ports, call: OutgoingCall, on_answer: OnAnswer, ask_for_claim: AskForClaim | None
    ) -> None:
        """Give a call a new thread, or answer that it was not made.

        A pool would not do. It queues a call before it finds that it can start no thread, so the call would
        still be made later, and the pool would from then on take a busy thread for an idle one.
        """
        thread = threading.Thread(
            target=_call_on_thread, args=(ports, call, on_answer, ask_for_claim), name="wakeful-call"
        )
        try:
            thread.start()
        except RuntimeError:
            on_answer(call, NO_THREAD)
        else:
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    async def _open_senders(self) -> dict[str, LoopSender]:
        return {kind: LoopSender(self._loop, sender) for kind, sender in async_senders().items()}

    async def _start_on_loop(self, calls: Sequence[Callable[[], Awaitable[None]]]) -> None:
        for call in calls:
            task = asyncio.ensure_future(call())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        for _ in range(TURNS_TO_SEND):
            await asyncio.sleep(0)

    async def _close_senders(self) -> None:
        """End what is left of calls whose claim was refused, and close the senders."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for sender in self.senders.values():
            await sender.on_loop.close()


async def _call_on_loop(
    sender: AsyncSender, call: OutgoingCall, on_answer: OnAnswer, ask_for_claim: AskForClaim | None
) -> None:
    on_connected = partial(_claimed, ask_for_claim, call) if ask_for_claim else None
    try:
        reply = await sender.send(call.endpoint, call.message_id, call.payload, on_connected)
    except _NotClaimed:
        return
    except Exception as error:
        reply = _broke_off(error)
    on_answer(call, reply)


async def _claimed(ask_for_claim: AskForClaim, call: OutgoingCall) -> None:
    # The shield keeps a timeout of the call from cancelling a future that the dispatcher will still set.
    if not await asyncio.shield(asyncio.wrap_future(ask_for_claim(call))):
        raise _NotClaimed


def _call_on_thread(
    ports: Ports, call: OutgoingCall, on_answer: OnAnswer, ask_for_claim: AskForClaim | None
) -> None:
    if ask_for_claim and not ask_for_claim(call).result():
        return
    try:
        reply = send(ports, call)
    except Exception as error:
        reply = _broke_off(error)
    on_answer(call, reply)


def _broke_off(error: Exception) -> NoReply:
    """Answer for a sender that raised, which is a bug. The error's own text may hold the address."""
    logger.error("A sender raised %s", type(error).__name__)
    return NoReply(f"The call broke off ({type(error).__name__}).", may_have_arrived=True)
