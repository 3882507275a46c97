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

/** One that is `disabled` keeps the focus, which the attribute of that name would drop. @type {(label: string, click: () => unknown, attributes?: Attributes) => HTMLElement} */
export const button = (label, click, { disabled, ...attributes } = {}) =>
  html(
    "button",
    {
      type: "button",
      "data-key": label,
      "aria-disabled": disabled && "true",
      click: () => disabled || click(),
      ...attributes,
    },
    label,
  );

/** @type {(...children: Child[]) => HTMLElement} */
export const row = (...children) => html("div", { class: "row" }, ...children);

/** @type {(text: string, control: HTMLElement) => HTMLElement} */
export const labelled = (text, control) => html("label", {}, html("span", {}, text), control);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const panel = (title, ...children) =>
  html("section", { class: "panel" }, title && html("h2", {}, title), ...children);

/** @type {(name: string, options: string[][], chosen: string, attributes?: Attributes) => HTMLSelectElement} */
export const menu = (name, options, chosen, attributes = {}) =>
  html(
    "select",
    { "aria-label": name, "data-key": name, ...attributes },
    ...options.map(([value, text]) => html("option", { value, selected: value === chosen }, text)),
  );

/** @type {(name: string, placeholder: string, attributes?: Attributes) => HTMLInputElement} */
export const textBox = (name, placeholder, attributes = {}) =>
  html("input", {
    "data-key": name,
    placeholder,
    spellcheck: "false",
    autocapitalize: "off",
    ...attributes,
  });

/** @type {(submit: () => unknown, attributes: Attributes, ...children: Child[]) => HTMLElement} */
export function form(submit, attributes, ...children) {
  /** @param {Event} event */
  const send = (event) => {
    event.preventDefault();
    return submit();
  };
  return html("form", { submit: send, ...attributes }, ...children);
}

/** @type {(label: string, placeholder: string, action: string, submit: (text: string) => unknown) => HTMLElement} */
export function field(label, placeholder, action, submit) {
  const input = textBox(label, placeholder, { required: true });
  const send = html("button", { "data-key": action }, action);
  return form(() => submit(input.value.trim()), { class: "row" }, labelled(label, input), send);
}

/** With no message, it takes the last one away. @type {(message?: string, remedy?: Node) => void} */
export function showError(message, remedy) {
  const parts = message ? [html("p", {}, message), remedy ?? ""] : [];
  document.getElementById("error")?.replaceChildren(...parts);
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
    if (error instanceof Error && error.name !== "AbortError") showError(error.message);
  }
}

/** Where the focus goes when what had it is gone: the board, or else anything near. */
const REFUGES = [".cell[tabindex='0']", ".stage button", "button", "a[href]"];

/** Focuses the first of `selectors` that `parent` shows. @type {(parent: ParentNode, ...selectors: string[]) => void} */
export function focusFirst(parent, ...selectors) {
  const all = selectors.flatMap((selector) => [...parent.querySelectorAll(selector)]);
  const shown = all.find(
    (element) => element.checkVisibility() && !element.closest(":disabled, [inert]"),
  );
  if (shown instanceof HTMLElement || shown instanceof SVGElement)
    shown.focus({ preventScroll: true });
}

/**
 * Replaces what `parent` holds. A child that it already has is left alone, so its menus stay open. The
 * focus and typed text pass to the elements with the same key, or the focus to the first of its kind.
 * @type {(parent: Element, ...children: Node[]) => void}
 */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  /** @returns {NodeListOf<HTMLInputElement>} */
  const fields = () => parent.querySelectorAll("input, textarea");
  const typed = new Map([...fields()].map((field) => [field.dataset.key, field.value]));
  for (const old of [...parent.childNodes]) if (!children.includes(old)) old.remove();
  children.forEach((child, place) => {
    if (parent.childNodes[place] !== child)
      parent.insertBefore(child, parent.childNodes[place] ?? null);
  });
  for (const field of fields()) field.value ||= typed.get(field.dataset.key) ?? "";
  if (!focused || focused.isConnected) return;
  const key = focused.getAttribute("data-key") ?? "";
  const kind = key.split(" ")[0];
  focusFirst(
    parent,
    `[data-key="${CSS.escape(key)}"]`,
    `[data-key^="${CSS.escape(kind)} "]`,
    ...REFUGES,
  );
}

/** @type {(milliseconds: number, signal?: AbortSignal) => Promise<void>} */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

/** Writes a number in full, in groups of three digits. */
export const exact = new Intl.NumberFormat("en");
