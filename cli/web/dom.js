// Elements are made here, from text that is never read as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener, and may fail with a message.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, (event) => attempt(() => value(event)));
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[K]} */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(label: string, click: () => unknown, attributes?: Attributes) => HTMLElement} */
export const button = (label, click, attributes = {}) =>
  html("button", { type: "button", "data-key": label, click, ...attributes }, label);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const panel = (title, ...children) =>
  html("section", { class: "panel" }, title && html("h2", {}, title), ...children);

/** @type {(label: string, options: string[][], chosen: string, change: (value: string) => unknown) => HTMLElement} */
export function select(label, options, chosen, change) {
  const items = options.map(([value, text]) =>
    html("option", { value, selected: value === chosen }, text),
  );
  /** @type {HTMLSelectElement} */
  const list = html(
    "select",
    { "aria-label": label, "data-key": label, change: () => change(list.value) },
    ...items,
  );
  return html("label", {}, html("span", {}, label), list);
}

/** @type {(label: string, placeholder: string, action: string, submit: (text: string) => unknown) => HTMLElement} */
export function field(label, placeholder, action, submit) {
  const input = html("input", {
    "data-key": label,
    placeholder,
    spellcheck: "false",
    autocapitalize: "off",
    required: true,
  });
  /** @param {Event} event */
  const send = (event) => {
    event.preventDefault();
    return submit(input.value.trim());
  };
  return html(
    "form",
    { class: "row", submit: send },
    html("label", {}, html("span", {}, label), input),
    html("button", {}, action),
  );
}

/** @type {(id: string, text: string) => void} */
export function setText(id, text) {
  const element = document.getElementById(id);
  if (element && element.textContent !== text) element.textContent = text;
}

/** Runs `work`, and shows why if it fails. @param {() => unknown} work */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError") setText("error", error.message);
  }
}

/** Replaces what `parent` holds, and keeps the focus and the typed text of elements with the same key. @type {(parent: Element, ...children: Node[]) => void} */
export function redraw(parent, ...children) {
  const key =
    parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  /** @returns {NodeListOf<HTMLInputElement>} */
  const fields = () => parent.querySelectorAll("input, textarea");
  const typed = new Map([...fields()].map((field) => [field.dataset.key, field.value]));
  parent.replaceChildren(...children);
  for (const field of fields()) field.value = typed.get(field.dataset.key) ?? "";
  const same = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (same instanceof HTMLElement || same instanceof SVGElement)
    same.focus({ preventScroll: true });
}

/** @type {(milliseconds: number, signal?: AbortSignal) => Promise<void>} */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}
