//! Puzzles as text, and at the prompt.

pub(crate) mod file;

use plytree_engine::puzzle::{Patience, Puzzle, Quiz, Verdict};
use plytree_engine::{Error, Rules, Side};

use crate::failure::Result;
use crate::play::legal_moves;
use crate::prompt::Prompt;

pub(crate) const HELP: &str =
    "Type a move, or: h for a hint, s for the solution, n for the next puzzle, q to quit.";

/// The moves of `line` from `key`, in SAN.
pub(crate) fn in_san(rules: &dyn Rules, key: &[u64], line: &[String]) -> Result<Vec<String>> {
    let mut key = key.to_vec();
    let write = |text: &String| {
        let san = rules.san(&key, text)?.unwrap_or_default();
        key = rules.play(&key, text)?.key;
        Ok(san)
    };
    line.iter().map(write).collect()
}

/// How someone has done so far.
#[derive(Default, serde::Serialize)]
pub(crate) struct Tally {
    pub(crate) posed: u64,
    pub(crate) solved: u64,
    pub(crate) wrong_tries: u64,
    pub(crate) hints: u64,
}

impl Tally {
    /// Poses one puzzle. Returns whether another is wanted.
    pub(crate) fn pose(&mut self, puzzle: &Puzzle, prompt: Prompt) -> Result<bool> {
        let mut quiz = Quiz::new(puzzle);
        let rules = quiz.record().rules().clone();
        let side = rules.to_move(&puzzle.key);
        let show = |quiz: &Quiz| {
            let diagram = rules.diagram(quiz.record().position());
            prompt.say(format!(
                "\n{}\n",
                if side == Side::Black { diagram.turned() } else { diagram }
            ));
        };
        self.posed += 1;
        show(&quiz);
        let task =
            puzzle.mate_in.map_or("find the best line".into(), |moves| format!("mate in {moves}"));
        prompt.say(format!(
            "Puzzle {}: {side} to move and {task}.\n{}",
            self.posed,
            rules.position_text(&puzzle.key)
        ));
        while !quiz.solution().is_empty() {
            let key = quiz.record().position().clone();
            let Some(line) = prompt.ask(&side.to_string())? else { return Ok(false) };
            match &*line.to_lowercase() {
                "q" | "quit" => return Ok(false),
                "n" | "next" => return Ok(true),
                "" | "?" | "help" => prompt.say(HELP),
                "h" | "hint" => {
                    self.hints += 1;
                    prompt.say(format!("Move the piece on {}.", &quiz.solution()[0][..2]));
                }
                "s" | "solution" => {
                    prompt.say(format!(
                        "The solution: {}",
                        in_san(&*rules, &key, quiz.solution())?.join(" ")
                    ));
                    break;
                }
                _ => match quiz.play(&line, Patience::default()) {
                    Ok(Verdict::Wrong) => {
                        self.wrong_tries += 1;
                        prompt.say("Wrong. Try again.");
                    }
                    Ok(Verdict::Right(_)) => {
                        let moves = quiz.record().moves();
                        prompt.say(format!(
                            "Right. {} answers {}.",
                            !side,
                            in_san(&*rules, &key, &moves[moves.len() - 2..])?[1]
                        ));
                        show(&quiz);
                    }
                    Ok(Verdict::Solved) => {
                        self.solved += 1;
                        show(&quiz);
                        prompt.say(if rules.outcome(quiz.record().position())?.is_some() {
                            "Right: mate. Solved."
                        } else {
                            "Right. Solved."
                        });
                    }
                    Err(Error::Input(cause)) => {
                        // The signs of check and mate would give the answer away.
                        let legal = legal_moves(&*rules, &key)?.replace(['+', '#'], "");
                        prompt.say(format!("{cause}\n{legal}"));
                    }
                    Err(error) => return Err(error.into()),
                },
            }
        }
        Ok(true)
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(
            f,
            "Solved {} of {}. Wrong tries: {}. Hints: {}.",
            self.solved, self.posed, self.wrong_tries, self.hints
        )
    }
}
