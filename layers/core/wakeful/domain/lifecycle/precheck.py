"""A run's precheck: a cheap call before the run, which may find that there is nothing to do.

A precheck that fails is called again a few times. Then the run is skipped, and the person is told once for
as long as it keeps failing. `_after_failure` has the two cases in which a failure wakes the run instead.
"""

import json
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from pydantic import JsonValue, StrictBool

from wakeful.domain.base.charset import in_utf8
from wakeful.domain.base.endpoint import NoReply, Reply
from wakeful.domain.base.errors import Refusal, invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import seconds
from wakeful.domain.base.json_fields import JsonFields, read_fields
from wakeful.domain.base.lenient import Mark, read_leniently, spellings
from wakeful.domain.base.parsing import parse
from wakeful.domain.base.text import compact, cut, read_json
from wakeful.domain.base.values import Value
from wakeful.domain.lifecycle.change import Change, Facts, add_inbox_item, set_fields
from wakeful.domain.lifecycle.endings import abandon_run, is_the_one_shot
from wakeful.domain.lifecycle.outcome import MAX_SUMMARY_BYTES, Reason
from wakeful.domain.lifecycle.stages import Stage, stage_of, to_checking, to_due
from wakeful.domain.registry.prechecks import PRECHECK_SECONDS, Watch
from wakeful.domain.task.record import Task
from wakeful.domain.task.run import CALL_MARGIN_SECONDS, Ending, Run

if TYPE_CHECKING:
    from wakeful.domain.lifecycle.watching import Sight

MAX_FINDING_BYTES = 16 * 1024
# The waits before a precheck that got no answer is called again. A laptop that wakes is online within them.
REPEAT_AFTER_SECONDS = (30, 120, 600)
# The kinds of target that are a host's own program, which can tell a failure from a finding at no cost.
_PROGRAMS = ("webhook", "lambda", "pull")


class PrecheckAnswer(Value):
    """What a webhook precheck answers."""

    wake: StrictBool
    note: Annotated[Reason | None, Mark.BEGINNING_WILL_DO] = None
    finding: Annotated[JsonValue, Mark.BEGINNING_WILL_DO] = None


@frozen
class PrecheckResult:
    """What came of a precheck of either kind: whether to wake the target, and with what finding."""

    wake: bool
    finding: object = None
    note: str | None = None
    # What a watch saw. Whether that wakes the run depends on what the task has kept of earlier looks.
    sight: "Sight | None" = None
    # Why the precheck did not work, and whether that may be over soon.
    error: str | None = None
    may_pass: bool = False
    # What was dropped or cut from a webhook's answer.
    warnings: tuple[str, ...] = ()


def failed_precheck(error: str, *, may_pass: bool = False) -> PrecheckResult:
    """Make the result of a precheck that did not work. A run that goes ahead has the error as its finding."""
    return PrecheckResult(True, f"The precheck failed: {error}", error=error, may_pass=may_pass)


def precheck_gate(task: Task, facts: Facts) -> Change | None:
    """Stop a run whose precheck has yet to be called. If it was called and stayed silent, go on."""
    run = task.current
    if task.options.precheck is None or run.checked:
        return None
    if stage_of(run) is Stage.CHECKING:
        silence = failed_precheck(f"no answer within {PRECHECK_SECONDS} seconds", may_pass=True)
        return _after_failure(task, facts, silence)
    lease_end = facts.now + seconds(PRECHECK_SECONDS + CALL_MARGIN_SECONDS)
    return Change(task.evolve(run=to_checking(run, lease_end)), act="check")


def read_precheck(reply: Reply | NoReply, watch: Watch | None) -> PrecheckResult:
    """Turn the answer of a precheck's webhook, or a watched page, into a result."""
    if isinstance(reply, NoReply):
        return failed_precheck(reply.error, may_pass=True)
    try:
        return _answered(reply) if watch is None else _watched(reply, watch)
    except Refusal as refusal:
        return failed_precheck(refusal.message)


def _failed_with_status(status: int, hint: str = "") -> PrecheckResult:
    return failed_precheck(f"it answered HTTP {status}{hint}", may_pass=status >= 500 or status == 408)


def _answered(reply: Reply) -> PrecheckResult:
    """Read a webhook's answer. If `wake` can be read it holds, whatever is wrong with the rest."""
    if not 200 <= reply.status < 300:
        hint = ", and redirects are not followed" if 300 <= reply.status < 400 else ""
        return _failed_with_status(reply.status, hint)
    given = _fields_of(reply)
    required = {"wake": given.values["wake"]} if "wake" in given.values else {}
    parse(PrecheckAnswer, required)
    read = read_leniently(PrecheckAnswer, required, given)
    answer = read.value
    finding = answer.note if answer.finding is None else answer.finding
    if finding is None and read.faults:
        finding = f"The precheck found something, which could not be read: {' '.join(read.warnings)}"
    warnings = tuple(f"precheck: {each}" for each in read.warnings)
    return PrecheckResult(answer.wake, finding, answer.note, warnings=warnings)


def _fields_of(reply: Reply) -> JsonFields:
    body = in_utf8(reply.body, reply.content_type)
    try:
        if reply.cut:
            raise Refusal("too_large", "its answer is over 1 MB")
        value = read_json(body)
    except Refusal:
        text = body.decode(errors="replace").removeprefix("\ufeff").strip()
        given = read_fields(text, spellings(PrecheckAnswer), whole=not reply.cut)
        if given is None or "wake" not in given.values:
            raise
        return given
    if not isinstance(value, dict):
        raise invalid("body", 'must be a JSON object, such as {"wake": true}.')
    return JsonFields(value)


def _watched(reply: Reply, watch: Watch) -> PrecheckResult:
    """Read what the sender has brought of a watched page."""
    from wakeful.domain.lifecycle.watching import UNREADABLE, read_page

    if reply.status == UNREADABLE:
        return failed_precheck(reply.body.decode())
    if not 200 <= reply.status < 300:
        return _failed_with_status(reply.status)
    if reply.cut:
        return failed_precheck("its answer is over 1 MB. For an HTML page, use `css` or `text`")
    return PrecheckResult(True, sight=read_page(reply, watch))


def bounded(finding: object) -> object:
    """Return a finding as it is, or as text that is cut short if it is too large."""
    text = finding if isinstance(finding, str) else compact(finding)
    return finding if len(text.encode()) <= MAX_FINDING_BYTES else cut(text, MAX_FINDING_BYTES)


def settle_precheck(task: Task, facts: Facts, sent: Run, result: PrecheckResult) -> Change:
    """Skip the run or let it through, by its precheck's result. `sent` is the run as it was checked."""
    run = task.run
    if run is None or not _awaits(run, sent):
        return Change(task)
    task = task.evolve(run=run.with_warnings(result.warnings))
    if result.error is not None:
        return _after_failure(task, facts, result)
    task = task.evolve(check_fails_since=None, told_check_fails=False)
    if result.sight is not None:
        return _after_look(task, facts, result.sight)
    if result.wake:
        return _let_through(task, facts, bounded(result.finding))
    told = (
        add_inbox_item(task, facts, "notice", result.note, run_id=task.run_id)
        if result.note
        else Change(task)
    )
    return told.then(abandon_run, facts, Ending.SKIPPED, f"precheck: {result.note or 'nothing to do'}")


def _awaits(run: Run, sent: Run) -> bool:
    """Say whether the run is still waiting for this very call of its precheck."""
    return stage_of(run) is Stage.CHECKING and (run.number, run.checks) == (sent.number, sent.checks)


def _let_through(task: Task, /, facts: Facts, finding: object, **fields: object) -> Change:
    """Mark the run as checked and due, and store the finding beside the task."""
    run = task.current
    name = None if finding is None else f"finding#{run.number}#{run.checks}"
    checked = to_due(run, facts.now).evolve(checked=True, finding=name, **fields)
    return Change(task.evolve(run=checked), texts={name: compact(finding)} if name else {})


def _after_look(task: Task, facts: Facts, sight: "Sight") -> Change:
    """Wake the run if its watch has seen news, and skip it otherwise."""
    from wakeful.domain.lifecycle.watching import judge_sight

    run = task.current
    kept = json.loads(facts.texts.get(task.sighting or "", "{}"))
    verdict = judge_sight(sight, task.watched, kept)
    name = f"sighting#{run.number}#{run.checks}"
    with_sighting = Change(task, texts={name: compact(verdict.sighting)})
    if verdict.finding is not None:
        return with_sighting.then(_let_through, facts, verdict.finding, seen=sight.seen, sighting=name)
    change = Change(task)
    if verdict.sighting is not None and (verdict.sighting, sight.seen) != (kept, task.watched):
        change = with_sighting.then(set_fields, watched=sight.seen, sighting=name)
    return change.then(abandon_run, facts, Ending.SKIPPED, f"precheck: {verdict.reason}")


def _after_failure(task: Task, facts: Facts, failure: PrecheckResult) -> Change:
    """Call a failed precheck again later, or else wake the run with the error, or skip it."""
    run = task.current
    if task.check_fails_since is None:
        task = task.evolve(check_fails_since=run.number)
    if not _wakes_at_once(task, facts):
        if failure.may_pass and (again_at := _time_of_repeat(task, facts)):
            return set_fields(task, run=to_due(run, again_at))
        # A one-shot has no later look, and costs one run at most.
        if not is_the_one_shot(task, run):
            return _skip_for_failure(task, facts, failure.error)
    return _let_through(task, facts, failure.finding, check_failed=True)


def _wakes_at_once(task: Task, facts: Facts) -> bool:
    """Say whether this is the first run whose precheck fails, and its target is a host's own program.

    Such a program is promised that run, unless it has a watch that reads the page for it.
    """
    is_program = facts.target is not None and facts.target.kind in _PROGRAMS
    if task.check_fails_since != task.current.number or not is_program:
        return False
    args = (task.options.precheck and task.options.precheck.args) or {}
    is_watch = facts.precheck is not None and facts.precheck.kind == "watch"
    return not is_watch or args.keys() <= {"url", "select"}


def _time_of_repeat(task: Task, facts: Facts) -> datetime | None:
    """Return when to call the precheck again, or None if the next slot or the run's deadline comes first."""
    checks = task.current.checks
    if checks > len(REPEAT_AFTER_SECONDS):
        return None
    again_at = facts.now + seconds(REPEAT_AFTER_SECONDS[checks - 1])
    answered_by = again_at + seconds(PRECHECK_SECONDS + CALL_MARGIN_SECONDS)
    return again_at if all(answered_by < end for end in (task.next_slot, task.deadline) if end) else None


def _skip_for_failure(task: Task, facts: Facts, error: str | None) -> Change:
    change = abandon_run(task, facts, Ending.SKIPPED, f"precheck failed: {error}")
    # The end of a run that had begun brings a notice of its own.
    if task.told_check_fails or any(item.kind == "notice" for item in change.inbox):
        return change
    text = (
        f"This task's precheck failed: {error}\n"
        "Its runs are skipped until the precheck works again. You are not told of each."
    )
    told = change.then(add_inbox_item, facts, "notice", text, run_id=task.run_id)
    return told.then(set_fields, told_check_fails=True)


def with_finding(text: str, task: Task, facts: Facts) -> str:
    """Add to a reminder's text what its precheck has found."""
    run, use = task.current, task.options.precheck
    if run.finding is None or use is None:
        return text
    from wakeful.domain.lifecycle.watching import finding_in_words

    finding = json.loads(facts.texts.get(run.finding, "null"))
    if finding is None:
        return text
    return cut(f"{text}\n\n{finding_in_words(finding, use.args if run.seen else None)}", MAX_SUMMARY_BYTES)
