//! `moves`: shows a position and its legal moves.

use std::fmt;

use serde::Serialize;

use crate::describe;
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
        output.print(&Report {
            position: rules.position_text(&key),
            outcome: rules.outcome(&key)?.map(|outcome| outcome.name()),
            board: describe::board(rules, &key)?,
            moves,
        })
    }
}

#[derive(Serialize)]
struct Report {
    position: String,
    outcome: Option<&'static str>,
    #[serde(skip)]
    board: String,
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

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.board)?;
        if !self.moves.is_empty() {
            let rows = self
                .moves
                .iter()
                .map(|mv| [describe::move_label(&mv.text, mv.san.as_deref()), mv.position.clone()]);
            write!(f, "\n{}", table([("move", Left), ("position", Left)], rows))?;
        }
        Ok(())
    }
}
