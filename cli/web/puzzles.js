import { gameOf, go, replace, wholeNumber } from "./address.js";
import { ask, Refusal } from "./api.js";
import { button, field, form, html, labelled, menu, panel, row } from "./dom.js";
import { picker } from "./picker.js";
import { line, reveal, stage, stepper } from "./stage.js";

const LENGTHS = [1, 2, 3, 4, 5].map((moves) => [String(moves), `Mate in ${moves}`]);
const NEXT = { position: null, moves: null, ply: null, shown: null, short: null, turned: null };

/** @param {Visit} visit */
export async function puzzles({ params, signal, show }) {
  const { position, moves } = gameOf(params);
  const mate = wholeNumber(params, "mate") ?? 2;
  if (!LENGTHS[mate - 1]) throw new Refusal(`The link's mate is not from 1 to ${LENGTHS.length}.`);
  if (!position) {
    const seed = Math.floor(Math.random() * 2 ** 32);
    show("", making(mate));
    const made = await ask("puzzle", { mate, seed }, signal).catch((error) => {
      show("", panel("No puzzle was made"), setup(mate, ""));
      throw error;
    });
    return replace({ position: made.position, short: made.mate_in < mate ? 1 : null });
  }
  const ply = wholeNumber(params, "ply");
  const view = await ask("position", { game: "chess", position, moves, ply }, signal);
  const solver = view.line[0]?.side ?? view.to_move;
  const isOpen = view.moves.length > 0 && view.ply === moves.length;
  const quiz = isOpen ? await ask("quiz", { position: view.position }, signal) : undefined;
  const key = view.moves.find(({ move }) => move === quiz?.solution[0]);
  const place = `${params.has("shown") ? "The solution" : "Your line"}, after ${view.ply} of ${moves.length} plies`;
  const ended = params.has("shown")
    ? "That was the solution"
    : moves.length
      ? "Solved"
      : "The game is over";
  const title = quiz
    ? `${view.sides[solver]} to move and mate in ${quiz.mate_in}`
    : view.moves.length
      ? place
      : ended;

  /** @param {string} move */
  async function play(move) {
    const { verdict, played } = await ask("quiz", { position: view.position, move }, signal);
    if (verdict === "wrong")
      draw(`${view.moves.find((legal) => legal.move === move)?.label} is wrong. Try again.`);
    else go({ moves: [...moves, ...played], ply: null });
  }

  /** @type {(remark: string, hint?: number) => void} */
  function draw(remark, hint) {
    const giveHint = () =>
      draw(`Move the piece on ${view.diagram.cells[key?.path[0] ?? 0].name}.`, key?.path[0]);
    const solve = () =>
      go({ moves: [...moves, ...(quiz?.solution ?? [])], ply: moves.length + 1, shown: 1 });
    const actions = row(
      button("Hint", giveHint, { disabled: !quiz }),
      button("Solution", solve, { disabled: !quiz }),
      button("Next puzzle", () => go(NEXT), { class: quiz ? false : "primary" }),
    );
    const controls = html(
      "div",
      { class: "controls" },
      html("p", { id: "remark" }, remark),
      stepper(view),
      actions,
    );
    const board = picker(view, {
      turned: (solver === 1) !== params.has("turned"),
      hint,
      play: quiz && play,
    });
    show(
      `${remark} ${title}`,
      stage(title, !view.moves.length, board, controls),
      panel("The line", line(view)),
      setup(mate, view.start),
    );
  }
  const answer =
    quiz && moves.length && `Right. ${view.sides[1 - solver]} answers ${view.line.at(-1)?.label}.`;
  draw(answer || (params.has("short") ? `Time ran out before a mate in ${mate} was found.` : ""));
}

/** Its button holds the focus until the puzzle has come. @param {number} mate */
const making = (mate) =>
  panel(`Making a mate in ${mate}…`, row(button("Next puzzle", () => {}, { disabled: true })));

/** @type {(mate: number, position: string) => HTMLElement} */
function setup(mate, position) {
  /** @param {import("./address.js").Changes} changes */
  const begin = (changes) => {
    go({ ...NEXT, ...changes });
    reveal();
  };
  /** @param {string} position */
  const pose = async (position) => {
    await ask("quiz", { position });
    begin({ position });
  };
  const length = menu("Length", LENGTHS, String(mate));
  const make = html("button", { "data-key": "Make" }, "Make");
  return panel(
    "Set up",
    form(() => begin({ mate: length.value }), { class: "row" }, labelled("Length", length), make),
    field("From a FEN", position, "Pose", pose),
  );
}
