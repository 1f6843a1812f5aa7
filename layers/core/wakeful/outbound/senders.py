"""The senders that need nothing of AWS, by the `kind` of a target or notifier."""

from wakeful.outbound.apprise import AppriseSender
from wakeful.outbound.webhook import WebhookSender
from wakeful.service.ports import Sender


def senders() -> dict[str, Sender]:
    return {"webhook": WebhookSender(), "apprise": AppriseSender()}
