import { gameOf, go, replace } from "./address.js";
import { ask } from "./api.js";
import { button, field, html, panel, select } from "./dom.js";
import { line, picker } from "./picker.js";

const LENGTHS = [1, 2, 3, 4, 5].map((moves) => [String(moves), `Mate in ${moves}`]);

/** @param {Visit} visit */
export async function puzzles({ params, signal, show }) {
  const [{ position, moves }, mate] = [gameOf(params), params.get("mate") ?? "2"];
  if (!position) {
    show("", panel("Making a puzzle…"));
    const seed = Math.floor(Math.random() * 2 ** 32);
    const made = await ask("puzzle", { mate: Number(mate), seed }, signal);
    return replace({ position: made.position, short: made.mate_in < Number(mate) ? 1 : null });
  }
  const view = await ask("position", { game: "chess", position, moves }, signal);
  const solver = view.line[0]?.side ?? view.to_move;
  const quiz = view.moves.length
    ? await ask("quiz", { position: view.position }, signal)
    : undefined;
  const next = { position: null, moves: null, shown: null, short: null };

  /** @type {(remark: string, hint?: number) => void} */
  function draw(remark, hint) {
    /** @param {string} move */
    const play = async (move) => {
      const { verdict, played } = await ask("quiz", { position: view.position, move }, signal);
      if (verdict === "wrong")
        draw(`${view.moves.find((legal) => legal.move === move)?.label} is wrong. Try again.`);
      else go({ moves: [...moves, ...played] });
    };
    const key = view.moves.find(({ move }) => move === quiz?.solution[0]);
    const ended = params.has("shown")
      ? "That was the solution"
      : moves.length
        ? "Solved"
        : "The game is over";
    const title = quiz ? `${view.sides[solver]} to move and mate in ${quiz.mate_in}` : ended;
    const controls = html(
      "div",
      { class: "row" },
      button(
        "Hint",
        () =>
          draw(`Move the piece on ${view.diagram.cells[key?.path[0] ?? 0].name}.`, key?.path[0]),
        { disabled: !quiz },
      ),
      button("Solution", () => go({ moves: [...moves, ...(quiz?.solution ?? [])], shown: 1 }), {
        disabled: !quiz,
      }),
      button("Next puzzle", () => go(next), { class: quiz ? false : "primary" }),
    );
    const task = panel(title, html("p", { id: "remark" }, remark), line(view), controls);
    task.classList.toggle("ended", !quiz);
    /** @param {string} position */
    const pose = async (position) => {
      await ask("quiz", { position }, signal);
      go({ ...next, position });
    };
    const setup = panel(
      "Set up",
      select("Length", LENGTHS, mate, (mate) => go({ ...next, mate })),
      field("From a FEN", view.start, "Pose", pose),
    );
    show(
      `${remark} ${title}`,
      picker(view, { turned: solver === 1, hint, play }),
      html("div", { class: "side" }, task, setup),
    );
  }
  draw(
    quiz && moves.length
      ? `Right. ${view.sides[1 - solver]} answers ${view.line.at(-1)?.label}.`
      : params.has("short")
        ? `Time ran out before a mate in ${mate} was found.`
        : "",
  );
}
