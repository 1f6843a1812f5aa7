// The next runs of a schedule, while it is being typed.

import { Failure, tool } from "./api.js";
import { debounced, h } from "./dom.js";
import { icon } from "./icons.js";
import { dayAndClock, fromNow, time } from "./time.js";
import { capital, forPeople, scheduleWords } from "./words.js";

const TYPING_PAUSE_MS = 250;
const RUNS_SHOWN = 5;
// The server tells these from words by itself. For the rest, saying `phrase` gets advice about words.
const NOT_WORDS = /^(@\w+|manual|[\d*][\d*,/-]* [\d*][\d*,/-]*( \S+){3,5})$/i;

export const scheduleOf = (text) => (NOT_WORDS.test(text) ? text : { kind: "phrase", text });

/** `read` gives `{when, timezone, maxRuns}` as the form has them now. */
export function schedulePreview(read, onChange) {
  let latest = 0;
  let result = null;

  async function ask() {
    const mine = ++latest;
    const { when, timezone, maxRuns } = read();
    const task = { title: "Preview", intent: "Preview", target: "inbox", maxRuns, count: RUNS_SHOWN };
    const found = when
      ? await tool("preview_task", { ...task, schedule: scheduleOf(when) }, timezone).catch(
          (failure) => failure,
        )
      : null;
    if (mine !== latest) return;
    result = found;
    onChange();
  }

  return {
    ask: debounced(ask, TYPING_PAUSE_MS),
    render: (idle, editing) =>
      h(
        "div.preview.card.padded",
        { role: "status" },
        result ? answered(result, editing) : h("p.muted", idle),
      ),
  };
}

const remark = (text) => h("p.remark", icon("alert"), h("span", forPeople(text)));

function answered(result, editing) {
  if (result instanceof Failure) {
    // A preview is of a new task, and so counts toward the quota. An edit does not.
    const saveAnyway = editing && result.code === "limit";
    return saveAnyway ? h("p.muted", "The schedule is checked when you save.") : result.problems.map(remark);
  }
  const run = (at) => h("li", time(at, capital(dayAndClock(at))), " ", h("span.muted", fromNow(at)));
  return [
    h("p.understood", scheduleWords(result.schedule)),
    result.nextRuns.length > 0 && h("ol", result.nextRuns.map(run)),
    result.warnings.map(remark),
  ];
}
