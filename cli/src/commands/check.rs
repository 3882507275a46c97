//! `check`: tests a game's rules by playing random moves.

use std::fmt;

use plytree_engine::{DEFAULT_CHECK_PLIES, Findings, MAX_CHECK_PLIES, check};
use plytree_pipeline::job_file::parse_count;
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::options::GameOptions;
use crate::output::Output;
use crate::progress;
use crate::units::Count;

#[derive(clap::Args)]
pub(crate) struct Check {
    #[command(flatten)]
    game: GameOptions,
    /// How many random moves to play in all
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CHECK_PLIES, value_parser = parse_count)]
    plies: u64,
    /// Chooses the moves
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

impl Check {
    pub(super) fn run(self, output: &mut Output) -> Result {
        if !(1..=MAX_CHECK_PLIES).contains(&self.plies) {
            return Err(Failure::input(format!("--plies is 1 to {}", Count(MAX_CHECK_PLIES))));
        }
        let rules = self.game.rules()?;
        let Findings { positions, problems, .. } =
            progress::wait("checking", || check(&*rules, self.plies, self.seed))?;
        let report = Report { ok: problems.is_empty(), game: rules.name(), positions, problems };
        output.print(&report)?;
        report.problems.first().map_or(Ok(()), |problem| Err(Failure::check_failed(problem)))
    }
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    game: String,
    positions: usize,
    problems: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problems.iter().try_for_each(|problem| writeln!(f, "{problem}"))?;
        let finding = if self.ok { "no mistake found" } else { "mistakes found" };
        writeln!(f, "{}: {finding} in {} positions", self.game, Count(self.positions as u64))
    }
}
