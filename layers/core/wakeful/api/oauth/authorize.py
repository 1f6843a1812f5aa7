"""The endpoint to which a client sends the person's browser, to ask for their consent.

Anyone can register any https address, so nothing here redirects by itself, not even with an error. That
would lend this server's good name to any link. The browser leaves only when the person presses something.
"""

from wakeful.api.answer_page.frame import PRIVATE
from wakeful.api.http import Request, Response
from wakeful.api.oauth import consent_page
from wakeful.api.oauth.discovery import issuer_of
from wakeful.api.oauth.wire import error_fields, form_of
from wakeful.api.routing import Call
from wakeful.domain.base.errors import Refusal
from wakeful.domain.oauth.authorization import WayBack, challenge_in, way_back
from wakeful.service.oauth.clients import find_client
from wakeful.service.oauth.consent import consent


def authorize(call: Call) -> Response:
    """Show the consent page, or act on its form, which is posted to the same address with the same query."""
    query, issuer = call.request.query, issuer_of(call.request)
    try:
        back = way_back(find_client(call.ports, query.get("client_id", "")), query, issuer)
    except Refusal as refusal:
        return consent_page.refused(refusal)
    try:
        challenge = challenge_in(query, issuer)
    except Refusal as refusal:
        return consent_page.refused(refusal, back, back.carrying(**error_fields(refusal)))
    if not _is_from_the_page(call.request):
        return consent_page.asking(back)
    try:
        return _decide(call, back, challenge)
    except Refusal as refusal:
        return consent_page.asking(back, refusal)


def _is_from_the_page(request: Request) -> bool:
    """Say whether this is the page's own form. Another site's post only gets the page shown."""
    return request.method == "POST" and request.headers.get("sec-fetch-site", "same-origin") == "same-origin"


def _decide(call: Call, back: WayBack, challenge: str) -> Response:
    form = form_of(call.request)
    if form.get("decision") == "deny":
        address = back.carrying(error="access_denied", error_description="The person declined.")
    else:
        address = back.carrying(code=consent(call.ports, form.get("token", "").strip(), back, challenge))
    # After a 303 the browser does not post the form again, so the person's token stays here.
    return Response(303, headers={"Location": address, **PRIVATE})
