// The form that starts a game. It changes nothing until it is sent, and outlives the moves of a game, so
// that a computer's move closes none of its menus.

import { go } from "./address.js";
import { ask } from "./api.js";
import { button, form, html, labelled, menu, panel, row, textBox } from "./dom.js";
import { reveal } from "./stage.js";

export const PLAYERS = [
  ["person", "A person"],
  ["alphabeta", "Alpha-beta"],
  ["mcts", "Monte Carlo"],
];
const TIMES = [50, 300, 1000, 5000];

/** @typedef {{game: string, position: string | undefined, first: string, second: string, time: number}} Settings */

/** The last form, and the settings that it began with. @type {{settings: string, element: HTMLElement} | undefined} */
let kept;

/** The built-in game that `name` is, or is a size of. @type {(info: Info, name: string) => Listing | undefined} */
const listingOf = ({ games }, name) => games.find((game) => game.name === name.split("-")[0]);

/** @type {(info: Info, name: string) => HTMLElement | undefined} */
export function rulesOf(info, name) {
  const listing = listingOf(info, name);
  const powers =
    listing?.picks.map(([name, power]) => html("li", {}, html("b", {}, name), ` ${power}`)) ?? [];
  return (
    listing &&
    html(
      "div",
      { id: "rules", class: "muted" },
      html("p", {}, listing.rules),
      powers.length > 0 && html("ul", {}, ...powers),
    )
  );
}

/** @type {(info: Info, view: View, settings: Settings) => HTMLElement} */
export function setup(info, view, settings) {
  if (kept?.settings !== JSON.stringify(settings)) {
    kept = { settings: JSON.stringify(settings), element: build(info, view, settings) };
  }
  return kept.element;
}

/** @type {(info: Info, view: View, settings: Settings) => HTMLElement} */
function build(info, view, settings) {
  const games = new Map(info.games.map(({ name, summary }) => [name, summary.split(/[,:]/)[0]]));
  for (const name of [info.game, view.game]) games.set(name, games.get(name) ?? name);
  const times = TIMES.filter((time, place) => !place || time <= info.max_milliseconds);
  const time = menu(
    "Time to think",
    times.map((time) => [String(time), `${time / 1000} s`]),
    String(settings.time),
  );
  const players = [settings.first, settings.second].map((player, seat) =>
    menu(`Player ${seat + 1}`, PLAYERS, player),
  );
  const seats = players.map((list) => labelled("", list));
  const size = textBox("Another size", "connect4-5x4, go-7x7-komi7.5");
  const position = textBox("From a position", "");
  const picks = row();

  /** Fits the form to the game of `shown`. @param {View} shown */
  function fit({ game, sides, first, start }) {
    const names = [sides[first], sides[1 - first]];
    names.forEach((name, seat) => {
      seats[seat].children[0].textContent = players[seat].ariaLabel = name;
    });
    position.placeholder = start;
    const types =
      listingOf(info, game)?.picks.map(([name], place) => [String(place + 1), name]) ?? [];
    const labels = types.length
      ? names.flatMap((name) => [`${name}'s first type`, `${name}'s second type`])
      : [];
    picks.replaceChildren(
      ...labels.map((label, place) => labelled(label, menu(label, types, start.split(" ")[place]))),
    );
  }
  const preview = async () => {
    const chosen = game.value;
    picks.replaceChildren();
    const shown = await ask("position", { game: chosen });
    if (game.value === chosen) fit(shown);
  };
  /** @type {HTMLSelectElement} */
  const game = menu("Game", [...games], view.game, { change: preview });
  fit(view);

  const seating = () => ({
    first: players[0].value,
    second: players[1].value,
    time: time.value,
    paused: null,
  });
  const start = async () => {
    const picked = size.value
      ? []
      : [...picks.querySelectorAll("select")].map(({ value }) => value);
    const chosen = {
      game: size.value.trim() || game.value,
      position: position.value.trim() || picked.join(" ") || undefined,
    };
    // It is checked first, so that a slip does not cost the game in hand.
    await ask("position", chosen);
    size.value = position.value = "";
    go({ ...chosen, ...seating(), moves: null, ply: null, turned: null });
    reveal();
  };
  const goOn = () => {
    go(seating());
    reveal();
  };
  const fields = form(
    start,
    { class: "side" },
    row(labelled("Game", game), labelled("Another size", size)),
    row(...seats, labelled("Time to think", time)),
    picks,
    labelled("From a position", position),
    row(
      html("button", { class: "primary", "data-key": "Start" }, "Start"),
      button("Go on with these players", goOn),
    ),
  );
  return panel("Set up", fields);
}
