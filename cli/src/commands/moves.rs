use std::fmt;

use plytree_engine::{Outcome, Rules};
use serde::Serialize;

use crate::failure::Result;
use crate::options::{GameOptions, PositionOptions};
use crate::output::{Align::Left, Output, table};

#[derive(clap::Args)]
pub(crate) struct Moves {
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    start: PositionOptions,
}

impl Moves {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = &*self.game.rules()?;
        let key = self.start.key(rules)?;
        let mut moves = Vec::new();
        for mv in rules.moves(&key)? {
            moves.push(Move {
                san: rules.san(&key, &mv.text)?,
                position: rules.position_text(&mv.key),
                text: mv.text,
            });
        }
        output.print(&Report { board: Board::new(rules, &key)?, moves })
    }
}

/// A position as every command shows it.
#[derive(Serialize)]
pub(super) struct Board {
    pub(super) position: String,
    outcome: Option<String>,
    #[serde(skip)]
    drawing: String,
}

impl Board {
    pub(super) fn new(rules: &dyn Rules, key: &[u64]) -> Result<Board> {
        let (position, outcome, side) =
            (rules.position_text(key), rules.outcome(key)?, rules.side_name(rules.to_move(key)));
        let state = match outcome {
            None => format!("{side} to move"),
            Some(Outcome::Win) => format!("The game is over: {side} has won"),
            Some(Outcome::Loss) => format!("The game is over: {side} has lost"),
            Some(Outcome::Draw) => "The game is over: a draw".into(),
        };
        let drawing = format!("{}\n\n{position}\n{state}\n", rules.diagram(key));
        Ok(Board { position, outcome: outcome.map(|outcome| outcome.to_string()), drawing })
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.drawing)
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    board: Board,
    moves: Vec<Move>,
}

#[derive(Serialize)]
struct Move {
    #[serde(rename = "move")]
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    san: Option<String>,
    position: String,
}

/// A move's text, with its SAN if it has one.
pub(super) fn label(text: &str, san: Option<&str>) -> String {
    san.map_or(text.into(), |san| format!("{text:<5} {san}"))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.board.fmt(f)?;
        if !self.moves.is_empty() {
            let rows = self
                .moves
                .iter()
                .map(|mv| [label(&mv.text, mv.san.as_deref()), mv.position.clone()]);
            write!(f, "\n{}", table([("move", Left), ("position", Left)], rows))?;
        }
        Ok(())
    }
}
