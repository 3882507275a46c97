// What the tree knows of a position or a move, in words and in order.

import { exact, html } from "./dom.js";

/** These show as one bar. */
export const RESULTS = ["first_wins", "draws", "second_wins"];
/** These are for the side to move. */
const SCORES = ["score", "minimax"];
const CAVEAT = "With best play. Endless play is a draw, and draws by a count of moves are ignored.";

/** The proved result for whoever plays a move. @param {Move} move */
export function resultOf({ node, side, to_move }) {
  const value = node?.value;
  return !value || value === "draw" || side === to_move ? value : value === "win" ? "loss" : "win";
}

/** A proved `result` for `side`, which comes `lead` plies before `node`. @type {(view: View, result: string, side: number, node: Stored, lead: number) => HTMLElement} */
export function verdict({ sides }, result, side, { distance, exact }, lead) {
  const plies = (distance ?? 0) + lead;
  const length = plies
    ? ` in ${exact ? "" : "at most "}${plies} ${plies === 1 ? "ply" : "plies"}`
    : "";
  const text =
    result === "draw" ? "A draw" : `${sides[result === "win" ? side : 1 - side]} wins${length}`;
  return html("span", { class: `tag ${result}`, title: CAVEAT }, text);
}

/** A column's value after a move. A score is turned to the side that plays it. @type {(move: Move, name: string) => ColumnValue} */
export function cellAfter({ columns, side, to_move }, name) {
  const value = columns[name] ?? null;
  return typeof value === "number" && SCORES.includes(name) && side !== to_move
    ? -value || 0
    : value;
}

/** @type {(view: View, name: string) => string} */
export const columnTitle = ({ sides, to_move }, name) =>
  SCORES.includes(name) ? `${name} for ${sides[to_move]}` : name;

/** Counts of paths come as text, since a number could not hold them. @param {ColumnValue} value */
export const cellText = (value) =>
  value === null
    ? ""
    : typeof value === "boolean"
      ? value
        ? "yes"
        : "no"
      : exact.format(typeof value === "string" ? BigInt(value) : value);

/** The results of the games that reached a position. @type {(view: View, columns: Columns) => HTMLElement | false} */
export function resultsBar({ sides, first }, columns) {
  const counts = RESULTS.map((name) => Number(columns[name] ?? 0));
  const total = counts[0] + counts[1] + counts[2];
  const parts = [`side-${first}`, "level", `side-${1 - first}`].map((tone, place) => {
    const share = Math.round((100 * counts[place]) / total);
    const part = html("span", { class: tone }, share >= 25 && `${share}%`);
    part.style.flexGrow = String(counts[place]);
    return part;
  });
  const label = `${sides[first]} won ${counts[0]}, ${counts[1]} drawn, ${sides[1 - first]} won ${counts[2]}`;
  return (
    total > 0 &&
    html("span", { class: "results", role: "img", "aria-label": label, title: label }, ...parts)
  );
}

/** The best first: by proved value, then by `minimax`, and then the most played. @param {Move[]} moves */
export function ranked(moves) {
  /** @param {Move} move */
  const merits = (move) => {
    const distance = move.node?.distance ?? 0;
    const proved = { win: [3, -distance], draw: [2, 0], unknown: [1, 0], loss: [0, distance] };
    const known = ["minimax", "games"].map((name) => Number(cellAfter(move, name) ?? -Infinity));
    return [Number(move.best), ...proved[resultOf(move) ?? "unknown"], ...known];
  };
  /** @type {(a: number[], b: number[]) => number} */
  const compare = (a, b) => a.map((merit, place) => b[place] - merit).find(Boolean) ?? 0;
  return moves.toSorted((a, b) => compare(merits(a), merits(b)));
}
