"""The memory store, behind all that a network does to it."""

from botocore.exceptions import ClientError

from tests.simulation.world import Crash, Violation
from wakeful.aws.store import DynamoStore
from wakeful.local.memory import MemoryStore
from wakeful.service.admin.item_handling import Plain
from wakeful.service.admin.item_kinds import kind_of_item
from wakeful.service.ports.store import Add, Conflict, Due, Put, Unavailable


def step(world):
    """Between any two calls to the outside, a function may die, or be overtaken."""
    call = world.call
    if call.alone:
        return
    if world.fault("stall"):
        # API Gateway ends a request after 30 s. A wake can hang for longer than its own lease.
        world.sleep(world.random.choice((1, 2) if call.ask else (1, 5, 100, 330)))
    elif world.fault("switch"):
        world.sleep(0)
    if call.doomed or world.fault("crash"):
        raise Crash


def check_kind(write):
    """Every write is to an item of a declared kind, and counts or wakes only if its row says so."""
    kind = kind_of_item(write.key)
    if kind is None:
        raise Violation("kinds of item", f"{write.key} is of no kind")
    if isinstance(write, Put | Add) and isinstance(write, Add) != (Plain.COUNTER in kind.body):
        raise Violation("kinds of item", f"{write} does not fit the body of a {kind.name}")
    if getattr(write, "wake_at", None) is not None and not kind.wakes:
        raise Violation("kinds of item", f"{write.key} wakes, and a {kind.name} does not")


class FlakyStore:
    def __init__(self, world, committed):
        self.memory = MemoryStore()
        # When each item that wakes was last written.
        self.written_at = {}
        # Called with the id of a task that is about to be written, to start something that races for it.
        self.rival = None
        # Called with the writes of each commit, after the oracle.
        self.on_write = lambda writes: None
        # The partitions of tasks whose wakes take seconds to commit, so that what they read goes stale.
        self.slow_tasks = set()
        self._world = world
        self._committed = committed
        self._index_changes = []

    def get(self, keys):
        self._reach()
        return self.memory.get(keys)

    def range(self, *args, **kwargs):
        self._reach()
        return self.memory.range(*args, **kwargs)

    def scan(self, *args, **kwargs):
        self._reach()
        return self.memory.scan(*args, **kwargs)

    def due(self, until, after=None, limit=100):
        """The index as it was a while ago."""
        self._reach()
        world = self._world
        times = {due.key: due.wake_at for due in self.memory.due(2**62, limit=10_000)}
        lag = world.weather.index_lag_seconds if world.stormy and not world.call.alone else 0
        for at, key, before in reversed(self._index_changes):
            if at <= world.now - lag:
                break
            world.seen["fault: index lag"] += 1
            times[key] = before
        dues = sorted(Due(at, key) for key, at in times.items() if at is not None and at <= until)
        return [due for due in dues if after is None or due > after][:limit]

    def commit(self, writes):
        world = self._world
        task = next((write.key for write in writes if write.key.sort == "task"), None)
        if task and not world.call.alone and world.fault("rival"):
            self.rival(task.partition.removeprefix("task#"))
            world.sleep(1)
        if (
            task
            and task.partition in self.slow_tasks
            and world.stormy
            and not (world.call.alone or world.call.ask)
        ):
            world.sleep(world.random.choice((0, 1, 10)))
        self._reach()
        # DynamoDB knows a resent transaction by itself. A single write has only its token.
        if len(writes) == 1 and isinstance(writes[0], Put) and not world.call.alone and world.fault("resend"):
            DynamoStore(_ResendingClient(self, world, writes[0]), "table").commit(writes)
        else:
            self.write(writes)
        self._reach("the commit was written, and its answer lost")

    def write(self, writes):
        for write in writes:
            check_kind(write)
        before = self.memory.get([write.key for write in writes])
        try:
            self.memory.commit(writes)
        except Conflict as conflict:
            self._world.seen["lost a race"] += 1
            if self._world.call:
                self._world.call.lost_race = True
            self._world.note("loses a race for {}", min(conflict.keys).partition)
            raise
        for write in writes:
            old = before[write.key].wake_at if write.key in before else None
            if old or getattr(write, "wake_at", None):
                self._index_changes.append((self._world.now, write.key, old))
                self.written_at[write.key] = self._world.now
        self._committed(writes)
        self.on_write(writes)

    def _reach(self, failure="the store cannot be reached"):
        world = self._world
        step(world)
        is_away = world.stormy and world.now < world.store_back_at
        if is_away and not world.call.alone:
            world.call.faulted = True
            raise Unavailable("the store is away")
        if not world.call.alone and world.fault("error"):
            world.call.faulted = True
            world.note(failure)
            raise Unavailable(failure)


class _ResendingClient:
    """A DynamoDB client whose first try is written but times out, so that the SDK sends it again."""

    def __init__(self, store, world, put):
        self._store, self._world, self._put = store, world, put

    def update_item(self, **request):
        put, store = self._put, self._store
        store.write([put])
        version = store.memory.get([put.key])[put.key].version
        self._world.note("the SDK resends its write of {}", put.key.partition)
        self._world.sleep(self._world.random.choice((0, 1)))
        if self._world.call.doomed:
            raise Crash

        # Each later write has moved the token one place on, for as many places as the update names.
        item = store.memory.get([put.key]).get(put.key)
        place = f"t{item.version - version}" if item else None
        kept = f"{place} = " in request["UpdateExpression"]
        if put.expect is None and not (kept and ":token IN" in request.get("ConditionExpression", "")):
            return store.write([put])
        if item is None or item.version - version >= 8:
            # The design gives up here: the item is gone, or eight other writes have come between.
            self._world.call.faulted = True
        old = {place: request["ExpressionAttributeValues"][":token"]} if kept else {}
        raise ClientError({"Error": {"Code": "ConditionalCheckFailedException"}, "Item": old}, "UpdateItem")
