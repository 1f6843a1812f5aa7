"""The secrets of a grant, and the rules by which a code or a refresh token is exchanged for new tokens."""

import hashlib
import hmac
import re
from dataclasses import field
from datetime import datetime
from enum import Enum, auto
from random import Random

from wakeful.domain.base.frozen import frozen
from wakeful.domain.oauth.authorization import WayBack, answers_challenge
from wakeful.domain.oauth.clients import OAuthClient
from wakeful.domain.oauth.errors import OAuthRefusal
from wakeful.domain.oauth.grant import ACCESS_LIFETIME, GRANT_ID_PATTERN, AccessToken, Grant

# A code, an access token or a refresh token. A refresh token has its family before its own 256 bits.
_SECRET = re.compile(rf"(?:wfg|wfa|wfn)_({GRANT_ID_PATTERN})_(?:[0-9a-f]{{32}}_)?[0-9a-f]{{64}}")


class Use(Enum):
    """Whether a code or a refresh token that belongs to a grant is shown for the first time."""

    FIRST = auto()
    # Two parties hold it, and there is no telling which is the thief, so the grant must end.
    REPLAY = auto()


@frozen
class Tokens:
    """An access token, and the refresh token that gets the next one."""

    access: str = field(repr=False)
    refresh: str = field(repr=False)


def grant_id_in(secret: str) -> str | None:
    """Return the id of the grant that a code or a token names, or None if it is neither."""
    found = _SECRET.fullmatch(secret)
    return found[1] if found else None


def new_code(token_id: str, random: Random) -> tuple[str, str]:
    """Make the id of a new grant on this token, and its code."""
    grant_id = token_id + random.randbytes(8).hex()
    return grant_id, f"wfg_{grant_id}_{random.randbytes(32).hex()}"


def new_grant(
    grant_id: str, code: str, principal: str, back: WayBack, challenge: str, now: datetime
) -> Grant:
    """Make the grant that waits for its code to be exchanged."""
    return Grant(
        id=grant_id,
        principal=principal,
        client_sha256=_hash(back.client.id),
        client_name=back.client.name,
        redirect_uri=back.redirect_uri,
        created_at=now,
        code_sha256=_hash(code),
        challenge=challenge,
    )


def new_tokens(grant_id: str, random: Random, replaced_refresh_token: str | None = None) -> Tokens:
    """Make a pair of tokens. The refresh token is of the same family as the one that it replaces."""
    first_of_family = f"wfn_{grant_id}_{random.randbytes(16).hex()}"
    family = _family(replaced_refresh_token) if replaced_refresh_token else first_of_family
    return Tokens(f"wfa_{grant_id}_{random.randbytes(32).hex()}", f"{family}_{random.randbytes(32).hex()}")


def with_tokens(grant: Grant, tokens: Tokens, now: datetime) -> Grant:
    """Return the grant once these tokens are issued, which uses up its code or its last refresh token."""
    access = AccessToken(sha256=_hash(tokens.access), expires_at=now + ACCESS_LIFETIME)
    return grant.evolve(
        refreshed_at=now,
        refresh_sha256=_hash(tokens.refresh),
        family_sha256=_hash(_family(tokens.refresh)),
        access_tokens=(access, *grant.access_tokens[:1]),
    )


def use_of_code(grant: Grant, client: OAuthClient, code: str, verifier: str, redirect_uri: str | None) -> Use:
    """Judge a code. A refusal leaves the grant alone, so whoever has only seen a code cannot spoil it."""
    if not _is_hash_of(grant.code_sha256, code) or not _is_hash_of(grant.client_sha256, client.id):
        raise not_in_force("code")
    # OAuth 2.1 lets a client leave the address out here, because PKCE does its job.
    if redirect_uri is not None and redirect_uri != grant.redirect_uri:
        raise OAuthRefusal("invalid_grant", "redirect_uri: must be the one to which the code was sent.")
    if not answers_challenge(verifier, grant.challenge):
        raise OAuthRefusal("invalid_grant", "code_verifier: is not the one behind the code_challenge.")
    return Use.FIRST if grant.refreshed_at is None else Use.REPLAY


def use_of_refresh_token(grant: Grant, client: OAuthClient, token: str) -> Use:
    """Judge a refresh token."""
    if not _is_of_family(grant, token) or not _is_hash_of(grant.client_sha256, client.id):
        raise not_in_force("refresh_token")
    return Use.FIRST if _is_hash_of(grant.refresh_sha256, token) else Use.REPLAY


def opens(grant: Grant, access_token: str, now: datetime) -> bool:
    """Say whether this is one of the grant's access tokens, and has not expired."""
    return any(
        _is_hash_of(each.sha256, access_token) and each.expires_at > now for each in grant.access_tokens
    )


def may_give_up(grant: Grant, client: OAuthClient, token: str) -> bool:
    """Say whether the grant is this client's, and the token is one of its access or refresh tokens."""
    is_access_token = any(_is_hash_of(each.sha256, token) for each in grant.access_tokens)
    return _is_hash_of(grant.client_sha256, client.id) and (is_access_token or _is_of_family(grant, token))


def not_in_force(field_name: str) -> OAuthRefusal:
    """Refuse a code or a refresh token, without saying whether its grant exists."""
    return OAuthRefusal(
        "invalid_grant", f"{field_name}: is unknown, expired, revoked or another client's. Sign in again."
    )


def _is_of_family(grant: Grant, refresh_token: str) -> bool:
    return _is_hash_of(grant.family_sha256, _family(refresh_token))


def _family(refresh_token: str) -> str:
    return refresh_token.rpartition("_")[0]


def _hash(secret: str) -> str:
    # The secrets are random and long, so a fast hash without salt gives nothing away.
    return hashlib.sha256(secret.encode()).hexdigest()


def _is_hash_of(sha256: str, secret: str) -> bool:
    return hmac.compare_digest(sha256, _hash(secret))
