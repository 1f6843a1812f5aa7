"""The guards that the simulation must miss when they are gone, each as a patch of the source."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Guard:
    path: str
    old: str
    new: str

    @property
    def module(self):
        return f"wakeful.{self.path}"

    def removed_from(self, source):
        if (found := source.count(self.old)) != 1:
            raise ValueError(f"{self.module} holds {self.old!r} {found} times, not once. Update removals.py.")
        return source.replace(self.old, self.new)


GUARDS = {
    "generation-check": Guard(
        "domain.lifecycle.settle",
        "(task.run.number, task.run.claim) == (number, generation)",
        "task.run.number == number",
    ),
    "version-check": Guard("service.tasks.commit", "encode(task), loaded.version,", "encode(task), None,"),
    "write-tokens": Guard(
        "aws.items", "return any(attributes.get(name)", "return False and any(attributes.get(name)"
    ),
    "eight-write-tokens": Guard("aws.items", "for n in range(8)]", "for n in range(1)]"),
    "approved-run": Guard("domain.lifecycle.retries", "if run.approved:", "if False:"),
    "paused-lease": Guard(
        "domain.task.record",
        "return run.due_at\n",
        "return run.due_at if self.status != 'paused' else None\n",
    ),
    "last-commit-time": Guard(
        "service.tasks.facts", "max(ports.clock.now(), task.updated_at)", "ports.clock.now()"
    ),
    "leap-returns": Guard("domain.lifecycle.leaps", "if is_ahead(task.updated_at, clock):", "if False:"),
    "leap-search": Guard("service.tasks.commit", "if found.updated_at > now:", "if False:"),
    "leap-revives": Guard(
        "domain.lifecycle.leaps", "if (slot := _slot_to_revive(task, now)) is not None:", "if False:"
    ),
    "leap-moves-waits": Guard(
        "domain.lifecycle.leaps", "return at if at <= now else max(at - leap, now)", "return at"
    ),
    "leap-moves-jobs": Guard("service.tasks.leaps", "if not is_believed(now):", "if True:"),
    "leap-goes-forward": Guard(
        "domain.lifecycle.leaps", "return _must_go_forward(task, clock)", "return False"
    ),
    "small-step-waits": Guard("domain.lifecycle.leaps", "timedelta(hours=3)", "timedelta(seconds=100)"),
    "event-after-step": Guard(
        "domain.lifecycle.events", "event.at < task.created_at <= clock", "event.at < task.created_at"
    ),
    "latest-try": Guard("domain.lifecycle.settle", "if run.tries != sent.tries or stage_of", "if stage_of"),
    "same-claim": Guard(
        "domain.lifecycle.dispatch",
        "task.generation + 1 if run.claim is None else run.claim",
        "task.generation + 1",
    ),
    "lease-fences": Guard(
        "domain.lifecycle.retries", "task = task.evolve(run=task.current.evolve(claim=None))", "pass"
    ),
    "rekey-fences": Guard(
        "domain.lifecycle.commands", "task = task.evolve(run=task.run.evolve(claim=None))", "pass"
    ),
    "pause-ends-retries": Guard(
        "domain.lifecycle.retries", "if task.status is Status.PAUSED and not run.despite_pause:", "if False:"
    ),
    "pause-records-slots": Guard(
        "domain.lifecycle.begin", "if task.next_slot is not None and task.next_slot <= now:", "if False:"
    ),
    "outage-records-slots": Guard(
        "domain.lifecycle.advance", "if due.before_latest is not None:", "if False:"
    ),
    "may-have-acted": Guard("domain.lifecycle.endings", "if task.current.may_have_acted:", "if False:"),
    "edit-asks-afresh": Guard("domain.lifecycle.commands", "if rests_on_approval(task):", "if False:"),
    "revision-is-no-yes": Guard("domain.views.descriptor", "if run.sent_back:", "if False:"),
    "revision-needs-draft": Guard("domain.lifecycle.approval", "if task.current.draft is None:", "if False:"),
    "input-outlasts-edit": Guard("domain.lifecycle.approval", "input=old.input,", ""),
    "edit-while-running": Guard("domain.lifecycle.commands", "run.evolve(edited=True)", "run"),
    "bare-yes": Guard(
        "domain.lifecycle.approval", 'request.kind == "approval" and not has_had_other_words', "True"
    ),
    "who-may-direct": Guard("domain.access", "act in (Act.ANSWER, Act.DIRECT) and", "False and"),
    "who-may-answer": Guard("domain.access", ' and task.options.approvers == "channel"', ""),
    "change-is-told": Guard(
        "domain.lifecycle.teams.notices", "return row if is_another", "return row if False"
    ),
    "skip-is-told": Guard("domain.lifecycle.gates", "if told == task.told_skipped:", "if True:"),
    "quota-ceiling": Guard("service.tasks.commit", "Add(key, 1, ceilings.get(key))", "Add(key, 1)"),
    "permit-ceiling": Guard("service.tasks.permits", "counter), 1, ceiling)", "counter), 1)"),
    "freed-permit-rings": Guard("service.tasks.permits", ", own_signal(ports, target, holder)]", "]"),
    "joined-queue-rings": Guard(
        "service.tasks.commit", "yield own_signal(ports, joined.queue, keys.task(after.id))", "pass"
    ),
    "permit-kept": Guard("service.tasks.permits", "if taken_back and stage_of", "if False and stage_of"),
    "kept-permit-ends": Guard(
        "service.tasks.permits", "if now < kept.until and not is_from_a_leap:", "if True:"
    ),
    "people-take-turns": Guard(
        "service.delivery.queue_turns", "if turn := self._next_by_key():", "if turn := None:"
    ),
    "round-is-stored": Guard(
        "service.delivery.queue_turns", "elif self._round != self._stored:", "elif False:"
    ),
    "early-ring-forwarded": Guard(
        "aws.rings", "if early and not result.acted", "if False and not result.acted"
    ),
    "handed-over": Guard("aws.rings", "timers.hand_over(ring, slow.receiver)", "pass"),
    "first-call-is-slow": Guard(
        "domain.pace", "return pace is not None and pace.slow_at is None", "return True"
    ),
    "slow-task-handed-over": Guard("domain.pace", "return was_quick and not (", "return not ("),
    "fenced-call-not-timed": Guard("domain.pace", " or is_fenced or ", " or "),
    "orphan-rule-retired": Guard("aws.rings", "timers.retire(ring.rule)", "pass"),
    "latest-check": Guard(
        "domain.lifecycle.precheck",
        "if run is None or not _awaits(run, sent):",
        "if run is None or run.phase != 'queued':",
    ),
    "event-id-once": Guard(
        "service.tasks.event_jobs", "if item is not None and alive(item, event.at):", "if False:"
    ),
    "fan-out-cursor": Guard("service.delivery.fan_out", "job = job.evolve(after=pointer.key.sort)", "pass"),
    "budget-gate": Guard("domain.lifecycle.budgets", "if left <= 0), None)", "if False), None)"),
    "held-slots-skipped": Guard("domain.lifecycle.advance", "_pass_held_slots(task, facts) or ", ""),
    "snooze-takes-its-slot": Guard(
        "domain.lifecycle.holds.snooze", "if change.task.next_slot == ended.until:", "if False:"
    ),
    "snooze-keeps-task-open": Guard("domain.lifecycle.endings", " or task.snooze is not None:", ":"),
    "pause-ends-on-time": Guard(
        "domain.lifecycle.holds.timed_pause", "task.paused_until - SECOND", "task.paused_until"
    ),
    "away-gate": Guard("domain.lifecycle.holds.away", "if away is None or run", "if True or run"),
    "import-merges-settings": Guard(
        "service.admin.import_steps", "if patch or item is None:", "if item is None:"
    ),
    "import-pushes": Guard("service.admin.import_steps", "[put, *pushes.values()]", "[put]"),
    "export-texts": Guard("service.admin.exports", "if task is not None and task.texts:", "if False:"),
    "export-events": Guard("service.admin.exports", "if item is None or not item.body:", "if True:"),
    "settle-retried": Guard("service.wake", "+ pause >= seconds_left:", "+ pause >= 0:"),
    "answers-held": Guard(
        "local.dispatch.dispatcher",
        "self._held.extend((again_at, each._replace(first_try=False)) for each in page)",
        "[self._end(each.call.key, failed=True) for each in page]",
    ),
    "page-claim-conflict": Guard(
        "service.pages",
        "error = errors.get(key)",
        "error = None if isinstance(plan.result, OutgoingCall) else errors.get(key)",
    ),
    "page-settle-conflict": Guard(
        "service.pages", "lost.append(Answered(call, reply, first_try=False))", "pass"
    ),
    "lone-claim": Guard("service.pages", "and call.endpoint.once:", "and False:"),
    "lone-claim-sent": Guard("local.dispatch.dispatcher", "self._calls.let_send()", "pass"),
    "paused-meanwhile": Guard(
        "local.dispatch.dispatcher", " or self._ports.cache.cleared_at > opened.planned_at:", ":"
    ),
    "call-limit": Guard("service.pages", "and not admit(call):", "and False:"),
    "receivers-reserve": Guard("domain.call_limits", "return at_receiver < few", "return free > 0"),
    "peoples-reserve": Guard("domain.call_limits", "return of_person < few", "return True"),
    "receivers-take-turns": Guard("service.delivery.turns", "self._queues.move_to_end(receiver)", "pass"),
    "people-share-calls": Guard("service.delivery.turns", "people.move_to_end(share)", "pass"),
    "deletion-job": Guard(
        "service.admin.deletion", "wake_at=epoch(ports.clock.now()) + TAKE_OVER_SECONDS", "wake_at=None"
    ),
    "replay-after-deletion": Guard(
        "service.tools.create", "if earlier and find_item(", "if False and find_item("
    ),
    "cost-after-deletion": Guard("service.delivery.send", "self._cost_after_deletion(ports, reply)", "()"),
    "link-with-outcome": Guard(
        "service.tasks.commit",
        "+= trigger_writes(ports, before, change)",
        "+= [ports.store.commit([job]) or job for job in trigger_writes(ports, before, change)]",
    ),
    "link-cursor": Guard(
        "service.delivery.links",
        "commit(ports, loaded, change, [progress])",
        "commit(ports, loaded, change); ports.store.commit([progress])",
    ),
    "links-in-order": Guard("service.delivery.links", "if item.key.sort >= own.key.sort:", "if True:"),
    "events-in-order": Guard("service.delivery.fan_out", "if pointer.key.sort >= job.place:", "if True:"),
    "next-event-rings": Guard("domain.lifecycle.stamp", " or has_taken_one(before, after)", ""),
    "post-once": Guard("service.delivery.hooks", "if receipts and any(", "if False and any("),
    "circle-race": Guard("service.tools.triggers", "version_of(get_item(ports.store, key))", "None"),
    "erasure-job": Guard(
        "service.admin.erasure", "wake_at=epoch(ports.clock.now()) + TAKE_OVER_SECONDS", "wake_at=None"
    ),
}
