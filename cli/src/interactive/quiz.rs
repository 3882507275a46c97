//! Puzzles at the prompt.

use std::fmt;

use plytree_engine::puzzle::{Patience, Puzzle, Quiz, Verdict};
use plytree_engine::text::line_in_san;
use plytree_engine::{Error, Side};

use crate::describe::legal_moves;
use crate::failure::Result;
use crate::prompt::Prompt;

const HELP: &str =
    "Type a move, or: h for a hint, s for the solution, n for the next puzzle, q to quit.";

/// How someone has done so far.
#[derive(Default, serde::Serialize)]
pub(crate) struct Score {
    pub(crate) posed: u64,
    solved: u64,
    wrong_tries: u64,
    hints: u64,
}

impl Score {
    /// Poses one puzzle, and counts how it goes. Returns whether another is wanted.
    pub(crate) fn pose(&mut self, puzzle: &Puzzle, prompt: Prompt) -> Result<bool> {
        if self.posed == 0 {
            prompt.say(HELP);
        }
        self.posed += 1;
        let mut quiz = Quiz::new(puzzle);
        let rules = quiz.record().rules().clone();
        let solver = rules.to_move(&puzzle.key);
        show_board(&quiz, solver, prompt);
        let task =
            puzzle.mate_in.map_or("find the best line".into(), |moves| format!("mate in {moves}"));
        let position = rules.position_text(&puzzle.key);
        prompt.say(format!("Puzzle {}: {solver} to move and {task}.\n{position}", self.posed));

        while let Some(best) = quiz.solution().first() {
            let Some(line) = prompt.ask(&solver.to_string())? else { return Ok(false) };
            match &*line.to_lowercase() {
                "q" | "quit" => return Ok(false),
                "n" | "next" => break,
                "" | "?" | "help" => prompt.say(HELP),
                "h" | "hint" => {
                    self.hints += 1;
                    prompt.say(format!("Move the piece on {}.", &best[..2]));
                }
                "s" | "solution" => {
                    let solution = line_in_san(&*rules, quiz.record().position(), quiz.solution())?;
                    prompt.say(format!("The solution: {}", solution.join(" ")));
                    break;
                }
                _ => self.try_move(&mut quiz, &line, prompt)?,
            }
        }
        Ok(true)
    }

    /// Has the quiz judge a move, and tells the solver the verdict.
    fn try_move(&mut self, quiz: &mut Quiz, text: &str, prompt: Prompt) -> Result {
        let rules = quiz.record().rules().clone();
        let before = quiz.record().position().clone();
        let solver = rules.to_move(&before);
        match quiz.play(text, Patience::default()) {
            Ok(Verdict::Wrong) => {
                self.wrong_tries += 1;
                prompt.say("Wrong. Try again.");
            }
            Ok(Verdict::Right(_)) => {
                let moves = quiz.record().moves();
                let move_and_reply = line_in_san(&*rules, &before, &moves[moves.len() - 2..])?;
                prompt.say(format!("Right. {} answers {}.", !solver, move_and_reply[1]));
                show_board(quiz, solver, prompt);
            }
            Ok(Verdict::Solved) => {
                self.solved += 1;
                show_board(quiz, solver, prompt);
                let is_mate = rules.outcome(quiz.record().position())?.is_some();
                prompt.say(if is_mate { "Right: mate. Solved." } else { "Right. Solved." });
            }
            Err(Error::Input(cause)) => {
                // The signs of check and mate would give the answer away.
                let legal = legal_moves(&*rules, &before)?.replace(['+', '#'], "");
                prompt.say(format!("{cause}\n{legal}"));
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

/// Draws the board from the solver's side.
fn show_board(quiz: &Quiz, solver: Side, prompt: Prompt) {
    let diagram = quiz.record().rules().diagram(quiz.record().position());
    prompt.say(format!("\n{}\n", if solver == Side::Black { diagram.turned() } else { diagram }));
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Solved {} of {}. Wrong tries: {}. Hints: {}.",
            self.solved, self.posed, self.wrong_tries, self.hints
        )
    }
}
