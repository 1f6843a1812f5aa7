"""Finding out who is calling. That comes from the key and the host's headers, never from an argument."""

import hmac
import re
from functools import partial
from urllib.parse import unquote

from wakeful.api.http import Request
from wakeful.domain.base.errors import Refusal, invalid, shown
from wakeful.domain.people.person import Caller, Person
from wakeful.domain.schedule import find_zone
from wakeful.domain.task.run import split_run_id
from wakeful.service.people.credentials import verify
from wakeful.service.people.read import person_in, person_keys
from wakeful.service.ports.ports import Ports
from wakeful.service.registry.settings import settings_in
from wakeful.service.storage import keys

MAX_ID_LENGTH = 256
MAX_CONTINUATION_LENGTH = 512
_ACCESS_TOKEN_PREFIX = "wfa_"
# A control character, or half a surrogate pair.
_NOT_TEXT = re.compile("[\0-\x1f\ud800-\udfff]")


def bearer(request: Request) -> str:
    """Return the key in the Authorization header, and refuse a request without one."""
    scheme, _, key = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        raise Refusal("unauthorized", "Authorization: send the header 'Authorization: Bearer KEY'.")
    return key.strip()


def key_holder(ports: Ports, request: Request, *, takes_oauth: bool = False) -> str | None:
    """Return the person whose token the request has, or None for a host key. It refuses any other key."""
    key = bearer(request)
    if takes_oauth and key.startswith(_ACCESS_TOKEN_PREFIX):
        # Imported on first use, so that no other call's cold start pays for it.
        from wakeful.service.oauth.tokens import holder_of

        # The operator chooses the host key, so that may start the same way.
        if (holder := holder_of(ports, key)) is not None:
            return holder
    if (credential := verify(ports, key)) is not None:
        return credential.principal
    given = key.encode(errors="replace")
    if not any(hmac.compare_digest(given, each.encode()) for each in ports.host_keys()):
        raise Refusal(
            "unauthorized", "Authorization: this key is not known here, or does not open this route."
        )
    return None


def require_host(ports: Ports, request: Request) -> None:
    """Refuse a request that does not have a host key."""
    if key_holder(ports, request) is not None:
        raise Refusal(
            "forbidden", "Authorization: this route needs a host key, and that is a person's token."
        )


def header_text(request: Request, name: str, max_length: int, *, percent_encoded: bool = False) -> str | None:
    """Return the text of a header, or None if it is empty, and refuse one that is too long or is no text."""
    value = request.headers.get(name.lower(), "").strip()
    if not value:
        return None
    if percent_encoded:
        # A value that cannot be decoded becomes a control character, which is refused below.
        try:
            value = unquote(value, errors="strict") if value.isascii() else "\0"
        except UnicodeDecodeError:
            value = "\0"
    if len(value) > max_length or _NOT_TEXT.search(value):
        how = ", percent-encoded as UTF-8 if they are not ASCII" if percent_encoded else ""
        raise invalid(name, f"must be 1 to {max_length} characters of text{how}.")
    return value


def stated_principal(request: Request) -> str:
    """Return the person that the header Wakeful-Principal names, and refuse a request without it."""
    principal = header_text(request, "Wakeful-Principal", MAX_ID_LENGTH, percent_encoded=True)
    if principal is None:
        raise invalid(
            "Wakeful-Principal", "this header is required with a host key: who is speaking, such as 'ana'."
        )
    return principal


def _refuse_what_only_a_host_may_say(request: Request, holder: Person) -> None:
    """Refuse a person's token that comes with a channel, a thread, or with someone else as the principal."""
    said = {
        name
        for name in ("Principal", "Channel", "Visibility", "Continuation")
        if request.headers.get(f"wakeful-{name.lower()}")
    }
    if "Principal" in said and stated_principal(request) in holder.ids:
        said.remove("Principal")
    if said:
        raise Refusal(
            "forbidden", f"Wakeful-{min(said)}: only a host key may send this header. Leave it out."
        )


def _is_percent_encoded(request: Request) -> bool:
    """Say whether the caller has stated that all Wakeful headers are percent-encoded.

    It has to be stated, because a channel's id may itself hold `%C3`, and a plain header is taken as it is.
    """
    encoding = header_text(request, "Wakeful-Encoding", MAX_ID_LENGTH)
    if encoding is not None and encoding.lower() != "percent":
        raise invalid("Wakeful-Encoding", f"must be 'percent', or be left out, not {shown(encoding)}.")
    return encoding is not None


def identify(ports: Ports, request: Request, *, takes_oauth: bool = False) -> Caller:
    """Return who is speaking, and where, from the request's key and headers."""
    holder = key_holder(ports, request, takes_oauth=takes_oauth)
    stated = partial(header_text, request, percent_encoded=_is_percent_encoded(request))
    channel_id = stated("Wakeful-Channel", MAX_ID_LENGTH)
    principal = holder or stated_principal(request)
    # The settings say what peers may do, and only a caller in a channel can have any.
    items = ports.cache.get(
        ports.store, [keys.SETTINGS] if channel_id else [], person_keys(principal, channel_id)
    )
    person = person_in(ports, items, principal, channel_id)
    if holder is not None:
        _refuse_what_only_a_host_may_say(request, person)
    visibility = (stated("Wakeful-Visibility", MAX_ID_LENGTH) or "private").lower()
    if visibility not in ("private", "shared"):
        raise invalid("Wakeful-Visibility", f"must be 'private' or 'shared', not {shown(visibility)}.")
    if visibility == "shared" and channel_id is None:
        raise invalid("Wakeful-Visibility", "'shared' needs the header Wakeful-Channel.")

    zone = stated("Wakeful-Timezone", MAX_ID_LENGTH)
    run_id = stated("Wakeful-Run", MAX_ID_LENGTH)
    if run_id is not None and split_run_id(run_id) is None:
        raise invalid("Wakeful-Run", f"must be a descriptor's runId, not {shown(run_id)}.")
    return Caller(
        person,
        channel_id,
        shared=visibility == "shared",
        stated_zone=zone and find_zone(zone, "Wakeful-Timezone"),
        continuation=stated("Wakeful-Continuation", MAX_CONTINUATION_LENGTH),
        run_id=run_id,
        idempotency_key=header_text(request, "Idempotency-Key", MAX_ID_LENGTH),
        by_token=holder is not None,
        peers_may_edit=settings_in(items.get(keys.SETTINGS)).peers_may_edit if channel_id else "nothing",
        base_url=request.base_url,
    )
