"""People, as the host describes them, and whoever is making a call."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.values import Input
from wakeful.domain.fields import ChannelId, Name, Principal, Zone, trimmed
from wakeful.domain.people.availability import ALWAYS_AVAILABLE, Availability
from wakeful.domain.people.limits import PersonLimits
from wakeful.domain.people.permissions import Permissions

Tier = Literal["member", "admin", "owner"]
_TIERS = get_args(Tier)
# What a member may change of another's task in their shared channel.
PeersMayEdit = Literal["nothing", "schedule", "all"]
# The principal under which Wakeful itself reports errors. It may only read.
SYSTEM = "system"


def rank(tier: Tier) -> int:
    """Return a tier's place in the order, which is higher for a tier that may do more."""
    return _TIERS.index(tier)


# What a person sets for themselves. This is no docstring, because that would be published in the schemas.
class Preferences(Input):
    timezone: Zone | None = Field(None, description="IANA zone.")
    language: Annotated[str, trimmed(64)] | None = None
    agent_name: Annotated[str, trimmed(120)] | None = None
    user_name: Annotated[str, trimmed(120)] | None = None
    tone: Annotated[str, trimmed(240)] | None = None
    formality: Annotated[str, trimmed(64)] | None = None
    custom_instructions: Annotated[str, trimmed(2000)] | None = None


# What the host says about a person. This is no docstring, because that would be published in the schemas.
class Profile(Input):
    name: Annotated[str, trimmed(120)] | None = None
    tier: Tier = "member"
    disabled: bool = False
    aliases: Annotated[tuple[Principal, ...], Field(max_length=20)] = ()
    direct_channel: ChannelId | None = None
    notifier: Name | None = None
    timezone: Zone | None = None
    permissions: Permissions | None = None
    limits: PersonLimits | None = None


@frozen
class Person:
    """A person with their present profile and preferences. `id` is their own id, and never an alias."""

    id: str
    profile: Profile
    preferences: Preferences
    availability: Availability = ALWAYS_AVAILABLE
    # The zone in which the person set their quiet hours. It counts only if they have none of their own.
    quiet_zone: str | None = None

    @property
    def ids(self) -> tuple[str, ...]:
        """The person's own id, and then their aliases."""
        return (self.id, *self.profile.aliases)

    @property
    def name(self) -> str:
        return self.profile.name or self.preferences.user_name or self.id

    @property
    def tier(self) -> Tier:
        return self.profile.tier

    @property
    def timezone(self) -> str | None:
        return self.preferences.timezone or self.profile.timezone


@frozen
class Caller:
    """The person who is making a call, and what the request says of where it comes from."""

    person: Person
    channel_id: str | None = None
    shared: bool = False
    stated_zone: str | None = None
    continuation: str | None = None
    # Set when the caller is itself a scheduled run.
    run_id: str | None = None
    idempotency_key: str | None = None
    # The call has a person's token, and no host vouches for what it says.
    by_token: bool = False
    # The setting `peersMayEdit`. It is read only for a caller in a channel, since no other has peers.
    peers_may_edit: PeersMayEdit = "schedule"
    # Scheme and host as the caller reached them, for the addresses that an answer holds.
    base_url: str = ""

    @property
    def timezone(self) -> str | None:
        return self.stated_zone or self.person.timezone
