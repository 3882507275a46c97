// What every page with a board shares: the board under its title, and stepping along a line.

import { current, link } from "./address.js";
import { button, focusFirst, html } from "./dom.js";

/** @type {(title: string, isOver: boolean, board: HTMLElement, controls: HTMLElement) => HTMLElement} */
export const stage = (title, isOver, board, controls) =>
  html(
    "section",
    { class: isOver ? "stage ended" : "stage" },
    html("h2", {}, title),
    board,
    controls,
  );

/** Brings the board into view, and the focus with it, after a form further down has changed it. @param {string} [selector] */
export function reveal(selector = ".cell[tabindex='0']") {
  focusFirst(document, selector, ".stage button");
  scrollTo(0, 0);
}

/** A side must pass if its one move is not on the board. @param {View} view */
export const mustPass = ({ moves }) => moves.length === 1 && moves[0].move === "pass";

/** Whose turn it is, or how the game has ended. @param {View} view */
export function state(view) {
  const { alert } = view.diagram;
  if (view.ending) return alert && !view.moves.length ? `${view.ending} by ${alert}` : view.ending;
  const mover = view.sides[view.to_move];
  if (mustPass(view)) return `${mover} has no move, and must pass`;
  return `${mover} to move${alert && `, in ${alert}`}`;
}

/** Discs fall, and a heap has no sides. @param {View} view */
const canTurn = ({ diagram }) => !["connect4", "heap"].includes(diagram.look);

/** The address of a ply of the line, or of a move from there. The rest of the line stays if it can. @type {(view: View, ply: number, move?: string) => string} */
export function linkTo(view, ply, move) {
  const moves = view.line.map(({ move }) => move);
  const isKept = move === undefined || moves[ply] === move;
  const line = isKept ? moves : [...moves.slice(0, ply), move];
  const reached = move === undefined ? ply : ply + 1;
  return link({
    moves: line,
    ply: reached < line.length ? reached : null,
    ...(!isKept && { title: null }),
  });
}

/** What the keys of the last stepper do. They work while it is shown, and on its page. */
let keys = { page: "", steps: new Map() };

addEventListener("keydown", (event) => {
  const take = keys.page === current().page && keys.steps.get(event.key);
  const isTyping =
    event.target instanceof Element && event.target.matches("input, textarea, select");
  const isShown = document.querySelector(".stepper");
  if (!take || !isShown || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  take();
});

/** The buttons that step along the line and turn the board, and their keys. @param {View} view */
export function stepper(view) {
  const end = view.line.length;
  /** @param {number} ply */
  const step = (ply) => location.assign(linkTo(view, Math.min(Math.max(ply, 0), end)));
  // Keys may come faster than positions are drawn, so steps start from the address.
  const reached = () => Number(current().params.get("ply") ?? end);
  const steps = {
    Home: () => step(0),
    ArrowLeft: () => step(reached() - 1),
    ArrowRight: () => step(reached() + 1),
    End: () => step(end),
  };
  keys = { page: current().page, steps: new Map(Object.entries(steps)) };
  const turn = () => location.assign(link({ turned: current().params.has("turned") ? null : 1 }));
  return html(
    "div",
    { class: "row stepper" },
    button("First", steps.Home, { disabled: !view.ply, title: "Home" }),
    button("Back", steps.ArrowLeft, { disabled: !view.ply, title: "Left arrow" }),
    button("Forward", steps.ArrowRight, { disabled: view.ply === end, title: "Right arrow" }),
    button("Last", steps.End, { disabled: view.ply === end, title: "End" }),
    button("Turn", turn, { hidden: !canTurn(view) }),
  );
}

/** The moves of the line, as numbered links. With `marksTree`, those outside the tree look so. @type {(view: View, marksTree?: boolean) => HTMLElement} */
export function line(view, marksTree = false) {
  let number = 0;
  const plies = view.line.map(({ label, side }, before) => {
    const isNew = !before || (side === view.first && view.line[before - 1].side !== side);
    number += Number(isNew);
    const isOutside = marksTree && view.in_tree[before] === false;
    const attributes = {
      href: linkTo(view, before + 1),
      class: isOutside && "outside",
      title: isOutside && "Not in the tree",
      "aria-current": before + 1 === view.ply && "step",
      "data-key": `ply ${before}`,
      // The line is one stop for Tab, and the arrow keys move along it.
      tabindex: before === Math.max(view.ply - 1, 0) ? 0 : -1,
    };
    const prefix = isNew && html("small", {}, `${number}${side === view.first ? "." : "…"}`);
    return html("span", {}, prefix, html("a", attributes, label));
  });
  const none = !plies.length && html("span", { class: "muted" }, "No moves yet.");
  return html("div", { class: "line scrolls" }, ...plies, none);
}
