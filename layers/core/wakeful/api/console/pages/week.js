// Seven days around today: for each task, what ran and what is coming.

import { collect, get } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import {
  badge,
  empty,
  figures,
  heading,
  moreButton,
  newTaskButton,
  noMatch,
  searchBox,
  taskPath,
} from "../parts.js";
import { loadRequests } from "../requests.js";
import { refresh } from "../screen.js";
import { calendarDate, clock, dateOf, dayAndClock, zone } from "../time.js";
import { dollars, number, scheduleWords, statusOf } from "../words.js";

// The server's limit.
const MAX_WEEKS_AWAY = 13;
const PAGES_AT_ONCE = 5;
const LEGEND = ["delivered", "skipped", "failed", "missed", "waiting", "running", "coming"];

export function weekPage() {
  const state = { week: 0, query: "", pages: 1 };
  const goTo = (week, label, ...content) => {
    const barred = Math.abs(week) > MAX_WEEKS_AWAY;
    const onclick = () => {
      if (barred) return;
      state.week = week;
      refresh();
    };
    return h("button.button", { "aria-label": label, "aria-disabled": barred, onclick }, content);
  };
  return {
    title: () => "Week",
    refreshSeconds: 30,
    async load() {
      const { week, query, pages } = state;
      const getPage = (cursor) => get("console/api/timeline", { week, query, cursor });
      const [timeline] = await Promise.all([
        collect(["tasks"], pages * PAGES_AT_ONCE, getPage),
        loadRequests(),
      ]);
      return { ...timeline, query };
    },
    render: ({ dates, tasks, cursor, query }) => [
      heading(
        "Week",
        `${calendarDate(dates[0])} to ${calendarDate(dates.at(-1))} · ${zone}`,
        newTaskButton(),
      ),
      totals(tasks.flatMap((task) => task.days.flat())),
      h(
        "div.toolbar",
        h(
          "div.actions",
          goTo(state.week - 1, "Earlier week", icon("back")),
          goTo(0, null, "Today"),
          goTo(state.week + 1, "Later week", icon("forward")),
        ),
        searchBox(state, refresh),
      ),
      tasks.length ? grid(dates, tasks) : nothing(query),
      moreButton(cursor, state, refresh),
    ],
  };
}

function totals(marks) {
  const count = (tone) =>
    marks.reduce((sum, mark) => sum + (statusOf(mark.status).tone === tone ? mark.count : 0), 0);
  return figures([
    ["Delivered", number(count("good"))],
    ["Failed or missed", number(count("bad")), null, count("bad") > 0 && "bad"],
    ["Coming", number(count("coming"))],
    ["Spent", dollars(marks.reduce((sum, mark) => sum + mark.costUsd, 0))],
  ]);
}

function grid(dates, tasks) {
  const today = dateOf();
  const dayHead = (date) =>
    h(
      "th",
      { scope: "col", "aria-current": date === today && "date" },
      h("span", calendarDate(date, { weekday: "short" })),
      " ",
      h("strong", calendarDate(date, { day: "numeric" })),
    );
  // By title, because rows that followed the next run would trade places while one reads.
  const rows = tasks.toSorted((a, b) => a.title.localeCompare(b.title, "en", { numeric: true }));
  return [
    h(
      "table.week.card",
      h("thead", h("tr", h("th.name", { scope: "col" }, "Task"), dates.map(dayHead))),
      h(
        "tbody",
        rows.map((task) => row(task, dates, today)),
      ),
    ),
    h(
      "p.legend",
      { "aria-hidden": true },
      LEGEND.map((status) => badge(status)),
    ),
  ];
}

function row({ taskId, title, schedule, days, shownFrom }, dates, today) {
  const leftOut =
    shownFrom && h("p.muted.left-out", `Too many runs to count before ${dayAndClock(shownFrom)}`);
  const name = [
    h("a", { href: taskPath(taskId), dir: "auto" }, title),
    h("p.muted", scheduleWords(schedule)),
  ];
  return h(
    "tr",
    { "data-key": taskId },
    h("th.name", { scope: "row" }, name, leftOut),
    days.map((marks, place) => h("td", { "data-today": dates[place] === today }, marks.map(mark))),
  );
}

function mark({ status, at, count }) {
  const { label, tone, icon: name } = statusOf(status);
  const words = count === 1 ? `${label}, ${clock(at)}` : `${label}, ${number(count)} times from ${clock(at)}`;
  return h(
    `span.mark.${tone}`,
    { role: "img", "aria-label": words, title: words },
    icon(name),
    count === 1 ? h("span.detail", clock(at)) : h("span", count, h("span.detail", " times")),
  );
}

const nothing = (query) =>
  query
    ? noMatch(query)
    : empty("week", h("h2", "A quiet week"), "No task ran on these days, and none is due on them.");
