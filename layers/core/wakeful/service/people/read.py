"""Reading a person: following an alias, and joining their profile and preferences."""

from collections.abc import Mapping

from wakeful.domain.base.values import Value
from wakeful.domain.fields import Zone
from wakeful.domain.people.availability import ALWAYS_AVAILABLE, Availability
from wakeful.domain.people.person import Person, Preferences, Profile
from wakeful.service.ports.ports import Ports
from wakeful.service.ports.store import Item, Key
from wakeful.service.storage import keys
from wakeful.service.storage.records import decode, decode_or_skip

# Built without validation, so that importing this module builds no validator.
_NO_PROFILE = Profile.model_construct()
NO_PREFERENCES = Preferences.model_construct()


class StoredProfile(Value):
    """What the host has said about a principal, as it is stored."""

    principal: str
    profile: Profile


class StoredAlias(Value):
    """The stored link from an alias, `principal`, to the id of its person."""

    principal: str
    person: str


class StoredPreferences(Value):
    """A person's stored preferences for one channel, or without `channel_id` for all."""

    principal: str
    channel_id: str | None = None
    preferences: Preferences
    # These two are only in the preferences for all channels.
    availability: Availability = ALWAYS_AVAILABLE
    quiet_zone: Zone | None = None


def person_keys(principal: str, channel_id: str | None) -> list[Key]:
    """Return the keys of the items that describe a person, so that a caller can read them with others."""
    general = [keys.alias(principal), keys.profile(principal), keys.preferences(principal, None)]
    return general if channel_id is None else [*general, keys.preferences(principal, channel_id)]


def person_in(ports: Ports, items: Mapping[Key, Item], principal: str, channel_id: str | None) -> Person:
    """Build a person from items that were read with `person_keys`. Only an alias costs another read.

    The channel's preferences take precedence over the general ones.
    """
    if not items:
        return Person(principal, _NO_PROFILE, NO_PREFERENCES)
    if (alias := items.get(keys.alias(principal))) is not None:
        principal = decode(StoredAlias, alias).person
        items = ports.store.get(person_keys(principal, channel_id))
    preferences, availability, quiet_zone = NO_PREFERENCES, ALWAYS_AVAILABLE, None
    for scope in dict.fromkeys((None, channel_id)):
        if stored := decode_or_skip(StoredPreferences, items.get(keys.preferences(principal, scope))):
            preferences = preferences.under(stored.preferences)
            if scope is None:
                availability, quiet_zone = stored.availability, stored.quiet_zone
    item = items.get(keys.profile(principal))
    profile = decode(StoredProfile, item).profile if item else _NO_PROFILE
    return Person(principal, profile, preferences, availability, quiet_zone)


def read_person(ports: Ports, principal: str, channel_id: str | None = None) -> Person:
    """Read a person. A principal that the host has never described gets the defaults."""
    return person_in(ports, ports.store.get(person_keys(principal, channel_id)), principal, channel_id)
