import { gameOf, replace, wholeNumber } from "./address.js";
import { ask } from "./api.js";
import { html, panel } from "./dom.js";
import { editor } from "./editor.js";
import { finder } from "./finder.js";
import { movesTable } from "./moves.js";
import { nearby } from "./nearby.js";
import { picker } from "./picker.js";
import { line, linkTo, stage, state, stepper } from "./stage.js";
import { cellText, columnTitle, RESULTS, resultsBar, verdict } from "./worth.js";

const COVERAGE = {
  exact: "",
  sampled: "This tree is a sample, so it lacks most positions, and its depths are upper bounds.",
  partial: "This tree is partial: it has only the positions of a file of games.",
};

/** @param {Visit} visit */
export async function explore({ info, params, signal, show }) {
  if (!params.size && (info.roots ?? 0) > 1) {
    const { position, is_longest } = await ask("opening", undefined, signal);
    return replace({ position, title: is_longest ? "The longest win in this tree" : null });
  }
  const query = { game: params.get("game") ?? undefined, ...gameOf(params) };
  const view = await ask("position", { ...query, ply: wholeNumber(params, "ply") }, signal);
  const turned = params.has("turned");
  if (params.has("edit")) return show("Set up a position", ...editor(view, turned));

  const board = picker(view, {
    turned,
    play: (move) => location.assign(linkTo(view, view.ply, move)),
  });
  const legend = "Dashes lead to a transposition, and dots out of the tree.";
  const side = html(
    "div",
    { class: "side" },
    panel(
      params.get("title") ?? "The line",
      line(view, true),
      ...(view.coverage ? facts(view, view.coverage) : []),
      html("code", { id: "position" }, view.position),
    ),
    view.moves.length > 0 && panel("Moves", movesTable(view)),
    panel(
      "Nearby",
      html(
        "div",
        {
          class: "scrolls",
          tabindex: 0,
          role: "group",
          "aria-label": "Nearby",
          "data-key": "Nearby",
        },
        nearby(view),
      ),
      view.coverage && html("small", { class: "muted" }, legend),
    ),
  );
  show(
    state(view),
    stage(state(view), Boolean(view.ending), board, stepper(view)),
    side,
    finder(view),
  );
}

/** @type {(view: View, coverage: keyof typeof COVERAGE) => import("./dom.js").Child[]} */
function facts(view, coverage) {
  const { node, columns, in_tree } = view;
  const value = node?.value && !view.ending && verdict(view, node.value, view.to_move, node, 0);
  const inside = in_tree.filter(Boolean).length;
  const figures = Object.entries(columns)
    .filter(([name, value]) => node && value !== null && !RESULTS.includes(name))
    .map(([name, value]) =>
      html("div", {}, html("dt", {}, columnTitle(view, name)), html("dd", {}, cellText(value))),
    );
  return [
    inside < in_tree.length &&
      html(
        "p",
        { class: "muted" },
        `The tree has ${inside} of these ${in_tree.length} plies. The others are in italics.`,
      ),
    html(
      "p",
      { id: "node" },
      node ? `Node ${node.id}, at depth ${node.depth} ` : "Not in the tree",
      value,
    ),
    figures.length > 0 && html("dl", { id: "columns" }, ...figures),
    node && resultsBar(view, columns),
    html("p", { class: "muted" }, COVERAGE[coverage]),
  ];
}
