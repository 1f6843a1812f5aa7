// One task: what it does, what it costs, each of its runs, and the ways to steer it.

import { collect, get, tool } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { backLink, badge, heading, moreButton, notice, prose, section, taskPath } from "../parts.js";
import { loadRequests, requestCards } from "../requests.js";
import { runRow } from "../runs.js";
import { act, refresh } from "../screen.js";
import { dayAndClock, fromNow, time } from "../time.js";
import { capital, dollars, plural, scheduleWords } from "../words.js";

const OPEN = ["active", "paused", "failed"];

export function taskPage(taskId) {
  const state = { pages: 1 };
  const cards = requestCards({ linked: false });
  return {
    title: ({ task }) => task.title,
    refreshSeconds: 5,
    async load() {
      const [task, { runs, cursor }] = await Promise.all([
        get(`console/api/tasks/${taskId}`),
        collect(["runs"], state.pages, (cursor) => tool("list_task_runs", { taskId, cursor })),
        loadRequests(),
      ]);
      return { task, runs, cursor };
    },
    render: ({ task, runs, cursor }) => [
      backLink("#/", "Tasks"),
      heading(task.title, [badge(task.status), " ", scheduleWords(task.schedule)], actions(task)),
      task.status === "failed" && notice("bad", whyFailed(task)),
      cards(task.request ? [task.request] : []),
      h(
        "div.columns",
        h(
          "div.wide",
          section("What it does", h("div.card.padded", prose(task.intent ?? handlerWords(task.spec)))),
          section(
            "Runs",
            runs.length ? h("ul.rows.card", runs.map(runRow)) : h("p.card.padded.muted", noRuns(task)),
            moreButton(cursor, state, refresh, "Show older"),
          ),
        ),
        h(
          "div.narrow",
          section("Spend this month", spend(task)),
          section("Details", details(task)),
          changes(task),
        ),
      ),
    ],
  };
}

function actions({ taskId, title, status, runStatus }) {
  if (!OPEN.includes(status)) return [];
  const button = (key, name, news, ...label) => {
    const onclick = () => act(() => tool(name, { taskId }).then(() => news));
    return h("button.button", { "data-key": key, onclick }, label);
  };
  const cancel = () => {
    const sure = confirm(`Cancel “${title}” for good? Its history is kept, but it cannot be resumed.`);
    if (sure) act(() => tool("cancel_task", { taskId }).then(() => "Cancelled."));
  };
  return [
    status !== "failed" && !runStatus && button("run", "run_task_now", "Started.", icon("play"), "Run now"),
    status === "active"
      ? button("switch", "pause_task", "Paused.", icon("pause"), "Pause")
      : button("switch", "resume_task", "Resumed.", icon("clock"), "Resume"),
    h("a.button", { href: `${taskPath(taskId)}/edit` }, "Edit"),
    h("button.button.danger", { onclick: cancel }, "Cancel task"),
  ];
}

function whyFailed({ spec, consecutiveFailures }) {
  if (spec.schedule.kind === "once") return "Its one run did not succeed. Edit it to give it a new time.";
  return `It stopped after ${plural(consecutiveFailures, "failed run")} in a row. Mend the cause, then resume it.`;
}

const handlerWords = ({ handler, args }) => `Call ${handler} with ${JSON.stringify(args ?? {}, null, 2)}`;

const noRuns = ({ nextRunAt, fireCount }) => [
  fireCount ? "No runs in the last 90 days." : "No runs yet.",
  nextRunAt && ` The next is due ${dayAndClock(nextRunAt)}.`,
];

function spend({ spentUsd, budget }) {
  const most = budget?.usdPerMonth;
  const tone = spentUsd >= most ? "bad" : spentUsd >= 0.8 * most ? "warn" : "busy";
  return h(
    "div.spend.card.padded",
    h(
      "p",
      h("strong", dollars(spentUsd)),
      h("span.muted", most ? ` of ${dollars(most)}` : " with no budget"),
    ),
    most && h("progress", { max: most, value: spentUsd, "data-tone": tone, "aria-label": "Budget spent" }),
    spentUsd >= most && h("p", "The budget is spent. Runs are skipped until next month (UTC), or a raise."),
    budget?.usdPerRun && h("p.muted", `At most ${dollars(budget.usdPerRun)} a run`),
  );
}

function details({ spec, nextRunAt, timezone, approval, channelId, taskId }) {
  const rows = [
    [
      "Next run",
      nextRunAt ? [time(nextRunAt, capital(dayAndClock(nextRunAt))), `, ${fromNow(nextRunAt)}`] : "None",
    ],
    ["Time zone", timezone],
    ["Run by", spec.target === "inbox" ? "Nobody: it is a reminder" : spec.target],
    ["Approval", approval === "never" ? "Not needed" : "Before each run"],
    ["Stops when", spec.until],
    ["Stops after", spec.maxRuns && plural(spec.maxRuns, "run")],
    ["Events", spec.events?.join(", ")],
    ["Precheck", spec.precheck?.name],
    ["Model", spec.modelTier],
    ["Skills", spec.skills?.join(", ")],
    ["Connectors", spec.connectors && (spec.connectors.join(", ") || "None")],
    ["Pushed to", spec.notifiers?.join(", ")],
    ["Channel", channelId],
    ["Id", h("code", taskId)],
  ];
  return h(
    "dl.facts.card.padded",
    rows.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

const changes = (task) =>
  section(
    "Changes",
    h(
      "ul.changes.card.padded",
      task.changes.toReversed().map(({ at, by, action, reason }) => {
        const what = action === "run" ? "Started" : capital(action);
        return h("li", h("p", `${what} by ${by}`, reason && `: ${reason}`), h("p.muted", time(at)));
      }),
    ),
  );
