"""Reading and changing the deployment's settings."""

from wakeful.domain.claims import DEPLOYMENT
from wakeful.domain.parsing import parse
from wakeful.domain.registered import patched
from wakeful.domain.settings import Settings
from wakeful.domain.targets import Target
from wakeful.domain.values import Json
from wakeful.service import keys
from wakeful.service.commits import commit_and_ring, commit_config, poke, until_committed, version_of
from wakeful.service.paging import batched
from wakeful.service.ports import Ports
from wakeful.service.records import Unreadable, decode_or_skip, decode_shared, encode, walk
from wakeful.service.store import MAX_WRITES, Item, Put


def settings_in(item: Item | None) -> Settings:
    """Damaged settings give way to the defaults, so that one item does not stop every task."""
    try:
        return decode_shared(Settings, item) if item else Settings()
    except Unreadable:
        return decode_or_skip(Settings, item) or Settings()


def read_settings(ports: Ports) -> Settings:
    return settings_in(ports.cache.get(ports.store, [keys.SETTINGS]).get(keys.SETTINGS))


def put_settings(ports: Ports, patch: Json) -> Settings:
    def attempt() -> Settings:
        item = ports.store.get([keys.SETTINGS]).get(keys.SETTINGS)
        new = parse(Settings, patched(settings_in(item).as_json(), patch))
        commit_config(ports, [Put(keys.SETTINGS, encode(new), version_of(item))])
        return new

    settings = until_committed(attempt)
    # Whether or not it was paused before, so that repeating a call that broke off here finishes it.
    if "paused" in patch and not settings.paused:
        targets = [item.key.sort for item in walk(ports.store, keys.collection(Target.collection))]
        for lines in batched([DEPLOYMENT, *targets], MAX_WRITES):
            commit_and_ring(ports, [poke(line, ports.clock.now()) for line in lines])
    return settings
