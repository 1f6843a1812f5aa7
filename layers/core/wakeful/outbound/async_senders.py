"""The table of the senders for an event loop. Lambda's `fire` and `retry` never import it."""

from wakeful.outbound.async_http import AsyncHttpSender, KeptConnections
from wakeful.outbound.request import webhook_request
from wakeful.outbound.web.async_watches import AsyncWatchSender
from wakeful.service.ports.ports import AsyncSender


def async_senders() -> dict[str, AsyncSender]:
    """Return a new sender for each `kind` that has one. Call it on the loop that will use and close them."""
    kept = KeptConnections()
    return {"webhook": AsyncHttpSender(webhook_request, kept), "watch": AsyncWatchSender()}
