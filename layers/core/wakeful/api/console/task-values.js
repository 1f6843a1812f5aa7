// Between the form's fields, which are all text, and the arguments of the tools.

import { tool } from "./api.js";
import { scheduleOf } from "./preview.js";

const OPTIONS = ["title", "intent", "target", "approval", "until", "maxRuns"];
const LIMITS = ["usdPerRun", "usdPerMonth"];

export function valuesOf({ spec, timezone }) {
  const all = { ...spec, ...spec.budget, approval: spec.approval === "before-action" ? spec.approval : "" };
  return {
    timezone,
    ...Object.fromEntries([...OPTIONS, ...LIMITS].map((name) => [name, String(all[name] ?? "")])),
  };
}

const given = (values, names) =>
  Object.fromEntries(names.filter((n) => values[n]).map((n) => [n, values[n]]));
const budgetOf = (values) => (LIMITS.some((name) => values[name]) ? given(values, LIMITS) : undefined);

export function saveTask(task, typed) {
  if (task) return saveEdit(task, typed);
  const spec = { ...given(typed, OPTIONS), budget: budgetOf(typed), schedule: scheduleOf(typed.when) };
  return tool("create_task", spec, typed.timezone);
}

async function saveEdit(task, typed) {
  const before = valuesOf(task);
  // A browser rewrites the line breaks of a field that nobody touched.
  const plain = (text = "") => text.replace(/\r\n?/g, "\n");
  const changed = (name) => plain(typed[name]) !== plain(before[name]);
  const removed = (name) => changed(name) && !typed[name];
  const send = (changes) => tool("update_task", { taskId: task.taskId, ...changes }, typed.timezone);

  const moved = typed.timezone && changed("timezone") && { ...task.spec.schedule, timezone: typed.timezone };
  const lifted = LIMITS.some(removed);
  const saved = await send({
    ...given(typed, OPTIONS.filter(changed)),
    schedule: typed.when ? scheduleOf(typed.when) : moved || undefined,
    budget: !lifted && LIMITS.some(changed) ? budgetOf(typed) : undefined,
    clear: [...OPTIONS.filter(removed), ...(lifted ? ["budget"] : [])],
  });
  // An update keeps a limit that it leaves out, so lifting one of the two takes a second call.
  if (lifted && budgetOf(typed)) await send({ budget: budgetOf(typed) });
  return saved;
}
