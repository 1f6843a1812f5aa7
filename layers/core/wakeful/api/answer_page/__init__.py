"""The page behind an `answerUrl`. It is one response, with its style and script in it, and loads nothing."""

import html
import re
from collections.abc import Iterator
from datetime import datetime

from wakeful.api.answer_page.frame import HERE, allowed_inline, framed, page_headers, text_of
from wakeful.api.http import STATUS, Response
from wakeful.domain.base.errors import Refusal
from wakeful.domain.schedule import zone_info
from wakeful.domain.views.task import PendingRequest

# A browser would hide these, or let them reorder the text around them: control characters, overrides of
# the writing direction, and tag characters. The person has to see what they approve.
_UNSEEN = re.compile("[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


def asking(request: PendingRequest, zone: str, *, decline_ends: bool) -> Response:
    """Serve the page that shows a request, and the answers that it can have.

    `decline_ends` says that declining cancels the task.
    """
    return _response(200, "\n".join(_request(request, zone, decline_ends)))


def refused(refusal: Refusal) -> Response:
    """Serve the page for a link that opens nothing, or that is used too often."""
    is_dead = refusal.code == "not_found"
    heading = "Nothing to answer" if is_dead else "One moment"
    content = f'<div class="end"><h1>{heading}</h1><p>{_text(refusal.message)}</p></div>'
    headers = {} if is_dead else {"Retry-After": str(refusal.retry_after_seconds)}
    return _response(STATUS[refusal.code], content, headers)


def _request(request: PendingRequest, zone: str, decline_ends: bool) -> Iterator[str]:
    is_question, has_draft = request["kind"] == "question", request["draft"] is not None
    # A question without a draft has nothing to agree to, so its answer is a choice or the note.
    needs_words = is_question and not has_draft
    yield f'<p class="kind" id="kind">{"Question" if is_question else "Approval needed"}</p>'
    yield f'<h1 dir="auto">{_text(request["title"])}</h1>'
    yield f'<div class="exact" id="question">{_text(request["text"])}</div>'
    if request["draft"] is not None:
        yield f'<h2>Draft</h2><div class="exact draft" id="draft">{_text(request["draft"])}</div>'
    yield f'<form method="post"{" data-needs-words" if needs_words else ""}>'
    if request["choices"]:
        yield "<fieldset><legend>Choices</legend>"
        for choice in request["choices"]:
            box = f'<input type="radio" name="choice" value="{html.escape(choice)}">'
            yield f'<label class="choice">{box}<span dir="auto">{_text(choice)}</span></label>'
        yield "</fieldset>"
    label = "Your answer" if needs_words and not request["choices"] else "Note"
    yield f'<label for="note">{label}</label>'
    hint = ' placeholder="To have it revised, say what to change"' if has_draft else ""
    yield f'<textarea id="note" name="note" rows="3" maxlength="7900" dir="auto"{hint}></textarea>'
    yield '<p id="problem" role="alert"></p><div class="buttons">'
    yield f'<button name="outcome" value="approved">{"Send answer" if needs_words else "Approve"}</button>'
    if has_draft:
        yield '<button name="outcome" value="revise">Revise</button>'
    yield '<button name="outcome" value="declined">Decline</button></div>'
    if decline_ends:
        yield '<p class="expiry" id="ends">This task runs only once. Declining cancels it for good.</p>'
    if request["expiresAt"]:
        end = datetime.fromisoformat(request["expiresAt"]).astimezone(zone_info(zone))
        yield f'<p class="expiry">Open until {end:%a} {end.day} {end:%b, %H:%M} ({_text(zone)})</p>'
    yield '</form><p id="done" role="status" tabindex="-1"></p>'


def _text(text: str) -> str:
    """Write text so that a browser shows all of it, and takes none of it for markup."""
    return _UNSEEN.sub(lambda found: f"<mark>U+{ord(found[0]):04X}</mark>", html.escape(text))


def _response(status: int, content: str, more_headers: dict[str, str] | None = None) -> Response:
    style, script = text_of(HERE / "page.css"), text_of(HERE / "page.js")
    policy = (
        f"script-src {allowed_inline(script)}",
        f"style-src {allowed_inline(style)}",
        "connect-src 'self'",
        "form-action 'self'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    )
    headers = page_headers(policy) | {"Cross-Origin-Opener-Policy": "same-origin"} | (more_headers or {})
    return Response(status, framed("Your answer", content, style, script), headers)
