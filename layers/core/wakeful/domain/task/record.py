"""The stored record of a task, and what can be derived from it. Only `lifecycle` changes one."""

import re
from datetime import date, datetime
from enum import StrEnum

from pydantic import AwareDatetime, Field, JsonValue

from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import seconds
from wakeful.domain.base.values import Json, Value
from wakeful.domain.people.person import Tier
from wakeful.domain.schedule import Schedule, more_than_daily
from wakeful.domain.task.follow_ups import FollowUps, Maker
from wakeful.domain.task.holds import Skip, Snooze
from wakeful.domain.task.inbox_item import Room
from wakeful.domain.task.run import Entry, Phase, Run, run_id
from wakeful.domain.task.spec import INBOX, Options
from wakeful.domain.task.triggers import Follower, Hook, LeaderFate, Trouble, WaitingEvents

# These stand in a task's list of changes where no person's id can.
HOST = "(host)"
ERASED = "(erased)"

# A task gets a room of its own if its intent is longer than this, or speaks of something that goes on.
ROOM_INTENT_LENGTH = 800
_ONGOING = re.compile(r"\b(?:monitor|watch|track)(?:s|es|ed|ing)?\b|\bongoing\b", re.IGNORECASE)


class Status(StrEnum):
    """The status of a task. `lifecycle/stages.py` says which command is allowed in which."""

    ACTIVE = "active"
    PAUSED = "paused"
    FAILED = "failed"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


# An open task counts toward quotas and can still change. The others have ended.
OPEN = frozenset({Status.ACTIVE, Status.PAUSED, Status.FAILED})


class Edit(Value):
    """One row of a task's list of changes: who did what, and when."""

    at: AwareDatetime
    by: str
    action: str
    reason: str | None = None
    # What an update changed, by the names of its arguments, and the schedule that it replaced.
    fields: tuple[str, ...] = ()
    schedule_before: Json | None = None


class Result(Value):
    """How the task's last run went."""

    ok: bool
    at: AwareDatetime
    summary: str | None = None
    # If `summary` is only the beginning, this is the number of the history entry that has all of it.
    rest_in: int | None = None


class Spend(Value):
    """What the task has spent in one UTC month."""

    month: str
    micros: int
    # The month that was charged before this one, with its sum, in case the clock is set back to it.
    before: tuple[str, int] | None = None


class Gathered(Value):
    """The events that wait for the task's next run. `names` are those of the texts that hold the latest."""

    names: tuple[str, ...]
    count: int
    due_at: AwareDatetime


class ToldOfChanges(Value):
    """The notices that the task's creator has had of other people's changes."""

    # The last UTC day that had any, and how many it had.
    day: str
    count: int
    # Those who have ever been named in one. Their erasure has to find it.
    named: tuple[str, ...] = ()


class Declared(Value):
    """What a manifest said of the task when it was last applied. See `lifecycle/edits/declared.py`."""

    name: str
    # The names of the options that its entry gave.
    options: tuple[str, ...]
    entry_digest: str
    schedule_digest: str
    # The entry's schedule, as it was read when it was written.
    schedule: Schedule
    paused: bool = False
    # The name of the manifest that last applied it, which alone prunes it.
    manifest: str | None = None


class Task(Value):
    """Work that a person has scheduled, together with its unfinished run if it has one."""

    id: str
    owner: str
    # The creator's tier when the task was made.
    tier: Tier = "member"
    # The tier of whoever last changed what the task does.
    editor_tier: Tier | None = None
    # The options that say what the task does, and that a peer was the last to set. While there are any,
    # its runs get none of the creator's own connections.
    set_by_peers: tuple[str, ...] = ()
    channel_id: str | None = None
    # Its channel was a private one. An earlier release did not record this.
    made_in_private: bool = False
    options: Options
    schedule: Schedule
    status: Status
    created_at: AwareDatetime
    # The time of the last commit. No later command takes the time to be earlier than this.
    updated_at: AwareDatetime
    # What `updated_at` was when the task last followed a clock that had leapt back. See `lifecycle/leaps.py`.
    returned_from: AwareDatetime | None = None

    # The earliest slot that has no history entry or run yet. Only an active task has one.
    next_slot: AwareDatetime | None = None
    # The time to which a run's `reschedule` moved the next slot.
    moved_to: AwareDatetime | None = None
    run: Run | None = None
    gathered: Gathered | None = None

    # What the person has put off. A snooze outlasts a pause, and counts only while the task is active.
    snooze: Snooze | None = None
    # A skip that is over stays until the next is made, so that it outlasts a leap of the clock.
    skips: tuple[Skip, ...] = ()
    paused_until: AwareDatetime | None = None
    # When the last snooze and the last timed pause ran out. A clock that was ahead may have ended them early.
    snooze_ended_at: AwareDatetime | None = None
    pause_ended_at: AwareDatetime | None = None
    # The history entry of the slots that were skipped last, to which that day's further ones are added.
    skipping: Entry | None = None

    # The events that wait for a run each, and how many ever have, from which the next gets its number.
    waiting: WaitingEvents | None = None
    events_queued: int = 0
    hook: Hook | None = None
    # The tasks that run after this one. One that has ended stays listed until it is next given a link.
    followers: tuple[Follower, ...] = ()
    # How many runs in a row led to the last link that this task took, and how its leader has ended.
    chain_depth: int = 0
    leader_fate: LeaderFate | None = None
    # The UTC day on which the creator was last told of each trouble with the task's events.
    told_on: dict[Trouble, date] = Field(default_factory=dict)

    # These count runs, claims, schedules and inbox items. They only grow, so no id is made twice.
    fire_count: int = 0
    generation: int = 0
    schedule_number: int = 0
    inbox_count: int = 0
    # These two do the same for the names of timers. They move when a change is committed.
    wake_number: int = 0
    rule_number: int = 0

    # The runs that count toward `maxRuns`.
    delivered_runs: int = 0
    # Failed runs in a row.
    failures: int = 0
    failed_at: AwareDatetime | None = None
    # A one-shot failed or was paused after it may have acted, so only a person may decide to run it again.
    in_doubt: bool = False
    # What the task does has been edited at some time, so an approval has to name its request.
    text_edited: bool = False
    # The same holds once a run has been given input, which its request shows.
    has_had_input: bool = False
    # When the last finished run that had an attempt started.
    last_run_at: AwareDatetime | None = None
    last_result: Result | None = None
    # Whether the last call to its present target was quick. Only Lambda times calls: see `pace.py`.
    was_quick: bool | None = None
    # When the last run began. It is kept only for a task with events, whose next run by an event
    # comes no sooner than `minIntervalSeconds` after it.
    last_begun_at: AwareDatetime | None = None
    # A digest of what the task's watch saw before the last delivered run.
    watched: str | None = None
    # The name of the text that holds what else is kept of it. See `lifecycle/watching.py`.
    sighting: str | None = None
    # The number of the run since which the precheck has failed, and whether the person has been told.
    check_fails_since: int | None = None
    told_check_fails: bool = False
    spend: Spend | None = None
    # The generations of the latest claims that have brought no outcome. An outcome that comes too late to
    # be applied has still cost money, which is charged once.
    unpaid_claims: tuple[int, ...] = ()
    # The month in which the person was last told that the budget is spent.
    told_over_budget: str | None = None
    # Why a run was skipped when the person was last told of that, and what `last_run_at` was then.
    told_skipped: tuple[str, AwareDatetime | None] | None = None
    told_of_changes: ToldOfChanges | None = None
    # If the task is a follow-up, the runs that it descends from. The last of them made it.
    makers: tuple[Maker, ...] = ()
    follow_ups: FollowUps | None = None
    declared: Declared | None = None
    memory: JsonValue = None
    changes: tuple[Edit, ...] = ()

    @property
    def title(self) -> str:
        return self.options.title or ""

    @property
    def target(self) -> str:
        return self.options.target or INBOX

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_live(self) -> bool:
        """Whether the task can still do something: it is open, or has completed and runs for a reply."""
        return self.is_open or self.run is not None

    @property
    def is_one_shot(self) -> bool:
        return self.schedule.kind == "once"

    @property
    def schedule_now(self) -> Schedule:
        """The schedule as people are shown it, in which a one-shot that a run has moved has its new time."""
        moved = self.is_one_shot and self.moved_to is not None
        return self.schedule.evolve(at=self.moved_to) if moved else self.schedule

    @property
    def is_reminder(self) -> bool:
        """Whether this is a one-shot to the inbox. Such a task is delivered however late it is."""
        return self.is_one_shot and self.target == INBOX

    @property
    def runs_without_slots(self) -> bool:
        """Whether something other than a slot starts the task, so that it stays active without one."""
        return self.schedule.kind == "manual" or self.options.has_triggers

    @property
    def live_snooze(self) -> Snooze | None:
        """The snooze whose run is to come."""
        return self.snooze if self.status is Status.ACTIVE else None

    @property
    def current(self) -> Run:
        """The unfinished run, for code that knows that there is one."""
        assert self.run is not None, "the task has no unfinished run"
        return self.run

    @property
    def run_id(self) -> str:
        return run_id(self.id, self.current.number)

    @property
    def deadline(self) -> datetime | None:
        """The time at which the run ends `missed` if it is still queued."""
        if self.is_reminder:
            return None
        run = self.current
        since = run.answer.at if run.answer else run.renewed_at or run.scheduled_for
        return since + seconds(self.options.late_limit_seconds)

    @property
    def wake_at(self) -> datetime | None:
        """The next time at which the task has to be looked at: for its work, or to end its pause."""
        due = self._work_due_at
        return due if self.paused_until is None else min(due or self.paused_until, self.paused_until)

    @property
    def _work_due_at(self) -> datetime | None:
        """The next time at which a run has to be begun or looked at.

        With a run, this is the run's own time. A slot that passes meanwhile must not hide the end of a
        lease or the expiry of a request.
        """
        run = self.run
        if run is None:
            if not (self.snooze or self.gathered or self.waiting):
                return self.next_slot
            snoozed_until = self.live_snooze.until if self.live_snooze else None
            due = (self.next_slot, snoozed_until, self.events_due_at)
            return min(filter(None, due), default=None)
        if run.phase is Phase.QUEUED:
            return min(filter(None, (run.due_at, self.deadline)), default=None)
        return run.due_at

    @property
    def events_due_at(self) -> datetime | None:
        """The time from which a run is to be begun for events that wait."""
        # Events that each get a run keep their order, so they stay behind one whose run has been snoozed.
        waiting = None if self.snooze and self.snooze.events else self.waiting
        if self.gathered is None or waiting is None:
            some = self.gathered or waiting
            return some.due_at if some else None
        return min(self.gathered.due_at, waiting.due_at)

    def holds_text(self, name: str) -> bool:
        """Say whether a text is stored with the task: as one of `texts`, or as a later waiting event."""
        return name in self.texts or (self.waiting is not None and self.waiting.holds(name))

    @property
    def texts(self) -> set[str]:
        """The names of the large texts that are stored beside the task, and are read with it."""
        names = set(self.gathered.names) if self.gathered else set()
        if self.sighting is not None:
            names.add(self.sighting)
        if self.snooze is not None:
            names.update(self.snooze.texts)
        if self.waiting is not None:
            names.add(self.waiting.first_name)
        if (run := self.run) is not None:
            of_run = (run.state, run.finding, run.sighting, run.draft, run.products, run.input_name)
            names.update(filter(None, of_run), run.events)
        return names

    @property
    def room(self) -> Room | None:
        """The room of its own in which a host should show the task's results, if it should have one."""
        choice = self.options.dedicated_room
        wanted = choice == "yes" or (choice != "no" and self._would_crowd_its_channel())
        return Room(id=self.id, name=f"[Task] {self.title}") if wanted else None

    def _would_crowd_its_channel(self) -> bool:
        intent = self.options.intent or ""
        return (
            self.options.needs_approval
            or len(intent) > ROOM_INTENT_LENGTH
            or bool(_ONGOING.search(intent) or _ONGOING.search(self.title))
            or more_than_daily(self.schedule)
        )


@frozen
class TaskFilter:
    """Which tasks a list should show. Every word of `query` has to be in the title or the intent."""

    statuses: frozenset[Status] = frozenset(Status)
    query: str | None = None
    purpose: str | None = None
    continuation_token: str | None = None

    def matches(self, task: Task) -> bool:
        text = f"{task.title} {task.options.intent or task.options.handler}".casefold()
        return (
            task.status in self.statuses
            and self.purpose in (None, task.options.purpose)
            and self.continuation_token in (None, task.options.continuation_token)
            and all(word in text for word in (self.query or "").casefold().split())
        )
