// A button that is replaced between press and release gets no click, so a page that redraws by itself
// waits for the release.

import { pause } from "./dom.js";

let pressed = Promise.resolve();

/** @type {(target: EventTarget | null, ends: string[]) => void} */
function hold(target, ends) {
  if (!(target instanceof Element && target.closest("button, a"))) return;
  const gesture = new AbortController();
  const { signal } = gesture;
  for (const end of ends) addEventListener(end, () => gesture.abort(), { signal });
  // The click and the change of address that it makes come just after the release.
  pressed = new Promise((end) => signal.addEventListener("abort", end)).then(() => pause(50));
}

addEventListener("pointerdown", ({ target, button }) => {
  if (!button) hold(target, ["pointerup", "pointercancel", "blur"]);
});
addEventListener("keydown", ({ target, key, repeat }) => {
  if (key === " " && !repeat) hold(target, ["keyup", "blur"]);
});

/** Waits until no button is held down. */
export const released = () => pressed;
