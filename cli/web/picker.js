// A board on which a move is picked by clicks: a card if there are hands, then each cell of the
// move's path, then one of the moves that are still alike.

import { board, card, describe } from "./board.js";
import { button, html, redraw } from "./dom.js";

/** @type {(view: View, options: {turned?: boolean, hint?: number, play?: (move: string) => unknown}) => HTMLElement} */
export function picker(view, { turned = false, hint, play }) {
  const { look, hands, columns, caption } = view.diagram;
  const legal = play ? view.moves : [];
  const hasHand = hands[view.to_move].length > 0;
  const last = view.siblings.find(({ move }) => move === view.line[view.ply - 1]?.move);
  const table = html("div", { class: "table", "data-look": look });
  /** @type {number[]} */
  let picked = [];
  let chosenCard = 0;

  /** @param {number[]} cells */
  const through = (cells) =>
    legal.filter(
      ({ path, choice }) =>
        (!hasHand || choice === chosenCard) && cells.every((cell, step) => path[step] === cell),
    );

  /** @param {number} clicked */
  function click(clicked) {
    // A disc falls, so any cell of its column will do.
    const dropped =
      look === "connect4" && legal.find(({ path }) => path[0] % columns === clicked % columns);
    const cell = dropped ? dropped.path[0] : clicked;
    const again = picked.length === 1 && picked[0] === cell ? [] : [cell];
    picked = [[...picked, cell], again].find((cells) => through(cells).length) ?? [];
    const moves = through(picked);
    if (picked.length && moves.length === 1 && moves[0].path.length === picked.length)
      return play?.(moves[0].move);
    draw();
  }

  function marks() {
    /** @type {Map<number, string[]>} */
    const classes = new Map();
    /** @type {(cells: number[], name: string) => void} */
    const mark = (cells, name) =>
      cells.forEach((cell) => classes.set(cell, [...(classes.get(cell) ?? []), name]));
    for (const { path, captures } of through(picked)) {
      mark(
        path.slice(picked.length, picked.length + 1),
        picked.length || path.length === 1 ? "target" : "source",
      );
      if (picked.length) mark(captures, "victim");
    }
    mark(hint === undefined ? [] : [hint], "hint");
    if (picked.length) mark(picked, "picked");
    else if (last) {
      mark(last.path, "last");
      mark(last.captures, "taken");
    }
    return { classes, path: picked.length ? picked : last?.captures.length ? last.path : [] };
  }

  /** @param {number} side */
  function hand(side) {
    const isLive = side === view.to_move && legal.length > 0;
    const cards = hands[side].map((held, place) => {
      const choose = () => {
        chosenCard = place;
        draw();
      };
      const pressed = String(isLive && place === chosenCard);
      return html(
        "button",
        {
          "data-key": `card ${side} ${place}`,
          "aria-label": describe(view, held),
          "aria-pressed": pressed,
          disabled: !isLive,
          click: choose,
        },
        card(held),
      );
    });
    return html(
      "div",
      {
        class: "hand",
        role: "group",
        "aria-label": `${view.sides[side]}'s cards`,
        hidden: !cards.length,
      },
      ...cards,
    );
  }

  function draw() {
    const ready = (picked.length ? through(picked) : legal).filter(
      ({ path }) => path.length === picked.length,
    );
    const choices = ready.map(({ move, label }) =>
      button(label, () => play?.(move), { class: "primary" }),
    );
    const [near, far] = turned ? [1, 0] : [0, 1];
    const below = html(
      "div",
      { class: "row choices", role: "group", "aria-label": "Choose a move" },
      html("span", { class: "muted" }, caption),
      ...choices,
    );
    redraw(table, hand(far), board(view, turned, marks(), click), hand(near), below);
    if (picked.length) choices.at(-1)?.focus();
  }

  draw();
  return table;
}

/** The moves of a line, numbered. With `href` they are links. @type {(view: View, href?: (ply: number) => string) => HTMLElement} */
export function line(view, href) {
  const plies = view.line.map(({ label }, before) => {
    const here = {
      "aria-current": before + 1 === view.ply && "step",
      href: href?.(before + 1),
      "data-key": `ply ${before}`,
    };
    return html(
      "span",
      {},
      before % 2 === 0 && html("small", {}, `${before / 2 + 1}.`),
      html("a", here, label),
    );
  });
  return html(
    "div",
    { class: "line scrolls" },
    ...plies,
    !plies.length && html("span", { class: "muted" }, "No moves yet."),
  );
}

/** @param {View} view */
export const state = (view) => view.ending ?? `${view.sides[view.to_move]} to move`;

/** Discs fall, and a heap has no sides. @param {View} view */
export const canTurn = ({ diagram }) => !["connect4", "heap"].includes(diagram.look);
