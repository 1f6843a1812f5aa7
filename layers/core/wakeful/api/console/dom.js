// Building elements, and bringing those on the page up to date. A string only ever becomes a text node.

const handlers = new WeakMap();

function dispatch(event) {
  handlers.get(event.currentTarget)[event.type]?.(event);
}

function listen(element, byType) {
  handlers.set(element, byType);
  for (const type of Object.keys(byType)) element.addEventListener(type, dispatch);
}

const isNothing = (value) => value === null || value === undefined || value === false;
const nodesOf = (children) =>
  [children]
    .flat(Infinity)
    .filter((child) => !isNothing(child) && child !== "")
    .map((child) => (child instanceof Node ? child : new Text(child)));

/** `h("a.button.quiet", {href, onclick}, "Edit")`. The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const byType = {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (isNothing(value)) continue;
    if (name.startsWith("on")) byType[name.slice(2)] = value;
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  listen(element, byType);
  element.append(...nodesOf(children));
  return element;
}

/**
 * Make `parent` hold `children`, keeping each element that is already there, and with it the focus, typed
 * text, a selection and an opened <details>. Siblings that can come and go are told apart by `data-key`.
 */
export function update(parent, children) {
  const focused = document.activeElement;
  updateChildren(parent, nodesOf(children));
  // Moving an element takes the focus from it.
  if (focused?.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
}

const identity = (node) => `${node.nodeName} ${node.classList?.[0] ?? ""} ${node.dataset?.key ?? ""}`;

function updateChildren(parent, wanted) {
  const present = Map.groupBy(parent.childNodes, identity);
  const nodes = wanted.map((node) => {
    const kept = present.get(identity(node))?.shift();
    return kept ? updateNode(kept, node) : node;
  });
  for (const unused of [...present.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function updateNode(kept, wanted) {
  if (kept instanceof Text) {
    if (kept.data !== wanted.data) kept.data = wanted.data;
    return kept;
  }
  for (const name of kept.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) kept.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (name !== "open" && kept.getAttribute(name) !== value) kept.setAttribute(name, value);
  }
  listen(kept, handlers.get(wanted) ?? {});
  updateChildren(kept, [...wanted.childNodes]);
  return kept;
}

export function debounced(action, delayMs) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  };
}
