import { gameOf, go, link, replace, wholeNumber } from "./address.js";
import { ask } from "./api.js";
import { button, html, panel, row, setText } from "./dom.js";
import { picker } from "./picker.js";
import { released } from "./press.js";
import { PLAYERS, rulesOf, setup } from "./setup.js";
import { line, stage, state, stepper } from "./stage.js";

const NAMES = new Map(PLAYERS.map(([player, name]) => [player, name]));

/** @param {Visit} visit */
export async function play({ info, params, signal, show }) {
  const query = { game: params.get("game") ?? info.game, ...gameOf(params) };
  const view = await ask("position", { ...query, ply: wholeNumber(params, "ply") }, signal);
  const moves = view.line.map(({ move }) => move);
  // The first player has the side that starts the usual game, wherever this one starts.
  const [first, second] = [
    ["first", "person"],
    ["second", "alphabeta"],
  ].map(([seat, usual]) => {
    const named = params.get(seat) ?? "";
    return NAMES.has(named) ? named : usual;
  });
  const players = view.first ? [second, first] : [first, second];
  const time = wholeNumber(params, "time") ?? 300;
  const isPaused = params.has("paused");
  const isPersonsTurn = players[view.to_move] === "person";
  const isThinking = !view.ending && !isPersonsTurn && !isPaused;

  // A person's pieces start at the bottom, where a board has such a side.
  const hasSides = ["chess", "draughts"].includes(view.diagram.look);
  const turned =
    params.has("turned") !== (hasSides && players[0] !== "person" && players[1] === "person");
  const lastOwn = view.line
    .slice(0, view.ply)
    .findLastIndex(({ side }) => players[side] === "person");
  const actions = row(
    button("Undo", () => go({ moves: moves.slice(0, lastOwn), ply: null }), {
      disabled: lastOwn < 0,
    }),
    button(isPaused ? "Resume" : "Pause", () => go({ paused: isPaused ? null : 1 }), {
      "data-key": "Pause",
      hidden: players.every((player) => player === "person"),
    }),
    button("New game", () => go({ moves: null, ply: null }), {
      class: view.ending ? "primary" : false,
    }),
  );
  const controls = html("div", { class: "controls" }, stepper(view), actions);
  const game = panel(
    "The game",
    line(view),
    keeping(view, query, players),
    rulesOf(info, view.game),
  );
  const settings = setup(info, view, {
    game: view.game,
    position: query.position,
    first,
    second,
    time,
  });
  /** @param {string} move */
  const playMove = (move) => go({ moves: [...moves.slice(0, view.ply), move], ply: null });
  const board = picker(view, {
    turned,
    play: isPersonsTurn && !view.ending ? playMove : undefined,
  });
  const last = view.line[view.ply - 1];
  /** @param {string} title */
  const draw = (title) =>
    show(
      `${last ? `${view.sides[last.side]} played ${last.label}. ` : ""}${title}`,
      stage(title, Boolean(view.ending), board, controls),
      game,
      settings,
    );

  const mover = view.sides[view.to_move];
  await released();
  if (view.ply < moves.length)
    return draw(`${state(view)}, after ${view.ply} of ${moves.length} plies`);
  if (!isThinking) return draw(isPaused && !view.ending ? `Paused: ${state(view)}` : state(view));
  draw(`${mover} is thinking…`);
  try {
    const search = { ...query, search: players[view.to_move], milliseconds: time };
    const { move } = await ask("best", search, signal);
    if (move) replace({ moves: [...moves, move], ply: null });
  } catch (error) {
    draw(`${mover}'s search failed`);
    throw error;
  }
}

/** The ways to take a game elsewhere. @type {(view: View, query: {game: string, position?: string, moves: string[]}, players: string[]) => HTMLElement} */
function keeping(view, query, players) {
  const format = view.diagram.look === "draughts" ? "PDN" : "PGN";
  const names = players.map((player) => NAMES.get(player));
  const written = async () => (await ask("record", { ...query, names })).text;
  const copy = async () => {
    if (!navigator.clipboard)
      throw new Error("A browser copies only from localhost or HTTPS. Save the game instead.");
    await navigator.clipboard.writeText(await written());
    setText("copied", "Copied.");
  };
  const save = async () => {
    const href = URL.createObjectURL(new Blob([await written()], { type: "text/plain" }));
    html("a", { href, download: `${view.game}.${format.toLowerCase()}` }).click();
    URL.revokeObjectURL(href);
  };
  const address = link({ ...query, position: view.start, ply: view.ply }, "explore");
  return row(
    button(`Copy ${format}`, copy),
    button(`Save ${format}`, save),
    button("Open in Explore", () => location.assign(address)),
    html("span", { id: "copied", class: "muted", role: "status" }),
  );
}
