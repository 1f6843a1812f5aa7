"""Wakeful lets AI agents do work later."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wakeful.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    # Every Lambda function imports this package, and none of them needs the client.
    if name == "Client":
        from wakeful.client import Client

        return Client
    raise AttributeError(f"module 'wakeful' has no attribute {name!r}")
