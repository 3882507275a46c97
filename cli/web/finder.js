// The ways to another position in Explore: by its text or its node, by hand, or by a pasted game.

import { go } from "./address.js";
import { ask } from "./api.js";
import { button, field, html, labelled, panel, row } from "./dom.js";
import { canEdit } from "./editor.js";
import { reveal } from "./stage.js";

/** The buttons of the games that were pasted last. */
const list = html("div", { id: "games", class: "row scrolls" });

let scrolled = 0;
list.addEventListener("scroll", () => (scrolled = list.scrollTop));

/** @param {import("./address.js").Changes} changes */
function open(changes) {
  go({ ply: null, title: null, ...changes });
  reveal("[data-key=Forward]");
}

/** A pasted game's players and result. @param {PastedGame} game */
function titleOf({ tags, result }) {
  const players = (tags.White || tags.Black) && `${tags.White ?? "?"} – ${tags.Black ?? "?"}`;
  return [players, result].filter(Boolean).join(", ");
}

/** A game has several parts if its board is set up anew on the way. @type {(game: PastedGame, number: number) => {label: string, choose: () => void}[]} */
function partsOf(game, number) {
  const parts = [game, ...(game.resets ?? [])];
  return parts.map(({ position, moves }, place) => {
    const part = parts.length > 1 && `part ${place + 1} of ${parts.length}`;
    const title = [titleOf(game), part].filter(Boolean).join(", ");
    const choose = () => {
      if (game.error) throw new Error(game.error);
      open({ position, moves, ply: 0, title });
    };
    return { label: `${number}. ${title}`.trim(), choose };
  });
}

/** Lists the games of `text` after the first `skip`. One that is alone is opened. @type {(game: string, text: string, skip: number) => Promise<void>} */
async function load(game, text, skip) {
  const { games, more } = await ask("pdn", { game, text, skip });
  const parts = games.flatMap((game, place) => partsOf(game, skip + place + 1));
  const buttons = parts.map(({ label, choose }) => button(label, choose));
  const next = skip + games.length;
  const rest = more ? [button(`More, from game ${next + 1}`, () => load(game, text, next))] : [];
  if (skip) {
    list.lastChild?.replaceWith(...buttons, ...rest);
    return buttons[0]?.focus();
  }
  list.replaceChildren(...(parts.length > 1 ? buttons : []), ...rest);
  if (!games.length) throw new Error("The text holds no game.");
  if (games.length === 1) parts[0].choose();
}

/** @param {View} view */
export function finder(view) {
  const { game } = view;
  /** @param {View} found */
  const openView = (found) =>
    open({ position: found.start, moves: found.line.map(({ move }) => move) });
  /** @param {string} position */
  const toPosition = async (position) => {
    const found = await ask("position", { game, position });
    const line = found.node && (await ask("position", { game, id: found.node.id }));
    // In a folded tree, a node's line may lead to an image of the position.
    openView(line && line.position === found.position ? line : found);
  };
  /** @param {string} id */
  const toNode = async (id) => {
    if (!/^\d{1,15}$/.test(id)) throw new Error("A node's id is a whole number.");
    openView(await ask("position", { game, id: Number(id) }));
  };
  const text = html("textarea", {
    "data-key": "Games",
    rows: 3,
    spellcheck: "false",
    placeholder: "1. …",
  });
  // The list moves into each new panel, which would scroll it back to its top.
  queueMicrotask(() => (list.scrollTop = scrolled));
  return panel(
    "Go to",
    field("Position", view.start, "Go", toPosition),
    view.coverage && field("Node id", "0", "Find", toNode),
    canEdit(view) && row(button("Set up by hand", () => open({ edit: 1, ply: view.ply }))),
    row(
      labelled("Games in PDN or PGN", text),
      button("Load", () => load(game, text.value, 0)),
    ),
    list,
  );
}
