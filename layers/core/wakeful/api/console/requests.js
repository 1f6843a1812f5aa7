// Approvals and questions that wait for the person.

import { get, tool } from "./api.js";
import { h } from "./dom.js";
import { badge, taskPath } from "./parts.js";
import { act, redraw } from "./screen.js";
import { time } from "./time.js";

// When a request leaves, another slides under the pointer. A click meant for the first must not answer it.
const SETTLE_MS = 800;
// Characters that show as nothing, or that reorder their neighbours, but for three that emoji and scripts need.
const HIDDEN = /((?![\t\n\r\u200c\u200d\ufe0f])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}])/u;

export let waitingCount = 0;

/** Oldest first, so that a new request moves none of the others. */
export async function loadRequests() {
  const { pending } = await get("v1/context");
  waitingCount = pending.length;
  return pending.reverse();
}

/** A function that draws requests, for the life of one page. */
export function requestCards({ linked }) {
  let ids = [];
  let settling = null;
  return (requests) => {
    const before = ids;
    ids = requests.map((request) => request.approvalId);
    if (before.some((id, place) => ids[place] && ids[place] !== id)) {
      clearTimeout(settling);
      settling = setTimeout(() => {
        settling = null;
        redraw();
      }, SETTLE_MS);
    }
    return requests.map((request) => card(request, linked, settling !== null));
  };
}

const exactly = (text) =>
  text.split(HIDDEN).map((piece, place) => {
    if (place % 2 === 0) return piece;
    const code = piece.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return h("mark", { title: "An invisible character" }, `U+${code}`);
  });

function card({ taskId, approvalId, kind, title, text, since, expiresAt }, linked, settling) {
  const question = kind === "question";
  const answer = (outcome, form) => {
    if (settling) return;
    const note = form.elements.note.value.trim() || undefined;
    act(async () => {
      await tool("resolve_task_approval", { taskId, approvalId, outcome, note });
      return outcome === "declined" ? "Declined." : question ? "Answer sent." : "Approved.";
    });
  };
  const button = (selector, label, outcome) => {
    const onclick = ({ currentTarget: { form } }) =>
      (outcome === "declined" || form.reportValidity()) && answer(outcome, form);
    return h(selector, { type: "button", "aria-disabled": settling, onclick }, label);
  };
  return h(
    "form.request.card",
    { "data-key": approvalId, onsubmit: (event) => event.preventDefault() },
    h(
      "div.item-head",
      badge("waiting", question ? "Question" : "Needs approval"),
      linked && h("h3", h("a", { href: taskPath(taskId), dir: "auto" }, title)),
      h("span.muted.when", time(since), expiresAt && [" · expires ", time(expiresAt)]),
    ),
    h("p.prose.exact", { dir: "auto" }, exactly(text)),
    h(
      "div.reply",
      h("textarea", {
        name: "note",
        rows: 1,
        maxlength: 8000,
        required: question,
        "aria-label": question ? "Your answer" : "Note for the run",
        placeholder: question ? "Your answer" : "Add a note (optional)",
      }),
      button("button.button.primary", question ? "Send answer" : "Approve", "approved"),
      button("button.button", "Decline", "declined"),
    ),
  );
}
