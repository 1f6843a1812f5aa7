"""Where every item is stored, and for how long. No other module builds a key.

Changing a key here changes the stored format, and needs a migration. That is why four spellings
differ from the words that the code uses: `line#` is a queue, `bell` is a signal, `seat#` is a
permit, and `seats` is a counter of permits.

A function that returns `Key` names one item, and one that returns `str` names a partition or a part
of a key. Each key belongs to one row of `service/admin/item_kinds.py`, which says what the item
holds and what exports and erasure do with it.
"""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from wakeful.domain.base.instants import epoch
from wakeful.domain.task.run import run_id
from wakeful.domain.task.spec import ERROR_EVENT
from wakeful.service.ports.store import Key

HISTORY_KEPT = timedelta(days=90)
IDEMPOTENCY_KEPT = timedelta(hours=24)
ROUND_KEPT = timedelta(days=1)
SAME_CREATE_WINDOW = timedelta(minutes=10)

# The longest that an item other than a task may wait. Only tasks get a scheduler rule, and a queued
# message cannot be delayed for longer. An item that must wait longer wakes on the way and waits again.
LONGEST_DELAY = timedelta(minutes=15)

SETTINGS = Key("config", "settings")
REPORT_KEY = Key("config", "report-key")
INCIDENTS = Key("incidents", "state")
LEAP_SEARCH = Key("leap", "search")
LEAP_SECOND_LOOK = Key("leap", "second-look")
ENDED_TASKS = Key("ended", "pass")

# The partition of all OAuth grants.
GRANTS = "credentials#grants"

# The prefixes of sort keys, by which a part of a partition is read.
OPEN, DONE = "open#", "done#"
RUN, TEXT, PERMIT = "run#", "text#", "seat#"
UNREAD, READ, PUSH = "unread#", "read#", "push#"
PREFERENCES, TOKEN = "preferences#", "token#"
SPEND, TOUCHED, ERASING = "spend#", "touched#", "erasing#"
TURN, SET_ASIDE, PERMIT_COUNTER = "turn#", "aside#", "seats-"
EVENT = "event#"
POSTED, NOTED = "posted#", "noted#"
# No registered thing's name can start with this, and it sorts after all that can.
OWN = "~"
ERROR_JOB = "error-job"
LINK = "link#"
# The partition that lists what manifests have made, and its two prefixes.
MANIFEST, NAMED, MADE = "manifest", "named#", "made#"

# The partitions that together list every task. There are 16, because one partition takes only 1,000
# writes a second and every new task is listed in one of them.
ALL_TASKS = tuple(f"tasks#{digit}" for digit in "0123456789abcdef")


# Parts of keys


def digest(*parts: str | None) -> str:
    """Hash a caller's text for use in a key, which bounds its length and its characters."""
    joined = "".join(["-" if part is None else f"{len(part)}:{part}" for part in parts])
    return hashlib.sha256(joined.encode()).hexdigest()[:32]


_NO_CHANNEL = digest(None)


def stamp(instant: datetime) -> str:
    """Write an instant as digits that sort by time."""
    return f"{epoch(instant):012}"


def after_stamp(instant_stamp: str) -> str:
    """Return a position that lies after every `place` of this second, and before those of the next."""
    return f"{instant_stamp}$"


def place(instant: datetime, tick: int, name: str) -> str:
    """Write a position that sorts by time, and that ends with a name which `last_part` gives back."""
    return f"{stamp(instant)}#{tick:019}#{name}"


def last_part(key: Key) -> str:
    """Return what follows the last `#` of the sort key. For a pointer to a task, that is the task's id."""
    return key.sort.rpartition("#")[2]


def kind_of(key: Key) -> str:
    """Return the word that the partition starts with, such as `task`. Several kinds of item share one."""
    return key.partition.partition("#")[0]


def name_in(key: Key) -> str:
    """Return what follows the first `#` of the partition, such as a task's id or a person's digest."""
    return key.partition.partition("#")[2]


def pace(receiver: str) -> Key:
    """Return the key of what is known of a receiver's speed."""
    return Key(f"pace#{digest(receiver)}", "pace")


def prompt_place(number: int) -> Key:
    """Return the key of one of the places for a slow call that does not wait for a batch."""
    return Key("prompt-places", str(number))


def scan_position(partition: str, sort: str) -> Key:
    """Rebuild, from a cursor, the key after which a scan goes on. Nothing is ever written there."""
    return Key(partition, sort)


# A task, and what is stored with it


def task(task_id: str) -> Key:
    """Return the key of a task, which includes its unfinished run."""
    return Key(f"task#{task_id}", "task")


def entry(task_id: str, number: int) -> Key:
    """Return the key of a finished run in the task's history."""
    return Key(task(task_id).partition, f"{RUN}{number:010}")


def text(task_id: str, name: str) -> Key:
    """Return the key of a large text, kept off the task because each write pays for the task's size."""
    return Key(task(task_id).partition, TEXT + name)


def trace(task_id: str, number: int) -> Key:
    """Return the key of a run's trace, which is read only when that run is asked for."""
    return Key(task(task_id).partition, f"trace#{number:010}")


def permit(task_id: str, target: str) -> Key:
    """Return the key that says whose permit a task holds, even when the task itself cannot be read.

    The body is the number of its `permit_counter`, and is empty for one of the `other_permits`.
    """
    return Key(task(task_id).partition, PERMIT + target)


def note_author(task_id: str, number: int, principal_digest: str) -> Key:
    """Return the key that says who declined a run with a note, and so has a `touched` pointer to it."""
    return Key(task(task_id).partition, f"{NOTED}{principal_digest}#{run_id(task_id, number)}")


def touched_by_author(author: Key) -> Key:
    """Return the key of the pointer that a `note_author` stands for."""
    principal_digest = author.sort.removeprefix(NOTED).partition("#")[0]
    return Key(person_by_digest(principal_digest), TOUCHED + last_part(author))


def follow_ups_job(task_id: str) -> Key:
    """Return the key of the job that ends a task's follow-ups. It can outlive the task."""
    return Key(f"followups#{digest(task_id)}", "job")


def agent_journal(task_id: str) -> Key:
    """Return the key of the agent's journal of a task. The agent's function may write no other items."""
    return Key(f"agent#{digest(task_id)}", "journal")


def tombstone(task_id: str) -> Key:
    """Return the key of what stands for a deleted task. It does not hold the id, which has the title."""
    return Key(f"deleted#{digest(task_id)}", "tombstone")


def tombstone_pointer(person_partition: str, tombstone_key: Key) -> Key:
    """Return the key that lists a tombstone under the task's creator, where erasure finds it."""
    return Key(person_partition, tombstone_key.partition)


def tombstone_pointed_to(pointer: Key) -> Key:
    """Return the key that a `tombstone_pointer` names."""
    return Key(pointer.sort, "tombstone")


# A task's triggers


def trigger_jobs(task_id: str) -> str:
    """Return the partition of the jobs that a task's commits leave for its triggers."""
    return f"trigger#{digest(task_id)}"


def link(leader_id: str, link_place: str) -> Key:
    """Return the key of the job that tells a task's followers of the end of one of its runs, or its own."""
    return Key(trigger_jobs(leader_id), LINK + link_place)


def dropped_events(task_id: str, before: str) -> Key:
    """Return the key of the job that deletes a task's waiting events up to the text of this name."""
    return Key(trigger_jobs(task_id), f"dropped#{before}")


def hook(secret_digest: str) -> str:
    """Return the partition that lists the one task which a hook's secret starts."""
    return f"hook#{secret_digest}"


def hook_pointer(secret_digest: str, task_id: str) -> Key:
    """Return the key that lists a task in `hook`."""
    return Key(hook(secret_digest), task_id)


def hook_receipt(task_id: str, header: str, value: str) -> Key:
    """Return the key that says that a post with this value of this header has reached the task."""
    return Key(task(task_id).partition, f"post#{digest(header, value)}")


def chain_edits(principal: str) -> Key:
    """Return the key that each of a person's edits of `after` writes, so that they come one at a time."""
    return Key(person(principal), "chain-edits")


# A person


@lru_cache(maxsize=1024)
def person(principal: str) -> str:
    """Return the partition of one of a person's ids."""
    return person_by_digest(digest(principal))


def person_by_digest(principal_digest: str) -> str:
    """Return the same partition as `person`, for a caller that has only the id's digest."""
    return f"person#{principal_digest}"


def profile(principal: str) -> Key:
    """Return the key of what the host has said about a person."""
    return profile_in(person(principal))


def profile_in(person_partition: str) -> Key:
    """Return the key of the profile in a person's partition."""
    return Key(person_partition, "profile")


def alias(principal: str) -> Key:
    """Return the key that says whose alias this id is."""
    return Key(person(principal), "alias")


def preferences(principal: str, channel_id: str | None) -> Key:
    """Return the key of a person's preferences in one channel or, with None, in all."""
    return Key(person(principal), PREFERENCES + (_NO_CHANNEL if channel_id is None else digest(channel_id)))


def connections(principal: str | None) -> Key:
    """Return the key that lists a person's connections or, with None, those that are for everyone."""
    return connections_in(SETTINGS.partition if principal is None else person(principal))


def connections_in(partition: str) -> Key:
    """Return the key that lists the names of connections in this partition."""
    return Key(partition, "connections")


def own_connection_name(principal: str, name: str) -> str:
    """Return the name under which a person's own connection is stored among the shared ones, and listed."""
    return f"{OWN}{digest(principal)}#{name}"


def spend(principal: str, month: str) -> Key:
    """Return the key that counts what a person's runs cost in one month."""
    return spend_in(person(principal), month)


def spend_in(person_partition: str, month: str) -> Key:
    """Return the key of one month's spend in a person's partition."""
    return Key(person_partition, SPEND + month)


def manual_runs(principal: str) -> Key:
    """Return the key of the runs that a person has started by hand in the last hour."""
    return Key(person(principal), "manual-runs")


def daily_count(principal: str, what: str, now: datetime) -> Key:
    """Return the key that counts how often a person has done something on one UTC day."""
    return Key(person(principal), f"day#{what}#{now.date().isoformat()}")


def request(principal: str, idempotency_key: str) -> Key:
    """Return the key of the receipt for a call that came with an idempotency key."""
    return Key(person(principal), f"request#{digest(idempotency_key)}")


def same_create(principal: str, fingerprint: str) -> Key:
    """Return the key of the receipt by which a repeated `create_task` is known without such a key."""
    return Key(person(principal), f"create#{fingerprint}")


def credential(collection_name: str, credential_id: str) -> Key:
    """Return the key of a person's token (`tokens`) or of a host key (`keys`)."""
    return Key(f"credentials#{collection_name}", credential_id)


def token_pointer(principal: str, credential_id: str) -> Key:
    """Return the key that lists a token under its person."""
    return Key(person(principal), TOKEN + credential_id)


def grant(grant_id: str) -> Key:
    """Return the key of an OAuth grant. Its id starts with that of the token on which it hangs."""
    return Key(GRANTS, grant_id)


def touched(principal: str, task_or_run_id: str) -> Key:
    """Return the key that says that a person's id or words are in someone else's task or history."""
    return Key(person(principal), TOUCHED + task_or_run_id)


def erasure(principal: str) -> Key:
    """Return the key of the job that erases a person."""
    return Key(f"erasure#{digest(principal)}", "job")


def erasing(person_partition: str, task_id: str) -> Key:
    """Return the key that leads an erasure to a task's history once the task itself is deleted."""
    return Key(person_partition, ERASING + task_id)


def stray_search(person_partition: str, task_id: str) -> Key:
    """Return the key that says how far an erasure has searched for the pointers of an unreadable task."""
    return Key(person_partition, f"strays#{task_id}")


# An inbox


def inbox(principal: str) -> str:
    """Return the partition of a person's inbox."""
    return inbox_by_digest(digest(principal))


def inbox_by_digest(principal_digest: str) -> str:
    """Return the same partition as `inbox`, for a caller that has only the id's digest."""
    return f"inbox#{principal_digest}"


def unread_item(inbox_partition: str, item_place: str) -> Key:
    """Return the key of an inbox item until it is read."""
    return Key(inbox_partition, UNREAD + item_place)


def read_item(inbox_partition: str, item_place: str) -> Key:
    """Return the key to which an inbox item moves when it is read."""
    return Key(inbox_partition, READ + item_place)


def item_id_in(key: Key) -> str:
    """Return the id of the inbox item that this key is of, or that this push is for."""
    parts = key.sort.split("#")
    return parts[3] if len(parts) > 3 else ""


def push(principal: str, item_place: str, notifier: str) -> Key:
    """Return the key of the job that sends one inbox item to one notifier."""
    return push_in(inbox(principal), item_place, notifier)


def push_in(inbox_partition: str, item_place: str, notifier: str) -> Key:
    """Return the same key as `push`, for a caller that has only the inbox's partition."""
    return Key(inbox_partition, f"{PUSH}{item_place}#{notifier}")


def place_of_push(push_key: Key) -> str:
    """Return the place of the inbox item that a push is for."""
    return push_key.sort.removeprefix(PUSH).rpartition("#")[0]


def last_test(notifier: str, address: str | None) -> Key:
    """Return the key of how a notifier's last test went. A notifier with a new address has had none."""
    return Key("notifier-tests", digest(notifier, address))


# The lists in which a task is found. Each pointer's sort key ends with the task's id.


def listed(task_id: str) -> Key:
    """Return the key of a task's pointer in the list of all tasks."""
    return Key(f"tasks#{task_id[-1]}", task_id)


def named_in_manifest(name: str) -> str:
    """Return the sort key prefix of the pointers to the tasks that have this name in a manifest."""
    return f"{NAMED}{digest(name)}#"


def manifest_pointer(name: str, task_id: str) -> Key:
    """Return the key by which a task is found from its name in a manifest."""
    return Key(MANIFEST, named_in_manifest(name) + task_id)


def made_by_manifest(name: str) -> Key:
    """Return the key of the record that a manifest has made a task of this name."""
    return Key(MANIFEST, MADE + digest(name))


def channel(channel_id: str) -> str:
    """Return the partition that lists a channel's tasks."""
    return f"channel#{digest(channel_id)}"


def open_count(partition: str) -> Key:
    """Return the key that counts the open tasks of a person's or a channel's partition."""
    return Key(partition, "count")


def quota_guard(partition: str, target: str) -> Key:
    """Return the key that is replaced when a task of a person or a channel comes to a target with quotas."""
    return Key(partition, f"guard#{target}")


def twins(title: str, schedule_likeness: str) -> str:
    """Return the prefix that the pointers of open tasks with one title and one schedule share."""
    return f"{OPEN}{digest(title, schedule_likeness)[:12]}#"


def open_pointer(partition: str, twins_prefix: str, task_id: str) -> Key:
    """Return the key that lists an open task under a person or a channel, next to its `twins`."""
    return Key(partition, twins_prefix + task_id)


def done_pointer(partition: str, ended_at: datetime, task_id: str) -> Key:
    """Return the key that lists an ended task under a person or a channel, in the order of ending."""
    return Key(partition, f"{DONE}{stamp(ended_at)}#{task_id}")


def thread(channel_id: str | None, token: str) -> str:
    """Return the partition that lists the open tasks which continue one conversation."""
    return f"thread#{digest(channel_id, token)}"


def thread_pointer(channel_id: str | None, token: str, task_id: str) -> Key:
    """Return the key that lists a task in `thread`."""
    return Key(thread(channel_id, token), task_id)


def failed(target: str) -> str:
    """Return the partition that lists a target's failed tasks."""
    return f"failed#{target}"


def failed_pointer(target: str, failed_at: datetime, task_id: str) -> Key:
    """Return the key that lists a task in `failed`, in the order of failing."""
    return Key(failed(target), f"{stamp(failed_at)}#{task_id}")


def backlog(target: str) -> str:
    """Return the partition that lists a target's tasks whose run is in the phase `queued`."""
    return f"queued#{target}"


def backlog_pointer(target: str, task_id: str) -> Key:
    """Return the key that lists a task in `backlog`."""
    return Key(backlog(target), task_id)


def subscribers(name: str) -> str:
    """Return the partition that lists the active tasks which an event of this name starts."""
    return f"subscribers#{name}"


def subscription(name: str, principal: str, task_id: str) -> Key:
    """Return the key that lists a subscriber by person, so that an event for one reads only theirs."""
    return Key(subscribers(name), f"{digest(principal)}#{task_id}")


# A queue, and its target's permits


def queue(name: str) -> str:
    """Return the partition of the runs that wait their turn at a target, or at the whole deployment."""
    return f"line#{name}"


def queue_pointer(name: str, run_place: str) -> Key:
    """Return the key that lists a run in a queue by its age. The body is the run's `waiter`."""
    return Key(queue(name), RUN + run_place)


def waiter(name: str, principal: str | None) -> str:
    """Return what stands for a person in one queue. None is for a run whose person is not known."""
    return digest(name, principal)[:16]


def turn_pointer(name: str, run_waiter: str, run_place: str) -> Key:
    """Return the key that lists a run in a queue under its person, and by its age among theirs."""
    return Key(queue(name), f"{TURN}{run_waiter}#{run_place}")


def after_runs_of(run_waiter: str) -> str:
    """Return a sort key that lies after one person's `turn_pointer`s, and before the next person's."""
    return f"{TURN}{run_waiter}#~"


def queue_round(name: str) -> Key:
    """Return the key that says who has had their turn in a queue."""
    return Key(queue(name), "round")


def set_aside(name: str, task_id: str) -> Key:
    """Return the key that stands in for the pointers of a queued run while that cannot be read."""
    return Key(queue(name), SET_ASIDE + task_id)


def queue_resume(target: str) -> Key:
    """Return the key of the job that ends the delays of a target's runs when the target is resumed."""
    return Key(queue(target), "resume")


def queue_signal(name: str) -> Key:
    """Return the key of the item that wakes whenever a run in the queue may be able to start.

    The item is never deleted, so its version only grows.
    """
    return Key(queue(name), "bell")


def own_signal(name: str, cause: Key, tick: int) -> Key:
    """Return the key of a signal that only one commit writes. `cause` is an item of that commit."""
    return Key(queue(name), f"{queue_signal(name).sort}#{digest(*cause, str(tick))}")


def permit_counter(target: str, number: int) -> Key:
    """Return the key of one of the counters among which a target's permits are shared out."""
    return Key(queue(target), f"{PERMIT_COUNTER}{number:02}")


def other_permits(target: str) -> Key:
    """Return the key that counts the permits which runs brought along from an earlier release or an import.

    The keys of the other counters and of the `orphaned` marks start with it, so one read gives them all.
    """
    return Key(queue(target), "seats")


def kept_permit(task_id: str, generation: int) -> Key:
    """Return the key of a permit that has outlived its claim, and perhaps its task."""
    return Key(f"permit#{digest(task_id, str(generation))}", "kept")


def orphaned(target: str, task_id: str) -> Key:
    """Return the key by which an earlier release marked one of `other_permits` as no longer taken."""
    return Key(queue(target), f"{other_permits(target).sort}#{digest(task_id)}")


# Registered things


def collection(name: str) -> str:
    """Return the partition of one collection of registered things, such as `targets`."""
    return f"registered#{name}"


def registered(collection_name: str, name: str) -> Key:
    """Return the key of one registered thing."""
    return Key(collection(collection_name), name)


def users(collection_name: str, name: str) -> str:
    """Return the partition that lists what uses a registered thing, and so keeps it from being deleted."""
    return f"uses#{collection_name}#{name}"


def use_by_task(collection_name: str, name: str, task_id: str) -> Key:
    """Return the key that lists an open task among the `users` of a registered thing."""
    return Key(users(collection_name, name), task_id)


def use_by_person(notifier: str, person_partition: str) -> Key:
    """Return the key that lists a person among the `users` of their notifier."""
    return Key(users("notifiers", notifier), person_partition)


def use_by_settings(notifier: str) -> Key:
    """Return the key that lists the setting `opsNotifier` among the `users` of a notifier."""
    return Key(users("notifiers", notifier), "opsNotifier")


# Events and incidents


def event(name: str, event_id: str) -> Key:
    """Return the key of the job that gives an event to its subscribers.

    The job of an error report has a sort key of its own, so that an error in it is not reported again.
    """
    return Key(EVENT + digest(name, event_id), ERROR_JOB if name == ERROR_EVENT else "job")


def event_text(job: Key) -> Key:
    """Return the key of the event itself, with its payload, which is stored beside its job."""
    return Key(job.partition, "event")


def event_order(name_digest: str) -> str:
    """Return the partition that lists the events of one name that are being handed out, oldest first."""
    return f"order#{name_digest}"


def event_order_pointer(name_digest: str, event_place: str) -> Key:
    """Return the key that lists an event in `event_order`. The body is the partition of its job."""
    return Key(event_order(name_digest), event_place)


def event_listed(order_pointer_body: str) -> Key:
    """Return the key of the job that an `event_order_pointer` names."""
    return Key(order_pointer_body, "job")


def event_pointer(principal_digest: str, job: Key) -> Key:
    """Return the key that lists an event's job under the one person it is for, where erasure finds it."""
    return Key(person_by_digest(principal_digest), job.partition)


def event_pointed_to(pointer: Key, pointer_body: str) -> Key:
    """Return the key of the job that an `event_pointer` names. The pointer's body is the job's sort key."""
    return Key(pointer.sort, pointer_body)


def audience(principal_digests: Sequence[str], channel_id: str | None) -> str:
    """Return the partition that has an event's name: its person's, else its channel's, else everyone's."""
    if principal_digests:
        return person_by_digest(principal_digests[0])
    return channel(channel_id) if channel_id else "everyone"


def event_name(audience_partition: str, name: str) -> Key:
    """Return the key that says that an event of this name has been posted for an `audience`."""
    return Key(audience_partition, POSTED + name)


def unscoped_event_name(name: str) -> Key:
    """Return the key under which the first release recorded an event's name, whomever it was for."""
    return Key("event-names", name)


def incident_count(error: str) -> Key:
    """Return the key that counts how often an error has occurred since it was last reported."""
    return Key(INCIDENTS.partition, f"count#{digest(error)}")
