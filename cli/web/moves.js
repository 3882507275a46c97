// The table of a position's moves, with all that the tree knows of each.

import { html } from "./dom.js";
import { kindOf } from "./nearby.js";
import { linkTo } from "./stage.js";
import {
  cellAfter,
  cellText,
  columnTitle,
  ranked,
  resultOf,
  RESULTS,
  resultsBar,
  verdict,
} from "./worth.js";

/** @type {Record<string, string>} */
const KINDS = { child: "", transposition: "transposition", outside: "leaves the tree" };

/** @typedef {{title: string, isFigure?: boolean, cell: (move: Move, place: number) => import("./dom.js").Child}} Column */

/** @type {(view: View) => Column[]} */
function columnsOf(view) {
  const { moves, node } = view;
  // A game that its history has drawn has no value, whatever the position alone would have.
  const isOpen = !view.ending;
  /** @type {Column["cell"]} */
  const name = ({ move, label, best }, place) =>
    html(
      "a",
      {
        href: linkTo(view, view.ply, move),
        "data-key": `move ${place}`,
        class: best && isOpen && "best",
      },
      label,
      best &&
        isOpen &&
        html("span", { role: "img", "aria-label": "best", title: "A best move" }, " ★"),
    );
  /** @param {Move} move */
  const value = (move) => {
    const result = resultOf(move);
    return result && move.node && verdict(view, result, move.side, move.node, 1);
  };
  /** @type {Column[]} */
  const columns = [{ title: "Move", cell: name }];
  if (isOpen && moves.some(resultOf)) columns.push({ title: "Value", cell: value });
  for (const name of Object.keys(view.columns)) {
    if (moves.every((move) => move.columns[name] === null) || RESULTS.includes(name)) continue;
    const cell = (/** @type {Move} */ move) => cellText(cellAfter(move, name));
    columns.push({ title: columnTitle(view, name), isFigure: true, cell });
    if (name === "games")
      columns.push({ title: "results", cell: (move) => resultsBar(view, move.columns) });
  }
  if (view.coverage) {
    const place = (/** @type {Move} */ move) =>
      `${move.node?.id ?? ""} ${KINDS[kindOf(move, node?.id)]}`;
    columns.push({
      title: "Node",
      cell: (move) => html("span", { class: "muted" }, place(move).trim()),
    });
  }
  return columns;
}

/** @param {View} view */
export function movesTable(view) {
  const columns = columnsOf(view);
  const heads = columns.map(({ title, isFigure }) =>
    html("th", { class: isFigure && "figure" }, title),
  );
  const rows = ranked(view.moves).map((move, place) =>
    html(
      "tr",
      {},
      ...columns.map(({ cell, isFigure }) =>
        html("td", { class: isFigure && "figure" }, cell(move, place)),
      ),
    ),
  );
  const table = html(
    "table",
    { id: "moves", "data-moves": true },
    html("thead", {}, html("tr", {}, ...heads)),
    html("tbody", {}, ...rows),
  );
  return html("div", { class: "scrolls" }, table);
}
