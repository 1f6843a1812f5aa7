// Asks for a token or the host key.

import { h } from "../dom.js";
import { logo } from "../header.js";
import { notice } from "../parts.js";

export function signInPage(problem, onKey) {
  const onsubmit = (event) => {
    event.preventDefault();
    const { key, stay } = event.target.elements;
    onKey(key.value.trim(), stay.checked);
  };
  const input = {
    name: "key",
    type: "password",
    required: true,
    "data-focus": true,
    autocomplete: "current-password",
  };
  return {
    title: () => "Sign in",
    render: () =>
      h(
        "form.sign-in.card",
        { onsubmit },
        logo(),
        h("h1", "Sign in to Wakeful"),
        problem && notice("bad", problem),
        h("label.field", h("span", "Your token, or the host key"), h("input", input)),
        h("label.choice", h("input", { name: "stay", type: "checkbox" }), "Stay signed in on this device"),
        h("button.button.primary", "Sign in"),
        h(
          "p.muted",
          "Ask whoever runs Wakeful for a token. If that is you: ",
          h("code", "wakeful serve"),
          " prints a link that signs you in, and on AWS the host key is in Secrets Manager.",
        ),
      ),
  };
}
