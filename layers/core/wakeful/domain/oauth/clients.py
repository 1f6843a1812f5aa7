"""OAuth clients, which anyone may register.

A client is not stored. Its id holds what it registered, under the deployment's signature. So strangers
cannot fill the store or crowd out a real client, and a client that is seldom used is never forgotten.
"""

import base64
import hashlib
import hmac
import json
import re
from typing import Literal, get_args

from wakeful.domain.base.errors import shown
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.text import compact
from wakeful.domain.base.values import Json
from wakeful.domain.oauth.addresses import require_safe_redirect
from wakeful.domain.oauth.errors import OAuthRefusal

AuthMethod = Literal["none", "client_secret_post", "client_secret_basic"]
AUTH_METHODS: tuple[AuthMethod, ...] = get_args(AuthMethod)
GRANT_TYPES = ("authorization_code", "refresh_token")
# These two keep an id under 1,000 characters, because it travels in the address of the consent page.
MAX_NAME_LENGTH = 100
MAX_REDIRECTS = 10
UNNAMED = "An unnamed app"
_ID = re.compile(r"(?P<signed>wfc_(?P<content>[A-Za-z0-9_-]{1,1000}))\.(?P<signature>[0-9a-f]{32})")


@frozen
class Registration:
    """What a client asks to be registered with, as far as Wakeful heeds it."""

    name: str
    redirect_uris: tuple[str, ...]
    auth_method: AuthMethod


@frozen
class OAuthClient:
    """A registered client, as read from its id."""

    id: str
    # The client chose it, and nobody has checked it.
    name: str
    redirect_digests: tuple[str, ...]
    has_secret: bool

    def may_return_to(self, redirect_uri: str) -> bool:
        """Say whether the client registered exactly this address."""
        return _digest(redirect_uri) in self.redirect_digests


def read_registration(metadata: Json) -> Registration:
    """Read a client's metadata. Fields that Wakeful has no use for are passed over, as RFC 7591 demands."""
    uris = metadata.get("redirect_uris")
    is_list_of_texts = isinstance(uris, list) and all(isinstance(uri, str) for uri in uris)
    if not uris or not is_list_of_texts or len(uris) > MAX_REDIRECTS:
        raise OAuthRefusal(
            "invalid_redirect_uri", f"redirect_uris: must be a list of 1 to {MAX_REDIRECTS} addresses."
        )
    for uri in uris:
        require_safe_redirect(uri)
    for field, needed in (("grant_types", "authorization_code"), ("response_types", "code")):
        given = metadata.get(field)
        if given is not None and not (isinstance(given, list) and needed in given):
            raise OAuthRefusal("invalid_client_metadata", f"{field}: must be a list that has '{needed}'.")
    method = metadata.get("token_endpoint_auth_method") or "none"
    if method not in AUTH_METHODS:
        raise OAuthRefusal(
            "invalid_client_metadata",
            f"token_endpoint_auth_method: must be one of {', '.join(AUTH_METHODS)}, not {shown(method)}.",
        )
    return Registration(_name(metadata.get("client_name")), tuple(uris), method)


def _name(given: object) -> str:
    """Return a name as one line, without the characters that are unseen or that reorder what follows."""
    if given is None:
        return UNNAMED
    if not isinstance(given, str) or len(given) > MAX_NAME_LENGTH:
        raise OAuthRefusal(
            "invalid_client_metadata", f"client_name: must be a text of at most {MAX_NAME_LENGTH} characters."
        )
    return "".join(filter(str.isprintable, " ".join(given.split()))).strip() or UNNAMED


def client_id_for(registration: Registration, nonce: str, key: str) -> str:
    """Make a client's id. `nonce` tells apart two clients that registered the same."""
    has_secret = registration.auth_method != "none"
    content = compact([nonce, registration.name, has_secret, *map(_digest, registration.redirect_uris)])
    signed = f"wfc_{unpadded_base64(content.encode())}"
    return f"{signed}.{_signature(signed, key)}"


def client_in(client_id: str, key: str) -> OAuthClient | None:
    """Return the client that an id stands for, or None if this deployment did not make the id."""
    found = _ID.fullmatch(client_id)
    if found is None or not hmac.compare_digest(found["signature"], _signature(found["signed"], key)):
        return None
    _, name, has_secret, *digests = json.loads(base64.urlsafe_b64decode(found["content"] + "=="))
    return OAuthClient(client_id, name, tuple(digests), has_secret)


def secret_of(client_id: str, key: str) -> str:
    """Return the secret of a client that asked for one."""
    return "wfs_" + hmac.digest(key.encode(), f"oauth secret {client_id}".encode(), "sha256").hex()


def unpadded_base64(data: bytes) -> str:
    """Write bytes in the URL-safe base64 that OAuth uses."""
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _signature(signed: str, key: str) -> str:
    # The same key signs report tokens and answer links, whose texts start otherwise.
    return hmac.digest(key.encode(), f"oauth client {signed}".encode(), "sha256").hex()[:32]


def _digest(redirect_uri: str) -> str:
    return unpadded_base64(hashlib.sha256(redirect_uri.encode(errors="surrogatepass")).digest()[:16])
