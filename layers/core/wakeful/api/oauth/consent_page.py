"""The consent page. It is one response, with its style in it. It loads nothing and has no script."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from wakeful.api.answer_page import frame
from wakeful.api.http import STATUS, Response
from wakeful.domain.base.errors import Refusal
from wakeful.domain.oauth.addresses import is_loopback, site_of
from wakeful.domain.oauth.authorization import WayBack


def asking(back: WayBack, problem: Refusal | None = None) -> Response:
    """Serve the page that asks for consent. `problem` is why the last try did not work."""
    return _response(STATUS[problem.code] if problem else 200, "\n".join(_question(back, problem)))


def refused(refusal: Refusal, back: WayBack | None = None, address: str = "") -> Response:
    """Serve the page for a faulty request. If its way back is a registered one, it links to `address`."""
    advice = "Nothing was shared. Go back to the app and connect it again."
    link = f'<p><a href="{escape(address)}">Return to {site_of(back.redirect_uri)}</a></p>' if back else ""
    reason = f'<p class="address">{escape(refusal.message)}</p>'
    return _response(400, f"<h1>This app cannot be connected</h1><p>{advice}</p>{reason}{link}")


def _question(back: WayBack, problem: Refusal | None) -> Iterator[str]:
    site = f"<strong>{site_of(back.redirect_uri)}</strong>"
    where = f"a program on this device, at {site}" if is_loopback(back.redirect_uri) else site
    yield f'<h1>Let “<bdi id="client">{escape(back.client.name)}</bdi>” use Wakeful as you?</h1>'
    yield "<p>It will be able to read, create, change, run and delete your tasks, read your inbox, answer"
    yield "requests for approval and set your preferences, until you revoke it.</p>"
    yield f'<h2>Where the access goes</h2><p id="site">You will return to {where}.</p>'
    yield f'<p class="address">{escape(back.redirect_uri)}</p>'
    yield '<p class="caution">The app chose its own name, and Wakeful has not checked it. Allow it only if'
    yield "you have just asked to connect it, and you know this address.</p>"
    yield '<form method="post"><label for="token">Your token</label>'
    state = ' aria-invalid="true" autofocus' if problem else ""
    yield '<input id="token" name="token" type="password" required autocomplete="current-password"'
    yield f'aria-describedby="problem hint"{state}>'
    yield f'<p id="problem" role="alert">{escape(problem.message) if problem else ""}</p>'
    yield '<p id="hint">The app never sees it. Whoever runs this Wakeful can make you one with'
    yield "<code>wakeful token</code>.</p>"
    yield '<div class="buttons"><button name="decision" value="allow">Allow</button>'
    yield '<button name="decision" value="deny" formnovalidate>Deny</button></div></form>'


def _response(status: int, content: str) -> Response:
    style = frame.text_of(frame.HERE / "page.css", Path(__file__).with_name("consent.css"))
    # There is no `form-action`, because Chromium holds it against every redirect that follows the form, the
    # client's own too. There is no opener policy, because a client may wait for its popup to report back.
    headers = frame.page_headers([f"style-src {frame.allowed_inline(style)}"])
    return Response(status, frame.framed("Connect an app", content, style), headers)
