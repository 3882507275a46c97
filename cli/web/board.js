// Draws what the engine describes.

import { html, svg } from "./dom.js";

/**
 * @typedef {object} Marks
 * @property {Map<number, string[]>} classes For each marked cell.
 * @property {number[]} path
 */

/** The sprite for a piece's symbol, in each look that has its own. @type {Record<string, (symbol: string) => string>} */
const SPRITES = {
  chess: (symbol) => symbol.toLowerCase(),
  marks: (symbol) => symbol,
  draughts: (symbol) => (symbol === symbol.toUpperCase() ? "king" : "man"),
};

/** @type {Record<string, string>} */
const NAMES = {
  p: "pawn",
  n: "knight",
  b: "bishop",
  r: "rook",
  q: "queen",
  k: "king",
  man: "man",
  king: "king",
};

/** What a cell's label says of its marks. @type {Record<string, string>} */
const STATES = {
  source: ", can move",
  picked: ", picked",
  target: ", a legal move",
  alert: ", highlighted",
};

/** @type {(look: string, side: number, symbol: string) => SVGElement} */
export function piece(look, side, symbol) {
  const use = svg("use", { href: `pieces.svg#${SPRITES[look]?.(symbol) ?? "disc"}` });
  const letter =
    (!look || look === "connect4") &&
    svg("text", { x: 50, y: 52 }, look ? symbol.toUpperCase() : symbol);
  return svg(
    "svg",
    { class: `piece side-${side}`, viewBox: "0 0 100 100", "aria-hidden": "true" },
    use,
    letter,
  );
}

/** @param {Cell} cell */
export function card({ side, title, values = [] }) {
  // Its text reads as its label does, so that it can be named by voice.
  const numbers = values.flatMap((value) => [" ", html("b", {}, String(value))]);
  return html("span", { class: `card side-${side}` }, html("small", {}, title), ...numbers);
}

/** @type {(view: View, cell: Cell) => string} */
export function describe(
  { sides, diagram },
  { kind, side = 0, symbol = "", title, values, count },
) {
  if (kind === "card") return `${sides[side]} ${title} ${values?.join(" ")}`;
  if (kind === "piece")
    return `${sides[side]} ${NAMES[SPRITES[diagram.look]?.(symbol)] ?? (diagram.look ? "" : symbol)}`.trim();
  return kind === "tokens" ? `${diagram.look === "cards" ? "bombs" : "tokens"}: ${count}` : "empty";
}

/** @type {(look: string, cell: Cell) => Node | undefined} */
function content(look, cell) {
  if (cell.kind === "piece") return piece(look, cell.side ?? 0, cell.symbol ?? "");
  if (cell.kind === "card") return card(cell);
  if (cell.kind === "tokens")
    return html(
      "span",
      { class: "tokens" },
      ...Array.from({ length: cell.count ?? 0 }, () => html("i")),
    );
}

/** Connect Four's moves name no cells, so those go by column and height. @type {(diagram: Diagram, place: number) => string} */
function cellName({ look, columns, cells }, place) {
  const height = cells.length / columns - Math.floor(place / columns);
  return look === "connect4" ? `column ${(place % columns) + 1}, row ${height}` : cells[place].name;
}

/** The arrow keys move among the cells, so that the board is one stop for Tab. @type {(event: KeyboardEvent, columns: number) => void} */
function moveFocus(event, columns) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  const from = /** @type {HTMLElement} */ (event.target);
  if (!step || !from.parentElement) return;
  event.preventDefault();
  event.stopPropagation();
  const cells = [...from.parentElement.querySelectorAll("button")];
  cells[cells.findIndex((cell) => cell === from) + step]?.focus();
}

/** @type {(view: View, turned: boolean, marks: Marks, click: (cell: number) => unknown) => HTMLElement} */
export function board(view, turned, { classes, path }, click) {
  const { look, columns, cells, numbered, column_names, row_names } = view.diagram;
  const rows = cells.length / columns;
  /** @type {<T>(items: T[]) => T[]} */
  const inOrder = (items) => (turned ? [...items].reverse() : items);
  /** @param {number} place */
  const spot = (place) => {
    const shown = turned ? cells.length - 1 - place : place;
    return [shown % columns, Math.floor(shown / columns)];
  };
  const entry = Math.max(
    0,
    cells.findIndex((_, place) =>
      classes.get(place)?.some((name) => name === "source" || name === "target"),
    ),
  );
  const buttons = cells.map((cell, place) => {
    const [x, y] = spot(place);
    const edges = [
      x === 0 && "left",
      x === columns - 1 && "right",
      y === 0 && "top",
      y === rows - 1 && "bottom",
    ];
    const marks = classes.get(place) ?? [];
    const names = [
      "cell",
      cell.kind === "tokens" && "filled",
      (x + y) % 2 && "dark",
      ...edges,
      ...marks,
    ].filter(Boolean);
    const state = marks.map((mark) => STATES[mark] ?? "").join("");
    const attributes = {
      class: names.join(" "),
      "data-key": `cell ${place}`,
      "data-place": place,
      "data-cell": cell.name,
      "aria-label":
        cell.kind === "unused"
          ? "unused"
          : `${cellName(view.diagram, place)}, ${describe(view, cell)}${state}`,
      tabindex: place === entry ? 0 : -1,
      click: () => click(place),
    };
    return html(
      "button",
      attributes,
      content(look, cell),
      numbered && html("span", { class: "number" }, cell.name),
    );
  });
  const points = path.map((place) => spot(place).map((at) => at + 0.5)).join(" ");
  const trail = svg(
    "svg",
    { class: "trail", viewBox: `0 0 ${columns} ${rows}`, "aria-hidden": "true" },
    path.length > 1 && svg("polyline", { points }),
  );
  /** @param {KeyboardEvent} event */
  const keydown = (event) => moveFocus(event, columns);
  // A click takes no focus, so the arrow keys stay the page's for someone with a mouse.
  /** @param {Event} event */
  const mousedown = (event) => {
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  };
  /** @type {(name: string, texts: string[]) => HTMLElement} */
  const ruler = (name, texts) =>
    html(
      "div",
      { class: name, "aria-hidden": "true" },
      ...inOrder(texts).map((text) => html("span", {}, text)),
    );
  const grid = html(
    "div",
    { class: "grid", role: "group", "aria-label": "Board", keydown, mousedown },
    ...inOrder(buttons),
    trail,
  );
  // Whichever cell has the focus is the board's one stop for Tab.
  grid.addEventListener("focusin", ({ target }) => {
    for (const cell of buttons) cell.tabIndex = cell === target ? 0 : -1;
  });
  const frame = html(
    "div",
    // A heap is only a picture, and its moves are buttons.
    { class: "board", hidden: !cells.length, inert: look === "heap" },
    ruler("ranks", row_names),
    grid,
    ruler("files", column_names),
  );
  frame.style.setProperty("--columns", String(columns));
  frame.style.setProperty("--rows", String(rows || 1));
  return frame;
}
