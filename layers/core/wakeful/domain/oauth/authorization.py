"""Reading a client's request for a person's consent, and PKCE, which ties the code to that request."""

import hashlib
import hmac
import re
from collections.abc import Mapping

from wakeful.domain.base.errors import shown
from wakeful.domain.base.frozen import frozen
from wakeful.domain.oauth.addresses import require_own_resource, with_query
from wakeful.domain.oauth.clients import OAuthClient, unpadded_base64
from wakeful.domain.oauth.errors import OAuthRefusal

# It is sent back in a header, and API Gateway and most proxies take 8 to 10 KB of those.
MAX_STATE_BYTES = 2048
_CHALLENGE = re.compile(r"[A-Za-z0-9_-]{43}")
_VERIFIER = re.compile(r"[A-Za-z0-9._~-]{43,128}")


@frozen
class WayBack:
    """A client, and the registered address at which it waits for the answer to one request."""

    client: OAuthClient
    redirect_uri: str
    state: str | None
    issuer: str

    def carrying(self, **answer: str) -> str:
        """Return the address that brings the client this answer. `iss` tells it which server answered."""
        state = {} if self.state is None else {"state": self.state}
        return with_query(self.redirect_uri, {**answer, **state, "iss": self.issuer})


def way_back(client: OAuthClient, query: Mapping[str, str], issuer: str) -> WayBack:
    """Read where a request wants its answer, and refuse an address that the client has not registered."""
    redirect_uri, state = query.get("redirect_uri", ""), query.get("state") or None
    if not client.may_return_to(redirect_uri):
        raise OAuthRefusal(
            "invalid_request", "redirect_uri: must be exactly one of the addresses that the app registered."
        )
    if state is not None and len(state.encode(errors="replace")) > MAX_STATE_BYTES:
        raise OAuthRefusal("invalid_request", f"state: may be at most {MAX_STATE_BYTES} bytes.")
    return WayBack(client, redirect_uri, state, issuer)


def challenge_in(query: Mapping[str, str], issuer: str) -> str:
    """Check the rest of a request, and return its PKCE challenge. There is one scope, so any may be asked."""
    if (response_type := query.get("response_type", "")) != "code":
        raise OAuthRefusal(
            "unsupported_response_type" if response_type else "invalid_request",
            f"response_type: must be 'code', not {shown(response_type)}.",
        )
    if query.get("code_challenge_method") != "S256":
        raise OAuthRefusal("invalid_request", "code_challenge_method: must be 'S256'. PKCE is required.")
    challenge = query.get("code_challenge", "")
    if not _CHALLENGE.fullmatch(challenge):
        raise OAuthRefusal("invalid_request", "code_challenge: must be a SHA-256 in 43 letters of base64url.")
    require_own_resource(query.get("resource") or None, issuer)
    return challenge


def answers_challenge(verifier: str, challenge: str) -> bool:
    """Say whether a PKCE verifier is the one from which the challenge was made."""
    if not _VERIFIER.fullmatch(verifier):
        return False
    return hmac.compare_digest(unpadded_base64(hashlib.sha256(verifier.encode()).digest()), challenge)
