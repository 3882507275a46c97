// A board on which a move is picked by clicks or a drag: a card if there are hands, then the cells of
// any of the move's paths or just its ends, then one of the moves that are still alike.

import { board, card, describe } from "./board.js";
import { button, focusFirst, html, redraw } from "./dom.js";
import { allowDragging } from "./drag.js";

/** In the order in which they are offered. A move's own label could tell that it mates. */
const PROMOTIONS = new Map(Object.entries({ q: "Queen", r: "Rook", b: "Bishop", n: "Knight" }));

/** @type {(cells: number[], path: number[]) => boolean} */
const begins = (cells, path) => cells.every((cell, step) => path[step] === cell);

/** Whether `cells` begin a path, and then leap to its end. @type {(cells: number[], path: number[]) => boolean} */
const leapsToEnd = (cells, path) =>
  cells.length > 1 &&
  cells.length <= path.length &&
  begins(cells.slice(0, -1), path) &&
  cells.at(-1) === path.at(-1);

/** @type {(view: View, options: {turned?: boolean, hint?: number, play?: (move: string) => unknown}) => HTMLElement} */
export function picker(view, { turned = false, hint, play }) {
  const { look, hands, columns, caption, highlights } = view.diagram;
  const legal = play ? view.moves : [];
  const hasHand = hands[view.to_move].length > 0;
  const mustCapture = look === "draughts" && legal.some(({ captures }) => captures.length);
  const last = view.siblings.find(({ move }) => move === view.line[view.ply - 1]?.move);
  /** @param {KeyboardEvent} event */
  const keydown = ({ key }) => key === "Escape" && pick([]);
  const table = html("div", { class: "table", "data-look": look, "data-moves": true, keydown });
  /** @type {number[]} */
  let picked = [];
  let chosenCard = 0;

  /** The moves that `cells` may mean, each with the cells that may come next. @param {number[]} cells */
  function through(cells) {
    const offered = legal.filter(({ choice }) => !hasHand || choice === chosenCard);
    const fitting = offered.map((move) => {
      const paths = move.paths.filter((path) => begins(cells, path));
      const next = paths.flatMap((path) => path.slice(cells.length, cells.length + 1));
      return { move, next, isWhole: paths.some((path) => path.length === cells.length) };
    });
    const stepwise = fitting.filter(({ next, isWhole }) => next.length || isWhole);
    const leaping = offered.filter(({ paths }) => paths.some((path) => leapsToEnd(cells, path)));
    return stepwise.length ? stepwise : leaping.map((move) => ({ move, next: [], isWhole: true }));
  }

  /** @param {number[]} cells */
  function pick(cells) {
    const [only, other] = through(cells);
    if (cells.length && only?.isWhole && !other) return play?.(only.move.move);
    picked = cells;
    draw();
  }

  /** @param {number} clicked */
  function click(clicked) {
    // A disc falls, so any cell of its column will do.
    const dropped =
      look === "connect4" && legal.find(({ path }) => path[0] % columns === clicked % columns);
    const cell = dropped ? dropped.path[0] : clicked;
    const again = picked.length === 1 && picked[0] === cell ? [] : [cell];
    return pick([[...picked, cell], again].find((cells) => through(cells).length) ?? []);
  }

  /** @type {(from: number, to: number) => unknown} */
  const drop = (from, to) =>
    pick(
      [
        [...picked, to],
        [from, to],
      ].find((cells) => cells.includes(from) && through(cells).length) ?? [],
    );

  function marks() {
    /** @type {Map<number, string[]>} */
    const classes = new Map();
    /** @type {(cells: number[], name: string) => void} */
    const mark = (cells, name) =>
      cells.forEach((cell) => classes.set(cell, [...new Set(classes.get(cell)).add(name)]));
    for (const { move, next } of through(picked)) {
      mark(next, picked.length || move.path.length === 1 ? "target" : "source");
      if (picked.length) mark(move.captures, "victim");
    }
    mark(hint === undefined ? [] : [hint], "hint");
    mark(highlights, "alert");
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
        class: isLive ? "hand live" : "hand",
        role: "group",
        "aria-label": `${view.sides[side]}'s cards`,
        hidden: !cards.length,
      },
      ...cards,
    );
  }

  /** The buttons of the moves that need no more cells. */
  function choices() {
    const ready = through(picked).flatMap(({ move, isWhole }) => (isWhole ? [move] : []));
    const named =
      look === "chess"
        ? [...PROMOTIONS].flatMap(([letter, name]) =>
            ready.filter(({ move }) => move[4] === letter).map(({ move }) => [name, move]),
          )
        : ready.map(({ move, label }) => [label, move]);
    const buttons = named.map(([name, move]) =>
      button(name, () => play?.(move), { class: "primary" }),
    );
    return picked.length && buttons.length
      ? [...buttons, button("Cancel", () => pick([]))]
      : buttons;
  }

  function draw() {
    const [near, far] = turned ? [1, 0] : [0, 1];
    const below = html(
      "div",
      { class: "row choices", role: "group", "aria-label": "Choose a move" },
      html("span", { class: "muted" }, mustCapture ? "A capture is compulsory." : caption),
      ...choices(),
    );
    const frame = board(view, turned, marks(), click);
    allowDragging(frame, drop);
    redraw(table, hand(far), frame, hand(near), below);
    if (picked.length) focusFirst(below, "button");
  }

  draw();
  return table;
}
