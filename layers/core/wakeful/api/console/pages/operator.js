// For the host key: targets, backlog, failing tasks and people, across the deployment.

import { call, collect, get } from "../api.js";
import { h } from "../dom.js";
import { badge, figures, heading, moreButton, notice, section, table, taskPath } from "../parts.js";
import { loadRequests } from "../requests.js";
import { act, refresh } from "../screen.js";
import { fromNow, time } from "../time.js";
import { number, plural } from "../words.js";

// Failing tasks are found by reading all open ones, so a large deployment is read on request.
const TASKS_A_PAGE = 1000;
const PEOPLE_SHOWN = 24;

export function operatorPage(onSpeakAs) {
  const state = { pages: 1 };
  const speakAs = (principal, text, address) =>
    h("button.link", { dir: "auto", onclick: () => onSpeakAs(principal, address) }, text);
  return {
    title: () => "Operator",
    refreshSeconds: 30,
    async load() {
      const getPage = (cursor) =>
        get("v1/tasks", { status: "active,paused,failed", limit: TASKS_A_PAGE, cursor });
      const [stats, { targets }, open, { version }] = await Promise.all([
        get("v1/stats"),
        get("v1/targets"),
        collect(["tasks", "unreadable"], state.pages, getPage),
        get("health"),
        // The person spoken as may be disabled, which must not close this page.
        loadRequests().catch(() => []),
      ]);
      return { stats, targets, version, ...open };
    },
    render({ stats, targets, version, tasks, unreadable, cursor }) {
      const failing = tasks.filter((task) => task.status === "failed" || task.consecutiveFailures > 0);
      const resume = () =>
        act(() => call("PUT", "v1/settings", { body: { paused: false } }).then(() => "Resumed."));
      return [
        heading("Operator", `The whole deployment · Wakeful ${version}`),
        stats.paused &&
          notice(
            "warn",
            "Wakeful is paused, so no run starts.",
            h("button.button", { onclick: resume }, "Resume all"),
          ),
        unreadable.length > 0 &&
          notice("bad", `These stored tasks cannot be read, and do not run: ${unreadable.join(", ")}`),
        backlog(stats, tasks.length, failing.length, cursor ? "+" : ""),
        section("Targets", targets.length ? targetTable(targets, stats.queued) : noTargets()),
        section(
          "Failing tasks",
          failing.length ? failingTable(failing, speakAs) : h("p.card.padded.muted", "No task is failing."),
          cursor &&
            h("p.more.muted", `Only the first ${number(tasks.length)} open tasks have been looked at.`),
          moreButton(cursor, state, refresh, "Look at more"),
        ),
        tasks.length > 0 && section("People with the most open tasks", people(tasks, speakAs)),
      ];
    },
  };
}

function backlog({ dueNow, oldestDue, queued, capped }, open, failing, orMore) {
  const counted = (count) => `${number(count)}${capped && count ? "+" : ""}`;
  return figures([
    ["Open tasks", number(open) + orMore],
    ["Due now", counted(dueNow), oldestDue && ["oldest ", time(oldestDue, fromNow(oldestDue))]],
    ["Queued runs", counted(Object.values(queued).reduce((sum, count) => sum + count, 0))],
    ["Failing tasks", number(failing) + orMore, null, failing > 0 && "bad"],
  ]);
}

const noTargets = () =>
  h(
    "p.card.padded.muted",
    "No target is registered, so every task is a plain reminder. To have an agent do the work, start ",
    h("code", "wakeful serve --exec COMMAND"),
    " or register one with ",
    h("code", "PUT /v1/targets/default"),
    ".",
  );

function targetTable(targets, queued) {
  const row = ({ name, kind, description, url, arn, models, paused, maxConcurrent }) => {
    const change = () => call("PUT", `v1/targets/${encodeURIComponent(name)}`, { body: { paused: !paused } });
    const onclick = () =>
      act(() => change().then(() => `${name} is ${paused ? "taking runs again" : "paused"}.`));
    const verb = paused ? "Resume" : "Pause";
    return [
      name,
      [h("strong", name), description && h("p.muted", description)],
      [kind, h("p.muted.address", url ?? arn ?? [models?.balanced ?? []].flat().join(", "))],
      [`${number(queued[name] ?? 0)} queued`, maxConcurrent && h("p.muted", `${maxConcurrent} at a time`)],
      badge(paused ? "paused" : "active"),
      h("button.button", { "aria-label": `${verb} ${name}`, onclick }, verb),
    ];
  };
  return table(
    "Targets",
    ["Name", "Kind", "Backlog", "Status", h("span.unseen", "Action")],
    targets.map(row),
  );
}

function failingTable(tasks, speakAs) {
  const row = ({
    taskId,
    title,
    principal,
    createdBy,
    target,
    status,
    consecutiveFailures,
    lastResult: last,
  }) => [
    taskId,
    [speakAs(principal, title, taskPath(taskId)), h("p.muted", `${createdBy.name} · ${target}`)],
    status === "failed"
      ? badge("failed")
      : badge(
          "expired",
          `Last ${consecutiveFailures > 1 ? plural(consecutiveFailures, "run") : "run"} failed`,
        ),
    last && [h("p.address", last.summary), h("p.muted", time(last.at))],
  ];
  const latestFirst = tasks.toSorted((a, b) =>
    (b.lastResult?.at ?? "").localeCompare(a.lastResult?.at ?? ""),
  );
  return table("Failing tasks", ["Task", "Status", "Last error"], latestFirst.map(row));
}

function people(tasks, speakAs) {
  const busiest = [...Map.groupBy(tasks, (task) => task.principal)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const row = ([principal, own]) =>
    h(
      "li.card",
      { "data-key": principal },
      speakAs(principal, own[0].createdBy.name, "#/"),
      h("span.muted", plural(own.length, "task")),
    );
  return h("ul.people", busiest.slice(0, PEOPLE_SHOWN).map(row));
}
