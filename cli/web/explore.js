import { current, gameOf, go, link } from "./address.js";
import { ask } from "./api.js";
import { button, field, html, panel } from "./dom.js";
import { kindOf, nearby, resultOf } from "./nearby.js";
import { canTurn, line, picker, state } from "./picker.js";

/** @type {Record<string, string>} */
const KINDS = { child: "", transposition: "transposition", outside: "leaves the tree" };

/** @type {(value: string, node: Stored, plies: number) => string} */
const worth = (value, { distance, exact }, plies) =>
  distance === null || distance + plies === 0
    ? value
    : `${value} in ${exact ? "" : "≤ "}${distance + plies}`;

/** Ends the keys of the position that is shown. They work until the next has come. */
let keys = new AbortController();
/** The buttons of the games that were pasted last. */
const list = html("div", { class: "row" });

/** @param {Visit} visit */
export async function explore({ info, params, signal, show }) {
  const ply = params.has("ply") ? Number(params.get("ply")) : undefined;
  const view = await ask("position", { ...gameOf(params), ply }, signal);
  const moves = view.line.map(({ move }) => move);
  const turned = params.has("turned");

  /** The address at a ply, or after a move from there. The rest of the line stays if it can. @type {(ply: number, move?: string) => string} */
  const href = (ply, move) => {
    const kept = move === undefined || moves[ply] === move ? moves : [...moves.slice(0, ply), move];
    const reached = move === undefined ? ply : ply + 1;
    return link({ moves: kept, ply: reached < kept.length ? reached : null });
  };
  /** @param {number} ply */
  const step = (ply) => location.assign(href(Math.min(Math.max(ply, 0), moves.length)));
  // Keys may come faster than positions are drawn, so steps start from the address.
  const reached = () => Number(current().params.get("ply") ?? moves.length);
  const steps = {
    Home: () => step(0),
    ArrowLeft: () => step(reached() - 1),
    ArrowRight: () => step(reached() + 1),
    End: () => step(moves.length),
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const take = new Map(Object.entries(steps)).get(event.key);
    const isTyping =
      event.target instanceof Element && event.target.matches("input, textarea, select");
    if (!take || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    take();
  };
  keys.abort();
  keys = new AbortController();
  addEventListener("keydown", (event) => current().page === "explore" && keydown(event), {
    signal: keys.signal,
  });

  const [atStart, atEnd] = [{ disabled: !view.ply }, { disabled: view.ply === moves.length }];
  const controls = html(
    "div",
    { class: "row" },
    button("Start", steps.Home, { ...atStart, title: "Home" }),
    button("Back", steps.ArrowLeft, { ...atStart, title: "Left arrow" }),
    button("Forward", steps.ArrowRight, { ...atEnd, title: "Right arrow" }),
    button("End", steps.End, { ...atEnd, title: "End" }),
    button("Turn", () => go({ turned: turned ? null : 1 }), { hidden: !canTurn(view) }),
  );
  const side = html(
    "div",
    { class: "side" },
    panel(
      state(view),
      info.tree && facts(view),
      html("code", { id: "position" }, view.position),
      line(view, href),
      controls,
    ),
    view.moves.length > 0 &&
      panel("Moves", html("div", { class: "scrolls" }, table(view, info.tree, href))),
    panel(
      "Nearby",
      html("div", { class: "scrolls" }, nearby(view, info.tree, href)),
      info.tree &&
        html(
          "small",
          { class: "muted" },
          "Dashes lead to a transposition, and dots out of the tree.",
        ),
    ),
  );
  const board = picker(view, { turned, play: (move) => location.assign(href(view.ply, move)) });
  show(state(view), html("div", { class: "side" }, board, finder(view, info.tree)), side);
}

/** @param {View} view */
function facts({ node }) {
  if (!node) return html("p", { id: "node" }, "Not in the tree");
  const caveat =
    "For the side to move, in plies. Endless play is a draw, and draws by a count of moves are ignored.";
  const value =
    node.value &&
    html("span", { class: `tag ${node.value}`, title: caveat }, worth(node.value, node, 0));
  return html("p", { id: "node" }, `Node ${node.id}, at depth ${node.depth} `, value);
}

/** @type {(view: View, hasTree: boolean, href: (ply: number, move: string) => string) => HTMLElement} */
function table(view, hasTree, href) {
  const isSolved = view.moves.some(({ node }) => node?.value);
  const rows = view.moves.map((move) => {
    const [result, kind] = [resultOf(move), kindOf(move, view.node?.id)];
    return html(
      "tr",
      {},
      html("td", {}, html("a", { href: href(view.ply, move.move) }, move.label)),
      isSolved &&
        html(
          "td",
          {},
          result &&
            move.node &&
            html("span", { class: `tag ${result}` }, worth(result, move.node, 1)),
        ),
      hasTree && html("td", { class: "figure" }, String(move.node?.id ?? "")),
      hasTree && html("td", { class: "muted" }, KINDS[kind]),
    );
  });
  const heads = [
    html("th", {}, "Move"),
    isSolved && html("th", {}, `For ${view.sides[view.to_move]}`),
    hasTree && html("th", { class: "figure" }, "Node"),
    hasTree && html("td"),
  ];
  return html(
    "table",
    { id: "moves" },
    html("thead", {}, html("tr", {}, ...heads)),
    html("tbody", {}, ...rows),
  );
}

/** @type {(view: View, hasTree: boolean) => HTMLElement} */
function finder(view, hasTree) {
  /** @param {View} found */
  const open = (found) =>
    go({ position: found.start, moves: found.line.map(({ move }) => move), ply: null });
  /** @param {string} position */
  const toPosition = async (position) => {
    const found = await ask("position", { position });
    open(found.node ? await ask("position", { id: found.node.id }) : found);
  };
  /** @param {string} id */
  const toNode = async (id) => {
    if (!/^\d{1,15}$/.test(id)) throw new Error("A node's id is a whole number.");
    open(await ask("position", { id: Number(id) }));
  };

  const text = html("textarea", {
    "data-key": "PDN",
    rows: 3,
    spellcheck: "false",
    placeholder: "1. …",
  });
  const load = async () => {
    const { games } = await ask("pdn", { text: text.value });
    /** @param {(typeof games)[0]} game */
    const choose = ({ error, position, moves }) => {
      if (error) throw new Error(error);
      go({ position, moves, ply: 0 });
    };
    list.replaceChildren();
    if (games.length < 2) return choose(games[0] ?? { error: "The text holds no game." });
    const names = games.map(({ tags }, place) =>
      [`${place + 1}.`, tags.White, tags.Black && `– ${tags.Black}`].filter(Boolean).join(" "),
    );
    list.replaceChildren(...games.map((game, place) => button(names[place], () => choose(game))));
  };
  const paste = html(
    "div",
    { class: "row" },
    html("label", {}, html("span", {}, "A game in PDN"), text),
    button("Load", load),
  );
  return panel(
    "Go to",
    field("Position", view.start, "Go", toPosition),
    hasTree && field("Node id", "0", "Find", toNode),
    paste,
    list,
  );
}
