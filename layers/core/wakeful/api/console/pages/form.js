// Makes a task, or edits one.

import { Failure, get, tool } from "../api.js";
import { h } from "../dom.js";
import { EXAMPLES, PHRASES } from "../examples.js";
import { backLink, heading, notice, section, taskPath } from "../parts.js";
import { schedulePreview } from "../preview.js";
import { loadRequests } from "../requests.js";
import { act, redraw } from "../screen.js";
import { saveTask, valuesOf } from "../task-values.js";
import { zone } from "../time.js";
import { forPeople, scheduleWords } from "../words.js";

export function formPage({ taskId, example }) {
  const back = taskId ? taskPath(taskId) : "#/";
  let form, loaded;
  let problems = [];
  const typed = () => Object.fromEntries([...new FormData(form)].map(([name, text]) => [name, text.trim()]));
  const preview = schedulePreview(() => (form ? typed() : loaded.values), redraw);

  function oninput(event) {
    form = event.currentTarget;
    if (["when", "timezone", "maxRuns"].includes(event.target.name)) preview.ask();
  }

  function onsubmit(event) {
    event.preventDefault();
    form = event.currentTarget;
    act(async () => {
      try {
        const saved = await saveTask(loaded.task, typed());
        location.hash = taskPath(saved.taskId);
        const news = saved.existing ? "You already have this task." : taskId ? "Saved." : "Task created.";
        return [news, ...saved.warnings.map(forPeople)].join(" ");
      } catch (failure) {
        if (!(failure instanceof Failure)) throw failure;
        problems = failure.problems.map(forPeople);
        return null;
      }
    });
  }

  async function load() {
    const [options, task] = await Promise.all([
      tool("list_task_options"),
      taskId && get(`console/api/tasks/${taskId}`),
      loadRequests(),
    ]);
    const target = options.targets.some(({ name }) => name === "default") ? "default" : "inbox";
    const values = task ? valuesOf(task) : { timezone: zone, target, ...EXAMPLES[example] };
    if (values.when) preview.ask();
    return { task, values, targets: options.targets };
  }

  return {
    title: () => (taskId ? "Edit task" : "New task"),
    // Once only: an edit sends what differs from what the person saw, and leaves others' changes alone.
    load: async () => (loaded ??= await load()),
    render: ({ task, values, targets }) => [
      backLink(back, task?.title ?? "Tasks"),
      heading(task ? "Edit task" : "New task"),
      h(
        "form.task-form",
        { oninput, onsubmit, autocomplete: "off" },
        h("div.what.card.padded", whatAndWhen(task, values)),
        section("Next runs", preview.render(idleWords(task), Boolean(task))),
        h("div.how.card.padded", how(values, targets), more(values)),
        h(
          "div.save",
          problems.length > 0 && notice("bad", problems.join(" ")),
          h(
            "div.actions",
            h("button.button.primary", task ? "Save changes" : "Create task"),
            h("a.button.quiet", { href: back }, "Discard"),
          ),
        ),
      ),
    ],
  };
}

const idleWords = (task) =>
  task ? `Unchanged: ${scheduleWords(task.schedule)}.` : "Say when, and the next runs show here as you type.";

function field(label, control, hint) {
  const id = `field-${control.name}`;
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div.field",
    h("label", { for: id }, label),
    control,
    hint && h("p.muted", { id: `${id}-hint` }, hint),
  );
}

function input(values, name, attributes) {
  // The browser cannot point at a fault that is folded away.
  const oninvalid = (event) => event.target.closest("details")?.setAttribute("open", "");
  return h("input", { name, value: values[name], oninvalid, ...attributes });
}

function whatAndWhen(task, values) {
  const usePhrase = ({ currentTarget: { form, textContent } }) => {
    form.elements.when.value = textContent;
    form.elements.when.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const intent = { name: "intent", rows: 4, maxlength: 8000, required: true, dir: "auto" };
  const when = {
    required: !task,
    maxlength: 200,
    placeholder: task ? "Leave empty to keep the schedule" : null,
  };
  return [
    field(
      "Title",
      input(values, "title", { required: true, maxlength: 120, "data-focus": true, dir: "auto" }),
    ),
    !task?.spec.handler &&
      field(
        "What to do",
        h("textarea", intent, values.intent),
        "Say it in full: a run sees nothing but this.",
      ),
    field("When", input(values, "when", when), "In English or German, as a cron line, or “manual”."),
    h(
      "div.phrases",
      PHRASES.map((phrase) => h("button.chip", { type: "button", onclick: usePhrase }, phrase)),
    ),
  ];
}

function how(values, targets) {
  // An admin may have given the task a target that its owner cannot name.
  const known = targets.some(({ name }) => name === values.target)
    ? targets
    : [{ name: values.target }, ...targets];
  const option = ({ name, description }) => {
    const label =
      name === "inbox" ? "Nobody: just remind me" : description ? `${name}: ${description}` : name;
    return h("option", { value: name, selected: name === values.target }, label);
  };
  const approval = {
    type: "checkbox",
    name: "approval",
    value: "before-action",
    checked: Boolean(values.approval),
  };
  return [
    field("Run by", h("select", { name: "target" }, known.map(option))),
    h("label.choice", h("input", approval), "Ask me before each run"),
  ];
}

function more(values) {
  const dollars = (max) => ({ type: "number", min: 0.000001, max, step: "any" });
  return h(
    "details.options",
    h("summary", "Budget, time zone and stopping"),
    h(
      "div.pairs",
      field("Dollars a run", input(values, "usdPerRun", dollars(5))),
      field("Dollars a month", input(values, "usdPerMonth", dollars(200))),
      field("Time zone", input(values, "timezone", { list: "zones" })),
      field(
        "Stop after this many runs",
        input(values, "maxRuns", { type: "number", min: 1, max: 1_000_000 }),
      ),
    ),
    field("Stop when", input(values, "until", { maxlength: 1000, placeholder: "the parcel has arrived" })),
    h(
      "datalist",
      { id: "zones" },
      Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })),
    ),
  );
}
