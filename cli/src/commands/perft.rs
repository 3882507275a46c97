//! `perft`: counts the move sequences of a given length.

use std::fmt;

use plytree_engine::MAX_PERFT_DEPTH;
use plytree_pipeline::job_file::parse_threads;
use serde::Serialize;

use crate::failure::Result;
use crate::options::{GameOptions, PositionOptions, StepOptions};
use crate::output::Output;
use crate::progress;

#[derive(clap::Args)]
pub(crate) struct Perft {
    #[command(flatten)]
    game: GameOptions,
    /// The length of the sequences, in plies
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=i64::from(MAX_PERFT_DEPTH)))]
    depth: u32,
    #[command(flatten)]
    start: PositionOptions,
    /// Also give the count after each first move
    #[arg(long)]
    divide: bool,
    #[command(flatten)]
    steps: StepOptions,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<usize>,
}

impl Perft {
    pub(super) fn run(self, output: &mut Output) -> Result {
        output.print(&progress::wait("counting", || self.count())?)
    }

    fn count(&self) -> Result<Report> {
        let rules = &*self.game.rules()?;
        let key = self.start.key(rules)?;
        let mut perft = plytree_engine::Perft::default();
        perft.threads = self.threads;
        perft.steps = self.steps.steps();
        if !self.divide || self.depth == 0 {
            return Ok(Report { leaves: perft.count(rules, &key, self.depth)?, moves: None });
        }
        let moves = perft.divide(rules, &key, self.depth - 1)?.into_iter();
        let moves = Vec::from_iter(moves.map(|(mv, leaves)| Branch { text: mv.text, leaves }));
        Ok(Report { leaves: moves.iter().map(|branch| branch.leaves).sum(), moves: Some(moves) })
    }
}

#[derive(Serialize)]
struct Report {
    leaves: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<Branch>>,
}

#[derive(Serialize)]
struct Branch {
    #[serde(rename = "move")]
    text: String,
    leaves: u64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for branch in self.moves.iter().flatten() {
            writeln!(f, "{} {}", branch.text, branch.leaves)?;
        }
        writeln!(f, "{}", self.leaves)
    }
}
