"""What a watch makes of its page: what it sees, whether that is news, and what it keeps for the next look.

A task keeps a digest of what was seen, and beside it a *sighting*: a text with the `value` that becomes the
next finding's `before`, and for a feed the `keys` of the entries that are no longer new.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from wakeful.domain.base.charset import page_text
from wakeful.domain.base.endpoint import Reply
from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.numbers import first_number
from wakeful.domain.base.text import compact, cut, one_line, read_json
from wakeful.domain.base.values import Json
from wakeful.domain.lifecycle.precheck import MAX_FINDING_BYTES, bounded
from wakeful.domain.registry.prechecks import Watch
from wakeful.domain.registry.watch import USE_CSS, selected

# The status with which the sender says that it could not follow or read a page. The body says why.
# No server can answer with it.
UNREADABLE = 0

MAX_NEW_ENTRIES = 20
# Twice the entries that are read of one feed.
MAX_KEYS = 1000
# What a reminder quotes of a value. It is read on a phone.
MAX_QUOTED_BYTES = 1500

UNCHANGED = "unchanged since the last delivered run"
_DECIMAL = re.compile(r"-?\d{1,20}\.\d{1,20}")


class Sight(NamedTuple):
    """What one look has seen. `seen` is the digest, which for a limit says only on which side it is."""

    watch: Watch
    value: Any
    seen: str
    number: float | None = None


class Verdict(NamedTuple):
    """What follows from a look: a `finding` that wakes the run, or else the `reason` why it is skipped.

    The `sighting` is kept once the run has been delivered, or at once if there is no finding.
    """

    finding: Json | None = None
    reason: str | None = None
    sighting: Json | None = None


def request_for(watch: Watch, allow: Sequence[str]) -> bytes:
    """Tell the sender where redirects may lead, and what to take out of the page."""
    return compact({"allow": allow, "wanted": _wanted(watch), "css": watch.css}).encode()


def needs_parser(watch: Watch) -> bool:
    """Say whether what is watched has to be taken out of HTML or a feed."""
    return _wanted(watch) is not None


def _wanted(watch: Watch) -> str | None:
    if watch.css is not None:
        return "css for a number" if watch.has_limit else "css"
    if watch.feed:
        return "feed"
    return "text" if watch.text or (watch.has_limit and watch.select is None) else None


def read_page(reply: Reply, watch: Watch) -> Sight:
    """Take what is watched from the sender's answer. Raises a `Refusal` if it is not there."""
    compared = reply.body
    value: Any
    if _wanted(watch):
        value = json.loads(reply.body)
    elif watch.select is None:
        value = page_text(reply.body, reply.content_type)
    else:
        page = page_text(reply.body, reply.content_type)
        if page.lstrip().startswith("<"):
            raise Refusal("invalid", f"the page is not JSON. {USE_CSS}")
        value, compared = selected(watch.select, read_json(page, "the page"))
    number = _number_in(value, watch) if watch.has_limit else None
    if number is not None:
        compared = b"reached" if _is_reached(number, watch) else b"not reached"
    # A watch with only `url` and `select` has the digest that earlier releases stored.
    others = watch.as_sparse_json(exclude={"url", "select"})
    what = compact([watch.url, watch.select, *([others] if others else [])])
    seen = hashlib.sha256(what.encode() + compared).hexdigest()[:32]
    return Sight(watch, value if watch.feed else bounded(value), seen, number)


def _number_in(value: object, watch: Watch) -> float:
    text = value if isinstance(value, str) else compact(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if watch.select is not None and isinstance(value, list | dict) and value:
        return _number_in(next(iter(value.values() if isinstance(value, dict) else value)), watch)
    # In JSON a point is always the decimal mark, also in a string such as "1.085".
    is_of_json = watch.select is not None and (_DECIMAL.fullmatch(text) or (is_number and len(text) < 40))
    number = float(text) if is_of_json else first_number(text)
    if number is None:
        raise Refusal("invalid", f"there is no number in {cut(one_line(text), 80, '...')!r}")
    return number


def _is_reached(number: float, watch: Watch) -> bool:
    if watch.below is not None:
        return number < watch.below
    return watch.above is not None and number > watch.above


def judge_sight(sight: Sight, last_seen: str | None, last: Json) -> Verdict:
    """Compare a look with the digest and the sighting that the task has kept."""
    watch = sight.watch
    finding = {"url": watch.url, "value": sight.value, "before": last.get("value")}
    if watch.feed:
        return _new_entries(sight.value, finding, last.get("keys"))
    sighting = {"value": sight.value}
    if sight.number is None:
        return Verdict(reason=UNCHANGED) if sight.seen == last_seen else Verdict(finding, sighting=sighting)
    limit = f"below {watch.below:.15g}" if watch.below is not None else f"above {watch.above:.15g}"
    if not _is_reached(sight.number, watch):
        return Verdict(reason=f"{sight.number:.15g} is not {limit}", sighting=sighting)
    if sight.seen == last_seen:
        return Verdict(reason=f"{sight.number:.15g} is still {limit}")
    return Verdict(finding | {"number": sight.number}, sighting=sighting)


def _new_entries(entries: list[Json], finding: Json, known: list[str] | None) -> Verdict:
    """Find a feed's new entries. Those that do not fit wait for the next look, except at the first."""
    old = set(known or ())
    new = [each for each in entries if each["key"] not in old]
    if not new:
        return Verdict(reason="no new entries", sighting={"keys": []} if known is None else None)
    shown = [{k: v for k, v in each.items() if k != "key"} for each in new[:MAX_NEW_ENTRIES]]
    while len(shown) > 1 and len(compact(shown).encode()) > MAX_FINDING_BYTES:
        shown.pop()
    waiting = set() if known is None else {each["key"] for each in new[len(shown) :]}
    keys = dict.fromkeys([*(each["key"] for each in entries if each["key"] not in waiting), *(known or ())])
    return Verdict(finding | {"value": shown}, sighting={"value": shown, "keys": list(keys)[:MAX_KEYS]})


def finding_in_words(finding: Any, watch_args: Json | None) -> str:
    """Write a finding for a person. `watch_args` are those of the watch that made it, if one did."""
    if watch_args is None:
        return finding if isinstance(finding, str) else compact(finding)
    if watch_args.get("feed") and isinstance(finding["value"], list):
        names = [each.get("title") or each.get("summary") or "(no title)" for each in finding["value"]]
        links = [f"\n  {each['link']}" if "link" in each else "" for each in finding["value"]]
        return "\n".join(f"- {name}{link}" for name, link in zip(names, links, strict=True))
    before = [] if finding.get("before") is None else [f"Before: {_quoted(finding['before'])}"]
    return "\n".join([f"Now: {_quoted(finding['value'])}", *before, finding["url"]])


def _quoted(value: object) -> str:
    return cut(value if isinstance(value, str) else compact(value), MAX_QUOTED_BYTES, "...")
