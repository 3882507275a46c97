import { gameOf, go, replace } from "./address.js";
import { ask } from "./api.js";
import { button, field, html, panel, select } from "./dom.js";
import { canTurn, line, picker, state } from "./picker.js";

const PLAYERS = [
  ["person", "A person"],
  ["alphabeta", "Alpha-beta"],
  ["mcts", "Monte Carlo"],
];
const TIMES = [50, 300, 1000, 5000];
const FRESH = { position: null, moves: null, turned: null };

/** @param {Visit} visit */
export async function play({ info, params, signal, show }) {
  const query = { game: params.get("game") ?? info.game, ...gameOf(params) };
  const view = await ask("position", query, signal);
  const moves = view.line.map(({ move }) => move);
  // Players are named by who moves first, so that they carry over from game to game.
  const first = view.line[0]?.side ?? view.to_move;
  const seats = first ? ["second", "first"] : ["first", "second"];
  const players = seats.map(
    (seat) =>
      PLAYERS.find(([name]) => name === params.get(seat))?.[0] ??
      (seat === "first" ? "person" : "alphabeta"),
  );
  const milliseconds = Number(params.get("time") ?? 300);
  const isThinking = !view.ending && players[view.to_move] !== "person";

  // A person's pieces start at the bottom, where a board has such a side.
  const hasSides = ["chess", "draughts"].includes(view.diagram.look);
  const turned =
    params.has("turned") !== (hasSides && players[0] !== "person" && players[1] === "person");
  const lastOwn = view.line.findLastIndex(({ side }) => players[side] === "person");
  const controls = html(
    "div",
    { class: "row" },
    button("Undo", () => go({ moves: moves.slice(0, lastOwn) }), { disabled: lastOwn < 0 }),
    button("Turn", () => go({ turned: params.has("turned") ? null : 1 }), {
      hidden: !canTurn(view),
    }),
    button("New game", () => go({ moves: null }), { class: view.ending ? "primary" : false }),
  );

  const games = info.games.map(({ name, summary }) => [name, summary.split(/[,:]/)[0]]);
  const family = games.find(([name]) => name === query.game) ? [] : [[query.game, query.game]];
  const own =
    info.game === query.game || games.find(([name]) => name === info.game)
      ? []
      : [[info.game, info.game]];
  const times = TIMES.filter((time, place) => !place || time <= info.max_milliseconds).map(
    (time) => [String(time), `${time / 1000} s`],
  );
  /** Checks a change first, so that a slip does not cost the game in hand. @param {{game?: string, position?: string}} change */
  const begin = async (change) => {
    await ask("position", { game: query.game, ...change });
    go({ ...FRESH, ...change });
  };
  const setup = panel(
    "Set up",
    html(
      "div",
      { class: "row" },
      select("Game", [...games, ...family, ...own], query.game, (game) => begin({ game })),
      select("Time to think", times, String(milliseconds), (time) => go({ time })),
    ),
    html(
      "div",
      { class: "row" },
      ...[first, 1 - first].map((side) =>
        select(view.sides[side], PLAYERS, players[side], (player) => go({ [seats[side]]: player })),
      ),
    ),
    field("From a position", view.start, "Start", (position) => begin({ position })),
    field("Another size", "connect4-5x4, go-7x7-komi7.5", "Open", (game) => begin({ game })),
  );

  const title = isThinking ? `${view.sides[view.to_move]} is thinking…` : state(view);
  const game = panel(title, line(view), controls);
  game.classList.toggle("ended", Boolean(view.ending));
  const board = picker(view, {
    turned,
    play: isThinking || view.ending ? undefined : (move) => go({ moves: [...moves, move] }),
  });
  const last = view.line.at(-1);
  show(
    `${last ? `${view.sides[last.side]} played ${last.label}. ` : ""}${title}`,
    board,
    html("div", { class: "side" }, game, setup),
  );

  if (isThinking) {
    const { move } = await ask(
      "best",
      { ...query, search: players[view.to_move], milliseconds },
      signal,
    );
    if (move) replace({ moves: [...moves, move] });
  }
}
