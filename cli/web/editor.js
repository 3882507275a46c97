// Setting a position up by hand.

import { go } from "./address.js";
import { ask } from "./api.js";
import { board, describe, piece } from "./board.js";
import { button, html, labelled, menu, panel, redraw, row } from "./dom.js";
import { reveal, stage } from "./stage.js";

/** In each look that can be set up, the symbols of each side's pieces, by kind. @type {Record<string, string[]>} */
const SYMBOLS = {
  chess: ["PNBRQK", "pnbrqk"],
  draughts: ["wW", "bB"],
  connect4: ["x", "o"],
  marks: ["x", "o"],
  othello: ["o", "x"],
  go: ["o", "x"],
};

/** @param {View} view */
export const canEdit = ({ diagram }) => diagram.look in SYMBOLS;

/** @type {(view: View, turned: boolean) => HTMLElement[]} */
export function editor(view, turned) {
  const { look } = view.diagram;
  const symbols = SYMBOLS[look] ?? [];
  const pieces = symbols.flatMap((own, side) =>
    [...own].map((symbol) => /** @type {Cell} */ ({ kind: "piece", name: "", side, symbol })),
  );
  const table = html("div", { class: "table", "data-look": look });
  let { cells } = view.diagram;
  let chosen = pieces[0];

  /** @type {(cell: Cell) => Cell} */
  const emptied = ({ kind, name }) => ({ kind: kind === "unused" ? kind : "empty", name });
  /** @param {Cell[]} changed */
  const update = (changed) => {
    cells = changed;
    draw();
  };
  /** @param {number} place */
  const click = (place) => {
    const cell = cells[place];
    const isCleared = cell.kind === "unused" || cell.symbol === chosen.symbol;
    update(cells.with(place, isCleared ? emptied(cell) : { ...chosen, name: cell.name }));
  };
  function draw() {
    const palette = pieces.map((it) => {
      const choose = () => {
        chosen = it;
        draw();
      };
      const name = describe(view, it);
      const attributes = {
        "data-key": name,
        "aria-label": name,
        "aria-pressed": String(it === chosen),
        click: choose,
      };
      return html("button", attributes, piece(look, it.side ?? 0, it.symbol ?? ""));
    });
    const shown = { ...view, diagram: { ...view.diagram, cells } };
    redraw(
      table,
      board(shown, turned, { classes: new Map(), path: [] }, click),
      html("div", { class: "hand palette", role: "group", "aria-label": "Pieces" }, ...palette),
    );
  }

  const mover = menu(
    "To move",
    view.sides.map((name, side) => [String(side), name]),
    String(view.to_move),
  );
  const finish = async () => {
    const placed = cells.map(({ side, symbol }) =>
      side === undefined ? null : { side, kind: symbols[side].indexOf(symbol ?? "") },
    );
    const { position } = await ask("setup", {
      game: view.game,
      cells: placed,
      to_move: Number(mover.value),
    });
    go({ position, moves: null, ply: null, edit: null });
    reveal();
  };
  const controls = row(
    labelled("To move", mover),
    button("Clear", () => update(cells.map(emptied))),
    button("Cancel", () => go({ edit: null })),
    button("Done", finish, { class: "primary" }),
  );
  draw();
  const help =
    "Choose a piece, and click where it stands. A second click takes it away. The position gets no castling, en passant or ko.";
  return [
    stage("Set up a position", false, table, controls),
    html("div", { class: "side" }, panel("How", html("p", {}, help))),
  ];
}
