"""The thread that claims what is due, starts its calls, and stores their answers."""

import logging
import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass

from wakeful.domain.base.endpoint import NoReply, Reply
from wakeful.local.dispatch.agenda import Agenda
from wakeful.local.dispatch.calls import MAX_THREADS, OpenCalls
from wakeful.local.dispatch.machine_time import MachineTime
from wakeful.local.dispatch.pace import Pace
from wakeful.service.delivery.calls import OutgoingCall
from wakeful.service.delivery.turns import Share, Turns
from wakeful.service.pages import PAGE_SIZE, Answered, claim_page, settle_page
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Conflict, Key, PageStore, Unavailable
from wakeful.service.storage import keys
from wakeful.service.storage.transactions import MAX_ROUNDS, Plan, carry_out
from wakeful.service.wake import JOBS, wake

logger = logging.getLogger(__name__)

# The threads for jobs, such as handing out an event. A job waits only for the store.
JOB_THREADS = 8
# The pages of answers that are stored for each page of claims. Answers go first, but thousands that arrive
# together must not hold up a reminder.
SETTLES_PER_CLAIM = 2
# The pause before an answer is offered again to a store that was away.
RETRY_SECONDS = 0.5
# The pause after the store has refused a kept answer, before the next offer. A full disk refuses at once,
# and without this, thousands of kept answers would take a whole processor.
REFUSED_SECONDS = 0.05
# The pause while claims are held back, unless an answer ends it sooner.
HELD_BACK_SECONDS = 0.02
# What stands for the answer to a call that was given up because the store failed at its claim.
NOT_SENT = NoReply("the call was not made, because the store did not confirm its claim", False)


@dataclass(slots=True)
class _Open:
    """A call that has been started, and whose answer is not yet stored."""

    call: OutgoingCall
    # Its claim, for as long as that is not committed, and the monotonic time at which it was planned.
    claim: Plan[OutgoingCall] | None = None
    planned_at: float = 0
    # The store failed at its claim, which may or may not be written. The call is never sent.
    claim_failed: bool = False


class Dispatcher:
    """Wakes the keys that an agenda hands out, from `start` until `stop`.

    Only its own thread touches its state. Other threads append to `_answers` and `_connected`, and nudge it.
    """

    def __init__(
        self,
        ports: Ports,
        store: PageStore,
        agenda: Agenda,
        calls: OpenCalls,
        max_calls: int,
        *,
        jobs: Executor | None = None,
        machine_time: MachineTime = time,
        before_waking: Callable[[Sequence[Key]], None] = lambda due: None,
    ) -> None:
        self._ports, self._store, self._agenda, self._calls = ports, store, agenda, calls
        self._turns, self._pace = Turns(max_calls, MAX_THREADS), Pace(machine_time)
        self._time, self._before_waking = machine_time, before_waking
        self._jobs = jobs or ThreadPoolExecutor(JOB_THREADS, "wakeful-job")
        self._thread = threading.Thread(target=self._run, name="wakeful-dispatcher", daemon=True)
        self._stopping = False

        self._open: dict[Key, _Open] = {}
        self._answers: deque[tuple[OutgoingCall, Reply | NoReply]] = deque()
        # The calls that ask for their claim, because their connection stands.
        self._connected: deque[tuple[OutgoingCall, Future[bool]]] = deque()
        # The keys that are to be planned again, which go first in the next page.
        self._lost_claims: deque[Key] = deque()
        self._races_lost = Counter[Key]()
        self._to_settle: deque[Answered] = deque()
        # The answers that the store did not take, each with the monotonic time of its next try.
        self._held: deque[tuple[float, Answered]] = deque()
        self._no_offer_before = -math.inf

    def start(self) -> None:
        self._thread.start()

    def wind_down(self) -> None:
        """Claim nothing more."""
        self._stopping = True
        self._agenda.close()
        self._agenda.nudge()

    def stop(self) -> None:
        """Claim nothing more, and return once the answer to every open call is stored."""
        self.wind_down()
        if self._thread.is_alive():
            self._thread.join()
        self._jobs.shutdown()

    def _run(self) -> None:
        while self._open or not self._stopping:
            pause = self.turn()
            if pause and (self._open or not self._stopping):
                self._agenda.wait(pause)

    def turn(self) -> float:
        """Do one round of work, and return how long there is nothing to do, unless news comes.

        After `start`, the dispatcher's own thread calls this, and no other may.
        """
        try:
            return self._settle_and_claim()
        except Exception:
            logger.exception("The dispatcher met an error of its own")
            return RETRY_SECONDS

    def _settle_and_claim(self) -> float:
        self._take_answers()
        for _ in range(SETTLES_PER_CLAIM):
            self._settle([self._to_settle.popleft() for _ in range(min(PAGE_SIZE, len(self._to_settle)))])
        self._settle_held()
        self._claim_connected()
        pause = math.inf if self._stopping else self._claim_due()
        if self._to_settle or self._connected:
            return 0
        return min(pause, self._seconds_to_next_offer())

    # Claiming

    def _claim_due(self) -> float:
        """Claim one page of what is due, and return how long the next can wait."""
        self._agenda.scan()
        for key in self._agenda.changed():
            # It may now be for another receiver, or for none.
            if self._turns.stop_waiting(key):
                self._lost_claims.append(key)
        size = min(PAGE_SIZE, self._pace.room())
        if size == 0:
            return HELD_BACK_SECONDS

        # What has waited gets at most half, so that it cannot keep what is new from being looked at.
        taken = [self._lost_claims.popleft() for _ in range(min(size // 4, len(self._lost_claims)))]
        taken += self._turns.next_up(size // 2)
        taken += self._agenda.take(size - len(taken))
        page = []
        for key in taken:
            if keys.kind_of(key) in JOBS:
                self._jobs.submit(self._do_job, key)
            elif self._agenda.has_failed(key):
                # It may be what made its last page fail.
                self._claim([key])
            else:
                page.append(key)
        self._claim(page)
        return 0 if taken else math.inf

    def _claim(self, page: list[Key]) -> None:
        # This is only compared with the cache's `cleared_at`, so it comes from the same clock.
        planned_at = time.monotonic()
        try:
            self._before_waking(page)
            if not page:
                return
            claimed = claim_page(self._ports, self._store, page, self._admit)
        except Exception as error:
            _log_failure("Cannot wake what is due", error)
            for key in page:
                self._turns.stop_waiting(key)
                self._end(key, failed=True)
            return

        for key in claimed.done:
            self._end(key)
        for key in claimed.lost:
            self._plan_again(key)
        unclaimed = [_Open(plan.result, plan, planned_at) for plan in claimed.unclaimed]
        for each in (*map(_Open, claimed.calls), *unclaimed):
            self._open[each.call.key] = each
            self._pace.started(each.call)
        self._calls.start(self._ports, claimed.calls, self._on_answer)
        self._calls.start(
            self._ports, [each.call for each in unclaimed], self._on_answer, self._ask_for_claim
        )

    def _admit(self, call: OutgoingCall) -> bool:
        on_thread = self._calls.needs_thread(self._ports, call)
        return self._turns.take(call.key, Share(call.receiver, call.person, on_thread, call.needs_parser))

    def _ask_for_claim(self, call: OutgoingCall) -> Future[bool]:
        may_go: Future[bool] = Future()
        self._connected.append((call, may_go))
        self._agenda.nudge()
        return may_go

    def _claim_connected(self) -> None:
        """Claim the calls that cannot be repeated one by one, each only when the last is on its socket."""
        for _ in range(min(PAGE_SIZE, len(self._connected))):
            call, may_go = self._connected.popleft()
            may_go.set_result(self._is_claimed(call))
            self._calls.let_send()

    def _is_claimed(self, call: OutgoingCall, reply: Reply | NoReply = NOT_SENT) -> bool:
        """Commit a call's claim unless that is done, and say whether it holds. If not, the call is over.

        If the store fails, the claim may be written all the same. `reply` is then settled against what is
        stored, because the run would otherwise end `unknown` though it was never sent.
        """
        opened = self._open.get(call.key)
        if opened is None or opened.call is not call or opened.claim_failed:
            return False
        if opened.claim is None:
            return True
        # The claim checks the task's version. The settings, the target or the person may be stopped by now.
        if self._stopping or self._ports.cache.cleared_at > opened.planned_at:
            self._plan_again(call.key)
            return False
        try:
            carry_out(self._ports, opened.claim)
        except Conflict:
            self._plan_again(call.key)
            return False
        except Exception as error:
            _log_failure("Cannot claim a run", error)
            opened.claim_failed = True
            self._to_settle.append(Answered(call, reply, first_try=False))
            return False
        opened.claim = None
        return True

    def _do_job(self, key: Key) -> None:
        failed = False
        try:
            if not self._stopping:
                wake(self._ports, key)
        except Exception as error:
            _log_failure(f"Cannot wake {key.partition}", error)
            failed = True
        self._agenda.finish(key, failed=failed)

    # Settling

    def _on_answer(self, call: OutgoingCall, reply: Reply | NoReply) -> None:
        self._answers.append((call, reply))
        self._agenda.nudge()

    def _take_answers(self) -> None:
        for _ in range(len(self._answers)):
            call, reply = self._answers.popleft()
            # A call that found no connection has not been claimed yet, and its try still belongs in history.
            if self._is_claimed(call, reply):
                self._pace.answered(call)
                self._to_settle.append(Answered(call, reply))

    def _settle(self, page: list[Answered]) -> bool:
        """Store a page of answers, and say whether the store took it. If not, they are kept."""
        if not page:
            return True
        try:
            lost = settle_page(self._ports, self._store, page)
        except Exception as error:
            outage_begins = not self._held and page[0].first_try
            if outage_begins or not isinstance(error, Unavailable):
                _log_failure("Answers wait for the store", error)
            again_at = self._time.monotonic() + RETRY_SECONDS
            self._held.extend((again_at, each._replace(first_try=False)) for each in page)
            return False
        retried = {each.call.key for each in page if not each.first_try}
        for each in lost:
            if each.call.key in retried:
                self._held.append((self._time.monotonic() + RETRY_SECONDS, each))
            else:
                self._to_settle.append(each)
        unsettled = {each.call.key for each in lost}
        for each in page:
            if each.call.key not in unsettled:
                self._end(each.call.key, failed=self._open[each.call.key].claim_failed)
        return True

    def _settle_held(self) -> None:
        """Offer the kept answers again, each alone, so that one which the store refuses holds up no other."""
        for _ in range(PAGE_SIZE):
            if self._seconds_to_next_offer() > 0:
                return
            if not self._settle([self._held.popleft()[1]]):
                self._no_offer_before = self._time.monotonic() + REFUSED_SECONDS
                return

    def _seconds_to_next_offer(self) -> float:
        if not self._held:
            return math.inf
        return max(max(self._held[0][0], self._no_offer_before) - self._time.monotonic(), 0)

    # Ending

    def _plan_again(self, key: Key) -> None:
        self._races_lost[key] += 1
        if self._races_lost[key] >= MAX_ROUNDS:
            self._end(key, failed=True)
            return
        self._forget(key)
        self._lost_claims.append(key)

    def _end(self, key: Key, *, failed: bool = False) -> None:
        self._forget(key)
        self._races_lost.pop(key, None)
        self._agenda.finish(key, failed=failed)

    def _forget(self, key: Key) -> None:
        self._open.pop(key, None)
        self._pace.ended(key)
        self._turns.release(key)


def _log_failure(what: str, error: Exception) -> None:
    if isinstance(error, Unavailable):
        logger.warning("%s: %s", what, error)
    else:
        logger.error(what, exc_info=error)
